"""Debian's kernel source, about 80,000 files: observing it, and a round of `work` on it."""

import random
import time

from benchmarks import mcp, tools
from benchmarks.bench import AGENT, COMPLETED, SILENCE, Bench, Call
from benchmarks.hooks import PIPELINE
from benchmarks.timing import HOOK_MB, LINEAR, Rival, judge, race

_PLAIN_GIT = r"""
import hashlib, subprocess
def start(words):
    return subprocess.Popen(["git", *words.split()], stdout=subprocess.PIPE)
def finish(process):
    output = process.communicate()[0]
    assert process.returncode == 0
    return output
finish(start("rev-parse --is-inside-work-tree"))
together = [start("rev-parse HEAD"), start("status --porcelain=v1 -uall"), start("ls-files -oz --exclude-standard")]
*parts, others = map(finish, together)
parts += [open(name, "rb").read() for name in others.split(b"\0") if name]
parts.append(finish(start("diff --no-ext-diff --binary HEAD")))
print("sha256:" + hashlib.sha256(b"".join(parts)).hexdigest())
"""
"""The obvious way to name a worktree's content: five git commands, three of them at once."""

_EDITED = "kernel/fork.c"
_WORK = "work 'Add a note' --own kernel/ --check true"


def measure(folder):
    bench = Bench(folder / "linux")
    bench.repo = tools.linux()  # A copy would take longer than the whole group.
    restore(bench)
    try:
        yield from _observations(bench)
        restore(bench)
        yield from _rounds(bench, _tenth(folder / "tenth", bench.repo))
        yield from _doors(bench)
    finally:
        restore(bench)


def restore(bench):
    bench.sh("git reset -q --hard $(git rev-list --max-parents=0 HEAD); git clean -qfd")
    _age(bench)


def _age(bench):
    """Git rereads a file that is as new as its index, which would slow both sides by chance."""
    time.sleep(1.1)
    bench.sh("git status --porcelain")


def _observations(bench):
    chance = random.Random(0)
    sources = bench.sh("git ls-files '*.c'").split("\n")
    seen = set()

    def capture(change=None):
        call = bench.cli("run capture .", "candidateId", before=change or (lambda: None))

        def job(weigh=False):
            sample = call(weigh)
            assert (call.read("candidateId") in seen) == (change is None), "the id must follow the content"
            seen.add(call.read("candidateId"))
            return sample

        return job

    def plain_git(ratio):
        return Rival("five git commands", Call(bench, [tools.PYTHON, "-c", _PLAIN_GIT], "sha256:"), ratio)

    def rewrite():
        bench.write({"model.dat": chance.randbytes(20_000_000)})

    bench.do("run ensure")
    yield judge("`run capture`, the first ever", capture(lambda: None)(weigh=True))
    yield from race("`run capture`, clean", capture(), plain_git(0.6), rounds=21)
    for name in chance.sample(sources, 1000):
        bench.edit(name)
    _age(bench)
    one_more = capture(lambda: bench.edit(chance.choice(sources)))
    yield from race("`run capture`, 1,000 files edited and one since", one_more, plain_git(0.6), rounds=7)
    restore(bench)
    rewrite()
    bench.sh("git add model.dat; git commit -qm model")
    _age(bench)
    yield from race("`run capture`, a rewritten 20 MB binary", capture(rewrite), plain_git(0.25), rounds=3)
    bench.sh("git reset -q --hard HEAD^; git reflog expire --expire=now --all; git prune")
    bench.do("run abort .")


def _tenth(folder, linux):
    bench = Bench(folder)
    bench.sh(f"cp -a '{linux}'/{{kernel,include,fs}} .; git add -Af; git commit -qm part")
    _age(bench)
    return bench


def _rounds(bench, tenth):
    for each in (bench, tenth):
        each.script_host(AGENT, _EDITED)
    work = bench.cli(_WORK, COMPLETED)
    yield judge("`work`, the first, which makes the workspaces and the frozen copy", work(weigh=True))
    yield from race("`work`, one round", work, Rival("8,000 files", tenth.cli(_WORK, COMPLETED), LINEAR), rounds=3)
    yield from race("`review`", bench.cli("review", COMPLETED, before=lambda: bench.edit(_EDITED)), rounds=3)


def _doors(bench):
    def edit():
        bench.edit(_EDITED)

    bench.govern()
    write = {"tool_name": "Write", "tool_input": {"file_path": str(bench.repo / _EDITED), "content": ""}}
    with mcp.Server(bench) as server:
        yield from race("MCP `run_review`", server.tool("run_review", COMPLETED, edit, wait=50), rounds=3)
    yield judge("hook, the write that opens a run", bench.hook("mm-", **write)(weigh=True), HOOK_MB)
    yield from race("hook, a pipeline", bench.hook(SILENCE, line=PIPELINE), memory=HOOK_MB)
    yield from race("hook, Stop", bench.hook('"block"', "Stop", before=edit), rounds=3, memory=HOOK_MB)
