"""Launches one role of a run on a host, and turns what comes back into a typed answer or a hold."""

import os
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

from mandatemarshal.base import config, documents, patterns, redaction, text
from mandatemarshal.base.config import Config
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import EFFORTS, Effort, Hold, Role, Route, Usage
from mandatemarshal.hosts.launch import Host, Launch, LaunchOutcome
from mandatemarshal.ledger import trace
from mandatemarshal.rules.rule import as_json
from mandatemarshal.runs import budget, events
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import LaunchRecord

T = TypeVar("T")
STOPPED = "RUN_RECEIPT_INTERRUPTED"


class LaunchResult(NamedTuple, Generic[T]):
    """One launch. It has an answer or a hold."""

    record: LaunchRecord
    answer: T | None
    hold: Hold | None
    commands: list[str] | None
    raw: dict[str, Any]
    denied: list[str]
    """The edits that the host refused."""


class Launcher(NamedTuple):
    handle: RunHandle
    host: Host
    settings: Config
    effort: Effort | None = None
    """The Owner's choice for this run, over what the settings say."""
    lock: tuple[int, ...] = ()

    def route(self, role: Role) -> Route:
        usual = self._effort_for(self.handle.changed) if role == "fresh-reviewer" else self.settings.effort
        return self.host.route(role, self.effort or usual)

    def admit(self, *roles: Role) -> bool:
        """Whether these roles can be launched. If not, the run is held before anything more is paid for (R11)."""
        ceilings = config.load().budget  # The Owner may have set one since the run began.
        hold = budget.exceeded(self.handle.ledger, ceilings, self.handle.run.usage)
        try:
            for role in roles:
                self.route(role)
        except Refusal as refusal:
            hold = Hold(refusal.code, refusal.message)
        if hold:
            self.handle.hold(hold)
        return hold is None

    def launch(
        self,
        role: Role,
        prompt: str,
        record: type[T],
        *,
        copy: str | None = None,
        readable: Sequence[str] = (),
        **request: object,
    ) -> LaunchResult[T]:
        """Launch a role where the run works, or read-only in a frozen `copy`, and record the launch."""
        handle, run, route = self.handle, self.handle.run, self.route(role)
        say = handle.on_activity or (lambda _: None)
        say(f"The {role} is at work")
        shared = {"packet": run.packet, "rules": [as_json(rule) for rule in handle.in_force.rules], "findings": []}
        workspace = None if copy else handle.workspace()
        blank = redaction.Secrets.around(run.worktree).in_output  # A role can read the real bytes, and may quote them.
        outcome = self._counted_if_stopped(
            Launch(
                role=role,
                subject=run.id,
                route=route,
                prompt=text.storable(prompt),
                result_schema=msgspec.json.schema(record),
                folder=copy or handle.folder,
                read_only=copy is not None,
                checkout=run.worktree if workspace else None,
                variables=workspace.variables() if workspace else {},
                readable=list(readable),
                request=msgspec.to_builtins(shared | request),
                inherit=self.lock,
                on_activity=lambda doing: say(f"The {role}: {blank(doing)}"),
                over_budget=lambda spent: budget.exceeded(handle.ledger, config.load().budget, run.usage + spent),
            )
        )
        trace.keep(run.id, f"launch-{len(run.launches) + 1}-{role}.txt", blank(outcome.log))
        answer, hold = None, outcome.hold
        if hold is None:
            try:
                # A host with strict schemas answers null for each optional key.
                answer = msgspec.convert(
                    documents.map_text(outcome.answer, lambda it: blank(text.storable(it))), record
                )
            except (msgspec.ValidationError, RecursionError) as error:
                hold = Hold("RUN_RECEIPT_ANSWER_INVALID", f"The {role}'s answer cannot be used: {error}.")
        hold = hold and msgspec.structs.replace(hold, message=text.excerpt(blank(hold.message), 1000))
        failure = hold.code if hold else None
        launched = LaunchRecord(
            role, self.host.name, "observed", route, outcome.observed, outcome.thread, outcome.usage, failure
        )
        handle.record(events.RoleLaunched(launched))
        return LaunchResult(launched, answer, hold, outcome.commands, outcome.answer or {}, outcome.denied)

    def stopped(self, role: Role, usage: Usage | None = None) -> LaunchRecord:
        """Return the record of a launch that was stopped before it answered."""
        return LaunchRecord(role, self.host.name, "observed", self.route(role), usage=usage, failure=STOPPED)

    def _counted_if_stopped(self, launch: Launch) -> LaunchOutcome:
        """Launch the role. If Ctrl-C or an abort stops it, record the launch before passing that on."""
        try:
            return self.host.launch(launch)
        except KeyboardInterrupt:
            self.handle.record(events.RoleLaunched(self.stopped(launch.role, sum(launch.spent, Usage()))))
            raise

    def _effort_for(self, changed: Sequence[str]) -> Effort:
        """Return the highest effort that any changed path is set to. A path with no setting gets the usual one."""
        of_path = dict.fromkeys(changed, self.settings.effort)
        for setting in self.settings.review:
            of_path |= dict.fromkeys(patterns.select(patterns.compile_patterns(setting.paths), changed), setting.effort)
        return max(of_path.values(), key=EFFORTS.index, default=self.settings.effort)


def new_thread(role: Role) -> str:
    """Return our own name for a launch, which is recorded before the host has given it one."""
    return f"{role}-{os.urandom(6).hex()}"
