"""A handle on one run, which observes its files and records its events. Git never runs under the ledger's lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

import msgspec

from mandatemarshal.base import processes
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate.review_base import Base, Start, find_start
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.run import CandidateRef, Run, Terms
from mandatemarshal.worktree import files
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import Project, locate
from mandatemarshal.worktree.store import Candidate, Store

if TYPE_CHECKING:
    from mandatemarshal.gate.in_force import RulesInForce
    from mandatemarshal.workspaces.implementer import ImplementerWorkspace


class Aborted(KeyboardInterrupt):
    """Another caller has aborted the run. Whatever was waiting for a child unwinds as it does for Ctrl-C."""


class RunHandle:
    def __init__(self, ledger: Ledger, run: Run) -> None:
        self.ledger = ledger
        self.run = run
        self.actor: table.Actor = "parent"
        """Who asked for the steps that are taken through this handle."""
        self.on_event: Callable[[Run, events.Event], None] | None = None
        self.on_activity: Callable[[str], None] | None = None
        """Told what slow thing is happening now."""
        self.host: str | None = None
        """The host that plays the roles, whose name an agent goes by if it has no other."""
        self.was_rebuilt = False
        """Whether the workspace's repository was made anew since an implementer started, which moves its refs."""
        self.sandbox_required = False
        """Set by a door that runs outside the caller's sandbox, so that no check runs unconfined there (T4)."""

    @classmethod
    def preview(cls, ledger: Ledger, project: Project, candidate: CandidateRef | None = None) -> Self:
        """Return a handle that sees the worktree, or `candidate`, as a new run would. It may record no event."""
        from mandatemarshal.rules import start_commit

        start_commit.remember(ledger, project)
        handle = cls(ledger, Run(id="", worktree=project.top, project=project.root, version="", started_at=""))
        handle.run.candidate = candidate or CandidateRef.of(observe(handle.store))
        return handle

    @cached_property
    def store(self) -> Store:
        project = locate(self.run.worktree) if os.path.isdir(self.run.worktree) else None
        if project is None or project.top != self.run.worktree:
            next_step = f"Put it back, or end the run with `mandatemarshal run abort {self.run.id}`."
            raise table.refusal("PROJECT_NOT_FOUND", f"{self.run.worktree} is no longer a worktree", next_step)
        return Store(project)

    def record(self, *happened: events.Event, also: Callable[[Transaction], None] | None = None) -> None:
        """Store all of these events or none, on top of whatever other processes have stored."""
        with self.ledger.write() as tx:
            run = storage.load(self.ledger, self.run.id)
            if any(event.bound for event in happened) and _basis(run) != _basis(self.run):
                raise table.refusal("CANDIDATE_MISMATCH", f"run {run.id} changed during this step", "Try again.")
            for event in happened:
                storage.append(tx, run, event)
            if run.task or run.questions or any(finding.dispute for finding in run.findings):
                from mandatemarshal.runs import inbox_items

                inbox_items.update_inbox(tx, run)
            if also:
                also(tx)
        self.run = run
        if self.on_event:
            for event in happened:
                self.on_event(run, event)

    def hold(self, hold: Hold) -> None:
        self.record(events.RunHeld(hold))

    def require_live(self) -> None:
        table.follow(self.run.id, self.run.phase, "note", "marshal")

    @contextmanager
    def until_aborted(self) -> Iterator[None]:
        """Run the block, but stop its children and leave it quietly if another caller aborts the run."""

        def check() -> None:
            if storage.has_ended(self.ledger, self.run.id):
                raise Aborted

        try:
            with processes.interruptible(check):
                yield
        except (Aborted, Refusal):
            self.run = storage.load(self.ledger, self.run.id)
            if self.run.phase != "aborted":
                raise

    @property
    def folder(self) -> str:
        """Where the run's implementers work."""
        return self.run.workspace or self.run.worktree

    @property
    def working_store(self) -> Store:
        """The store as seen from that folder."""
        return workspace.store if (workspace := self.workspace()) else self.store

    def workspace(self) -> "ImplementerWorkspace | None":
        """Return the workspace that the run has, in whatever state it is."""
        if self.run.destination is None:
            return None
        from mandatemarshal.workspaces import implementer

        return implementer.find(self.store, self.run.id)

    def ready_workspace(self) -> "ImplementerWorkspace":
        """Return the run's workspace, after making, mending or setting it up as far as that is needed."""
        from mandatemarshal.workspaces import implementer

        run = self.run
        assert run.origin and run.destination and run.baseline
        if self.on_activity:
            self.on_activity("Making the workspace ready")
        workspace = implementer.lease(
            self.store,
            run.id,
            run.origin.candidate.as_observed(),
            work=self.candidate.as_observed(),
            branch=run.destination.name if run.destination.to == "branch" else run.origin.branch,
            setup=self.in_force.policy.setup,
            sandbox_required=self.sandbox_required,
        )
        if run.workspace is None:
            baseline = msgspec.structs.replace(
                run.baseline, artifacts=authorship.artifacts_in(workspace.top, run.packet)
            )
            self.record(events.WorkspaceMade(workspace.top, baseline=baseline))
        elif workspace.rebuilt or workspace.top != run.workspace:
            self.was_rebuilt = True
            self.record(events.WorkspaceMade(workspace.top, rebuilt=True))
        return workspace

    def release_workspace(self) -> None:
        """Give an ended run's workspace back, after keeping whatever an abort left undelivered in it (W5)."""
        assert not self.run.live
        if self.run.destination is None or not os.path.isdir(self.run.worktree):
            return
        if not (workspace := self.workspace()):
            return
        if self.run.phase == "aborted" and self.run.workspace and self.run.origin:
            workspace.mend(self.run.origin.candidate.as_observed(), self.candidate.as_observed())
            if files.names(workspace.top) and not workspace.is_sound:
                return  # Its files cannot be observed, so they stay where they are.
            if (last := CandidateRef.of(self.look())) != self.run.candidate:
                self.record(events.LastWorkKept(last))
        workspace.release()

    def look(self) -> Candidate | CandidateRef:
        """Return the candidate as it is now, without recording it. A damaged workspace shows the last one."""
        if self.run.origin is None:
            return observe(self.store)
        if self.run.workspace and (workspace := self.workspace()):
            try:
                return workspace.observe()
            except Refusal as refusal:
                if refusal.code != "WORKSPACE_DAMAGED":
                    raise
        return self.run.candidate or self.run.origin.candidate

    def observe(self, found: Candidate | CandidateRef | None = None, *, by_our_command: bool = False) -> bool:
        """Record any change of candidate, base or contracts (R3). Returns whether the bytes changed."""
        self.require_live()
        before = self.run.candidate
        if self.run.workspace and not ((workspace := self.workspace()) and workspace.is_sound):
            self.ready_workspace()
        found = found or self.look()
        if before is None or (before.id, before.head) != (found.id, found.head):
            self.capture(found, by_our_command=by_our_command)
        for derived in ("start", "in_force", "changed"):
            vars(self).pop(derived, None)
        if self.run.terms and self.run.terms != self.terms:
            self.record(events.TermsChanged())
        self._inherit_fix()
        return before is None or before.id != found.id

    def capture(self, found: Candidate | CandidateRef, *, by_our_command: bool = False) -> None:
        """Record an observation, whether or not it shows anything new."""
        baseline = self.run.baseline
        if self.run.origin is None or by_our_command:
            baseline = authorship.absorb(self.store, baseline, found.content, by_our_command, self.run.id)
        elif baseline and baseline.left:  # All that changes in a workspace is the implementer's work (W1).
            baseline = msgspec.structs.replace(baseline, left=found.content)
        if baseline:
            authorship.keep(self.store, self.run.id, baseline)
        self.record(events.CandidateObserved(CandidateRef.of(found), baseline))

    def adopt(self, content: str) -> None:
        """Make the tree that `prepare` left the candidate, where the run works. No implementer is blamed for it."""
        from mandatemarshal.workspaces import delivery

        store = self.ready_workspace().store if self.run.origin else self.store
        delivery.apply(store, self.candidate.content, content, "`prepare`", self.run.id)
        self.observe(by_our_command=True)

    @property
    def checks_in_place(self) -> bool:
        """Whether the checks run in the checkout itself. They do beside an implementer that we launched there."""
        run = self.run
        return run.origin is None and (run.builds or bool(run.task and run.task.here) or self.in_force.policy.here)

    @property
    def candidate(self) -> CandidateRef:
        assert self.run.candidate, "observe first"
        return self.run.candidate

    @cached_property
    def start(self) -> Start:
        """The base, and the target that it was found from."""
        first_tree = self.run.baseline.tree if self.run.baseline else None
        found = find_start(
            self.ledger,
            self.store,
            self.candidate.head,
            first_tree,
            self.run.task.to if self.run.task else None,
            is_checked_out=self.run.place in ("here", "checkout"),
        )
        # Committing reviewed bytes moves the base up to them. That is no reason to void their review.
        caught_up = found.base.tree in (self.candidate.tree, self.candidate.content)
        if self.run.terms and (caught_up or found.base.tree == self.run.terms.base.tree):
            return found._replace(base=self.run.terms.base)
        return found

    @property
    def base(self) -> Base:
        return self.start.base

    @cached_property
    def in_force(self) -> "RulesInForce":
        from mandatemarshal.gate.in_force import rules_in_force
        from mandatemarshal.rules.agents import agent_name

        agent = self.run.agent or agent_name(self.ledger, self.store.project, host=self.host)
        return rules_in_force(self.ledger, self.store, self.start, agent)

    @cached_property
    def changed(self) -> list[str]:
        """Every path in which the candidate differs from the base."""
        return authorship.changed_paths(self.store, self.base.tree, self.candidate.content)

    @property
    def terms(self) -> Terms:
        return Terms(self.base, sorted(rule.id for rule in self.in_force.rules if rule.kind == "contract"))

    def _inherit_fix(self) -> None:
        if fix := storage.fix_on(self.ledger, self.run.project, self.candidate.id):
            known = self.run.review_by(fix.thread)
            if not known or [f.overruled for f in known.findings] != [f.overruled for f in fix.findings]:
                self.record(events.FixInherited(fix))


def _basis(run: Run) -> object:
    return run.candidate and run.candidate.id, run.packet, run.task
