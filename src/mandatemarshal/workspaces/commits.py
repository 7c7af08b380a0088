"""Makes commits in the user's repository, as the user, and moves branches by compare-and-swap (W5). No hook runs."""

import os
import re
import shutil
from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import git
from mandatemarshal.worktree.entries import GITLINK
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

_IDENTITY = [f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL", "DATE")]
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")
_LFS_POINTER_LIMIT = 1024
_SUBJECT_LIMIT = 72


def message_for(objective: str) -> str:
    """A commit message whose subject comes from the objective's first line, and whose body is the rest."""
    first, _, rest = objective.strip().partition("\n")
    title = text.one_line(first.strip().lstrip("#")).strip() or "Make the change"
    if len(title) <= _SUBJECT_LIMIT:
        return f"{title}\n\n{rest.strip()}".strip() + "\n"
    return f"{title[: _SUBJECT_LIMIT - 3].rsplit(' ', 1)[0]}...\n\n{objective.strip()}\n"


def require_identity(project: Project) -> None:
    """Refuse unless git knows the name and address to commit under."""
    for who in ("AUTHOR", "COMMITTER"):
        if not _as_user(project, "var", f"GIT_{who}_IDENT", ok=(0, 128)):
            next_step = "Set user.name and user.email with `git config`."
            raise Refusal("GIT_IDENTITY_MISSING", "git does not know who would make the commit", next_step)


def commit(store: Store, tree: str, parents: Sequence[str], message: str) -> str:
    """Write a commit of a stored tree into the project, signed if the user signs, and return its id. No ref moves."""
    project = store.project
    _export(store, git.resolve(project, f"{parents[0]}^{{tree}}") if parents else None, tree)
    signs = git.git(project, "config", "--type=bool", "commit.gpgsign", ok=(0, 1)).strip() == b"true"
    options = [word for parent in parents for word in ("-p", parent)] + (["--gpg-sign"] if signs else [])
    return _as_user(project, "commit-tree", *options, tree, stdin=message.replace("\0", "").encode()).decode().strip()


def require_free(project: Project, name: str) -> None:
    """Refuse a name that a new branch cannot have."""
    if not project.git_dir:
        raise Refusal("BRANCH_INVALID", f"{project.top} has no git repository, so it can have no branch")
    is_valid = git.git(project, "check-ref-format", "--branch", name, ok=(0, 1, 128, 129)) == os.fsencode(f"{name}\n")
    if not is_valid or name.startswith("-") or name == "@":
        raise Refusal("BRANCH_INVALID", f"{name!r} is not a valid name for a branch")
    if taken := in_the_way(project, name):
        raise Refusal("BRANCH_EXISTS", f"the branch {taken} exists already", "Choose another name.")


def in_the_way(project: Project, name: str) -> str | None:
    """The branch that has this name or rules it out, as `fix` and `fix/x` do each other."""
    branches = os.fsdecode(git.git(project, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads")).split("\n")
    return next((other for other in branches if other and clash(name, other)), None)


def clash(name: str, other: str) -> bool:
    """Whether two branches cannot both exist."""
    return f"{name}/".startswith(f"{other}/") or other.startswith(f"{name}/")


def move_branch(project: Project, name: str, new: str, old: str | None) -> bool:
    """Move a branch from `old`, or create it if that is None. False if it was elsewhere, or the name is ruled out."""
    if old is None and in_the_way(project, name) not in (None, name):
        return False
    return move_ref(project, f"refs/heads/{name}", new, old)


def move_ref(project: Project, ref: str, new: str, old: str | None) -> bool:
    """Move a ref from `old`, or create it if that is None. True if it is at `new` afterwards."""
    try:
        _as_user(project, "update-ref", "--no-deref", "-m", "mandatemarshal", ref, new, old or "")
    except Refusal:
        if (now := git.resolve(project, ref)) == old:
            raise
        return now == new
    return True


def _as_user(project: Project, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    variables = {name: os.environ[name] for name in _IDENTITY if name in os.environ}
    variables["GIT_CEILING_DIRECTORIES"] = os.path.dirname(project.top)
    return git.run(project.top, git.environment(project, variables, {}), *args, stdin=stdin, ok=ok)


def _export(store: Store, known: str | None, tree: str) -> None:
    """Copy into the project what `tree` has and the tree `known` has not, with the content of any LFS files."""
    known = known or store.empty_tree
    with store.in_use():
        pack = store.git("pack-objects", "-q", "--revs", "--stdout", stdin=f"{tree}\n^{known}\n".encode())
    git.git(store.project, "unpack-objects", "-q", stdin=pack)
    entries = [change.after for change in store.changes(known, tree) if change.after]
    sizes = store.sizes(entry.split()[1] for entry in entries if not entry.startswith(GITLINK))
    small = store.contents([oid for oid, size in sizes.items() if size < _LFS_POINTER_LIMIT])
    for pointer in filter(None, map(_LFS_POINTER.match, small)):
        _export_lfs_object(store, pointer[1].decode())


def _export_lfs_object(store: Store, oid: str) -> None:
    setting = os.fsdecode(git.git(store.project, "config", "lfs.storage", ok=(0, 1))).strip()
    place = f"objects/{oid[:2]}/{oid[2:4]}/{oid}"
    source, target = f"{store.folder}/lfs/{place}", os.path.join(str(store.project.common_dir), setting or "lfs", place)
    if os.path.exists(source) and not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copyfile(source, f"{target}.tmp")
        os.replace(f"{target}.tmp", target)
