"""Changes other programs' files: all of a plan or none of it, through symlinks, keeping modes."""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Literal, NamedTuple

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hosts.settings.files import read, unusable


class FileEdit(NamedTuple):
    """One file's text before and after. None stands for no file."""

    path: str
    before: str | None
    after: str | None

    @property
    def action(self) -> Literal["create", "change", "remove"]:
        return "create" if self.before is None else "remove" if self.after is None else "change"


def missing_folders(path: str) -> list[str]:
    """The folders that writing this file would make, outermost first."""
    parent = os.path.dirname(os.path.realpath(path))
    return [] if os.path.lexists(parent) else [*missing_folders(parent), parent]


def require_writable(edits: Sequence[FileEdit]) -> None:
    """Refuse now any edit that could not be written."""
    for edit in edits:
        target = os.path.realpath(edit.path)
        folder = os.path.dirname([*missing_folders(target), target][0])
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            raise unusable(edit.path, f"cannot be written, as {folder} is not a writable folder")
        if edit.before is not None and not os.stat(target).st_mode & stat.S_IWUSR:
            raise unusable(edit.path, "is read-only")


def apply(edits: Sequence[FileEdit], then: Callable[[], None]) -> None:
    """Make the edits and call `then`. If any of that fails, put the files back."""
    with ExitStack() as undo:
        for edit in edits:
            if read(edit.path) != edit.before:
                raise Refusal("INSTALL_INTERRUPTED", f"another program has just changed {edit.path}", "Try again.")
            for folder in missing_folders(edit.path):
                os.mkdir(folder, 0o700)
                undo.callback(os.rmdir, folder)
            target = os.path.realpath(edit.path)
            mode = 0o600 if edit.before is None else stat.S_IMODE(os.stat(target).st_mode)
            _put(target, edit.after, mode)
            undo.callback(_put, target, edit.before, mode)
        then()
        undo.pop_all()


def _put(target: str, text: str | None, mode: int) -> None:
    if text is None:
        os.unlink(target)
    else:
        home.replace_file(target, text.encode(), mode)
        os.chmod(target, mode)  # The umask may have narrowed the mode.
