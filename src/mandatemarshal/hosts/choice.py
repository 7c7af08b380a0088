"""Finds the host that plays the roles."""

import os
import shutil

import msgspec

from mandatemarshal.base import config
from mandatemarshal.base.config import Config
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import COMMAND, NAMES
from mandatemarshal.base.records import HostName
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.attempt import cannot_start
from mandatemarshal.hosts.launch import Host


def installed() -> dict[HostName, str]:
    """The hosts on PATH, and their programs."""
    return {name: program for name in NAMES if (program := _on_path(name))}


def choose(settings: Config, name: HostName | None = None) -> Host:
    """The host with this name, else the Owner's, else the first that can be started."""
    named = [host for host, own in settings.hosts.items() if own.command and host != COMMAND]
    name = name or settings.host or next((host for host in NAMES if host in named or _on_path(host)), None)
    if name is None:
        raise Refusal(
            "HOST_UNAVAILABLE",
            f"neither {' nor '.join(NAMES)} is on PATH",
            f'The Owner can install one, or set host = "command" and hosts.command.command in {config.path()}.',
        )
    own = settings.of(name)
    own = msgspec.structs.replace(own, command=_command(name, own.command))
    return registry.adapter(name, own)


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
    return shutil.which(name, path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
