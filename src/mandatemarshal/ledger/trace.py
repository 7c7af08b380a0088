"""Bounded, redacted excerpts of what checks and agents printed (T5).

They sit in a private temp folder for 30 days. No binding rests on them, so every failure here is ignored.
"""

import contextlib
import os
import stat
import time

from mandatemarshal.base import text

RETENTION_DAYS = 30


def keep(stream: str, name: str, content: str) -> None:
    """Store an excerpt under the id of its run or convention."""
    with contextlib.suppress(OSError):
        folder = os.path.join(_root(), stream)
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
            file.write(text.excerpt(content))


def new_log(name: str) -> str:
    """Create an empty log for a background job, and return its path. Unlike the rest, this raises if it cannot."""
    import tempfile

    path = os.path.join(tempfile.mkdtemp(prefix=f"{name}-", dir=_root()), "events.log")
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    return path


def recall(stream: str, name: str) -> str | None:
    """Return a stored excerpt, if it is still there."""
    try:
        with open(os.path.join(_root(), stream, name), encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return None


def prune() -> int:
    """Remove the excerpts of every stream that has been quiet for the retention period, and count those streams."""
    import shutil

    cutoff = time.time() - RETENTION_DAYS * 86400
    try:
        expired = [entry.path for entry in os.scandir(_root()) if entry.stat().st_mtime < cutoff]
    except OSError:
        return 0
    for folder in expired:
        shutil.rmtree(folder, ignore_errors=True)
    return len(expired)


def _root() -> str:
    root = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"mandatemarshal-{os.getuid()}")
    os.makedirs(root, mode=0o700, exist_ok=True)
    found = os.lstat(root)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{root} is not private to this user")
    return root
