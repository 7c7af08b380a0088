"""Whether a folder holds a path, and whether a file has changed. Hooks import this."""

import os


def holds(folder: str, path: str) -> bool:
    """Whether `path` is the folder or lies below it. Both are absolute and normalised."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def stamp(path: str, *, follow: bool = True) -> str:
    """Return text that changes whenever the file does, ending in the time of that change. Empty if there is no file."""
    try:
        found = os.stat(path, follow_symlinks=follow)
    except OSError:
        return ""
    return f"{found.st_mode} {found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
