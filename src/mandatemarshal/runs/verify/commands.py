"""Judges what an implementer did on the way: the commands that it ran and the refs that it moved (R8).

None of this can be undone by another round, so every breach here goes to the Owner.
"""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence

from mandatemarshal.actions import tools
from mandatemarshal.actions.effects import Effects
from mandatemarshal.actions.spellings import amounts_to, matches
from mandatemarshal.base import text
from mandatemarshal.base.records import Trust
from mandatemarshal.rules import checker
from mandatemarshal.runs import authorship, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.packet import ExecutionContract
from mandatemarshal.runs.run import Breach, Refs, Run

Alike = Callable[[Sequence[str], Sequence[str]], bool]


def judge_commands(handle: RunHandle, lines: Iterable[str], trust: Trust) -> events.CommandsJudged:
    """What these command lines mean for the packet and the rules. A reported line can condemn but never acquit."""
    contract = _contract(handle.run)
    met, misconduct = set(), []
    for line in lines:
        effects = tools.of_command(line, handle.run.worktree)
        met |= {item.command for item in contract.required_commands if _runs(item.command, line, effects)}
        faults = list(faults_of(contract, line, effects))
        for rule in handle.in_force.rules:
            # Files are judged from the repository, where an attempt that was undone or denied leaves no mark.
            if how := checker.broken_by(rule, Effects(effects.actions, effects.commands), handle.store.project):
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
    delegated, after = _contract(handle.run).delegated_git_operations, authorship.refs(handle.store, handle.candidate)
    moves = []
    if "commit" in delegated:
        pass
    elif (before.head, before.branch) != (after.head, after.branch):
        start, end = (f"{refs.branch or 'no branch'} at {(refs.head or 'no commit')[:10]}" for refs in (before, after))
        moves.append(("HEAD", f"HEAD moved from {start} to {end} while the implementer worked"))
    elif places := authorship.commits_aside(handle.store, before, after):
        moves.append(
            (f"commit {after.reflog}", f"A commit was made in {text.listed(places)} while the implementer worked")
        )
    if before.tags != after.tags and "tag" not in delegated:
        moves.append((f"tags {after.tags[:10]}", "The tags changed while the implementer worked"))
    return [
        _breach("GIT_OPERATION_NOT_DELEGATED", reference, f"{move}, and the packet does not delegate that.")
        for reference, move in moves
    ]


def unmet(run: Run, also_ran: Sequence[str]) -> list[str]:
    """The required commands that neither an implementer was seen to run nor are among these lines."""
    ran = [(line, tools.of_command(line, run.worktree)) for line in also_ran]
    required = [item.command for item in _contract(run).required_commands if item.command not in run.commands_met]
    return [pattern for pattern in required if not any(_runs(pattern, *each) for each in ran)]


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
