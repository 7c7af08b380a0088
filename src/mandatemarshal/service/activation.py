"""Whether hooks govern a project's runs and pushes."""

import os
from typing import NamedTuple

from mandatemarshal.rules import activating, activation
from mandatemarshal.service.caller import Caller
from mandatemarshal.worktree.project import Project


class Activation(NamedTuple):
    project: str
    record: activation.Record | None
    """What is stored, if the project was ever activated."""

    @property
    def enabled(self) -> bool:
        return bool(self.record and self.record["enabled"])

    @property
    def gate_held(self) -> bool:
        """Whether an agent disabled the project, so that its gate stays up until the Owner agrees."""
        return bool(self.record and self.record.get(activation.GATE_HELD))

    def as_json(self) -> dict[str, object]:
        return {"status": "enabled" if self.enabled else "disabled", "record": self.record}


def status(caller: Caller) -> Activation:
    """Return the project's activation, even if its folder has gone."""
    project = _even_if_gone(caller)
    return Activation(project.root, activation.read(project))


def enable(caller: Caller) -> Activation:
    """Have hooks open runs in the project and hold its unreviewed pushes."""
    project = caller.workplace()
    return Activation(project.root, activating.enable(caller.ledger, project))


def disable(caller: Caller) -> Activation:
    """Stop governing the project's runs, even if its folder has gone. Only the Owner's doing so lifts the gate (T3)."""
    project = caller.workplace() if caller.sandboxed else _even_if_gone(caller)
    return Activation(project.root, activating.disable(caller.ledger, project, by_owner=caller.owner))


def _even_if_gone(caller: Caller) -> Project:
    return caller.project() if os.path.isdir(caller.folder) else activating.project_at(caller.folder)
