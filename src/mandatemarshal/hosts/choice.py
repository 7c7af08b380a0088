"""Finds the host that plays the roles."""

import os
import shutil
from collections.abc import Callable

import msgspec

from mandatemarshal.base import config
from mandatemarshal.base.config import Config
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import COMMAND, NAMES
from mandatemarshal.base.records import HostName
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.attempt import cannot_start, trusted_path
from mandatemarshal.hosts.launch import Adapter
from mandatemarshal.hosts.retrying import RetryingHost, Wait


def installed() -> dict[HostName, str]:
    """The hosts on PATH, and their programs."""
    return {name: program for name in NAMES if (program := _on_path(name))}


def choose(
    settings: Config,
    name: HostName | None = None,
    *,
    wait_until: float | None = None,
    on_wait: Callable[[Wait | None], None] | None = None,
) -> RetryingHost:
    """The host with this name, else the Owner's, else the first that is ready. See `RetryingHost` for the options."""
    name = name or settings.host
    names = [name] if name else [host for host in NAMES if settings.of(host).command or _on_path(host)]
    if not names:
        raise Refusal(
            "HOST_UNAVAILABLE",
            f"neither {' nor '.join(NAMES)} is on PATH",
            f'The Owner can install one, or set host = "command" and hosts.command.command in {config.path()}.',
        )
    first = RetryingHost(adapter(settings, names[0]), settings, wait_until, on_wait)
    if len(names) == 1 or _is_ready(first):
        return first
    others = (RetryingHost(adapter(settings, host), settings, wait_until, on_wait) for host in names[1:])
    return next(filter(_is_ready, others), first)  # If none is, the first says why at its launch.


def adapter(settings: Config, name: HostName) -> Adapter:
    """The adapter for a host's program. Refuses if that is not on this machine."""
    own = settings.of(name)
    return registry.adapter(name, msgspec.structs.replace(own, command=_command(name, own.command)))


def _is_ready(host: RetryingHost) -> bool:
    try:
        host.require_ready(read_only=True)
    except Refusal:
        return False
    return True


def _command(name: HostName, given: list[str]) -> list[str]:
    """The command, with its program as an absolute path: a relative one would be looked up in the candidate (T3)."""
    if name == COMMAND and not given:
        raise cannot_start(name, "it has no program")
    first, *rest = given or [name]
    first = os.path.expanduser(first)
    if os.sep in first and not os.path.isabs(first):
        raise cannot_start(name, f"{first} is a relative path, which the change under review could replace")
    program = _on_path(first)
    if program is None:
        raise cannot_start(name, f"{first} is not {'a program' if os.sep in first else 'on PATH'}")
    return [program, *rest]


def _on_path(name: str) -> str | None:
    return shutil.which(name, path=trusted_path())
