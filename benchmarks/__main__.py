"""Time an ordinary install of this checkout. Exit 1 if a budget is missed or an answer is wrong."""

import argparse
import fcntl
import importlib
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks import table, tools
from benchmarks.timing import Row

GROUPS = ("hooks", "commands", "mcp", "ledger", "gate", "queue", "tree", "workspaces", "documents", "crowd", "team")


def run(group):
    """A group that breaks leaves a failed row, and the others still run."""
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        try:
            yield from importlib.import_module(f"benchmarks.{group}").measure(Path(folder))
        except Exception as error:
            traceback.print_exc()
            yield Row(f"the rest of `{group}`", misses=(f"failed: {type(error).__name__}",))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)} (default: all)")
    parser.add_argument("--write", action="store_true", help="put the figures of a whole run in docs/performance.md")
    given = parser.parse_args()
    if unknown := sorted(set(given.groups) - set(GROUPS)):
        parser.error(f"there is no group {unknown[0]}; choose from {', '.join(GROUPS)}")
    if given.write and given.groups:
        parser.error("--write replaces every figure, so it takes no group")
    tools.CACHE.mkdir(parents=True, exist_ok=True)
    with open(tools.CACHE / "lock", "w", encoding="utf-8") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another benchmark, which would disturb this one.", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        tools.install()
        page = table.Page()
        for group in given.groups or GROUPS:
            page.add(group, run(group))
        page.close()
    if given.write:
        page.write(tools.CHECKOUT / "docs/performance.md")
    return bool(page.missed)


sys.exit(main())
