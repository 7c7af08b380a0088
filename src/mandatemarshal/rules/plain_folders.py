"""Knows a project without git again at another path. Hooks import this.

It is looked up by its inode. That is soon used again, so one of its oldest entries must be the very same file too.
"""

import contextlib
import json
import os

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import NamedTuple

_MARKED_ENTRIES = 8


class FolderMove(NamedTuple):
    old: str
    new: str


def remember(root: str) -> None:
    """Record where a folder is, and what it looks like."""
    with contextlib.suppress(OSError, Refusal):  # It then stays as it was last recorded.
        marks = {name: mark for name in os.listdir(root) if (mark := _mark(f"{root}/{name}"))}
        oldest = dict(sorted(marks.items(), key=lambda entry: entry[1])[:_MARKED_ENTRIES])
        home.folder("folders")
        home.replace_file(_file_of(root), json.dumps([root, oldest]).encode())


def find_move(path: str) -> FolderMove | None:
    """The move of the recorded folder at or above this path. One that is where it was has its record kept fresh."""
    folder = path if os.path.isdir(home.path("folders")) else "/"
    while folder != "/":
        root, marks = _recorded(folder)
        unchanged = sum(_mark(f"{folder}/{name}") == mark for name, mark in marks.items())
        if root == folder and unchanged < max(len(marks), 1):
            remember(folder)
        elif root != folder and unchanged and not _is_other_spelling(root, folder):
            return FolderMove(root, folder)
        folder = os.path.dirname(folder)
    return None


def _recorded(folder: str) -> tuple[str, dict[str, list[int]]]:
    try:
        with open(_file_of(folder), "rb") as file:
            root, marks = json.loads(file.read())
    except (OSError, ValueError):
        return "", {}
    return root, marks


def _is_other_spelling(root: str, folder: str) -> bool:
    return os.path.realpath(root) == root and os.path.exists(root) and os.path.samefile(root, folder)


def _mark(path: str) -> list[int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return [status.st_ctime_ns, status.st_ino]


def _file_of(folder: str) -> str:
    return home.path("folders", str(os.stat(folder).st_ino))
