"""Reads whether a project is activated, from its file in the home folder. Hooks import this."""

import contextlib
import json
import os

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import Any
from mandatemarshal.worktree.project import Project, project_id

Record = dict[str, Any]
"""An activation file. Other programs read and write these too, so keys that we do not know are kept."""

GATE_HELD = "gateHeld"


def is_enabled(project: Project) -> bool:
    record = read(project)
    return record is not None and record["enabled"]


def is_gated(project: Project) -> bool:
    """Whether pushes need a review: the project is enabled, or the Owner has not confirmed its disabling (T3)."""
    record = read(project)
    return record is not None and bool(record["enabled"] or record.get(GATE_HELD))


def read(project: Project) -> Record | None:
    """The project's record. A file made for a linked worktree counts while the project as a whole has none."""
    if not os.path.lexists(home.path("projects")):
        return None
    return _read(project.root) or (_read(project.top) if project.top != project.root else None)


def folders() -> list[str]:
    """The folder of each project that has a record, enabled or not."""
    found = []
    for name in os.listdir(home.path("projects")) if os.path.isdir(home.path("projects")) else ():
        with (
            contextlib.suppress(OSError, ValueError, KeyError, TypeError),
            open(home.path("projects", name), "rb") as file,
        ):
            found.append(str(json.loads(file.read())["projectPath"]))
    return found


def file_of(folder: str) -> str:
    return home.path("projects", f"{project_id(folder)}.json")


def _read(folder: str) -> Record | None:
    path = file_of(folder)
    try:
        with open(path, "rb") as file:
            record = json.loads(file.read())
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise _invalid(path, str(error)) from error
    if not isinstance(record, dict) or not isinstance(record.get("enabled"), bool):
        raise _invalid(path, "it does not say whether the project is enabled")
    if f"{record.get('projectId')}.json" != os.path.basename(path):
        raise _invalid(path, "it has another project's id")
    if f"{project_id(str(record.get('projectPath')))}.json" != os.path.basename(path):
        raise _invalid(path, "it has another project's path")
    return record


def _invalid(path: str, fault: str) -> Refusal:
    next_step = "`mandatemarshal activation enable` writes it afresh."
    return Refusal("ACTIVATION_INVALID", f"{path} cannot be read: {fault}", next_step)
