"""Stores home folders that were caught in mid-run, and one that was just installed into, for all later versions.

Run it once for each released format, with that release's interpreter: PYTHON -m tests.ledger.formats.make_homes FORMAT
"""

import json
import sys
import tempfile
import time

from tests.ledger import homes
from tests.support import packets
from tests.support.machine import Machine, builds, judges

SET = "echo 'value = 2' > src/app.py"
WORK = "work", "Set the value to 2", "--own", "src/", "--check", "grep -q 'value = 2' src/app.py"
STALL = "touch $TMPDIR/stalled; sleep 60"


def kill_when_stalled(machine):
    engine = machine.start(*WORK)
    while not (machine.temp / "stalled").exists():
        assert engine.poll() is None
        time.sleep(0.05)
    engine.kill()
    engine.communicate()


def take_steps(machine):
    (machine.root / "packet.json").write_text(json.dumps(packets.packet()))
    machine.json("run", "ensure")
    machine.json("run", "packet", ".", "../packet.json")
    machine.json("run", "advance", ".", "implementer-started", "--thread", "t1")
    machine.sh(SET)


def implementing(machine):
    machine.cast(implementer=[builds(f"echo 'value =' > src/app.py; {STALL}")])
    kill_when_stalled(machine)


def check_failed(machine):
    machine.cast(implementer=[builds("echo 'value = 3' > src/app.py"), {"exit": 1}])
    machine.json(*WORK, exit=3)


def edits_lost(machine):
    machine.cast(implementer=[builds(f"git checkout -q docs; {SET}")])
    machine.json(*WORK, exit=3)


def disputed(machine):
    dispute = builds(disputes=[{"findingId": "F1", "evidence": "It cannot be empty."}])
    machine.cast(implementer=[builds(SET), dispute], reviewer=[judges("FIX")])
    machine.json(*WORK, exit=3)


def reviewing(machine):
    machine.cast(implementer=[builds(SET)], reviewer=[judges("PASS", shell=STALL)])
    kill_when_stalled(machine)


def passed(machine):
    machine.cast(reviewer=[judges("PASS")])
    take_steps(machine)
    machine.json("run", "review", ".")


def parent_at_work(machine):
    take_steps(machine)
    machine.write({"stray.txt": "Outside the packet.\n"})


def installed(machine):
    machine.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main")
    for line in (
        "activation enable",
        "install claude",
        "install codex",
        "install git",
        "install plugin ../home/plugin",
    ):
        machine.json(*line.split(), owner=True)
    machine.json("mandate", "set", "No releases", "--deny-action", "release", owner=True)
    machine.json("run", "ensure")


def main(version):
    for scene in (implementing, check_failed, edits_lost, disputed, reviewing, passed, parent_at_work, installed):
        with tempfile.TemporaryDirectory() as folder:
            machine = Machine(folder)
            machine.write({"docs/guide.md": "A guide.\nMy own uncommitted line.\n"})
            scene(machine)
            homes.store(machine, f"{version}-{scene.__name__}", {"history": machine.json("run", "history", ".")})


if __name__ == "__main__":
    main(sys.argv[1])
