"""Stores a scratch machine's home folder and repository as JSON, and puts them back on another scratch machine.

The machine's paths, and the project id that is made from one, are stored as placeholders.
"""

import base64
import getpass
import hashlib
import importlib.util
import json
import os
import sqlite3
import sys
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

FOLDER = Path(__file__).with_name("formats") / "homes"
LEDGER = "home/.mandatemarshal/ledger.sqlite3"
LEFT_OUT = (
    "home/.mandatemarshal/stores/*/worktrees/*",  # A cache of inodes and times, which hold on no other machine.
    "home/.mandatemarshal/config.toml",  # It names the scripted host, which each test casts anew.
    "home/*/skills/*",
    "home/*/agents/*",
)


def store(machine, name, answers):
    files = {}
    for path in sorted([*machine.home.rglob("*"), *machine.repo.rglob("*")]):
        relative = str(path.relative_to(machine.root))
        if path.is_file() and not any(fnmatch(relative, pattern) for pattern in LEFT_OUT):
            files[relative] = {"mode": path.stat().st_mode & 0o777} | _content(path, relative == LEDGER)
    text = json.dumps({"answers": answers, "files": files}, indent=0)
    for placeholder, value in _placeholders(machine).items():
        text = text.replace(value, placeholder)
    text = text.replace(rf"\"{getpass.getuser()}\"", r"\"owner\"")
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def put_back(machine, name):
    """Replace the machine's repository and home folder. Returns the answers that were stored with them."""
    text = (FOLDER / f"{name}.json").read_text(encoding="utf-8")
    for placeholder, value in _placeholders(machine).items():
        text = text.replace(placeholder, value)
    stored = json.loads(text)
    machine.sh("rm -rf .git .gitignore *")
    for relative, file in stored["files"].items():
        path = machine.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        if "sql" in file:
            with closing(sqlite3.connect(path)) as ledger:
                ledger.executescript("\n".join(file["sql"]))
        else:
            path.write_bytes(file["text"].encode() if "text" in file else base64.b64decode(file["base64"]))
        path.chmod(file["mode"])
    for folder in machine.state.glob("stores/*/"):
        (folder / "refs").mkdir(exist_ok=True)  # It is empty, so it was not stored, and git needs it.
    return stored["answers"]


def _content(path, is_ledger):
    if is_ledger:
        with closing(sqlite3.connect(path)) as ledger:
            (version,) = ledger.execute("PRAGMA user_version").fetchone()
            return {"sql": [*ledger.iterdump(), f"PRAGMA user_version = {version};"]}
    try:
        return {"text": path.read_bytes().decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(path.read_bytes()).decode()}


def _placeholders(machine):
    """A value comes before any that is a part of it."""
    project_id = hashlib.sha256(b"mandatemarshal-project-v1\0" + os.fsencode(machine.repo)).hexdigest()
    return {
        "@PACKAGE@": str(Path(importlib.util.find_spec("mandatemarshal").origin).parent),
        "@PYTHON@": sys.executable,
        "@BIN@": str(Path(sys.executable).parent),
        "@ROOT@": str(machine.root),
        "@PROJECT_ID@": project_id,
        "@STORE_ID@": project_id[:24],
    }
