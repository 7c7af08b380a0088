"""Remembers how a check ended on a tree, so that a base is not tested again for each candidate.

What lies outside the project, such as a database, can change unseen. So a result lasts a day, and is used for
comparing: a candidate's checks are always run.
"""

import hashlib
import os
import time
from contextlib import suppress

import msgspec

from mandatemarshal.base import text
from mandatemarshal.checks.running import CheckRun, CheckSpec
from mandatemarshal.workspaces import pool
from mandatemarshal.worktree import files
from mandatemarshal.worktree.store import Store

_OUTPUT_LIMIT = 200_000
_VARIABLES = ("PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_PATH")


def key(spec: CheckSpec, tree: str, environment: str, setup: list[str]) -> str:
    variables = [os.environ.get(name) for name in _VARIABLES]
    facts = (spec.command, spec.network, spec.expected_exit, tree, environment, setup, variables)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def keep(store: Store, name: str, run: CheckRun) -> None:
    with suppress(OSError):  # It can be found out again.
        folder = pool.results(pool.create(store.project.top))
        os.makedirs(folder, exist_ok=True)
        bounded = run._replace(output=text.excerpt(run.output, _OUTPUT_LIMIT))
        files.write_checked(f"{folder}/{name}", msgspec.json.encode(bounded))


def recall(store: Store, name: str, spec: CheckSpec) -> CheckRun | None:
    path = f"{pool.results(pool.folder(store.project.top))}/{name}"
    try:
        if time.time() - os.stat(path).st_mtime > pool.RESULT_LIFETIME:
            return None
        run = msgspec.json.decode(files.read_checked(path), type=CheckRun)
    except (OSError, msgspec.DecodeError):
        return None
    return run._replace(result=msgspec.structs.replace(run.result, source=spec.source))
