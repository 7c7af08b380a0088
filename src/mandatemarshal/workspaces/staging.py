"""Changes several files of a checkout in one step: they are written aside, and then swapped in (W4)."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.workspaces import swap
from mandatemarshal.worktree import files
from mandatemarshal.worktree.project import project_id

_FOLDER = ".mandatemarshal-delivery"
"""It lies in the checkout, since a rename cannot leave its file system."""


class Staging:
    """The right to change some paths of a checkout, provided that nobody else changes them first."""

    def __init__(self, top: str, paths: Iterable[str], lock: int) -> None:
        self._top, self._lock = top, lock
        self._versions = {path: swap.version(f"{top}/{path}") for path in paths}

    def folder(self) -> str:
        """Where to write each new file, under its path in the checkout."""
        os.makedirs(f"{self._top}/{_FOLDER}/new", exist_ok=True)
        with open(f"{self._top}/{_FOLDER}/.gitignore", "wb") as file:
            file.write(b"*\n")
        return f"{self._top}/{_FOLDER}/new"

    def swap_in(self, paths: Iterable[str]) -> None:
        """Replace these paths with their staged files, and remove those that have none.

        A path that was not announced must not exist.
        """
        self.folder()
        plan = [self._top, f"{self._top}/{_FOLDER}", {path: self._versions.get(path) for path in paths}]
        with subprocess.Popen(
            [sys.executable, "-IS", swap.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[self._lock],
            start_new_session=True,
        ) as child:
            try:
                failure, _ = child.communicate(json.dumps(plan).encode())
            except KeyboardInterrupt:
                child.communicate()  # The staged files must not be removed under it.
                raise
        if failure:
            raise OSError(*json.loads(failure))
        if child.returncode:
            cause = f"writing to {self._top} was cut short"
            raise Refusal("DELIVERY_INTERRUPTED", cause, "Try again to finish it; `run restore` undoes it.")


@contextmanager
def staging(top: str, paths: Iterable[str]) -> Iterator[Staging]:
    """Wait for other deliveries to this checkout, and note how the paths are now."""
    with files.locked(os.path.join(home.folder("locks"), f"{project_id(top)}.delivery")) as lock:
        try:
            files.remove(f"{top}/{_FOLDER}")
            yield Staging(top, paths, lock)
        except OSError as error:
            refusal = from_os_error(error)
            raise Refusal(refusal.code, f"{refusal.cause}, so no file was changed", refusal.next_step) from error
        finally:
            files.remove(f"{top}/{_FOLDER}")
