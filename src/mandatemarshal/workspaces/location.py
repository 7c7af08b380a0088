"""Where workspaces are on disk. Hooks import this, so it sticks to `os`.

ROOT/POOL/checkout         names the checkout that the pool serves
ROOT/POOL/SLOT/NAME/       a workspace, under the checkout's own folder name
ROOT/POOL/SLOT.state/      what we know of it; `run` there names the run that has it
ROOT/POOL/SLOT.lock        held while a process resets it or runs checks in it
"""

import os

from mandatemarshal.base import home
from mandatemarshal.base.fast_typing import NamedTuple


class Location(NamedTuple):
    top: str  # The workspace's top level.
    checkout: str  # The top level of the checkout that it is a copy of.
    run_id: str | None  # None for a check's workspace, and for an idle one.


def root() -> str:
    """The folder of all pools, as a real path."""
    return os.path.realpath(home.workspaces())


def containing(path: str) -> Location | None:
    """The workspace around a path, which need not exist."""
    prefix, real = root() + "/", os.path.realpath(path)
    parts = real.removeprefix(prefix).split("/")
    if not real.startswith(prefix) or len(parts) < 3:
        return None
    pool, slot, name = parts[:3]
    checkout = checkout_of(prefix + pool)
    if not checkout or name != folder_name(checkout):
        return None
    return Location(f"{prefix}{pool}/{slot}/{name}", checkout, run_of(f"{prefix}{pool}/{slot}"))


def folder_name(checkout: str) -> str:
    """A workspace's own name. It is the checkout's, since tools such as Docker Compose name things after it."""
    return os.path.basename(checkout) or "root"


def checkout_of(pool: str) -> str | None:
    return _read(f"{pool}/checkout")


def run_of(slot: str) -> str | None:
    return _read(f"{slot}.state/run")


def _read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()) or None
    except (FileNotFoundError, NotADirectoryError):
        return None
