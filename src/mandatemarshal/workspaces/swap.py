"""Moves staged files into a checkout, all of them or none (W4).

`staging` runs this file as a program in a session of its own, so that killing MandateMarshal cannot stop it halfway.
It imports only the standard library. It reads a plan on standard input, and prints the error if it undid its work.
"""

import errno
import json
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress


def version(path: str) -> list[int] | None:
    """Numbers that change whenever the file does. None if there is no file, or a folder in its place."""
    if not os.path.lexists(path) or _is_folder(path):
        return None
    found = os.lstat(path)
    return [found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]


def swap(top: str, staging: str, expected: dict[str, list[int] | None]) -> None:
    """Give each path the file that is staged for it, or remove it if there is none. Any failure undoes all of it."""
    for path, was in expected.items():
        if version(f"{top}/{path}") != was:
            raise OSError(errno.EAGAIN, "it was saved just now", f"{top}/{path}")
    written = {path for path in expected if version(f"{staging}/new/{path}")}
    with ExitStack() as undo:
        # Removals come first: they may clear the way for a file that takes a folder's place, or the reverse.
        for number, path in enumerate(sorted(expected, key=lambda path: path in written)):
            staged, target, is_written = f"{staging}/new/{path}", f"{top}/{path}", path in written
            _make_way(top, path, undo.callback, create=is_written)
            if version(target):
                os.rename(target, f"{staging}/{number}")
                undo.callback(os.rename, f"{staging}/{number}", target)
            if is_written:
                os.rename(staged, target)
                undo.callback(os.unlink, target)
            else:
                _remove_empty_folders(top, staging, path, undo.callback)
        undo.pop_all()


def _make_way(top: str, path: str, on_failure: Callable[..., object], *, create: bool) -> None:
    """Make the folders that lead to a path. Nothing is written through a link."""
    folder = top
    for name in path.split("/")[:-1]:
        folder = f"{folder}/{name}"
        if create and not os.path.lexists(folder):
            os.mkdir(folder)
            on_failure(os.rmdir, folder)
        elif os.path.islink(folder):
            raise OSError(errno.ENOTDIR, "a link is in the way", folder)


def _remove_empty_folders(top: str, staging: str, path: str, on_failure: Callable[..., object]) -> None:
    """Remove the emptied folders that lead to a path. One that gets a new file stays, with its permissions."""
    with suppress(OSError):
        while (path := os.path.dirname(path)) and not _is_folder(f"{staging}/new/{path}"):
            mode = os.stat(f"{top}/{path}").st_mode
            os.rmdir(f"{top}/{path}")
            on_failure(os.mkdir, f"{top}/{path}", mode)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def main() -> None:
    top, staging, expected = json.load(sys.stdin)
    try:
        swap(top, staging, expected)
    except OSError as error:
        json.dump([error.errno, error.strerror, error.filename2 or error.filename], sys.stdout)
    shutil.rmtree(staging, ignore_errors=True)


if __name__ == "__main__":
    main()
