"""Records the subagents that play the roles of a session's run, and keeps them to those roles."""

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, agents, project_lookup
from mandatemarshal.runs import storage, subagent_events, writers
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Run
from mandatemarshal.runs.verify import facts
from mandatemarshal.service.sessions import implementer_limits, roles, routes, writing
from mandatemarshal.worktree.project import Project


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
    paths = writing.candidate_paths(project, effects) if run and run.packet else []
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
