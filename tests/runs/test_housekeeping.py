"""What `gc` removes, and what it must not."""

import os
import time

from tests.support.machine import builds, judges


def test_an_ended_runs_snapshots_go_and_a_live_runs_stay(machine):
    machine.write({"docs/guide.md": "Mine.\n"})
    machine.cast(implementer=[builds("git checkout -q docs")])
    machine.json("work", "Do it", "--own", "src/", "--here", exit=3)
    assert "OWNER_ONLY" in machine.refusal("gc", "--days", 0)
    machine.json("gc", "--days", 0, owner=True)
    machine.json("run", "restore", ".")
    assert machine.read("docs/guide.md") == "Mine.\n"
    machine.json("run", "abort", ".")
    machine.json("gc")
    assert list(machine.state.glob("stores/*/kept/*"))
    machine.json("gc", "--days", 0, owner=True)
    assert not list(machine.state.glob("stores/*/kept/*")) and machine.json("run", "show", ".")["status"] == "aborted"


def test_a_folder_without_git_keeps_the_base_of_its_next_review(machine):
    machine.sh("rm -rf .git")
    machine.cast(reviewer=[judges("PASS")])
    machine.json("review")
    machine.write({"src/app.py": "value = 2\n"})
    machine.json("gc", "--days", 0, owner=True)
    machine.json("review")
    assert "-value = 1" in machine.requests()[1]["diff"]


def test_it_happens_by_itself_once_a_day(machine):
    expired = machine.temp / f"mandatemarshal-{os.getuid()}" / "old-run"
    expired.parent.mkdir(mode=0o700)
    expired.mkdir()
    os.utime(expired, (0, 0))
    machine.json("run", "ensure")
    machine.json("run", "abort", ".")
    assert expired.exists()
    os.utime(machine.state / "last-gc", (0, 0))
    machine.json("run", "ensure")
    deadline = time.monotonic() + 60
    while expired.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not expired.exists()
