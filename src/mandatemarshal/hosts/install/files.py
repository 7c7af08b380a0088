"""Reads and changes other programs' files: all of a plan or none of it, through symlinks, keeping modes."""

import os
import stat
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, Literal, NamedTuple

from mandatemarshal.base import documents, home
from mandatemarshal.base.errors import Refusal

INVALID = "INSTALL_FILE_INVALID"
UNCHANGED = "No file was changed."
_SIZE_LIMIT = 100_000_000
"""Claude Code keeps each project's history beside its MCP servers."""


class Edit(NamedTuple):
    """None stands for no file."""

    path: str
    before: str | None
    after: str | None

    @property
    def action(self) -> Literal["create", "change", "remove"]:
        return "create" if self.before is None else "remove" if self.after is None else "change"


def read(path: str) -> str | None:
    """The text, with any byte order mark and its line ends as they are."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise unusable(path, "is not a file")
    try:
        return documents.read(path, _SIZE_LIMIT).decode()
    except UnicodeDecodeError as error:
        raise unusable(path, "is not saved as UTF-8") from error


def parse(path: str, text: str) -> dict[str, Any]:
    try:
        return documents.parse(text.encode(), path, INVALID)
    except Refusal as refusal:
        raise unusable(path, refusal.cause.removeprefix(f"{path} ")) from refusal


def or_empty(path: str, text: str | None) -> str:
    """A settings file that is missing or blank says what an empty one says."""
    return "{}\n" if path.endswith(".json") and not (text or "").strip("\ufeff \t\r\n") else text or ""


def load(path: str) -> dict[str, Any]:
    return parse(path, or_empty(path, read(path)))


def section(path: str, document: dict[str, Any], *key: str) -> dict[str, Any]:
    """The table under this key, which may be missing but not something else."""
    for depth, name in enumerate(key, 1):
        document = document.get(name, {})
        if not isinstance(document, dict):
            raise unusable(path, f"has something other than a table under {'.'.join(key[:depth])}")
    return document


def unusable(path: str, fault: str) -> Refusal:
    return Refusal(INVALID, f"{path} {fault}", f"{UNCHANGED} Put that right and try again.")


def missing_folders(path: str) -> list[str]:
    """The folders that writing this file would make, outermost first."""
    parent = os.path.dirname(os.path.realpath(path))
    return [] if os.path.lexists(parent) else [*missing_folders(parent), parent]


def require_writable(edits: Sequence[Edit]) -> None:
    for edit in edits:
        target = os.path.realpath(edit.path)
        folder = os.path.dirname([*missing_folders(target), target][0])
        if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
            raise unusable(edit.path, f"cannot be written, as {folder} is not a writable folder")
        if edit.before is not None and not os.stat(target).st_mode & stat.S_IWUSR:
            raise unusable(edit.path, "is read-only")


def apply(edits: Sequence[Edit], then: Callable[[], None]) -> None:
    """If any edit fails, or what follows them does, the files are put back."""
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
        os.chmod(target, mode)  # The umask has had its say in the new file.
