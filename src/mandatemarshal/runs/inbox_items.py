"""Keeps the inbox in step with a run: its open question, a hold that needs the Owner, and its disputes.

When the question leaves the inbox, its answer is passed on to the sessions.
"""

from mandatemarshal import inbox
from mandatemarshal.base import text
from mandatemarshal.base.records import Hold
from mandatemarshal.inbox import Answer, Item
from mandatemarshal.ledger.database import Transaction
from mandatemarshal.rules import notices, path_waivers
from mandatemarshal.runs.escalation import Question
from mandatemarshal.runs.review import Finding
from mandatemarshal.runs.run import Run
from mandatemarshal.runs.storage import short_name


def update_inbox(tx: Transaction, run: Run) -> None:
    if run.question:
        inbox.post(tx, _escalation(run, run.question))
    elif inbox.settle(tx, "escalation", run.id):
        _pass_on_answer(tx, run, run.questions[-1])
    if (hold := run.hold) and run.live and not run.question and _needs_the_owner(run, hold):
        inbox.post(tx, _hold(run, hold))
    else:
        inbox.settle(tx, "hold", run.id)
    for finding in run.findings:
        if finding.dispute is None:
            continue
        if run.live and finding.awaits_ruling:
            inbox.post(tx, _dispute(run, finding))
        else:
            inbox.settle(tx, "dispute", f"{run.id}/{finding.id}")


def _pass_on_answer(tx: Transaction, run: Run, question: Question) -> None:
    """Tell the worktree's sessions what the Owner decided, and let their hooks pass the paths that were excused."""
    if run.builds or question.decision is None:  # Launched roles get the answer in their prompts.
        return
    worktree = text.storable(run.worktree)
    words = f"The Owner answered the escalation in run {run.id} with {question.decision}."
    if question.note:
        words += f" The note: {text.one_line(question.note)[:800]}"
    if not run.live:
        notices.post(tx, worktree, f"{words}\nThe run has ended, and its change is not approved.")
        return
    option = f" --commit {run.task.commit[:12]}" if run.task and run.task.commit else ""
    notices.post(tx, worktree, f"{words}\nGo on, and run `mandatemarshal review{option} --brief` again.", run=run.id)
    for key in question.waives if run.place == "here" else ():
        rule_id, _, path = key.partition(":")  # A key that is not about a protected path names no rule.
        path_waivers.grant(tx, rule_id, worktree, [path], "never")


def _escalation(run: Run, question: Question) -> Item:
    asked = question.escalation
    details = [
        f"Rule: {asked.conflict.existing_rule}",
        f"Run {short_name(run.id)} wants: {asked.conflict.new_requirement}",
    ]
    if asked.conflict.why_conflict.rstrip(".") not in asked.decision_required:
        details.append(f"Conflict: {asked.conflict.why_conflict}")
    details += [f"Checked: {item}" for item in asked.investigation.checked[:10] if item not in asked.decision_required]
    details += _signals(run, but_in=asked.decision_required)
    details += [f"Option {option.name}: {option.description}" for option in asked.options]
    if run.can_be_sent_back:
        details.append("Option fix: Excuse nothing, and send the change back to an implementer with your note.")
    details += [f"Recommended: {asked.recommendation}"] if asked.recommendation else []
    details.append(f"To see the change: mandatemarshal run diff {short_name(run.id)}")
    details.append(f"To have it argued out first: mandatemarshal synthesis convene --run {short_name(run.id)} PATH...")
    resolve = ["run", "resolve", run.id, "--decision"]
    answers = [
        Answer("c", "continue", [*resolve, "continue", "--note", "Continue."], _resume(run)),
        Answer("x", "abort the run", [*resolve, "abort", "--note", "Abort."]),
    ]
    if run.can_be_sent_back:
        note = "Meet the objective without that."
        answers.append(Answer("f", "send it back", [*resolve, "fix", "--note", note], _resume(run)))
    return Item("escalation", run.id, asked.decision_required, answers, details, run.worktree)


def _needs_the_owner(run: Run, hold: Hold) -> bool:
    """Whether a hold belongs in the inbox. Whoever ran `review`, or pressed Ctrl-C, has seen it already."""
    seen_to = hold.code in ("RUN_RECEIPT_INTERRUPTED", "RUN_RECEIPT_FINDINGS_DISPUTED")
    return hold.code == "BUDGET_EXCEEDED" or (run.builds and not seen_to)


def _hold(run: Run, hold: Hold) -> Item:
    go_on = Answer("r", "resume", ["run", "resume", run.id])
    if hold.code == "RUN_RECEIPT_EARLIER_EDITS_LOST":
        go_on = Answer("r", "restore the edits and resume", ["run", "restore", run.id], _resume(run))
    answers = [go_on, Answer("x", "abort the run", ["run", "abort", run.id])]
    details = [f"Run {short_name(run.id)}: {run.objective or 'a review'}", *_signals(run)]
    return Item("hold", run.id, hold.message.replace(run.id, short_name(run.id)), answers, details, run.worktree)


def _dispute(run: Run, finding: Finding) -> Item:
    answers = [
        Answer("o", "overrule", ["run", "overrule", run.id, finding.id, f"--note={finding.dispute}"], _resume(run)),
        Answer("u", "uphold", ["run", "uphold", run.id, finding.id, "--note", "The finding stands."], _resume(run)),
    ]
    summary = f"{finding.id} is disputed: {finding.message}"
    details = [f"At: {finding.reference}", f"Evidence against it: {finding.dispute}", *_signals(run)]
    if finding in run.disputes_to_answer and run.latest_verdict:
        since = [each for each in run.latest_verdict.findings if each.blocks and each.id != finding.id]
        details += [f"Raised since, as {each.id}: {each.message}" for each in since[:10]]
        if since:
            details.append(f"If one makes the same point: mandatemarshal run overrule {short_name(run.id)} FINDING")
    return Item("dispute", f"{run.id}/{finding.id}", summary, answers, details, run.worktree)


def _signals(run: Run, but_in: str = "") -> list[str]:
    """Return the run's signals, except those that the words `but_in` quote already."""
    return [f"Signal {signal.kind}: {signal.message}" for signal in run.signals if signal.message not in but_in]


def _resume(run: Run) -> list[str]:
    """Return the command that goes on after an answer. There is none if a Parent takes the run step by step."""
    return ["run", "resume", run.id] if run.task else []
