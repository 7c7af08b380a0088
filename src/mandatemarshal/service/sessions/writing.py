"""Opens a run at a session's first write to the candidate."""

import os

from mandatemarshal.actions.effects import Effects
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import writes
from mandatemarshal.runs import events, storage, writers
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.service.sessions import routes
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project


def first_write(ledger: Ledger, payload: Payload, effects: Effects, project: Project, agent: str | None) -> str:
    """Open or join the worktree's run, if the call changes its candidate. Returns what the session should hear."""
    if not (effects.unknown_writes or candidate_paths(project, effects)):
        return ""
    run, created = storage.ensure(ledger, project, agent)
    writers.note(ledger, payload.session, run.id)
    words = [f"MandateMarshal opened run {run.id} for this change."] if created else []
    if not payload.subagent and (payload.model or payload.effort):
        launch = routes.launch_record(payload, "parent")
        RunHandle(ledger, run).record(events.RoleLaunched(launch))
        words += [f"{launch.failure} Tell the Owner."] if launch.failure else []
    return " ".join(words)


def candidate_paths(project: Project, effects: Effects) -> list[str]:
    """The files that the call would change in the candidate. Folders, and what git ignores, are no part of it (R1)."""
    made = {os.path.basename(word.rstrip("/")) for argv in effects.commands if argv[0] == "mkdir" for word in argv[1:]}
    paths = [
        path
        for path in writes.Written(effects).within(project)
        if not path.endswith("/") and os.path.basename(path) not in made
    ]
    if not (paths and project.git_dir):
        return paths
    spelled = [
        f"./{path}{end}"
        for path in paths
        for end in ("", "/")
        if not end or not os.path.lexists(f"{project.top}/{path}")
    ]
    ignored = git.split(git.git(project, "check-ignore", "-z", "--stdin", stdin=git.joined(spelled), ok=(0, 1, 128)))
    return [path for path in paths if not path.startswith(".git/") and not {f"./{path}", f"./{path}/"} & set(ignored)]
