"""A round of `work` in workspaces against one in the checkout: 80,000 tracked files, and 30,000 ignored ones."""

from benchmarks import tools, tree
from benchmarks.bench import AGENT, COMPLETED, Bench
from benchmarks.timing import Rival, judge, race

_WARM = 3
"""The most that a warm round may take, as a multiple of one with `--here`."""


def measure(folder):
    yield from _rounds(_with_dependencies(folder / "ignored"), "30,000 ignored files", "src/app.py")
    bench = Bench(folder / "linux")
    bench.repo = tools.linux()
    tree.restore(bench)
    try:
        yield from _rounds(bench, "80,000 tracked files", "kernel/fork.c")
    finally:
        tree.restore(bench)


def _with_dependencies(folder):
    """A small project with a made-up `node_modules`: 3,000 folders of ten 4 kB files."""
    bench = Bench(folder)
    bench.write({".gitignore": "node_modules/\n"})
    bench.sh("git commit -qam ignore")
    bench.write({f"node_modules/p{n // 100}/d{n // 10}/f{n}.js": f"// {n:>36}\n" * 100 for n in range(30_000)})
    return bench


def _rounds(bench, size, edited):
    bench.script_host(AGENT, edited)
    line = f"work 'Add a note' --own {edited} --check true"
    apart = bench.cli(line, COMPLETED)
    first = apart(weigh=True)
    (pool,) = bench.do("status")["workspaces"]
    yield judge(f"`work`, {size}, the first round: {pool['count']} workspaces, {pool['bytes'] / 1e6:,.0f} MB", first)
    here = Rival("`--here`", bench.cli(f"{line} --here", COMPLETED), _WARM)
    yield from race(f"`work`, {size}, a warm round", apart, here, rounds=5)
