"""Finds the project around a path. Hooks import this, so it sticks to `os` and reads git's files itself."""

import os
import sys

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import NamedTuple


class Project(NamedTuple):
    top: str  # This worktree's top level, as a real path. Without git, the folder itself.
    root: str  # What linked worktrees share: the main worktree's top level.
    git_dir: str | None
    common_dir: str | None


def enclosing(path: str) -> Project | None:
    """The worktree around a path, which need not exist."""
    folder = os.path.realpath(path)
    while not (found := at(folder)).git_dir:
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return found


def at(top: str) -> Project:
    """The project whose top level is exactly this real path: a worktree, or else a folder without git."""
    git_dir = os.path.join(top, ".git")
    if (link := _line(git_dir)).startswith("gitdir: "):
        git_dir = os.path.join(top, link.removeprefix("gitdir: "))
    elif not any(os.path.lexists(os.path.join(git_dir, part)) for part in ("HEAD", "objects")):
        return Project(top, top, None, None)  # Sandboxes leave empty `.git` folders behind, and git passes them by.
    git_dir = os.path.realpath(git_dir)
    common_dir = os.path.realpath(os.path.join(git_dir, _line(os.path.join(git_dir, "commondir"))))
    # A folder whose `.git` file leads to a bare repository is no worktree. It shares the root of those that are.
    is_main = common_dir == git_dir and not (link and format_setting(common_dir, "bare") == "true")
    return Project(top, _as_first_spelled(top if is_main else _main_worktree(common_dir)), git_dir, common_dir)


def locate(path: str) -> Project:
    """The project that a path means: its worktree, unless there is none or the repository ignores the path."""
    folder = os.path.realpath(path)
    if not os.path.exists(folder):
        raise Refusal("RUN_RECEIPT_PROJECT_NOT_FOUND", f"{folder} does not exist", "Name the project's folder.")
    if not os.path.isdir(folder):
        raise Refusal("RUN_RECEIPT_PROJECT_NOT_DIRECTORY", f"{folder} is not a folder", "Name the project's folder.")
    project = enclosing(folder)
    if project is None or (project.top != folder and _ignores(project, folder)):
        return Project(folder, folder, None, None)
    return project


def branch(project: Project) -> str | None:
    """The branch that is checked out. None when HEAD is detached, or without git."""
    head = _line(os.path.join(project.git_dir, "HEAD")) if project.git_dir else ""
    if head == "ref: refs/heads/.invalid":  # The placeholder of a repository whose refs are in a reftable.
        from mandatemarshal.worktree.git import git

        return os.fsdecode(git(project, "branch", "--show-current")).rstrip("\n") or None
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None


def project_id(path: str) -> str:
    return id_of_real_path(os.path.realpath(path))


def id_of_real_path(path: str) -> str:
    """The id of a project that was at this real path, whatever is there now."""
    # Hooks need this, and `hashlib` would load OpenSSL for it.
    sha256 = __import__("_sha256" if sys.version_info < (3, 12) else "_sha2").sha256
    canonical = path.replace("\\", "/").rstrip("/") or "/"
    return str(sha256(b"mandatemarshal-project-v1\0" + os.fsencode(canonical)).hexdigest())


def spelling_file(root: str) -> str:
    """The file that holds the spelling of this folder's path under which its records are kept."""
    return home.path("spellings", str(os.stat(root).st_ino))


def _as_first_spelled(root: str) -> str:
    """The one spelling of a folder that has several real paths, as by letter case on a Mac, or through a bind mount."""
    try:
        first = _text(spelling_file(root))
        is_same = first not in ("", root) and os.path.samefile(first, root) and os.path.realpath(first) == first
    except OSError:
        return root
    return first if is_same else root


def format_setting(common_dir: str, name: str) -> str | None:
    """A setting that git writes when it creates a repository, and reads only from that repository's own file."""
    for line in _text(os.path.join(common_dir, "config")).splitlines():
        key, _, value = line.partition("=")
        if key.strip().lower() == name:
            return value.strip().strip('"')
    return None


def _main_worktree(common_dir: str) -> str:
    if os.path.basename(common_dir) == ".git":
        return os.path.dirname(common_dir)
    # A submodule's repository names its worktree. A bare one has none, and stands for itself.
    return os.path.realpath(os.path.join(common_dir, format_setting(common_dir, "worktree") or ""))


def _ignores(project: Project, folder: str) -> bool:
    from mandatemarshal.worktree.git import git

    name = os.fsencode("./" + os.path.relpath(folder, project.top))
    # 128 is the answer for a path below a submodule that is not checked out.
    return bool(git(project, "check-ignore", "-z", "--stdin", stdin=name, ok=(0, 1, 128)))


def _line(path: str) -> str:
    return _text(path).rstrip("\r\n")


def _text(path: str) -> str:
    if not os.path.isfile(path):  # Opening a named pipe would hang.
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read(1 << 20))
