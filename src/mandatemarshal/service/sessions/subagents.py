"""Opens a run at a session's first write, and records the subagents that play its roles."""

import os

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, agents, project_lookup, writes
from mandatemarshal.runs import events, storage, subagent_events, writers
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Run
from mandatemarshal.runs.verify import facts
from mandatemarshal.service.sessions import implementer_limits, roles, routes
from mandatemarshal.worktree.project import Project


def first_write(ledger: Ledger, payload: Payload, effects: Effects, project: Project, agent: str | None) -> str:
    """Open or join the worktree's run, if the call changes its candidate. Returns what the session should hear."""
    if not (effects.unknown_writes or _tracked(project, effects)):
        return ""
    run, created = storage.ensure(ledger, project, agent)
    writers.note(ledger, payload.session, run.id)
    words = [f"MandateMarshal opened run {run.id} for this change."] if created else []
    if not payload.subagent and (payload.model or payload.effort):
        launch = routes.launch_record(payload, "parent")
        RunHandle(ledger, run).record(events.RoleLaunched(launch))
        words += [f"{launch.failure} Tell the Owner."] if launch.failure else []
    return " ".join(words)


def spawn_refusal(ledger: Ledger, payload: Payload, part: roles.SubagentRole, agent: str | None) -> str | None:
    """Why a Parent may not start this role now. Saying so first saves a launch whose work would not count."""
    project = project_lookup.around(payload.folder)
    try:
        if not activation.is_enabled(project):
            return None
        if mismatch := routes.launch_record(payload, "parent").failure or routes.spawn_mismatch(payload, part):
            return f"ROUTE_MISMATCH: {mismatch}"
        if part == "fresh-reviewer" and registry.hooks(payload.host).forks_context(payload.arguments):  # R4
            return 'A reviewer must not see your conversation. Start it with fork_turns set to "none".'
        handle = _handle(ledger, project, agents.agent_name(ledger, project, agent, payload.host))
        if part == "fresh-reviewer":
            subagent_events.admit_reviewer(handle)
        else:
            subagent_events.admit_implementer(handle.run, part)
    except Refusal as refusal:
        return str(refusal)
    return None


def started(ledger: Ledger, payload: Payload, decision: Decision) -> str:
    """Record the start, and return what the role needs to know that its Parent might not pass on."""
    if not activation.is_enabled(decision.project):
        return ""
    handle = _handle(ledger, decision.project, decision.agent)
    if roles.of_profile(payload.profile) == "fresh-reviewer":
        subagent_events.reviewer_started(handle, payload.subagent)
        since = f"commit {handle.base.commit}" if handle.base.commit else "the start"
        changed = text.listed(handle.changed, 15)[:900] or "no file"
        task = f"You review run {handle.run.id}: all that has changed since {since}, committed or not ({changed})."
        return "\n".join([task, *_for_reviewer(handle.run)])
    subagent_events.implementer_started(handle, payload.subagent)
    writers.note(ledger, payload.session, handle.run.id)
    packet = handle.run.packet
    owned = f" You may write only {text.listed(packet.ownership.allowed_paths, 15)[:900]}." if packet else ""
    return f"You implement run {handle.run.id}.{owned}"


def ended(ledger: Ledger, payload: Payload) -> None:
    """Record the end of a subagent that has one of our profiles, or that the Parent named as its reviewer."""
    part, handle = roles.of_profile(payload.profile), _live(ledger, payload)
    if handle is None:
        return
    if part and part != "fresh-reviewer":
        subagent_events.implementer_ended(handle, payload.subagent, routes.launch_record(payload, part))
    else:
        subagent_events.reviewer_ended(
            handle, payload.subagent, payload.last_message, routes.launch_record(payload, "fresh-reviewer")
        )


def implementer_refusal(ledger: Ledger, payload: Payload, effects: Effects) -> str | None:
    """Why an implementer may not make this call under its packet."""
    try:
        run, project = implementer_limits.assignment(ledger, payload)
    except Refusal:  # The decision reports a ledger that cannot be read.
        return None
    paths = _tracked(project, effects) if run and run.packet else []
    fault = (
        implementer_limits.other_checkout(project, effects)
        or subagent_events.overstep(run, payload.line, effects, paths)
        or implementer_limits.moved_branch(run, project, effects)
    )
    return fault and f"{fault}. If the task needs it, stop and say so in your report."


def command_ran(ledger: Ledger, payload: Payload) -> None:
    if handle := _live(ledger, payload):
        subagent_events.command_ran(handle, payload.line)


def _handle(ledger: Ledger, project: Project, agent: str | None) -> RunHandle:
    return RunHandle(ledger, storage.ensure(ledger, project, agent)[0])


def _live(ledger: Ledger, payload: Payload) -> RunHandle | None:
    project = project_lookup.around(payload.folder)
    run = storage.live(ledger, project.top) if activation.is_enabled(project) else None
    return RunHandle(ledger, run) if run else None


def _tracked(project: Project, effects: Effects) -> list[str]:
    """The files that the call would change in the candidate. Folders, and what git ignores, are no part of it (R1)."""
    made = {os.path.basename(word.rstrip("/")) for argv in effects.commands if argv[0] == "mkdir" for word in argv[1:]}
    paths = [
        path
        for path in writes.Written(effects).within(project)
        if not path.endswith("/") and os.path.basename(path) not in made
    ]
    if not (paths and project.git_dir):
        return paths
    from mandatemarshal.worktree import git

    spelled = [
        f"./{path}{end}"
        for path in paths
        for end in ("", "/")
        if not end or not os.path.lexists(f"{project.top}/{path}")
    ]
    ignored = git.split(git.git(project, "check-ignore", "-z", "--stdin", stdin=git.joined(spelled), ok=(0, 1, 128)))
    return [path for path in paths if not path.startswith(".git/") and not {f"./{path}", f"./{path}/"} & set(ignored)]


def _for_reviewer(run: Run) -> list[str]:
    """Return the signals, unchecked demands and earlier findings, cut short to share a hook's answer with the rules."""
    worded = {each.id: f"{each.id} [{each.severity}] {each.reference}: {each.message}" for each in run.findings}
    sections = {
        "Settle these signals against the objective": [f"{each.kind}: {each.message}" for each in run.signals],
        "No program has verified these, so you must": [
            f"{each.field}: {each.subject}" for each in facts.account(run) if each.result == "unchecked"
        ],
        "Say whether each earlier finding is settled": [worded[each.id] for each in run.findings if each.is_open],
        "The Owner overruled these, so do not raise them again": [
            worded[each.id] for each in run.findings if each.overruled
        ],
    }
    return [
        f"{title}:\n" + text.fenced(text.opening("\n".join(text.opening(line, 400) for line in lines), 1100))
        for title, lines in sections.items()
        if lines
    ]
