"""Answers each hook event. A common call imports nothing that governs runs."""

import _signal  # type: ignore[import-not-found]  # `signal` only adds enums, which are slow to make.
import contextlib

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base import identity, procedure, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import holds
from mandatemarshal.guard import calls, contracts, heartbeat, wording
from mandatemarshal.guard.decision import Decision, after_reading_team, decide, is_public
from mandatemarshal.hosts import dialect
from mandatemarshal.hosts.dialect import Answer, Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, project_lookup, writes
from mandatemarshal.runs import writers
from mandatemarshal.service.sessions import role_limits, roles
from mandatemarshal.service.sessions.briefing import Briefing
from mandatemarshal.worktree.project import Project

_BUSY_SECONDS = 10


def answer(payload: Payload, agent: str | None) -> Answer:
    """The answer to one payload, in its host's JSON."""
    heartbeat.note(payload.host, payload.event)
    with Ledger(_BUSY_SECONDS) as ledger:
        if payload.event == "PreToolUse":
            return _before_tool(ledger, payload, agent)
        if payload.event in dialect.TAKES_CONTEXT:
            return _brief(ledger, payload, agent)
        if payload.event == "PreCompact":  # No SessionStart follows a subagent's compaction.
            Briefing(ledger, payload).forget()
        elif payload.event == "SessionEnd":
            from mandatemarshal.service.sessions import waking

            waking.dismiss(payload)
        elif identity.launched_role() is not None:  # R12
            pass
        elif payload.event == "SubagentStop" and roles.of_caller(ledger, payload):
            from mandatemarshal.service.sessions import subagents

            subagents.ended(ledger, payload)
        elif payload.event == "Stop" and not payload.busy and (runs := writers.live_runs_of(ledger, payload.session)):
            from mandatemarshal.service.sessions import stopping

            if reminder := stopping.reminder(ledger, payload.session, runs):
                return dialect.keep_going(reminder)
    return {}


def _brief(ledger: Ledger, payload: Payload, agent: str | None) -> Answer:
    """Tell a session or subagent its rules, and at its start where it stands."""
    briefing = Briefing(ledger, payload)
    if payload.event in ("SessionStart", "SubagentStart"):
        briefing.forget()
    caution = alert = None
    if payload.event == "SessionStart":
        from mandatemarshal.setup import unguarded

        alert = unguarded.for_session(payload.host, payload.folder, payload.transcript)
        with contextlib.suppress(Refusal):  # The decision reports what cannot be read.
            _, caution, _ = after_reading_team(ledger, lambda: None)
            if activation.is_enabled(project := project_lookup.around(payload.folder)):
                contracts.refresh(ledger, project)
    decision = decide(ledger, Effects(), payload.folder, agent=agent, host=payload.host)
    preface = decision.warning or ""
    try:
        if payload.event == "SessionStart" and not preface:
            preface = "\n".join(filter(None, (_introduction(ledger, decision), caution)))
        elif (
            payload.event == "SubagentStart" and roles.of_profile(payload.profile) and identity.launched_role() is None
        ):
            from mandatemarshal.service.sessions import subagents

            preface = subagents.started(ledger, payload, decision)
    except Refusal as refusal:
        preface = f"MandateMarshal: {refusal}"
    if alert:
        told = briefing.tell(decision, f"{alert.words}\n{preface}".strip())
        return dialect.context(payload.event, told) | dialect.notice(alert.words)
    return dialect.context(payload.event, briefing.tell(decision, preface))


def _introduction(ledger: Ledger, decision: Decision) -> str:
    """The words that tell a new context that its project is activated. Empty if it is not."""
    project = decision.project
    if identity.launched_role() is not None or not activation.is_gated(project):
        return ""
    if not activation.is_enabled(project):
        return "MandateMarshal is disabled here, but until the Owner confirms that, a push still needs a review."
    run_id = writers.live_run(ledger, project.top)
    run = f" Run {run_id} is open: `mandatemarshal run show {run_id} --brief` says where it stands." if run_id else ""
    return (
        f"MandateMarshal is active in {text.one_line(project.top)[:300]}, "
        "so coding work here follows the mandatemarshal skill. "
        "A change is done, and may be pushed, only once a fresh reviewer has passed those exact bytes. "
        f"{procedure.PROCEDURE}{run}"
    )


def _before_tool(ledger: Ledger, payload: Payload, agent: str | None) -> Answer:
    """Judge a tool call. If judging fails, a public call is denied and any other goes with a warning (M4)."""
    effects = calls.effects_of(payload.tool, payload.arguments, payload.folder)
    try:
        if is_public(effects):
            _limit_time(dialect.TIMEOUT - 20)
        return _judge(ledger, payload, agent, effects)
    except Exception as error:
        failure = f"MandateMarshal could not judge this call ({text.one_line(text.excerpt(repr(error), 300))})"
        if is_public(effects):
            return dialect.deny(f"{failure}, so nothing public may go out. The Owner runs `mandatemarshal doctor`.")
        return dialect.context(payload.event, f"Warning: {failure}.")
    finally:
        if is_public(effects):
            _limit_time(0)


def _judge(ledger: Ledger, payload: Payload, agent: str | None, effects: Effects) -> Answer:
    """Judge a call by its role's limits and then by the rules, so that no waiver is spent on what a limit stops."""
    briefing = Briefing(ledger, payload)
    if overstep := role_limits.overstep(ledger, payload, effects, agent):
        return dialect.deny(f"MandateMarshal stopped this. {text.printable(overstep)[:3000]}")
    decision = decide(
        ledger,
        effects,
        payload.folder,
        door="hook",
        agent=agent,
        host=payload.host,
        shown=briefing.shown,
        line=payload.line,
    )
    if not decision.allowed:
        return dialect.deny(briefing.tell(decision, wording.reason(decision)))
    preface = decision.warning or ""
    try:
        preface = preface or _record_in_runs(ledger, payload, effects, decision)
        _use_path_waivers(ledger, decision)
    except Refusal as refusal:
        preface = f"MandateMarshal could not record this in a run. {refusal}"
    if decision.at_risk and identity.launched_role() is None:  # A run watches over what its own roles wipe (R9).
        from mandatemarshal.service.sessions import keeping

        if failure := keeping.keep(ledger, payload, decision):
            return dialect.deny(wording.reason(decision._replace(hold=failure)))
        if effects.trees or effects.discards:  # The session may not know what these take along.
            preface = f"{preface} {keeping.words(decision)}".strip()
    if decision.caution:
        preface = f"Warning: this goes ahead by this machine's copy of the rules. {decision.caution}\n{preface}".strip()
    return dialect.context(payload.event, briefing.tell(decision, preface, advising=is_public(effects)))


def _record_in_runs(ledger: Ledger, payload: Payload, effects: Effects, decision: Decision) -> str:
    """Record what an allowed call means for runs, and return anything that the session should hear."""
    if identity.launched_role() is not None:  # The launcher records that role.
        return ""
    fresh = [
        project
        for project in _written(effects, decision.project)
        if not writers.has_written(ledger, payload.session, project.top) and activation.is_enabled(project)
        if project_lookup.checkout_of(project) is project  # What is written in a workspace belongs to its run.
    ]
    witnessed = payload.line and (roles.of_caller(ledger, payload) or "").endswith("implementer")
    if witnessed:
        from mandatemarshal.service.sessions import subagents

        subagents.command_ran(ledger, payload)
    if not fresh:
        return ""
    from mandatemarshal.service.sessions import writing

    return " ".join(writing.first_write(ledger, payload, effects, project, decision.agent) for project in fresh).strip()


def _use_path_waivers(ledger: Ledger, decision: Decision) -> None:
    """Let the waivers that this call needed last as long as the run. Where no run is opened, they just expire."""
    for violation in decision.waived_paths:
        from mandatemarshal.rules import path_waivers

        project = violation.project
        if activation.is_enabled(project) and writers.live_run(ledger, project.top):
            path_waivers.use(ledger, violation.rule.id, project.top)


def _written(effects: Effects, here: Project) -> set[Project]:
    paths = list(writes.resolved(effects))
    found = {project for path in paths[:100] if (project := project_lookup.project_of(path))}
    return found | {here} if effects.unknown_writes or any(holds(here.top, path) for path in paths) else found


def _limit_time(seconds: int) -> None:
    """Raise an error after this many seconds, or with 0 never. A host may run the tool once its hook times out."""

    def give_up(*_: object) -> None:
        raise RuntimeError("it took too long")

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(seconds)
