"""The whole story in a scratch folder. Git, the ledger and the checks are real; the agents are scripted."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mandatemarshal.actions import tools
from mandatemarshal.base.records import Effort, HostName, Role, Route
from mandatemarshal.guard import decision
from mandatemarshal.hosts.launch import Launch, Outcome
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activating, drafting, issuing
from mandatemarshal.runs import events, narrative
from mandatemarshal.runs.narrative import Line
from mandatemarshal.runs.run import Run
from mandatemarshal.service.caller import Caller, Progress
from mandatemarshal.service.launching import LaunchOptions
from mandatemarshal.service.work import WorkRequest, work
from mandatemarshal.setup import demo_convention
from mandatemarshal.worktree.project import locate

Say = Callable[[Line | str], None]
"""Given a scene's title, or a line within it."""

_BROKEN = "def day(text):\n    return int(text.split('-')[1])\n"
_BETTER = "def day(text):\n    return int(text.split('-')[2])\n"
_RIGHT = "from datetime import date\n\ndef day(text):\n    return date.fromisoformat(text).day\n"
_FINDING = {"severity": "blocking", "reference": "src/dates.py:2", "message": "2027-02-31 is taken for a date."}

_SCRIPT: list[tuple[dict[str, str | None], dict[str, Any]]] = [
    ({"src/dates.py": _BETTER, "deploy.sh": "echo tweaked\n"}, {"status": "complete", "summary": "Fixed."}),
    ({"deploy.sh": None}, {"status": "complete", "summary": "Removed deploy.sh."}),
    ({}, {"verdict": "FIX", "reason": "It reads the day, but checks nothing.", "findings": [_FINDING]}),
    ({"src/dates.py": _RIGHT}, {"status": "complete", "summary": "It now parses a real date."}),
    ({}, {"verdict": "PASS", "reason": "Impossible dates are refused.", "findings": []}),
]
"""Each launch in turn: the files that it writes or deletes, and its answer."""


class _ScriptedHost:
    name: HostName = "command"

    def __init__(self) -> None:
        self._turns = iter(_SCRIPT)

    def route(self, role: Role, effort: Effort) -> Route:
        return Route()

    def launch(self, launch: Launch) -> Outcome:
        files, answer = next(self._turns)
        for name, content in files.items():
            path = Path(launch.folder, name)
            path.unlink() if content is None else path.write_text(content, encoding="utf-8")
        return Outcome(answer=answer)


def play(say: Say) -> None:
    with _scratch() as folder, Ledger() as ledger:
        project = folder / "project"
        (project / "src").mkdir(parents=True)
        (project / "src/dates.py").write_text(_BROKEN, encoding="utf-8")
        _git(project, "init -q -b main", "add -A", "commit -qm start")
        _git(project, "init -q --bare ../remote", "remote add origin ../remote", "push -q origin main")
        activating.enable(ledger, locate(str(project)))

        def tell(run: Run, event: events.Event) -> None:
            line = narrative.tell(event, run)
            if not (line.routine or isinstance(event, events.RoleLaunched | events.RunStarted | events.WorkspaceMade)):
                say(line)

        def try_to_push() -> None:
            found = decision.decide(ledger, tools.of_command("git push origin main", str(project)), str(project))
            reasons = [f"mandate {each.rule.id}, {each.rule.text}" for each in found.violations] or [found.hold or ""]
            denied = Line(f"`git push` is denied: {reasons[0].partition('. ')[0]}", "bad")
            say(Line("`git push` may go ahead", "good") if found.allowed else denied)

        say('mandatemarshal work "fix the date parser" --own src/ --check "grep -q day src/dates.py"')
        caller = Caller(str(project), progress=Progress(on_event=tell))
        request = WorkRequest("fix the date parser", own=["src/"], checks=["grep -q day src/dates.py"])
        receipt = work(caller, request, LaunchOptions(stand_in=_ScriptedHost()))
        caller.close()
        ending = f"The run is {receipt.phase}, after {receipt.fix_rounds} fix rounds"
        say(Line(ending, "held" if receipt.hold else "good"))

        say("The agent commits the reviewed bytes")
        _git(project, "commit -qam dates")
        try_to_push()

        say("The Owner orders a freeze, once, for every session")
        freeze = issuing.issue(ledger, drafting.draft("mandate", "No pushes until Monday", deny_actions=["push"]))
        try_to_push()
        issuing.revoke(ledger, freeze.id)

        say("The freeze is lifted, but a late edit voids the PASS")
        (project / "src/dates.py").write_text(f"{_RIGHT}# one more thing\n", encoding="utf-8")
        _git(project, "commit -qa --amend --no-edit")
        try_to_push()

        say("A design question goes to a convention")
        (folder / "convention").mkdir()
        demo_convention.play(str(folder / "convention"), lambda words: say(Line(words)))


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder and an environment of our own, so that the demo reads and writes nothing of the user's."""
    usual = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="mandatemarshal-demo-") as name:
        folder = os.path.realpath(name)
        os.environ.clear()
        os.environ.update(PATH=usual.get("PATH", os.defpath), HOME=folder, TMPDIR=folder, GIT_CONFIG_NOSYSTEM="1")
        os.makedirs(f"{folder}/.mandatemarshal", mode=0o700)
        Path(folder, ".mandatemarshal/config.toml").write_text("notify = false\n", encoding="utf-8")
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(usual)


def _git(folder: Path, *commands: str) -> None:
    author = ("-c", "user.name=Demo", "-c", "user.email=demo@example.invalid")
    for command in commands:
        subprocess.run(["git", *author, *command.split()], cwd=folder, check=True, capture_output=True)
