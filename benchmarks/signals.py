"""Measures how often real commits raise a signal, and how many extra runs of the tests they cost.

    python -m benchmarks.signals REPOSITORY --check 'python -m unittest' --commits 80

Each commit on the first-parent line is given to `review`, oldest first, with its parent as the base and a scripted
reviewer. A commit whose own tests fail here is left out of the figures.
"""

import argparse
import json
import os
import shlex
import tempfile
from pathlib import Path

from tests.support.machine import Machine, judges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=os.path.abspath)
    parser.add_argument("--check", required=True, help="the test command")
    parser.add_argument("--commits", type=int, default=80)
    parser.add_argument("--until", default="HEAD", help="the newest commit")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        measure(Machine(root), given.repository, given.check, given.until, given.commits)


def measure(machine: Machine, repository: str, check: str, until: str, count: int) -> None:
    machine.cast(reviewer=[judges("PASS")])
    machine.sh(f"git fetch -q {shlex.quote(repository)} {shlex.quote(until)}; git checkout -qB topic FETCH_HEAD")
    machine.sh("git init -q --bare ../remote; git remote add origin ../remote")
    tally = Path(machine.temp, "runs")
    counted = f"echo >> {tally}; {check}"
    judged = flagged = extra = 0
    for commit in machine.sh(f"git rev-list --first-parent --min-parents=1 --reverse -{count} HEAD").split():
        machine.sh(f"git reset -q --hard {commit}; git push -qf origin HEAD~:refs/heads/main")
        tally.write_text("")
        receipt = json.loads(machine.run("review", "--check", counted).stdout or "{}")
        subject = machine.sh("git log -1 --format='%h %s'")
        if receipt.get("status") != "completed":
            machine.run("run", "abort", ".", owner=True)
            print(f"left out  {subject}: {receipt.get('hold', {}).get('code', 'no change')}", flush=True)
            continue
        signals, runs = receipt.get("signals", []), len(tally.read_text())
        judged, flagged, extra = judged + 1, flagged + bool(signals), extra + runs - 1
        print(f"{runs} runs    {subject}", flush=True)
        for signal in signals:
            print(f"          {signal['kind']}: {signal['message'].rpartition('`')[2].strip()}", flush=True)
    print(f"{flagged} of {judged} commits raised a signal, at {extra} extra runs in all")


if __name__ == "__main__":
    main()
