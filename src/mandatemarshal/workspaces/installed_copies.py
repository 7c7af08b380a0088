"""Finds the copies of a project's own Python code that `pip install .` has left in a virtual environment.

Tests would import such a copy, and so pass on older code than the candidate's (W3). A workspace therefore puts the
source ahead of it, as an editable install would. A copy with compiled or generated modules cannot be replaced so.
"""

import csv
import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from urllib.parse import unquote, urlsplit

from mandatemarshal.base.paths import holds
from mandatemarshal.workspaces.relocation import SITE_PACKAGES
from mandatemarshal.worktree import files, git
from mandatemarshal.worktree.project import Project

_LAYOUTS = ("src", "lib", ".")


def source_folders(environments: Iterable[str], project: Project, checkouts: Sequence[str]) -> dict[str, list[str]]:
    """Return the folders, from the checkout's top, whose modules these environments hold copies of, and those modules.

    `checkouts` are all the paths under which the project may have been installed.
    """
    found: dict[str, list[str]] = {}
    for environment in environments:
        for name in glob.glob(f"{SITE_PACKAGES}/*.dist-info/direct_url.json", root_dir=environment):
            metadata = os.path.dirname(f"{environment}/{name}")
            package = _installed_from(metadata, checkouts)
            modules = _modules(metadata) if package else []
            for layout in _LAYOUTS if modules else ():
                folder = os.path.normpath(f"{package}/{layout}")
                if _are_sources(project, {os.path.normpath(f"{folder}/{module}") for module in modules}):
                    found[folder] = found.get(folder, []) + modules
                    break
    return dict(sorted(found.items()))


def deleted(top: str, sources: Mapping[str, list[str]]) -> list[str]:
    """Return the top-level modules and packages that only the copies have. One that moved to or from `src/` is not."""
    names = []
    for folder, modules in sources.items():
        package = os.path.join(top, os.path.dirname(folder) if os.path.basename(folder) in _LAYOUTS else folder)
        for name in {found[1] for module in modules if (found := re.fullmatch(r"(\w+)(/__init__)?\.py", module))}:
            spellings = (f"{layout}{name}{ending}" for layout in ("", "*/") for ending in (".py", "/**/*.py"))
            if not any(next(glob.iglob(each, root_dir=package, recursive=True), None) for each in spellings):
                names.append(name)
    return sorted(names)


@contextmanager
def put_first(sources: Sequence[str], hidden: Sequence[str], environments: Iterable[str]) -> Iterator[None]:
    """Have our environments look in these folders first, whatever `PYTHONPATH` says, and import nothing `hidden`."""
    line = f"import sys; sys.path[:0] = {list(sources)!a}; sys.modules.update({dict.fromkeys(hidden)!a})\n"
    with ExitStack() as undo:
        for environment in environments if sources else ():
            for name in glob.glob(SITE_PACKAGES, root_dir=environment):
                if holds(environment, folder := os.path.realpath(f"{environment}/{name}")):
                    files.write(path := f"{folder}/mandatemarshal-sources.pth", line.encode())
                    undo.callback(files.remove, path)
        yield


def _are_sources(project: Project, paths: set[str]) -> bool:
    """Whether each of these files is in the checkout, or has been deleted since a commit held it."""
    missing = {path for path in paths if not os.path.exists(f"{project.top}/{path}")}
    if not missing:
        return True
    if missing == paths or not git.resolve(project, "HEAD"):
        return False
    query = ("--literal-pathspecs", "log", "--all", "--format=", "--name-only", "--no-renames", "-z", "--", *missing)
    return missing.issubset(git.split(git.git(project, *query, settings={"log.showsignature": "false"})))


def _installed_from(metadata: str, checkouts: Sequence[str]) -> str | None:
    """Return the project's folder that a distribution was copied from. None if it is editable, or another's."""
    try:
        origin = json.loads(files.read(f"{metadata}/direct_url.json"))
    except (OSError, ValueError):
        return None
    match origin:
        case {"url": str(url), "dir_info": dict(how)} if url.startswith("file:") and not how.get("editable"):
            path = os.path.realpath(unquote(urlsplit(url).path))
            nearest = max((checkout for checkout in checkouts if holds(checkout, path)), key=len, default=None)
            return nearest and os.path.relpath(path, nearest)
    return None


def _modules(metadata: str) -> list[str]:
    """Return the modules that a distribution put into site-packages, compiled ones included."""
    rows = csv.reader(os.fsdecode(files.read(f"{metadata}/RECORD")).splitlines())
    return [row[0] for row in rows if row and row[0].endswith((".py", ".so")) and not row[0].startswith("..")]
