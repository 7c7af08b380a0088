"""The home folder, which holds all state. Hooks import this, so it sticks to `os`."""

import errno
import os

from mandatemarshal.base.errors import Refusal


def path(*parts: str) -> str:
    """Return a path in the home folder. Nothing is created."""
    root = os.environ.get("MANDATEMARSHAL_HOME") or "~/.mandatemarshal"
    return os.path.join(os.path.abspath(os.path.expanduser(root)), *parts)


def workspaces() -> str:
    """Return the folder for workspaces. It lies outside the home folder, in which no launched role may write."""
    return os.path.expanduser(os.environ.get("MANDATEMARSHAL_WORKSPACES") or f"{path()}-workspaces")


def folder(*parts: str) -> str:
    """Create a private folder in the home folder and return its path, or refuse if it cannot be written to."""
    target = path(*parts)
    try:
        for depth in range(len(parts) + 1):
            os.makedirs(path(*parts[:depth]), mode=0o700, exist_ok=True)
    except OSError as error:
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise read_only() from error
        raise
    if not os.access(target, os.W_OK):
        raise read_only()
    return target


def read_only() -> Refusal:
    return Refusal("HOME_READ_ONLY", f"{path()} cannot be written from here, as is usual inside a host's sandbox")


def replace_file(target: str, content: bytes, mode: int = 0o600) -> None:
    """Write a file so that a crash leaves either the old content or the new.

    Writers in one folder take turns, so the draft can have a fixed name, and the next try clears up after a kill.
    """
    import fcntl

    draft = f"{target}.draft.tmp"
    parent = os.open(os.path.dirname(target) or ".", os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(parent, fcntl.LOCK_EX)
        if os.path.lexists(draft):
            os.unlink(draft)
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, target)
        except BaseException:
            os.unlink(draft)
            raise
    finally:
        os.close(parent)
