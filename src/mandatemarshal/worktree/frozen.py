"""Frozen copies: folders that hold exactly the bytes of a tree, for a reviewer to read (R4).

Beside each copy is a list of its files with their change times, which no writer can set. So one walk finds all that
the last user did, and only that and what differs between the two trees is written again.
"""

import itertools
import marshal
import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import holds
from mandatemarshal.worktree import files, git
from mandatemarshal.worktree.entries import GITLINK, LINK
from mandatemarshal.worktree.store import Store

# In `info/attributes`, this outranks whatever the tree itself says.
_REAL_BYTES = b"* -text -eol -filter -ident -working-tree-encoding\n"
_SETTINGS = {"checkout.workers": "0", "core.protectntfs": "false"}

Marks = dict[str, dict[str, int]]  # By folder and name, a file's inode and change time. 0 has it written again.


@contextmanager
def frozen(store: Store, tree: str) -> Iterator[str]:
    """Yield a folder that holds the tree, for this caller alone. Whatever an earlier caller wrote there is undone."""
    copies = os.path.realpath(f"{store.folder}/copies")
    os.makedirs(copies, exist_ok=True)
    with ExitStack() as stack:
        for number in itertools.count():
            slot = f"{copies}/{number}"
            try:
                lock = stack.enter_context(files.locked(f"{slot}.lock", wait=False))
            except BlockingIOError:
                continue
            break
        with store.in_use():
            try:
                _update(store, slot, tree, lock)
            except (Refusal, OSError):  # The tree that it held has been swept, or it was left unreadable.
                files.remove(slot)
                _update(store, slot, tree, lock)
        os.utime(lock)  # A sweep tells from this how long the copy has been idle.
        yield f"{slot}/files"


def _update(store: Store, slot: str, tree: str, lock: int) -> None:
    folder = f"{slot}/files"
    marks: Marks
    if saved := files.read_checked(f"{slot}/marked"):
        held, marks = marshal.loads(saved)
    else:
        held, marks = store.empty_tree, {}
        _start(store, slot)
    entries = {path: after for path, _, after in store.changes(held, tree)}
    for prefix, name in map(_parted, entries):
        marks.get(prefix, {}).pop(name, None)
    if spoiled := _clear_out(folder, marks):
        entries |= store.entries(tree, spoiled)
    wanted = _obtainable(store, entries)

    env = store.environment({"GIT_DIR": f"{slot}/git", "GIT_WORK_TREE": folder}, _SETTINGS)
    git.check_out(folder, env, wanted, holding=(lock,))
    links = [f"{folder}/{path}" for path, entry in wanted.items() if entry.startswith(LINK)]
    for link in [link for link in links if _leads_outside(link, folder)]:
        files.write(link, os.fsencode(os.readlink(link)))  # As git shows a link where there are none: as its target.

    now = time.time_ns()
    for path in filter(entries.get, entries):
        found = os.lstat(f"{folder}/{path}") if wanted.get(path, "").startswith("100") else None
        prefix, name = _parted(path)
        marks.setdefault(prefix, {})[name] = _mark(found) if found and files.has_settled(found.st_ctime_ns, now) else 0
    files.write_checked(f"{slot}/marked", marshal.dumps((tree, marks)))


def _start(store: Store, slot: str) -> None:
    files.remove(slot)
    for part in ("files", "git/info"):
        os.makedirs(f"{slot}/{part}")
    store.make_git_dir(f"{slot}/git")
    files.write(f"{slot}/git/info/attributes", _REAL_BYTES)
    # A git that is run inside the copy stops here, instead of climbing to a repository around the home folder.
    files.write(f"{slot}/.git", b"gitdir: this-copy-has-no-repository\n")


def _clear_out(top: str, marks: Marks) -> list[str]:
    """Remove everything but the files that are as they were marked, and return the marked ones that are not."""
    unvisited = marks.copy()
    spoiled: list[str] = []
    prefixes, bare = [""], []
    for prefix in prefixes:  # It grows as folders are found.
        expected = unvisited.pop(prefix, {}).copy()
        count = len(expected)
        folder = os.open(f"{top}/{prefix}".rstrip("/"), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            if ~os.fstat(folder).st_mode & stat.S_IRWXU:
                os.chmod(folder, 0o755)
            for found in list(os.scandir(folder)):
                if found.is_dir(follow_symlinks=False):
                    prefixes.append(f"{prefix}{found.name}/")
                elif expected.get(found.name) == _mark(found.stat(follow_symlinks=False)):
                    del expected[found.name]
                else:
                    os.unlink(found.name, dir_fd=folder)
        finally:
            os.close(folder)
        spoiled += (prefix + name for name in expected)
        if prefix and len(expected) == count:
            bare.append(prefix)
    for prefix in reversed(bare):
        with suppress(OSError):  # It holds other folders.
            os.rmdir(f"{top}/{prefix}")
    return spoiled + [prefix + name for prefix, names in unvisited.items() for name in names]


def _mark(found: os.stat_result) -> int:
    return found.st_ino << 64 | found.st_ctime_ns


def _parted(path: str) -> tuple[str, str]:
    folder, slash, name = path.rpartition("/")
    return folder + slash, name


def _obtainable(store: Store, entries: Mapping[str, str | None]) -> dict[str, str]:
    """The entries to write, which leaves out the files that a partial clone never fetched."""
    wanted = {path: entry for path, entry in entries.items() if entry}
    if not store.is_partial():
        return wanted
    present = store.sizes(entry.split()[1] for entry in wanted.values())
    return {path: entry for path, entry in wanted.items() if entry.startswith(GITLINK) or entry.split()[1] in present}


def _leads_outside(link: str, folder: str) -> bool:
    if os.path.isabs(os.readlink(link)):
        return True
    try:
        target = os.path.realpath(link, strict=True)
    except (FileNotFoundError, NotADirectoryError):
        target = os.path.realpath(link)
    except OSError:  # A loop, or a chain too long to follow to its end.
        return True
    return not holds(folder, target)
