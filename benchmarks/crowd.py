"""Many processes on one ledger: 32 sessions at once, and 100 waiters."""

import contextlib
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from benchmarks import hooks, mcp, tools
from benchmarks.bench import SILENCE, Bench
from benchmarks.timing import COMMAND_MB, HALF, HOOK_MB, LINEAR, Rival, Sample, WrongAnswer, judge, race

_SESSIONS = [f"session-{number}" for number in range(32)]


def measure(folder):
    bench = Bench(folder / "sessions")
    bench.seed("mandates", 100)
    bench.govern()
    for session in _SESSIONS:
        bench.catch_up(session=session)
    ours = _at_once([bench.hook(SILENCE, session=session, line=hooks.PIPELINE) for session in _SESSIONS])
    theirs = _at_once([hooks.safety_net(bench, hooks.PIPELINE).job for _ in _SESSIONS])
    yield from race("32 hooks at once", ours, Rival("cc-safety-net", theirs, HALF), rounds=15, memory=HOOK_MB)
    starts = [bench.hook("is active", "SessionStart", session=session, source="startup") for session in _SESSIONS]
    writes = [bench.cli("mandate set Freeze", '"id"', owner=True) for _ in _SESSIONS]
    for name, jobs, memory in (("SessionStart hooks", starts, HOOK_MB), ("`mandate set`", writes, COMMAND_MB)):
        rival = Rival("4 at once", _at_once(jobs[:4]), LINEAR)  # Eight times the work, all of it proportional.
        yield from race(f"32 {name} at once", _at_once(jobs), rival, rounds=7, memory=memory)

    quiet = Bench(folder / "waiters")
    yield spread("a new mandate wakes the last of 100 `mandate wait`", quiet, [quiet] * 100, within=0.25)


def _at_once(jobs):
    """A job that lasts until the slowest of these has answered."""

    def together(weigh=False):
        with ThreadPoolExecutor(len(jobs)) as pool:
            began = time.perf_counter()
            peak = max(sample.megabytes for sample in pool.map(lambda job: job(weigh), jobs))
            return Sample(time.perf_counter() - began, peak)

    return together


def spread(work, owner, listeners, *options, within):
    """From a mandate's issue until the last `mandate wait` has printed it. `listeners` has a machine for each."""
    seconds, peaks = zip(*(_wake(owner, listeners, f"Freeze {number}", options) for number in range(3)), strict=True)
    return judge(work, Sample(statistics.median(seconds), max(peaks)), within=within)


def _wake(owner, listeners, text, options):
    with contextlib.ExitStack() as stack:
        command, waiters = [tools.PROGRAM, "mandate", "wait", "--timeout", "120"], []
        for bench in listeners:
            waiters.append(
                stack.enter_context(subprocess.Popen(command, cwd=bench.repo, env=bench.env, stdout=subprocess.PIPE))
            )
            stack.callback(waiters[-1].kill)
        _settle(waiters)
        peak = max(map(mcp.peak, waiters))
        with ThreadPoolExecutor(1) as pool:  # The command that sets it need not end before the waiters answer.
            setting = pool.submit(owner.do, "mandate set", text, *options)
            answers = [waiter.stdout.read1() for waiter in waiters]
            woken = time.time()
        if not all(text.encode() in answer for answer in answers):
            raise WrongAnswer(f"a waiter did not print the mandate: {min(answers, key=len)}")
        return Sample(woken - datetime.fromisoformat(setting.result()["issuedAt"]).timestamp(), peak)


def _settle(waiters):
    """Return once they have all started: none has grown for a second."""
    earlier = None
    while (sizes := [round(mcp.peak(waiter)) for waiter in waiters]) != earlier:
        earlier = sizes
        time.sleep(1)
