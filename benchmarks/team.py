"""Mandates shared through a real PostgreSQL: 50 following machines, and what following costs the hook."""

import subprocess
import time

from benchmarks import crowd, hooks, tools
from benchmarks.bench import SILENCE, Bench
from benchmarks.timing import COMMAND_MB, HOOK_MB, Rival, race
from tests.support import postgres as support

_PUBLIC = "gh issue comment 1 --body Done"


def measure(folder):
    with support.Postgres() as postgres:
        writes, reads = _create(postgres, Bench(folder / "administrator"))
        operator = _member(folder / "operator", writes)
        followers = [_member(folder / str(number), reads) for number in range(50)]
        yield crowd.spread(
            "a team's new mandate reaches the last of 50 machines", operator, followers, "--team", within=1
        )
        yield from _hook(operator, followers[0], Bench(folder / "alone"))


def _create(postgres, bench):
    """The URLs of the operator and the reader."""
    postgres.sql("CREATE DATABASE agents")
    made = bench.do("team create", postgres.url(support.ADMIN, "agents", support.PASSWORD))
    for role in (roles := (made["operatorRole"], made["readerRole"])):
        postgres.sql(f"ALTER ROLE {role} PASSWORD '{support.PASSWORD}'")
    return [postgres.url(role, "agents") for role in roles]


def _member(folder, url):
    bench = Bench(folder)
    support.give_password(bench)
    bench.do("team join", url)
    return bench


def _hook(operator, follower, alone):
    operator.seed("mandates", 100, "--team")
    alone.seed("mandates", 100)
    alone.do("mandate set Freeze")  # The team has advice too, from the mandates that were timed.
    follower.govern()
    alone.govern()
    yield from _race("a pipeline", hooks.PIPELINE, follower, alone)
    yield from _race("a public action, with no follower", _PUBLIC, follower, alone, budgeted=False)
    command = [tools.PROGRAM, "mandate", "wait", "--timeout", "600"]
    with subprocess.Popen(command, cwd=follower.repo, env=follower.env, stdout=subprocess.DEVNULL) as waiter:
        try:
            time.sleep(2)  # For it to connect.
            yield from _race("a public action", _PUBLIC, follower, alone)
        finally:
            waiter.kill()


def _race(name, line, follower, alone, budgeted=True):
    """With no follower the hook connects to the server itself, so it has a command's budget and no ratio."""
    expect = "advice for this public action" if line == _PUBLIC else SILENCE
    ours, lone = (bench.hook(expect, line=line) for bench in (follower, alone))
    peer = hooks.safety_net(follower, line)
    peer = peer if budgeted else peer._replace(ratio=None)
    memory = HOOK_MB if budgeted else COMMAND_MB
    yield from race(f"hook in a team, {name}", ours, Rival("no team", lone), peer, rounds=61, memory=memory)
