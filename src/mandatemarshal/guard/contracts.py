"""The contracts in a project's `mandatemarshal.toml`, as the base and the target have them (M6). Hooks import this.

Outside a public action, git runs only in a project that has the file, and only after the file or HEAD has changed.
"""

import contextlib
import os

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import stamp
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, committed, project_lookup
from mandatemarshal.rules.rule import POLICY_FILE, Rule
from mandatemarshal.worktree.project import Project


def from_base(ledger: Ledger, project: Project, *, afresh: bool = False) -> list[Rule]:
    """The committed contracts in force. The copy answers, unless `afresh` or something may have moved the base."""
    project = project_lookup.checkout_of(project)
    if afresh and activation.is_gated(project):  # The default branch may have a file that this branch lacks.
        return refresh(ledger, project)
    copy = committed.recall(ledger, project)
    if not (copy.contracts or _has_file(project)):
        return []
    return refresh(ledger, project) if afresh or copy.fingerprint != _fingerprint(project) else copy.contracts


def surely_has_none(ledger: Ledger, project: Project) -> bool:
    """Whether the last reading found no contracts, and no file, commit or fetch can have brought any since."""
    project = project_lookup.checkout_of(project)
    return not _has_file(project) and committed.recall(ledger, project) == (_fingerprint(project), [])


def refresh(ledger: Ledger, project: Project) -> list[Rule]:
    """Read the base now, whether or not the worktree still has the file.

    If that fails, the contracts known before stay, beside one that blocks public actions and says why (M4).
    """
    project = project_lookup.checkout_of(project)
    if project.git_dir is None:
        return []
    from mandatemarshal.gate.in_force import rules_in_force
    from mandatemarshal.worktree.store import Store

    copy, fingerprint = committed.recall(ledger, project), _fingerprint(project)
    try:
        contracts = rules_in_force(ledger, Store(project)).committed
    except Refusal as refusal:
        if refusal.code == "HOME_READ_ONLY" and (copy.fingerprint is not None or not _has_file(project)):
            return copy.contracts
        complaint = f"Warning: {refusal.message[:2000]}"
        stand_in = Rule("c-unreadable", "contract", complaint, enforce=True, source=POLICY_FILE, unreadable=True)
        contracts = [*(rule for rule in copy.contracts if not rule.unreadable), stand_in]
    if (fingerprint, contracts) != copy:
        with contextlib.suppress(Refusal):  # Without the copy the next hook is slower, and no less strict.
            committed.keep(ledger, project, committed.RulesCopy(fingerprint, contracts))
    return contracts


def _has_file(project: Project) -> bool:
    return any(os.path.lexists(f"{top}/{POLICY_FILE}") for top in {project.top, project.root})


def _fingerprint(project: Project) -> str:
    """Text that changes with the file, and with any commit, checkout, fetch or push."""
    paths = [f"{project.top}/{POLICY_FILE}", f"{project.common_dir}/packed-refs"]
    if os.path.isdir(remotes := f"{project.common_dir}/refs/remotes"):
        paths += [f"{remotes}/{name}" for name in sorted(os.listdir(remotes))]
    paths += [f"{project.git_dir}/{name}" for name in ("HEAD", "logs/HEAD", "FETCH_HEAD")]
    paths += [f"{folder}/reftable/tables.list" for folder in (project.git_dir, project.common_dir)]
    return ",".join(stamp(path, follow=False) for path in paths)
