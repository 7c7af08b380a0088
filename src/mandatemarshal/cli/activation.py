"""`activation`: whether hooks govern this project's runs and pushes."""

import os
from argparse import ArgumentTypeError, Namespace

from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.service import activation
from mandatemarshal.service.caller import Caller

_PATH = argument("path", nargs="?", default=".", metavar="PATH", help="the project (default: this one)")
_TOOL = "project_activation"


@command("activation enable", _PATH, example="activation enable .", tool=_TOOL)
def enable(caller: Caller, given: Namespace) -> Reply:
    """Have hooks open runs in this project and hold its unreviewed pushes.

    Nothing is written in the project.
    """
    return _reply(activation.enable(caller.at(given.path)))


@command("activation disable", _PATH, example="activation disable .", tool=_TOOL)
def disable(caller: Caller, given: Namespace) -> Reply:
    """Stop governing this project's runs.

    Only the Owner lifts the gate: after anyone else, it stays up and the inbox asks. Mandates and contracts still hold.
    """
    return _reply(activation.disable(caller.at(given.path)))


def _path_not_action(typed: str) -> str:
    """Refuse a mistyped action, which would otherwise pass for the path of the default action, `status`."""
    if typed.isalpha() and not os.path.lexists(typed):
        raise ArgumentTypeError(f"{typed!r} is neither a folder nor one of enable, disable, status and resolve")
    return typed


@command(
    "activation status",
    argument("path", type=_path_not_action, **_PATH.options),
    example="activation status",
    tool=_TOOL,
)
def status(caller: Caller, given: Namespace) -> Reply:
    """Say whether this project is activated."""
    return _reply(activation.status(caller.at(given.path)))


@command(
    "activation resolve",
    _PATH,
    argument("--explicit", action="store_true", help="the user has just asked for MandateMarshal, so enable it"),
    example="activation resolve . --explicit",
    tool=_TOOL,
)
def resolve(caller: Caller, given: Namespace) -> Reply:
    """Say whether to work under MandateMarshal here; exit 3 if not."""
    now = activation.enable(caller.at(given.path)) if given.explicit else activation.status(caller.at(given.path))
    reason = "explicit-invocation" if given.explicit else "project-activation" if now.enabled else "not-activated"
    answer = {"enabled": now.enabled, "reason": reason} | ({"record": now.record} if now.record else {})
    return Reply(answer, _reply(now).words, DONE if now.enabled else HELD)


def _reply(now: activation.Activation) -> Reply:
    if now.enabled:
        words = f"{now.project} is activated: hooks open runs there, and hold pushes that no reviewer passed."
    elif now.gate_held:
        words = f"{now.project} is disabled, but its gate stays up until the Owner disables it too."
    else:
        words = f"{now.project} is not activated. Mandates and contracts apply there all the same."
    return Reply(now.as_json(), lambda: words)
