"""Locks, reads, writes and removes the files in our private folders."""

import fcntl
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def locked(path: str, *, shared: bool = False, wait: bool = True) -> Iterator[int]:
    """Hold a lock that the kernel drops when its holder dies. Without `wait`, a taken one raises BlockingIOError."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield descriptor
    finally:
        os.close(descriptor)


def has_settled(changed_ns: int, now_ns: int) -> bool:
    """Whether another edit would be sure to get a later time. Some file systems count in steps of two seconds."""
    return now_ns - changed_ns > (50_000_000 if changed_ns % 1_000_000_000 else 2_000_000_000)


def read(path: str) -> bytes:
    """A file's content. Empty if there is no file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def write(path: str, content: bytes) -> None:
    """Replace a file in one step, without waiting for the disk: it can be made again."""
    draft = f"{os.path.dirname(path)}/tmp_{os.urandom(6).hex()}"
    try:
        with open(draft, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except BaseException:
        remove(draft)
        raise


def write_checked(path: str, content: bytes) -> None:
    """Write a file with a checksum, so that damage can be told from content."""
    write(path, b"%08x%b" % (zlib.crc32(content), content))


def read_checked(path: str) -> bytes:
    """What `write_checked` wrote. Empty if there is no file, or it is damaged."""
    saved = read(path)
    return saved[8:] if saved[:8] == b"%08x" % zlib.crc32(saved[8:]) else b""


def names(folder: str) -> list[str]:
    """What a folder holds. Nothing if there is no folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(path: str) -> int:
    """Remove whatever is there, even if it was made read-only, and count its bytes. Links are not followed."""
    freed, pending, folders = 0, [path], []
    while pending:
        path = pending.pop()
        with suppress(FileNotFoundError):
            found = os.lstat(path)
            if stat.S_ISDIR(found.st_mode):
                os.chmod(path, 0o700)
                folders.append(path)
                pending += (f"{path}/{name}" for name in os.listdir(path))
            else:
                os.unlink(path)
                freed += found.st_size
    for folder in reversed(folders):
        os.rmdir(folder)
    return freed
