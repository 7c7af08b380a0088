"""Finds the commands with which a project checks itself and installs what it needs, from the files at its top level."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal

_PYTHON = {
    "ruff check": (r"^\[tool\.ruff\b", "ruff.toml", ".ruff.toml"),
    "mypy": (r"^\[tool\.mypy\]$[^[]*^(files|packages|modules)\b",),
    "pytest -q": (r"\bpytest\b", "pytest.ini", "conftest.py", "test_*.py", "test*/conftest.py", "test*/test_*.py"),
}
"""Each command, what shows it in `pyproject.toml`, and the files that do."""

_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NO_CHECK = r"no test specified|--(fix|write|watch(All)?)(\s|$)"
"""The placeholder of `npm init`, and scripts that rewrite files or never end."""

_BY_FILE = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pom.xml": "mvn --offline test",
    "gradlew": "./gradlew --offline test",
    "mix.exs": "mix test",
    "Package.swift": "swift test",
    ".rspec": "bundle exec rspec",
}


def checks(top: str) -> list[str]:
    """A project's own `test` or `check` target knows best, so it stands in for what its languages would suggest."""
    folder = Path(top)
    for runner, names in (("make", ("GNUmakefile", "Makefile", "makefile")), ("just", ("justfile", "Justfile"))):
        recipes = "\n".join(_text(folder / name) for name in names)
        heads = [head.split() for head in re.findall(r"(?m)^(\w[\w ./-]*):(?!:?=)", recipes)]
        named = {word for head in heads for word in (head if runner == "make" else head[:1])}
        if targets := [target for target in ("check", "test") if target in named]:
            return [f"{runner} {target}" for target in targets]
    return [*_python(folder), *_node(folder), *(line for name, line in _BY_FILE.items() if (folder / name).exists())]


def _python(folder: Path) -> Iterator[str]:
    settings = _text(folder / "pyproject.toml")
    for line, (pattern, *names) in _PYTHON.items():
        if re.search(pattern, settings, re.MULTILINE) or any(any(folder.glob(name)) for name in names):
            program = line.split()[0]
            own = next((f"{env}/bin/" for env in (".venv", "venv") if (folder / env / "bin" / program).exists()), "")
            yield own + line


def _node(folder: Path) -> Iterator[str]:
    manager, scripts = _package_manager(folder), _package(folder).get("scripts")
    for name in ("lint", "typecheck", "test"):
        if isinstance(scripts, dict) and name in scripts and not re.search(_NO_CHECK, str(scripts[name])):
            yield f"{manager} run {name}"


def has_node_dependencies(top: str) -> bool:
    package = _package(Path(top))
    return any(package.get(key) for key in ("dependencies", "devDependencies", "workspaces"))


def node_install(top: str) -> str:
    """The command that installs a project's Node packages."""
    return "npm ci" if Path(top, "package-lock.json").exists() else f"{_package_manager(Path(top))} install"


def python_install(top: str, venv: str, program: str) -> str:
    """The command that gives a project a virtual environment with this program in it."""
    folder = Path(top)
    if (folder / "uv.lock").exists() and venv == ".venv":
        return "uv sync"
    wanted = [f"-r {path.name}" for path in sorted(folder.glob("requirements*.txt"))]
    wanted += ["-e ."] if any((folder / name).exists() for name in ("pyproject.toml", "setup.py")) else []
    wanted += [] if program.startswith(("python", "activate")) else [program]
    steps = [] if wanted and (folder / venv / "bin/pip").exists() else [f"python3 -m venv {venv}"]
    return " && ".join([*steps, f"{venv}/bin/pip install {' '.join(wanted)}"] if wanted else steps)


def _package_manager(folder: Path) -> str:
    return next((name for lock, name in _PACKAGE_MANAGERS.items() if (folder / lock).exists()), "npm")


def _package(folder: Path) -> dict[str, Any]:
    try:
        return documents.parse(_text(folder / "package.json").encode(), "package.json", "")
    except Refusal:
        return {}


def _text(path: Path) -> str:
    with suppress(Refusal):
        if os.path.isfile(path):
            return documents.decode(documents.read(str(path)), errors="replace").replace("\r\n", "\n")
    return ""
