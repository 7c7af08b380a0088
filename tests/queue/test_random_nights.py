"""Random graphs, verdicts, conflicts and kills never leave an uncovered commit on a branch of ours (Q2).

Steps are taken in this process, in a random order. A few seeded nights run by default; for more:

    PYTEST_NIGHTS=100 .venv/bin/pytest tests/queue/test_random_nights.py
"""

import contextlib
import os
import random
import re
from pathlib import Path

import pytest

from mandatemarshal import api
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import choice
from mandatemarshal.hosts.launch import LaunchOutcome
from mandatemarshal.ledger.database import Transaction
from mandatemarshal.queue import runner, schedule
from mandatemarshal.service.queue import worker
from mandatemarshal.workspaces import commits
from tests.support.machine import OWNER_TOKEN, judges

NIGHTS = int(os.environ.get("PYTEST_NIGHTS", "2"))


class Killed(BaseException):
    pass


class Chance:
    """Plays every role, stands in for the runner, and kills steps on either side of a write or of a branch's move."""

    name = "command"

    def __init__(self, machine, seed):
        self.machine, self.dice = machine, random.Random(seed)
        self.is_kind = False
        self.passed = set()
        """Each path with each content that a reviewer passed."""
        self._fuse = None

    def route(self, role, effort):
        return Route()

    def launch(self, launch):
        folder = Path(launch.folder)
        if launch.read_only:
            verdict = "PASS" if self.is_kind else self.dice.choice(["PASS"] * 6 + ["FIX", "ESCALATE"])
            if verdict == "PASS":
                self.passed |= {(f"src/{file.name}", file.read_text().strip()) for file in (folder / "src").iterdir()}
            return LaunchOutcome(answer=judges(verdict)["answer"])
        name, place = re.search(r"Put (\w+) in (\w+)", launch.prompt).groups()
        file = folder / ("src/shared.py" if place != "own" else f"src/{name}.py")
        lines = file.read_text().splitlines() if file.exists() else []
        lines = [line for line in lines if not re.match(rf"[<=>|]{{7}}|{name} = ", line)]
        lines.insert(0 if place == "top" else len(lines), f"{name} = {self.dice.random()}")
        file.write_text("\n".join(lines) + "\n")
        return LaunchOutcome(answer={"status": "complete"})

    def run(self, store, *_):
        for taken in range(200):
            if not (steps := schedule.next_steps(store.snapshot(), [])):
                return taken
            step = self.dice.choice(steps)
            self._fuse = None if self.is_kind else self.dice.randrange(40 if step.kind == "build" else 12)
            with contextlib.suppress(Killed):
                worker.take(str(self.machine.repo), step, lambda _: None)
            self._fuse = None
            if step.kind != "build":
                self.assert_branches_are_covered()
        raise AssertionError("the queue does not end")

    def mortal(self, function):
        def call(*arguments, **options):
            self._burn()
            result = function(*arguments, **options)
            self._burn()
            return result

        return call

    def _burn(self):
        if self._fuse is not None:
            self._fuse -= 1
            if self._fuse < 0:
                self._fuse = None
                raise Killed

    def after_each_write(self, leave):
        def call(tx, *error):
            leave(tx, *error)
            self._burn()

        return call

    def assert_branches_are_covered(self):
        for commit in self.machine.sh("git rev-list --branches --not origin/main").split():
            assert api.gate(commit).covered, commit
            for path in self.machine.sh(f"git diff-tree -r -c --name-only --no-commit-id {commit}").split():
                assert (path, self.machine.sh(f"git show {commit}:{path}")) in self.passed


@pytest.mark.parametrize("seed", range(NIGHTS))
def test_every_commit_on_our_branches_is_covered_and_each_task_lands_once(machine, night, monkeypatch, seed):
    chance = Chance(machine, seed)
    monkeypatch.setenv("MANDATEMARSHAL_OWNER_TOKEN", OWNER_TOKEN)
    monkeypatch.setattr(choice, "choose", lambda *_, **__: chance)
    monkeypatch.setattr(runner, "run", chance.run)
    monkeypatch.setattr(commits, "move_branch", chance.mortal(commits.move_branch))
    monkeypatch.setattr(Transaction, "__exit__", chance.after_each_write(Transaction.__exit__))
    night.cast()
    names = [f"t{number}" for number in range(chance.dice.randint(3, 4))]
    for number, name in enumerate(names):
        after = [earlier for earlier in names[:number] if chance.dice.random() < 0.3]
        api.queue_add(f"Put {name} in {chance.dice.choice(['own', 'top', 'end'])}", name=name, after=after, own="src/")

    def answer_everything(listed):
        for task in listed.tasks:
            if task.hold and task.hold.code == "RUN_RECEIPT_REVIEWER_ESCALATED":
                api.resolve(task.run_id, "continue", "Go on.")

    answer_everything(api.queue_run(into="night" if seed % 2 else None, jobs=4))
    night.land_upstream("sed -i 's/line9 = 0/line9 = 1/' src/shared.py" if seed % 3 else "echo more >> docs/guide.md")
    answer_everything(api.queue_sync())
    chance.is_kind = True
    ended = api.queue_run(into="night")
    assert ended.is_finished, ended
    landed = machine.sh("git grep -ho '^t[0-9]' night -- src").split()
    assert sorted(landed) == names == sorted(re.findall(r"Put (\w+)", machine.sh("git log --format=%s main..night")))
    assert machine.sh("git status --porcelain") == "" and api.inbox() == []
