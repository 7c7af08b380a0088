"""Reads other programs' settings files, and refuses one that cannot be used."""

import os
from typing import Any

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal

INVALID = "INSTALL_FILE_INVALID"
UNCHANGED = "No file was changed."
_SIZE_LIMIT = 100_000_000
"""Claude Code keeps each project's history beside its MCP servers."""


def read(path: str) -> str | None:
    """The text, with any byte order mark and its line ends as they are."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise unusable(path, "is not a file")
    try:
        return documents.read(path, _SIZE_LIMIT).decode()
    except UnicodeDecodeError as error:
        raise unusable(path, "is not saved as UTF-8") from error


def parse(path: str, text: str) -> dict[str, Any]:
    try:
        return documents.parse(text.encode(), path, INVALID)
    except Refusal as refusal:
        raise unusable(path, refusal.cause.removeprefix(f"{path} ")) from refusal


def or_empty(path: str, text: str | None) -> str:
    """The text, with an empty document standing in for a file that is missing or blank."""
    return "{}\n" if path.endswith(".json") and not (text or "").strip("\ufeff \t\r\n") else text or ""


def load(path: str) -> dict[str, Any]:
    return parse(path, or_empty(path, read(path)))


def section(path: str, document: dict[str, Any], *key: str) -> dict[str, Any]:
    """The table under this key, which may be missing but not something else."""
    for depth, name in enumerate(key, 1):
        document = document.get(name, {})
        if not isinstance(document, dict):
            raise unusable(path, f"has something other than a table under {'.'.join(key[:depth])}")
    return document


def lookup(document: object, key: tuple[str, ...]) -> Any:
    """The value under this key, or None if anything on the way is missing or no table."""
    for name in key:
        document = document.get(name) if isinstance(document, dict) else None
    return document


def unusable(path: str, fault: str) -> Refusal:
    return Refusal(INVALID, f"{path} {fault}", f"{UNCHANGED} Put that right and try again.")
