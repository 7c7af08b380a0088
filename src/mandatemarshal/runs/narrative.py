"""A run in words: each event as a sentence, for live progress, `run history` and the report."""

from typing import Literal, NamedTuple

from mandatemarshal.base import clock, text
from mandatemarshal.base.records import Route, Usage
from mandatemarshal.checks.signals import Signal
from mandatemarshal.runs import events
from mandatemarshal.runs.run import Delivery, LaunchRecord, Run

Tone = Literal["plain", "good", "bad", "held"]
_OF_VERDICT: dict[str, Tone] = {"PASS": "good", "FIX": "bad", "ESCALATE": "held"}


class Line(NamedTuple):
    words: str
    tone: Tone = "plain"
    routine: bool = False
    """Bookkeeping, which live progress leaves out."""


def tell(event: events.Event, run: Run) -> Line:
    """Return an event in words. `run` is the run at any time after it, and gives a verdict's findings their ids."""
    match event:
        case events.RunStarted(fix_rounds=spent, origin=origin):
            words = f"Run started from {origin.words}" if origin else "Run started"
            return Line(
                words + (f"; {spent} fix rounds were spent before an abort" if spent else ""), routine=not origin
            )
        case events.FaultsGiven():
            return Line("To put right: " + " ".join(breach.message for breach in event.breaches))
        case events.WorkspaceMade(rebuilt=True):
            return Line("The workspace was deleted or damaged. It was made again with the work last seen there", "held")
        case events.WorkspaceMade():
            return Line(f"Workspace: {event.path}")
        case events.ChangeApplied():
            return Line("The change was applied to the checkout")
        case events.CommitMade():
            return Line(f"Committed as {event.commit[:10]}", routine=True)
        case events.TaskSet(task=task):
            return Line(
                f"Asked to {'build' if task.builds else 'review'}: {task.objective or 'the change'}", routine=True
            )
        case events.RunInherited():
            taken = "".join(f"\n{each.severity} {each.reference}: {each.message}" for each in event.findings)
            return Line(f"Took over from run {event.run_id}{taken}", routine=not taken)
        case events.PacketAttached(implied=True):
            return Line("Recorded the packet that this review implies", routine=True)
        case events.PacketAttached(packet=packet):
            return Line(f"Packet: {packet.routing.lane}, owning {text.listed(packet.ownership.allowed_paths)}")
        case events.LaneReclassified():
            return Line(f"Lane changed to {event.lane}: {event.reason}")
        case events.CandidateObserved(candidate=seen):
            return Line(f"Candidate observed: tree {seen.tree[:10]}", routine=True)
        case events.TermsChanged():
            return Line("The base or the contracts changed, which voids the evidence and any review", "held")
        case events.ImplementerStarted():
            return Line(f"Implementer started: {event.thread_id}", routine=True)
        case events.ImplementerEnded(report=report):
            said = f"reports {report.status}{report.summary and ': '}{report.summary}" if report else "gave no report"
            return Line(f"The implementer {said}")
        case events.CommandsJudged():
            faults = " ".join(breach.message for breach in event.misconduct)
            return Line(faults, "bad") if faults else Line(f"Commands {event.trust}, within bounds", routine=True)
        case events.RoleLaunched(launch=launch):
            return Line(performance(launch), "held" if launch.failure else "plain")
        case events.CheckFailedAtStart():
            return Line(f"{event.message} The task may edit a file that this names, so it goes on", "held")
        case events.Prepared():
            return Line("The prepare commands ran")
        case events.CheckRan(result=result):
            where = "unconfined" if result.sandbox == "none" else result.sandbox
            outcome = "passed" if result.passed else f"failed ({result.ending})"
            details = ", ".join(filter(None, (result.tally, clock.span(result.seconds), where)))
            words = "\n".join([f"Check {outcome}: {result.command} [{details}]", *_signals(event.signals)])
            return Line(words, "good" if result.passed else "bad")
        case events.CheckTried(result=result, signals=signals):
            if signals:
                return Line("\n".join(_signals(signals)), "held")
            return Line(f"Compared with the base, with no signal: {result.command}", routine=True)
        case events.SentBack():
            return Line("Sent back: " + " ".join(breach.message for breach in event.breaches), "bad")
        case events.ParentVerified():
            return Line("Verified: within bounds, and no check fails", "good")
        case events.ReviewerStarted():
            return Line(f"Reviewer started: {event.thread_id} ({event.trust})", routine=True)
        case events.ReviewDropped():
            return Line("The reviewer gave no verdict", "held")
        case events.ReviewVerdict(judgement=said):
            review, followed_up = run.review_by(event.thread_id), {each.finding_id for each in said.earlier}
            new = [each for each in review.findings if each.id not in followed_up] if review else []
            findings = "".join(f"\n{each.id} {each.severity} {each.reference}: {each.message}" for each in new)
            for each in said.earlier:
                findings += f"\n{each.finding_id} is {'settled' if each.settled else f'not settled. {each.message}'}"
            return Line(f"{said.verdict}{said.reason and ': '}{said.reason}{findings}", _OF_VERDICT[said.verdict])
        case events.FixInherited(review=review):
            return Line(f"These bytes got a FIX in another run, which {'stands' if review.blocks else 'was overruled'}")
        case events.FindingDisputed():
            return Line(f"{event.finding_id} disputed: {event.evidence}", "held")
        case events.FindingRuledOn():
            return Line(f"The Owner {'overruled' if event.overruled else 'upheld'} {event.finding_id}: {event.note}")
        case events.Escalated(question=question):
            return Line(f"Escalated: {question.escalation.decision_required}", "held")
        case events.EscalationResolved(decision="fix"):
            return Line(f"The Owner sent it back: {event.note}")
        case events.EscalationResolved():
            return Line(f"The Owner decided to {event.decision}: {event.note}")
        case events.EditsSettled():
            return Line("Earlier edits were restored" if event.restored else "The Owner gave up the earlier edits")
        case events.RunHeld(hold=hold):
            return Line(f"Held: {hold.message}", "held", routine=True)
        case events.RunCompleted():
            return Line(f"Completed{f'. {delivered(event.delivery)}' if event.delivery else ''}", "good", routine=True)
    return Line(event.name.replace("-", " ").capitalize())


def delivered(delivery: Delivery) -> str:
    """Say where a change went."""
    if delivery.commit is None:
        return "The change is in the checkout, uncommitted"
    return f"The change is commit {delivery.commit[:10]}" + (f", on {delivery.branch}" if delivery.branch else "")


def _signals(raised: list[Signal]) -> list[str]:
    return [f"Signal {signal.kind}: {signal.message}" for signal in raised]


def performance(launch: LaunchRecord) -> str:
    """Who ran, on what, at what cost."""
    if launch.observed:
        on = route(launch.observed)
    else:
        on = f"{route(launch.requested)} requested, not confirmed" if launch.requested not in (None, Route()) else ""
    details = [launch.host, on, spending(launch.usage) if launch.usage else "", launch.failure or ""]
    return f"{launch.role.replace('-', ' ').capitalize()} ran [{', '.join(filter(None, details))}]"


def route(chosen: Route | None) -> str:
    return "/".join(filter(None, (chosen.model, chosen.effort))) if chosen else ""


def spending(usage: Usage) -> str:
    tokens = f"{usage.tokens:,} tokens" if usage.tokens else ""
    return ", ".join(
        filter(None, (clock.span(usage.seconds), tokens, f"${usage.cost_usd:.2f}" if usage.cost_usd else ""))
    )
