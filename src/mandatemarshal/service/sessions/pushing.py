"""Judges a push for git's pre-push hook, which sees what is sent whatever script or alias asked for it (M5)."""

import os

from mandatemarshal.actions.effects import Action, Effects, Push
from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate import exemptions, history, pushes
from mandatemarshal.gate.exemptions import Use
from mandatemarshal.gate.refspecs import HEADS, RefUpdate
from mandatemarshal.guard import decision, publishing, wording
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, following
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project


def judge(destination: str, ref_lines: bytes, *, owner_too: bool) -> str | None:
    """Refuse the push unless both the gate and the Owner's rules let it go. Returns a caution for whoever pushes."""
    # Git gives a hook no terminal on standard input, so here the Owner is whoever carries no agent's marker.
    if identity.marker() is None and not owner_too:
        return None
    updates = _read(ref_lines)
    git_dir = os.environ.get("GIT_DIR")
    project = publishing.repository(os.getcwd(), git_dir and os.path.abspath(git_dir))
    if project is None:
        raise Refusal("GATE_UNKNOWN", "this push does not come from a worktree", "Push from the project's folder.")
    for name in os.environ.keys() - git.scrubbed().keys():  # They would steer the git of any check that runs.
        del os.environ[name]
    if not updates or destination == ".":
        return None
    with Ledger() as ledger:
        following.follow(ledger, project)
        # The gate goes first, so that a push which it holds does not use up the waiver of a rule.
        uses = _by_the_gate(ledger, project, destination, updates) if activation.is_gated(project) else []
        caution = _by_the_rules(ledger, project, destination, updates)
        try:
            exemptions.record_uses(ledger, project, uses)
        except Refusal as refusal:
            if refusal.code != "HOME_READ_ONLY":  # Inside a host's sandbox, the host's hook has recorded them.
                raise
    return caution


def _read(lines: bytes) -> list[RefUpdate]:
    updates = []
    for line in filter(None, os.fsdecode(lines).split("\n")):
        if len(fields := line.rsplit(" ", 3)) < 4:
            raise Refusal("GATE_UNKNOWN", f"{line[:100]!r} is not what git gives a pre-push hook")
        _, source, ref, old = fields
        # Git has already dropped any update that needed force and lacked it.
        updates.append(RefUpdate(ref, source if source.strip("0") else None, forced=True, old=old))
    return updates


def _by_the_gate(ledger: Ledger, project: Project, destination: str, updates: list[RefUpdate]) -> list[Use]:
    outcome = pushes.judge(pushes.targets_at(ledger, project, destination, updates), updates, "confined")
    if isinstance(outcome, Hold):
        raise Refusal(outcome.code, outcome.message)
    return outcome


def _by_the_rules(ledger: Ledger, project: Project, destination: str, updates: list[RefUpdate]) -> str | None:
    push = Push(destination, tuple(f"{update.source or ''}:{update.ref}" for update in updates))
    force = ["--force"] if any(_needs_force(project, update) for update in updates) else []
    command = ("git", "push", *force, destination, *(update.ref.removeprefix(HEADS) for update in updates))
    effects = Effects((Action("push", project.top, "git push", push=push),), (command,))
    decided = decision.decide(ledger, effects, project.top, door="pre-push", host=identity.host_name(), gate=False)
    if not decided.allowed:
        raise Refusal("PUSH_BLOCKED", wording.reason(decided))
    return decided.caution


def _needs_force(project: Project, update: RefUpdate) -> bool:
    """Whether the update drops a commit that the destination has. Git does not say how the push was typed."""
    if not (update.source and update.replaces):
        return False
    known = history.peel(project, [update.source, update.replaces])
    ours, theirs = known.get(update.source), known.get(update.replaces)
    return not (ours and theirs and history.contains(project, ours, theirs))
