"""Finds the commands with which a project checks itself, from the files at its top level."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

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
    manager = next((name for lock, name in _PACKAGE_MANAGERS.items() if (folder / lock).exists()), "npm")
    try:
        scripts = documents.parse(_text(folder / "package.json").encode(), "package.json", "").get("scripts")
    except Refusal:
        return
    for name in ("lint", "typecheck", "test"):
        if isinstance(scripts, dict) and name in scripts and not re.search(_NO_CHECK, str(scripts[name])):
            yield f"{manager} run {name}"


def _text(path: Path) -> str:
    with suppress(Refusal):
        if os.path.isfile(path):
            return documents.decode(documents.read(str(path)), errors="replace").replace("\r\n", "\n")
    return ""
