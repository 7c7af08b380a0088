"""`activation`: whether hooks govern this project's runs and pushes."""

import os
from argparse import ArgumentTypeError, Namespace

from mandatemarshal.base import identity
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activating, activation
from mandatemarshal.worktree.project import Project, locate

_PATH = argument("path", nargs="?", default=".", metavar="PATH", help="the project (default: this one)")
_TOOL = "project_activation"


@command("activation enable", _PATH, example="activation enable .", tool=_TOOL)
def enable(given: Namespace) -> Reply:
    """Have hooks open runs in this project and hold its unreviewed pushes.

    Nothing is written in the project.
    """
    project = locate(given.path)
    with Ledger() as ledger:
        return _status(project, activating.enable(ledger, project))


@command("activation disable", _PATH, example="activation disable .", tool=_TOOL)
def disable(given: Namespace) -> Reply:
    """Stop governing this project's runs.

    Only the Owner lifts the gate: after anyone else, it stays up and the inbox asks. Mandates and contracts still hold.
    """
    project = activating.project_at(given.path)
    with Ledger() as ledger:
        return _status(project, activating.disable(ledger, project, by_owner=identity.is_owner()))


def _path_not_action(typed: str) -> str:
    """`status` is the default action, so a mistyped one would pass for its path."""
    if typed.isalpha() and not os.path.lexists(typed):
        raise ArgumentTypeError(f"{typed!r} is neither a folder nor one of enable, disable, status and resolve")
    return typed


@command(
    "activation status",
    argument("path", type=_path_not_action, **_PATH.options),
    example="activation status",
    tool=_TOOL,
)
def status(given: Namespace) -> Reply:
    """Say whether this project is activated."""
    project = activating.project_at(given.path)
    return _status(project, activation.read(project))


@command(
    "activation resolve",
    _PATH,
    argument("--explicit", action="store_true", help="the user has just asked for MandateMarshal, so enable it"),
    example="activation resolve . --explicit",
    tool=_TOOL,
)
def resolve(given: Namespace) -> Reply:
    """Say whether to work under MandateMarshal here; exit 3 if not."""
    if given.explicit:
        project = locate(given.path)
        with Ledger() as ledger:
            record: activation.Record | None = activating.enable(ledger, project)
    else:
        project = activating.project_at(given.path)
        record = activation.read(project)
    enabled = bool(record and record["enabled"])
    reason = "explicit-invocation" if given.explicit else "project-activation" if enabled else "not-activated"
    answer = {"enabled": enabled, "reason": reason} | ({"record": record} if record else {})
    return Reply(answer, _status(project, record).words, DONE if enabled else HELD)


def _status(project: Project, record: activation.Record | None) -> Reply:
    if record and record["enabled"]:
        words = f"{project.root} is activated: hooks open runs there, and hold pushes that no reviewer passed."
    elif record and record.get(activation.GATE_HELD):
        words = f"{project.root} is disabled, but its gate stays up until the Owner disables it too."
    else:
        words = f"{project.root} is not activated. Mandates and contracts apply there all the same."
    return Reply({"status": "enabled" if record and record["enabled"] else "disabled", "record": record}, lambda: words)
