"""Recognises a check that failed because it could not start, and says what to type so that it can."""

import os
import re
from typing import Literal, NamedTuple

from mandatemarshal.checks import discovery

_NAME = r"(?P<name>[\w@./+-]+)"
_SHELL = r"^\S*sh: (?:line \d+: |\d+: )?"
_NO_PROGRAM = (
    rf"{_SHELL}{_NAME}: (?:command )?not found$",
    rf"^\S*(?:make(?:\[\d+\])?|env): ['‘]?{_NAME}['’]?: (?:No such file or directory|Command not found)$",
    rf"Failed to spawn: `{_NAME}`",
    rf"Command \"{_NAME}\" not found",
)
"""How shells, make, env, uv and pnpm say that a program is missing."""
_NO_FILE = (
    rf"{_SHELL}(?:cannot open )?{_NAME}: (?:No such file|cannot execute: required file|\S+: bad interpreter)",
    rf"^\S*python[\d.]*: can't open file '{_NAME}'",
)
_NO_PYTHON_MODULE = (rf"^\S*python[\d.]*: No module named {_NAME}$",)
_NO_NODE_PACKAGE = (r"Cannot find (?:module|package) '(?P<name>[\w@][^']*)'",)
_PYTHON_TOOLS = ("black", "coverage", "flake8", "mypy", "nox", "pylint", "pyright", "pytest", "ruff", "tox")
_SHORT = 2000
"""A check that printed more than this has started, and its tests may print anything."""


class Missing(NamedTuple):
    name: str
    kind: Literal["tool", "file", "module"]
    """A tool has to be installed. A file or a Python module could be the project's own."""
    remedy: str


def missing(command: str, output: str, top: str) -> Missing | None:
    """What a failed check lacked in order to start, in the project at `top`. None if it seems to have started."""
    if len(output) > _SHORT:
        return None
    lacks_packages = discovery.has_node_dependencies(top) and not os.path.exists(f"{top}/node_modules")
    if lacks_packages and (name := _named(_NO_NODE_PACKAGE, output)):
        return Missing(name, "tool", f"Run `{discovery.node_install(top)}`")
    if name := _named(_NO_PYTHON_MODULE, output):
        return Missing(name, "tool" if name in _PYTHON_TOOLS else "module", f"Run `pip install {name}`")
    program = _named(_NO_PROGRAM, output)
    if not (name := program or _named(_NO_FILE, output)):
        return None
    if "node_modules/" in name or (lacks_packages and program and re.search(r"\b(p?npm|npx|yarn|bun)\b", command)):
        return Missing(name, "tool", f"Run `{discovery.node_install(top)}`")
    if venv := re.fullmatch(r"(?:\./)?(\.?v?env[^/]*)/bin/([^/]+)", name):
        return Missing(name, "tool", f"Run `{discovery.python_install(top, venv[1], venv[2])}`")
    if "/" in name or not program:
        return Missing(name, "file", "Correct the check, or make that file")
    if os.path.exists(f"{top}/.venv/bin/{name}"):
        return Missing(name, "tool", f"Run `source .venv/bin/activate`, or write .venv/bin/{name} in the check")
    if command.startswith("uv run"):
        return Missing(name, "tool", "Run `uv sync`")
    return Missing(name, "tool", "Install it, or activate the environment that has it")


def _named(patterns: tuple[str, ...], output: str) -> str | None:
    return next((found["name"] for pattern in patterns if (found := re.search(pattern, output, re.MULTILINE))), None)
