"""Points an environment at the workspace wherever it names a checkout of the project (W3)."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator

from mandatemarshal.base.paths import holds
from mandatemarshal.worktree import files, git
from mandatemarshal.worktree.project import Project, enclosing

SITE_PACKAGES = "lib/python*/site-packages"
_STARTUP = os.path.join(os.path.dirname(__file__), "python_startup")
_STARTUP_VARIABLE = "MANDATEMARSHAL_PYTHON_STARTUP"
_PATH_VARIABLES = ("PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")


class Relocation:
    """Replaces the paths of some folders with those of others."""

    def __init__(self, moves: dict[str, str]) -> None:
        self.moves = moves
        self._encoded = {os.fsencode(old): os.fsencode(new) for old, new in moves.items()}
        longest_first = b"|".join(map(re.escape, sorted(self._encoded, key=len, reverse=True)))
        self._pattern = re.compile(rb"(?:(?<![\w.})-])|(?<=-[IL]))(?:%b)(?![\w.-])" % longest_first)

    @property
    def is_needed(self) -> bool:
        return any(old != new for old, new in self.moves.items())

    def content(self, content: bytes) -> bytes:
        if not any(old in content for old in self._encoded):
            return content
        return self._pattern.sub(lambda found: self._encoded[found[0]], content)

    def text(self, text: str) -> str:
        return os.fsdecode(self.content(os.fsencode(text)))


def checkouts(project: Project, environments: Iterable[str]) -> list[str]:
    """Every path under which the project's code may be named.

    These are its worktrees, and what these virtual environments have installed as editable if that is a clone or a
    copy of the project, or the project under another path.
    """
    found = {project.top}
    if project.common_dir:
        found.add(project.root)
        for name in files.names(f"{project.common_dir}/worktrees"):
            place = f"{project.common_dir}/worktrees/{name}"
            if link := os.fsdecode(files.read(f"{place}/gitdir")).strip():
                found.add(os.path.dirname(os.path.realpath(os.path.join(place, link))))
    for path in {path for environment in environments for path in editable_paths(environment)}:
        if any(holds(checkout, path) for checkout in found) or not (other := enclosing(path)):
            continue
        if other.top in found or _share_history(project, other):
            inside = os.path.realpath(path).removeprefix(other.top)
            found |= {other.top, path.removesuffix(inside)}
    return sorted(found)


def editable_paths(environment: str) -> Iterator[str]:
    """The paths at which a virtual environment finds what was installed as editable."""
    for name in glob.glob(f"{SITE_PACKAGES}/*.pth", root_dir=environment):
        content = files.read(f"{environment}/{name}")
        yield from (os.fsdecode(path) for path in re.findall(rb"(?m)^/[^\r\n]*", content))
    for name in glob.glob(f"{SITE_PACKAGES}/__editable__*_finder.py", root_dir=environment):
        content = files.read(f"{environment}/{name}")
        yield from (os.fsdecode(path) for path in re.findall(rb": '(/[^']+)'", content))


def _share_history(project: Project, other: Project) -> bool:
    if not git.resolve(project, "HEAD"):
        return False
    first_commits = git.git(project, "rev-list", "--max-parents=0", "HEAD").decode().split()
    return any(git.git(other, "rev-parse", "-q", "--verify", f"{oid}^0", ok=(0, 1, 128)) for oid in first_commits)


def is_venv(folder: str) -> bool:
    return os.path.exists(f"{folder}/pyvenv.cfg") or os.path.exists(f"{folder}/conda-meta")


def activated() -> list[str]:
    """The virtual environments that our caller has activated."""
    return [os.environ[name] for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]


def variables(
    checkout: str, destination: str, others: Iterable[str], *, has_venv: bool, sources: Iterable[str]
) -> dict[str, str]:
    """The variables to set for a program that finds the workspace at `destination`.

    Python looks in the workspace's folders `sources` before it looks at what is installed.
    """
    moved = {}
    for name in _PATH_VARIABLES:
        if value := os.environ.get(name):
            moved[name] = os.pathsep.join(_moved(entry, checkout, destination) for entry in value.split(os.pathsep))
    ahead = [os.path.normpath(f"{destination}/{folder}") for folder in sources]
    if old := [path for path in others if path != destination]:
        # An interpreter that was not copied, such as that of a virtual environment elsewhere, redirects itself.
        ahead.insert(0, _STARTUP)
        moved["MANDATEMARSHAL_RELOCATION"] = json.dumps({"from": old, "to": destination})
    if ahead:
        moved[_STARTUP_VARIABLE] = os.pathsep.join(ahead)
        moved["PYTHONPATH"] = os.pathsep.join(filter(None, [*ahead, moved.get("PYTHONPATH")]))
    if "CARGO_TARGET_DIR" in os.environ:  # Cargo would take a checkout's newer output there for the candidate's.
        moved["CARGO_TARGET_DIR"] = f"{destination}/target"
    # pnpm would install everything again before a script, since its packages were installed for other files.
    moved["pnpm_config_verify_deps_before_run"] = "false"
    if has_venv:  # `uv run` would reinstall the project, for which it needs the network.
        moved["UV_NO_SYNC"] = "1"
    return moved


def command(line: str, checkout: str, destination: str, moved: dict[str, str]) -> str:
    """A command line that means the workspace where it names the checkout, given the variables that it runs with."""
    line = Relocation({checkout: destination}).text(line)
    if _STARTUP_VARIABLE in moved:  # It must not be lost where the line sets its own path.
        line = re.sub(r"(?<![\w$])PYTHONPATH=", lambda found: f"{found[0]}${{{_STARTUP_VARIABLE}}}:", line)
    return line


def _moved(entry: str, checkout: str, destination: str) -> str:
    for path in (entry, os.path.realpath(entry)) if os.path.isabs(entry) else ():
        if holds(checkout, path):
            return destination + path.removeprefix(checkout)
    return entry
