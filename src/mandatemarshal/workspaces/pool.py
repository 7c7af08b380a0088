"""Each checkout's pool of slots, in which workspaces are kept warm between uses."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.workspaces import location
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id

Kind = Literal["run", "check"]

RESULT_LIFETIME = 24 * 3600


def folder(checkout: str) -> str:
    """A checkout's pool. Its name needs no quoting in a shell or on a script's first line."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", location.folder_name(checkout))[:20]
    return f"{location.root()}/{name}-{project_id(checkout)[:10]}"


def pools() -> dict[str, str]:
    """Every pool, with the checkout that it serves."""
    ours = [f"{location.root()}/{name}" for name in files.names(location.root()) if re.search("-[0-9a-f]{10}$", name)]
    return {pool: checkout for pool in ours if (checkout := location.checkout_of(pool))}


def results(pool: str) -> str:
    """Where a pool keeps the results of its checks."""
    return f"{pool}/results"


def slots(pool: str) -> list[str]:
    found = (re.fullmatch(r"((?:run|check)-\d+)(?:\.state)?", name) for name in files.names(pool))
    return sorted({f"{pool}/{match[1]}" for match in found if match})


@contextmanager
def free_slot(checkout: str, kind: Kind) -> Iterator[tuple[str, int]]:
    """Lock the first slot that no process and no run has. Yields the slot and its lock."""
    pool = create(checkout)
    for number in itertools.count(1):
        slot = f"{pool}/{kind}-{number}"
        with ExitStack() as stack:
            try:
                lock = stack.enter_context(files.locked(f"{slot}.lock", wait=False))
            except BlockingIOError:
                continue
            if not location.run_of(slot):
                stack.callback(os.utime, lock)
                yield slot, lock
                return


@contextmanager
def locked(slot: str) -> Iterator[int]:
    """Wait for a slot's lock. The lock's time says when the slot was last used."""
    with files.locked(f"{slot}.lock") as lock:
        yield lock
        os.utime(lock)


def create(checkout: str) -> str:
    """A checkout's pool, made if it is missing."""
    pool = folder(checkout)
    home.folder()  # Inside a host's sandbox, this gives the usual refusal.
    try:
        os.makedirs(location.root(), mode=0o700, exist_ok=True)
        os.makedirs(pool, exist_ok=True)
    except PermissionError as error:
        cause = f"workspaces cannot be made in {location.root()}"
        raise Refusal("WORKSPACE_UNAVAILABLE", cause, "Set MANDATEMARSHAL_WORKSPACES to another folder.") from error
    if location.checkout_of(pool) != checkout:
        files.write(f"{pool}/checkout", os.fsencode(checkout))
    return pool
