"""Runs git so that nothing inherited steers it, no hook runs, and every failure is a refusal (R2)."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from typing import Protocol

from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal, disk_full
from mandatemarshal.base.text import excerpt, one_line

WHOLE_PATH = "MANDATEMARSHAL_WHOLE_PATH"  # The caller's PATH, for a filter once it is confined.
FILTER_FOLDER = "MANDATEMARSHAL_FILTER_FOLDER"  # Where a filter runs for a workspace, which lacks its keys.

# These say where git and the user's own settings are. Any other GIT_* variable could point at another repository.
_INHERITED = ("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM")
_PLAIN = {
    "LC_ALL": "C",
    "GIT_GRAFT_FILE": f"{os.devnull}/none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_INERT = {"core.hookspath": os.devnull, "core.fsmonitor": "false", "gc.auto": "0", "maintenance.auto": "false"}
_NO_SPACE = (b"No space left on device", b"Disk quota exceeded", b"File too large", b"Out of diskspace")


class Checkout(Protocol):
    """What this module needs of a `Project`, which cannot be imported here because finding one may take git."""

    @property
    def top(self) -> str: ...

    @property
    def root(self) -> str: ...

    @property
    def git_dir(self) -> str | None: ...


def git(
    project: Checkout,
    *args: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    settings: Mapping[str, str] | None = None,
) -> bytes:
    """Ask the project's real repository. A command that reads the worktree's files needs `settings` with no filters."""
    variables = {
        "GIT_WORK_TREE": project.top,
        "GIT_CEILING_DIRECTORIES": os.path.dirname(project.top),  # A damaged repository is not its parent's.
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_ALLOW_PROTOCOL": "none",  # A partial clone would fetch with a program that its own settings name.
    }
    return run(project.top, environment(project, variables, settings or {}), *args, stdin=stdin, ok=ok)


def resolve(project: Checkout, revision: str) -> str | None:
    """The object that a revision names. None if there is no such revision, or no repository."""
    if not project.git_dir:
        return None
    found = git(project, "rev-parse", "--quiet", "--verify", "--end-of-options", revision, ok=(0, 1))
    return found.decode().strip() or None


def tags(project: Checkout) -> dict[str, str]:
    """Each tag's name, and the object that it points at."""
    if not project.git_dir:
        return {}
    listing = git(project, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/tags")
    return {os.fsdecode(name): oid.decode() for name, oid in map(bytes.split, listing.splitlines())}


def scrubbed() -> dict[str, str]:
    """Our environment, without the variables that could point git at another repository."""
    inherited = identity.child_environment().items()
    return {name: value for name, value in inherited if not name.startswith("GIT_") or name in _INHERITED}


def environment(project: Checkout, variables: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
    """An environment for `run`, in which these settings outrank those of any file."""
    made = scrubbed() | {
        **_PLAIN,
        "PATH": path_outside(project),
        WHOLE_PATH: os.pathsep.join(os.get_exec_path()),
        **variables,
    }
    pairs = {**settings, **_INERT}
    for number, (key, value) in enumerate(pairs.items()):
        made |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return made | {"GIT_CONFIG_COUNT": str(len(pairs))}


def path_outside(project: Checkout) -> str:
    """PATH without the folders in the project, such as a virtual environment's, where an agent can put a `git` (T4)."""
    personal = os.path.realpath(os.path.expanduser("~")) + "/"
    worktrees = []
    for start in {project.top, project.root}:
        folder = start
        while not personal.startswith(folder.rstrip("/") + "/"):  # The user's own programs stay, even under dotfiles.
            if folder == project.top or os.path.lexists(f"{folder}/.git"):
                worktrees.append(f"{folder}/")
            folder = os.path.dirname(folder)
    entries = filter(os.path.isabs, os.get_exec_path())
    return os.pathsep.join(entry for entry in entries if not f"{os.path.realpath(entry)}/".startswith(tuple(worktrees)))


def run(
    folder: str,
    env: Mapping[str, str],
    *args: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    holding: tuple[int, ...] = (),
) -> bytes:
    """Run git in a folder. It shares the locks in `holding`, so they last as long as it does even if we are killed."""
    argv = ["git", "--no-pager", "-C", folder, *args]
    try:
        done = subprocess.run(argv, env=env, input=stdin, capture_output=True, pass_fds=holding, check=False)
    except FileNotFoundError as error:
        raise Refusal("GIT_NOT_FOUND", "git is not on PATH", "Install git 2.32 or later.") from error
    if done.returncode in ok:
        return done.stdout
    if done.returncode == -signal.SIGXFSZ or any(sign in done.stderr for sign in _NO_SPACE):
        raise disk_full(env.get("GIT_DIR", folder))
    command = next((word for word in args if word[:1] != "-" and "=" not in word), "")
    said = one_line(excerpt(os.fsdecode(done.stderr), 600)) or f"exit code {done.returncode}"
    raise Refusal("GIT_FAILED", f"git {command} failed in {folder}: {said}", "Put that right and try again.")


def check_out(
    folder: str, env: Mapping[str, str], entries: Mapping[str, str], holding: tuple[int, ...] = (), prefix: str = ""
) -> None:
    """Write files, each given as "mode oid", through a private GIT_DIR's index. Git never writes through a link."""
    if entries:
        listing = joined(f"{entry}\t{path}" for path, entry in entries.items())
        run(folder, env, "read-tree", "--empty", holding=holding)
        run(folder, env, "update-index", "-z", "--index-info", stdin=listing, holding=holding)
        run(folder, env, "checkout-index", "--all", "--force", f"--prefix={prefix}", holding=holding)


def split(output: bytes) -> list[str]:
    """The fields of NUL-terminated output."""
    return os.fsdecode(output).split("\0")[:-1]


def joined(fields: Iterable[str], end: str = "\0") -> bytes:
    return os.fsencode("".join(field + end for field in fields))
