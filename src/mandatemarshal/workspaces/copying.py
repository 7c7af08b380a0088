"""Copies one entry of an environment into a workspace: relocated, cloned or lent."""

import ctypes
import errno
import fcntl
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

from mandatemarshal.workspaces.relocation import Relocation
from mandatemarshal.worktree import files

HUGE = 200_000_000
"""Bytes above which a file that cannot be cloned is lent, as a link to the original."""

_TEXT_LIMIT = 1_000_000
_FICLONE = 0x40049409
_NAMES_PATHS = re.compile(
    r"(^|/)(\.?bin/[^/]+|pyvenv\.cfg|direct_url\.json|_*editable[^/]*\.py|site-packages/_[^/]*\.py|\.modules\.yaml"
    r"|\.pnpm-workspace-state[^/]*|[^/]+\.(pth|egg-link))$"
)


class Copier(NamedTuple):
    top: str
    seen_at: str  # Where the programs that run in the workspace find `top`.
    relocation: Relocation
    visible_at: Callable[[str], str]  # Where they find a file of the checkout.
    latest_ns: int  # Build output is dated no later, so that make and cargo do not take it for the candidate's.

    def copy(self, source: str, path: str, found: os.stat_result, *, is_dependency: bool) -> None:
        """Copy a folder without its content, a link or a file. Sockets and pipes are passed over."""
        target = f"{self.top}/{path}"
        if stat.S_ISDIR(found.st_mode):
            os.mkdir(target, stat.S_IMODE(found.st_mode) | stat.S_IRWXU)
        elif stat.S_ISLNK(found.st_mode):
            os.symlink(self._link_target(source, path), target)
        elif stat.S_ISREG(found.st_mode):
            # Python's bytecode is good only for a source file of the same date.
            keeps_date = is_dependency and path.endswith(".py")
            edited = found.st_mtime_ns if keeps_date else min(found.st_mtime_ns, self.latest_ns)
            if relocated := self._relocated(source, path, is_dependency):
                with open(target, "xb") as file:
                    file.write(relocated)
                edited -= 2_000_000_000  # Or else Python might use the bytecode of the original.
            elif not _clone(source, target):
                if found.st_size > HUGE:
                    os.symlink(self.visible_at(os.path.realpath(source)), target)
                    return
                shutil.copyfile(source, target)
            os.chmod(target, found.st_mode & 0o777)
            os.utime(target, ns=(edited, edited))

    def _relocated(self, source: str, path: str, is_dependency: bool) -> bytes | None:
        """The new content of a text file that names a checkout. None for any other file."""
        if not self.relocation.is_needed:
            return None
        # In a project at /app, most mentions of that path are not of the project.
        is_ambiguous = is_dependency or any(old.count("/") < 2 for old in self.relocation.moves)
        return None if is_ambiguous and not names_paths(path) else relocated_text(source, self.relocation)

    def _link_target(self, source: str, path: str) -> str:
        """Where the copy of a link leads. A relative one stays as it is unless it leaves the checkout."""
        written = os.readlink(source)
        if os.path.isabs(written):
            return self.relocation.text(written)
        wanted = self.relocation.text(os.path.normpath(f"{os.path.realpath(os.path.dirname(source))}/{written}"))
        return written if wanted == os.path.normpath(f"{self.seen_at}/{os.path.dirname(path)}/{written}") else wanted


def names_paths(path: str) -> bool:
    """Whether this is one of the files among dependencies into which a package manager writes the project's path."""
    return bool(_NAMES_PATHS.search(path))


def relocated_text(source: str, relocation: Relocation) -> bytes | None:
    """The new content of a small text file that names a moved folder. None for anything else."""
    if not os.path.isfile(source) or os.path.getsize(source) > _TEXT_LIMIT:
        return None
    with open(source, "rb") as file:
        content = file.read()
    relocated = content if b"\0" in content else relocation.content(content)
    return None if relocated == content else relocated


def require_space(folder: str, sizes: Mapping[str, int]) -> None:
    """Raise the error of a full disk now, instead of filling it, if copies of these files would not fit in a folder."""
    needed = sum(size for size in sizes.values() if size <= HUGE)
    if needed and needed > shutil.disk_usage(folder).free:
        probe = f"{folder}/probe"
        files.remove(probe)
        if not _clone(max(sizes, key=sizes.__getitem__), probe):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.unlink(probe)


_without_cloning: set[int] = set()
"""The devices on which cloning has failed."""


def _clone(source: str, target: str) -> bool:
    """Make a copy that shares the original's blocks, if the file system can."""
    device = os.stat(source).st_dev
    if device in _without_cloning:
        return False
    if sys.platform == "darwin":
        cloned = ctypes.CDLL(None).clonefile(os.fsencode(os.path.realpath(source)), os.fsencode(target), 0) == 0
    else:
        with open(source, "rb") as original, open(target, "xb") as copy:
            try:
                cloned = fcntl.ioctl(copy, _FICLONE, original.fileno()) == 0
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise
                cloned = False
                os.unlink(target)
    if not cloned:
        _without_cloning.add(device)
    return bool(cloned)
