"""Decides whether a call may go ahead, for the hooks, the pre-push hook, preflight and the MCP proxy alike."""

import contextlib
import functools
from collections.abc import Callable, Container, Sequence

from mandatemarshal.actions.effects import PUBLIC, Action, Effects
from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import TYPE_CHECKING, Literal, NamedTuple
from mandatemarshal.base.paths import holds
from mandatemarshal.guard import contracts, protection, reach
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, agents, checker, following, project_lookup, storage, writes
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree.project import Project, branch

if TYPE_CHECKING:
    from typing import TypeVar

    from mandatemarshal.guard.losses import AtRisk
    from mandatemarshal.rules.waivers import WaiverClaim

    T = TypeVar("T")

Door = Literal["preflight", "hook", "pre-push", "proxy"]
"""Who asks. A preflight only asks, so it spends and records nothing. The last two honour a waiver that a hook spent."""


class Violation(NamedTuple):
    rule: Rule
    how: str
    project: Project
    action: Action | None
    """What a waiver would be spent on. None for a call that only runs commands or writes files."""
    paths: Sequence[str] = ()
    """The protected paths that it changes, if nothing else is wrong with it."""


class Decision(NamedTuple):
    project: Project
    """The one that the caller is in."""
    agent: str | None = None
    rules: Sequence[Rule] = ()
    """All that bind the caller, here and wherever the call reaches."""
    violations: Sequence[Violation] = ()
    waived: Sequence[Violation] = ()
    """Each needs a waiver for one action."""
    waived_paths: Sequence[Violation] = ()
    """The Owner has waived all of their paths."""
    unseen: Sequence[Rule] = ()
    """Rules that the session must be shown before this public action goes out (M3)."""
    hold: str | None = None
    """Why it is stopped by something other than a rule: the gate, the rules' own protection, an unreadable ledger."""
    warning: str | None = None
    """Set if the rules could not be read, so that `rules` says nothing."""
    at_risk: "Sequence[AtRisk]" = ()
    """What the call destroys and git does not have. Whoever lets the call go keeps it first."""
    caution: str | None = None
    """Set if the team's server could not be read, so that `rules` may be behind."""

    @property
    def allowed(self) -> bool:
        return not (self.violations or self.unseen or self.hold)


def decide(
    ledger: Ledger,
    effects: Effects,
    folder: str,
    *,
    door: Door = "preflight",
    agent: str | None = None,
    host: str | None = None,
    shown: Container[str] | None = None,
    line: str = "",
    gate: bool = True,
) -> Decision:
    """Judge the effects of a call made in `folder`. A waiver is spent only if the answer is yes.

    `shown` holds the ids of the rules that the session has seen; None where nothing tracks that. `line` is the shell
    command, if it was one. A caller that judges the gate for itself passes `gate=False`, and asks the gate first.
    """
    effects = writes.expanded(effects)
    threat = protection.threat(effects, folder, line)
    try:
        judge = functools.partial(_by_the_rules, ledger, effects, folder, agent, host)
        judged, caution, stale = after_reading_team(ledger, judge) if is_public(effects) else (judge(), None, None)
        decision, publishing = judged
        decision = _with_waivers(ledger, decision, door)
        if effects.discards and decision.allowed and _minds_discards(ledger, effects, decision):
            effects = _with_discarded_files(effects, folder)
            decision = _with_waivers(ledger, _by_the_rules(ledger, effects, folder, agent, host)[0], door)
        decision = decision._replace(hold=threat or stale or decision.hold, caution=caution)
        if decision.violations and door in ("hook", "proxy"):
            _note_denials(ledger, decision.violations)
        if shown is not None and is_public(effects):
            unseen = [rule for rule in decision.rules if rule.id not in shown and not rule.unreadable]
            decision = decision._replace(unseen=unseen)
        decision = _with_losses(decision, effects, folder)
        if gate and decision.allowed and any(map(activation.is_gated, publishing)):
            decision = decision._replace(hold=_by_the_gate(ledger, effects, door))
        if decision.allowed and decision.waived and door != "preflight" and not _spend(ledger, decision, door):
            decision = decision._replace(violations=decision.waived, waived=())
        return decision
    except Refusal as refusal:
        return _blind(refusal, effects, folder, threat)
    except OSError as error:
        return _blind(errors.from_os_error(error), effects, folder, threat)


def is_public(effects: Effects) -> bool:
    """Whether the call may publish something. One that we could not parse counts as public."""
    return bool(effects.unreadable) or any(action.kind in PUBLIC for action in effects.actions)


def _minds_discards(ledger: Ledger, effects: Effects, decision: Decision) -> bool:
    """Whether it is worth asking git what the call's discards take: a path may be protected, or may have to be kept."""
    if any(rule.protect for rule in (*decision.rules, *storage.active(ledger))):
        return True
    top = decision.project.top
    is_elsewhere = any(discard.folder and not holds(top, discard.folder) for discard in effects.discards)
    return is_elsewhere or project_lookup.activated_around(decision.project) is not None


def _with_discarded_files(effects: Effects, folder: str) -> Effects:
    from mandatemarshal.guard import discards

    return discards.as_writes(effects, folder)


def _with_losses(decision: Decision, effects: Effects, folder: str) -> Decision:
    """Add what has to be kept first, or the hold if it cannot be."""
    if not (decision.allowed and effects.losses):
        return decision
    from mandatemarshal.guard import losses

    at_risk, hold = losses.assess(effects, folder)
    return decision._replace(at_risk=at_risk, hold=hold)


def after_reading_team(ledger: Ledger, judge: "Callable[[], T]") -> "tuple[T, str | None, str | None]":
    """Return what `judge` says once the team's mandates are refreshed, with any caution and any hold.

    While a follower reads the server, `judge` goes by the copy. It is asked again if the copy then changes.
    """
    if not storage.follows_team(ledger):
        return judge(), None, None
    from mandatemarshal.rules import doorbell, elapsed, replica

    spent = 0.0
    if asked := doorbell.ring():
        reading, judged = replica.joined(ledger).reading, judge()
        if doorbell.is_answered(asked):
            return judged if replica.joined(ledger).reading == reading else judge(), None, None
        spent = min(round(elapsed.at_least_since(asked), 1), doorbell.WAIT_SECONDS)
    from mandatemarshal.rules import team

    caution, hold = team.refresh_copy(ledger, spent=spent)
    return judge(), caution, hold


def _by_the_rules(
    ledger: Ledger, effects: Effects, folder: str, given: str | None, host: str | None
) -> tuple[Decision, list[Project]]:
    """What the rules say, and the projects that something would be published from."""
    active = storage.active(ledger)
    ruled = {rule.project for rule in active}
    here = project_lookup.around(folder, ruled)
    agent = agents.agent_name(ledger, here, given, host)
    reached = reach.projects(effects, folder, here, ruled)
    if any(following.follow(ledger, project) for project in reached):  # It has moved, and now its rules have too.
        return _by_the_rules(ledger, effects, folder, given, host)
    if reach.is_too_wide(effects, reached, active):
        hold = f"It reaches over {reach.MOST_PROJECTS} projects, too many to check. Split it into smaller calls."
        return Decision(here, agent, storage.binding(active, here, agent), hold=hold), []
    written = writes.Written(effects)
    binding: dict[str, Rule] = {}
    broken: list[Violation] = []
    rest = effects._replace(actions=())
    for project, actions in reached.items():
        kept = storage.on_any_branch(active, project, agent, actions)
        by_branch = any(rule.branch for rule in kept)
        current = branch(project) if by_branch else None
        branches = [_branches(action, project) if by_branch else [] for action in actions]
        in_file = contracts.from_base(ledger, project, afresh=_needs_fresh_contracts(ledger, project, actions))
        for rule in [*kept, *in_file]:
            covered = [action for action, names in zip(actions, branches, strict=True) if storage.covers(rule, names)]
            if not (covered or storage.covers(rule, [current])):
                continue
            # A denied command is one violation, however many projects the line reaches.
            first = rule.id not in binding
            binding[rule.id] = rule
            if rule.enforce:
                broken += _violations(
                    rule if first else rule._replace(deny_commands=()), rest, covered, project, written
                )
    for project, rule in (
        reach.rules_from_above(ledger, active, reached, agent) if effects.writes or effects.unsearched else ()
    ):
        if all(each.rule.id != rule.id for each in broken):
            broken += _violations(rule._replace(deny_commands=()), rest, [], project, written)
    publishing = [project for project, actions in reached.items() if effects.unreadable or any(map(_is_gated, actions))]
    return Decision(here, agent, list(binding.values()), broken), publishing


def _needs_fresh_contracts(ledger: Ledger, project: Project, actions: list[Action]) -> bool:
    """Whether git is to be asked for the committed contracts. A comment in a project that has none is spared that."""
    if any(map(_is_gated, actions)):
        return True
    return any(action.kind in PUBLIC for action in actions) and not contracts.surely_has_none(ledger, project)


def _violations(
    rule: Rule, rest: Effects, actions: list[Action], project: Project, written: writes.Written
) -> list[Violation]:
    """How the call breaks a rule: once for each action, since each needs a waiver, or else once for the rest."""
    found = [Violation(rule, how, project, each) for each in actions if (how := checker.broken_by_action(rule, each))]
    if found:
        return found
    public = next((each for each in actions if each.kind in PUBLIC), None)
    if how := checker.broken_by(rule, rest):
        return [Violation(rule, how, project, public)]
    if rule.protect and (paths := checker.protected(rule, written.within(project, rule.protect))):
        return [Violation(rule, _changes(paths), project, public, paths)]
    return []


def _changes(paths: Sequence[str]) -> str:
    return f"it changes {text.listed(paths, 5)}"


def _with_path_waivers(ledger: Ledger, decision: Decision) -> Decision:
    """The decision without the protected paths that the Owner has waived."""
    if not any(violation.paths for violation in decision.violations):
        return decision
    from mandatemarshal.rules import path_waivers

    remaining, waived = [], []
    for violation in decision.violations:
        granted = path_waivers.granted(ledger, violation.project.top)
        if not violation.paths:
            remaining.append(violation)
        elif paths := [path for path in violation.paths if path_waivers.key(violation.rule.id, path) not in granted]:
            remaining.append(violation._replace(how=_changes(paths), paths=paths))
        else:
            waived.append(violation)
    return decision._replace(violations=remaining, waived_paths=waived)


def _note_denials(ledger: Ledger, violations: Sequence[Violation]) -> None:
    """Remember which paths were denied, so that a request for a waiver can name them."""
    for violation in (each for each in violations if each.rule.protect):
        from mandatemarshal.rules import path_waivers

        with contextlib.suppress(Refusal, OSError):  # The call is denied all the same.
            path_waivers.note_denial(ledger, violation.rule.id, violation.project.top, violation.paths)


def _with_waivers(ledger: Ledger, decision: Decision, door: Door) -> Decision:
    """The decision without the violations that the Owner has waived. Nothing is spent yet."""
    decision = _with_path_waivers(ledger, decision)
    if not decision.violations:
        return decision
    from mandatemarshal.rules import waivers

    if not waivers.any_open(ledger):
        return decision
    numbers = waivers.match(ledger, _claims(decision.violations), second_door=door in ("pre-push", "proxy"))
    pairs = list(zip(decision.violations, numbers, strict=True))
    return decision._replace(
        violations=[each for each, number in pairs if number is None],
        waived=[each for each, number in pairs if number is not None],
    )


def _spend(ledger: Ledger, decision: Decision, door: Door) -> bool:
    """Spend the waivers that the call needs. False if another session has taken one meanwhile."""
    from mandatemarshal.rules import waivers

    return waivers.spend(ledger, _claims(decision.waived), second_door=door != "hook")


def _claims(violations: Sequence[Violation]) -> "list[WaiverClaim]":
    """What each violation asks of a waiver."""
    from mandatemarshal.rules.waivers import ANYWHERE, WaiverClaim

    claims = []
    for rule, _, project, action, _ in violations:
        named = _targets(action, project) if action and not set(action.after) - {"git commit"} else []
        claims.append(
            WaiverClaim(rule.id, text.storable(project.top), action.kind if action else "call", named or [ANYWHERE])
        )
    return claims


def _targets(action: Action, project: Project) -> list[str]:
    from mandatemarshal.guard import targets

    return targets.of(action, project)


def _branches(action: Action, project: Project) -> list[str]:
    from mandatemarshal.guard import targets

    return targets.concerned(action, project)


def _is_gated(action: Action) -> bool:
    return action.kind == "push" or action.kind.startswith("pr.")


def _by_the_gate(ledger: Ledger, effects: Effects, door: Door) -> str | None:
    """The gate's reason to hold the call, if it has one."""
    if effects.unreadable:
        return f"The gate cannot check this call ({effects.unreadable}). Split it into smaller ones."
    from mandatemarshal.guard import publishing

    return publishing.judge(ledger, effects, only_asking=door == "preflight")


def _blind(refusal: Refusal, effects: Effects, folder: str, threat: str | None) -> Decision:
    """Decide without the rules: one may be enforced, so public actions stop and the rest get a warning (M4)."""
    warning = f"The Owner's rules cannot be checked, so nothing public may go out. {refusal}"
    hold = threat or (warning if is_public(effects) else None)
    decision = Decision(project_lookup.around(folder), hold=hold, warning=warning)
    with contextlib.suppress(Refusal, OSError):  # Keeping files needs no ledger.
        decision = _with_losses(
            decision, _with_discarded_files(effects, folder) if effects.discards else effects, folder
        )
    return decision
