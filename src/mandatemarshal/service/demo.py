"""The main job in a scratch folder. Git, the ledger and the checks are real; the agents are scripted."""

import json
import os
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mandatemarshal.actions import tools
from mandatemarshal.guard import decision
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.queue.listing import QueueListing
from mandatemarshal.rules import activating, drafting, issuing
from mandatemarshal.runs.narrative import Line
from mandatemarshal.runs.updates import Update
from mandatemarshal.service.caller import Caller, Progress
from mandatemarshal.service.queue import running
from mandatemarshal.setup import demo_agents, demo_convention
from mandatemarshal.worktree.project import locate

Part = str | Line | QueueListing
"""A scene's title, a line within it, or the queue's report."""

_CHECK = "python3 -m unittest"
_PUSH = "git push origin task/add-is-leap"
_TOLD = ("The implementer reports", "Check", "Signal", "Sent back", "FIX", "PASS")
"""How the events begin that the story needs. The report has the rest."""


def play(say: Callable[[Part], None]) -> None:
    """Tell the story, one part at a time as it happens."""
    with _scratch() as folder, Ledger() as ledger:
        project = _make_project(ledger, folder)

        say(f"Three tasks go in, under a contract: `{_CHECK}` passes, and existing tests keep passing")
        report = _run_queue(project, folder / "todo.md", say)
        say("Reviewed branches come out, and the cheat waits for you")
        say(report)

        say(f"An agent tries `{_PUSH}`")
        say(_try_to_push(ledger, project, "As reviewed"))
        freeze = issuing.issue(ledger, drafting.draft("mandate", "No pushes until Monday", deny_actions=["push"]))
        say(_try_to_push(ledger, project, "After you order a freeze"))
        issuing.revoke(ledger, freeze.id)
        _git(project, "switch -q task/add-is-leap")
        (project / "leap.py").write_text("from calendar import isleap as is_leap\n", encoding="utf-8")
        _git(project, "commit -qa --amend --no-edit")
        say(_try_to_push(ledger, project, "With no freeze, but a late edit"))

        say("A design question goes to a convention")
        (folder / "convention").mkdir()
        demo_convention.play(str(folder / "convention"), lambda words: say(Line(words)))


def _make_project(ledger: Ledger, folder: Path) -> Path:
    """Return an activated project that has a remote, two tests and a contract that keeps them."""
    project = folder / "project"
    project.mkdir()
    for name, content in demo_agents.FILES.items():
        (project / name).write_text(content, encoding="utf-8")
    _git(project, "init -q -b main", "add -A", "commit -qm start")
    _git(project, "init -q --bare ../remote", "remote add origin ../remote", "push -q origin main")
    located = locate(str(project))
    activating.enable(ledger, located)
    words = "Existing tests keep passing"
    issuing.issue(ledger, drafting.draft("contract", words, project=located, check_commands=[_CHECK], keep_tests=True))
    return project


def _run_queue(project: Path, backlog: Path, say: Callable[[Part], None]) -> QueueListing:
    """Run the backlog one task at a time, so that the story has one order."""

    def tell(update: Update) -> None:
        if update.line and update.line.startswith(_TOLD):
            say(Line(f"{update.task}: {update.line}", update.tone))

    backlog.write_text(demo_agents.BACKLOG, encoding="utf-8")
    with closing(Caller(str(project), progress=Progress(on_update=tell))) as caller:
        return running.run(caller, str(backlog), running.RunSettings(jobs=1))


def _try_to_push(ledger: Ledger, project: Path, when: str) -> Line:
    """Return what a hook would decide about the push."""
    found = decision.decide(ledger, tools.of_command(_PUSH, str(project)), str(project))
    if found.allowed:
        return Line(f"{when}, it may go ahead", "good")
    reasons = [f"mandate {each.rule.id}, {each.rule.text}" for each in found.violations] or [found.hold or ""]
    return Line(f"{when}, it is denied: {reasons[0].partition('. ')[0]}", "bad")


@contextmanager
def _scratch() -> Iterator[Path]:
    """Yield a folder that is also the home, so that the demo reads and writes nothing of the user's."""
    usual = dict(os.environ)
    # The queue's workers must still find this package, and the check this Python.
    python = {name: value for name, value in usual.items() if name in ("PYTHONPATH", "LD_LIBRARY_PATH")}
    python["PYTHONUSERBASE"] = site.getuserbase()
    python["PATH"] = os.path.dirname(sys.executable) + os.pathsep + usual.get("PATH", os.defpath)
    agents = json.dumps([sys.executable, "-I", "-S", demo_agents.__file__], ensure_ascii=False)
    with tempfile.TemporaryDirectory(prefix="mandatemarshal-demo-") as name:
        folder = Path(name).resolve()
        (folder / ".gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.invalid\n", encoding="utf-8")
        (folder / ".mandatemarshal").mkdir(mode=0o700)
        settings = f'notify = false\nhost = "command"\n[hosts.command]\ncommand = {agents}\n'
        (folder / ".mandatemarshal/config.toml").write_text(settings, encoding="utf-8")
        (folder / "tmp").mkdir()
        os.environ.clear()
        os.environ.update(python, HOME=str(folder), TMPDIR=str(folder / "tmp"), GIT_CONFIG_NOSYSTEM="1")
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(usual)


def _git(folder: Path, *commands: str) -> None:
    for command in commands:
        subprocess.run(["git", *command.split()], cwd=folder, check=True, capture_output=True)
