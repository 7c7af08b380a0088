"""Judges what an implementer did on the way: the commands that it ran and the refs that it moved (R8).

Another round cannot undo a forbidden command or a moved ref, so those breaches go to the Owner.
"""

import hashlib
import re
import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from mandatemarshal.actions import tools
from mandatemarshal.actions.effects import Effects
from mandatemarshal.actions.spellings import amounts_to, matches
from mandatemarshal.base import text
from mandatemarshal.base.records import Trust
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.rules import checker
from mandatemarshal.runs import authorship, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import ExecutionContract
from mandatemarshal.runs.run import Breach, Fact, Refs, Result, Run
from mandatemarshal.runs.verify.outcome import Outcome, keys_of, observed, result_of, unchecked

Alike = Callable[[Sequence[str], Sequence[str]], bool]


class Conduct(NamedTuple):
    """What a run has recorded of its implementers' commands."""

    contract: ExecutionContract | None
    folder: str
    launched: bool
    """Whether we launched an implementer. If not, its commits and its Parent's look the same in the repository."""
    seen: Trust | None
    met: list[str]
    misconduct: list[Breach]

    @classmethod
    def of(cls, run: Run) -> Self:
        contract = run.packet.execution_contract if run.packet else None
        launched = bool(run.launches_of("implementer"))
        return cls(
            contract, run.workspace or run.worktree, launched, run.commands_seen, run.commands_met, run.misconduct
        )


def verify(conduct: Conduct, checks: Sequence[CheckSpec], waived: Collection[str]) -> Outcome:
    """Report the recorded misconduct, and the required commands that nobody ran. A check counts as running one."""
    outcome = Outcome(breaches=[breach for breach in conduct.misconduct if result_of(breach.keys, waived) == "failed"])
    contract = conduct.contract
    if contract is None:
        return outcome

    def result(code: str) -> Result:
        return result_of(keys_of(conduct.misconduct, f"RUN_RECEIPT_{code}"), waived)

    def add_fact(field: str, subject: str, result: Result, *, by_us: bool = False) -> None:
        if by_us:
            outcome.facts.append(observed(field, subject, result))
        elif conduct.seen or result != "passed":
            outcome.facts.append(Fact(field, subject, result, conduct.seen or "reported", "mandatemarshal"))
        else:
            outcome.facts.append(unchecked(field, subject))

    delegated = ", ".join(contract.delegated_git_operations) or "none"
    add_fact("delegatedGitOperations", delegated, result("GIT_OPERATION_NOT_DELEGATED"), by_us=conduct.launched)
    checked = [spec.command for spec in checks]
    missing = unmet(conduct, checked) if conduct.seen else []
    for command in (required.command for required in contract.required_commands):
        add_fact("requiredCommands", command, "failed" if command in missing else "passed", by_us=command in checked)
    outcome.breaches += [
        Breach("RUN_RECEIPT_REQUIRED_COMMAND_MISSING", command, f"The packet requires running `{command}`.")
        for command in missing
    ]
    if contract.forbidden_commands:
        add_fact("forbiddenCommands", ", ".join(contract.forbidden_commands), result("FORBIDDEN_COMMAND"))
    if contract.required_flags:
        flags = ", ".join(f"{required.command} {required.flag}" for required in contract.required_flags)
        add_fact("requiredFlags", flags, result("MISSING_REQUIRED_FLAG"))
    return outcome


def judge_commands(handle: RunHandle, lines: Iterable[str], trust: Trust) -> events.CommandsJudged:
    """What these command lines mean for the packet and the rules. A reported line counts only against it."""
    contract = _contract(handle.run)
    met, misconduct = set(), []
    for line in lines:
        effects = tools.of_command(line, handle.folder)
        met |= {item.command for item in contract.required_commands if _runs(item.command, line, effects)}
        faults = list(faults_of(contract, line, effects))
        for rule in handle.in_force.rules:
            # Files are judged from the repository, where an attempt that was undone or denied leaves no mark.
            if how := checker.broken_by(rule, Effects(effects.actions, effects.commands)):
                faults.append(("CONTRACT_CONFLICT", f"breaks {rule.kind} {rule.id} ({rule.text}): {how}"))
        shown = text.excerpt(line, 200)
        misconduct += [_breach(code, shown, f"The implementer's `{shown}` {fault}.") for code, fault in faults]
    return events.CommandsJudged(trust, sorted(met), misconduct[:20])


def faults_of(contract: ExecutionContract, line: str, effects: Effects) -> Iterator[tuple[str, str]]:
    """How one command line goes against an execution contract: a code, and words to follow the command."""
    for pattern in contract.forbidden_commands:
        if _runs(pattern, line, effects, amounts_to):
            yield "FORBIDDEN_COMMAND", f"is forbidden by the packet (`{pattern}`)"
    for required in contract.required_flags:
        flag = shlex.split(required.flag)
        if any(_is(required.command, argv) and not matches([argv[0], *flag], argv) for argv in effects.commands):
            yield "MISSING_REQUIRED_FLAG", f"lacks `{required.flag}`, which the packet requires"
    if "push" not in contract.delegated_git_operations and any(action.kind == "push" for action in effects.actions):
        yield "GIT_OPERATION_NOT_DELEGATED", "pushes, which the packet does not delegate"


def judge_refs(handle: RunHandle, before: Refs) -> list[Breach]:
    """What moved between `before` and the observed candidate without being delegated."""
    delegated, store = _contract(handle.run).delegated_git_operations, handle.working_store
    after = authorship.refs(store, handle.candidate)
    moves = []
    if "commit" in delegated:
        pass
    elif (before.head, before.branch) != (after.head, after.branch):
        start, end = (f"{refs.branch or 'no branch'} at {(refs.head or 'no commit')[:10]}" for refs in (before, after))
        moves.append(("HEAD", f"HEAD moved from {start} to {end} while the implementer worked"))
    elif places := authorship.commits_aside(store, before, after):
        moves.append(
            (f"commit {after.reflog}", f"A commit was made in {text.listed(places)} while the implementer worked")
        )
    if before.tags != after.tags and "tag" not in delegated:
        moves.append((f"tags {after.tags[:10]}", "The tags changed while the implementer worked"))
    return [
        _breach("GIT_OPERATION_NOT_DELEGATED", reference, f"{move}, and the packet does not delegate that.")
        for reference, move in moves
    ]


def unmet(conduct: Conduct, also_ran: Sequence[str]) -> list[str]:
    """The required commands that no implementer was seen to run, and that are not among these lines."""
    required = conduct.contract.required_commands if conduct.contract else []
    missing = [item.command for item in required if item.command not in conduct.met]
    ran = [(line, tools.of_command(line, conduct.folder)) for line in also_ran] if missing else []
    return [pattern for pattern in missing if not any(_runs(pattern, *each) for each in ran)]


def _contract(run: Run) -> ExecutionContract:
    return run.packet.execution_contract if run.packet else ExecutionContract()


def _runs(pattern: str, line: str, effects: Effects, alike: Alike = matches) -> bool:
    if pattern.startswith("re:") and re.search(pattern[3:], line, re.IGNORECASE):
        return True
    return line.strip() == pattern.strip() or any(_is(pattern, argv, alike) for argv in effects.commands)


def _is(pattern: str, argv: Sequence[str], alike: Alike = matches) -> bool:
    if pattern.startswith("re:"):
        return bool(re.search(pattern[3:], shlex.join(argv), re.IGNORECASE))
    return alike(shlex.split(pattern.lower()), [word.lower() for word in argv])


def _breach(code: str, reference: str, message: str) -> Breach:
    key = hashlib.sha256(f"{reference}\n{message}".encode()).hexdigest()[:16]
    return Breach(f"RUN_RECEIPT_{code}", reference, message, [f"conduct:{key}"], for_owner=True)
