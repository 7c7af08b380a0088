"""What waits for the Owner. Each item carries the commands that answer it, so any door can offer them."""

import contextlib
import os
import shutil
import sys
from typing import Literal

import msgspec

from mandatemarshal.base import clock, config, processes, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record
from mandatemarshal.ledger.database import Ledger, Transaction

Kind = Literal["escalation", "hold", "dispute", "proposal", "waiver-request", "convention", "gate"]


class Answer(Record):
    key: str
    """The letter that picks it at a terminal. `s` (skip) and `q` (quit) are taken."""
    label: str
    command: list[str]
    """Arguments for `mandatemarshal`."""
    then: list[str] = []
    """Arguments for a second command that lets the work go on."""


class Item(Record):
    kind: Kind
    subject: str
    """What it is about, such as a run's id. There is at most one item of each kind about a subject."""
    summary: str
    answers: list[Answer]
    details: list[str] = []
    project: str | None = None
    since: str | None = None
    until: str | None = None
    """When it lapses unanswered."""


def post(tx: Transaction, item: Item) -> None:
    """Add an item, or update the one of its kind and subject. Only a new one notifies the Owner."""
    key = item.kind, item.subject
    since = tx.ledger.value("SELECT json_extract(item, '$.since') FROM inbox WHERE kind = ? AND subject = ?", *key)
    stored = msgspec.json.encode(msgspec.structs.replace(item, since=since or tx.at)).decode()
    tx.execute("INSERT INTO inbox VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET item = ?3", *key, stored)
    if since is None:
        tx.afterwards(lambda: _announce(item))


def settle(tx: Transaction, kind: Kind, subject: str) -> bool:
    """Take an item out, and say whether it was there."""
    return bool(tx.execute("DELETE FROM inbox WHERE kind = ? AND subject = ? RETURNING 1", kind, subject))


def waiting(ledger: Ledger) -> list[Item]:
    """Return the items that have not lapsed, oldest first."""
    sql = "SELECT item FROM inbox WHERE coalesce(json_extract(item, '$.until') > ?, 1) ORDER BY rowid"
    return [msgspec.json.decode(item, type=Item) for (item,) in ledger.rows(sql, clock.stamp())]


def _announce(item: Item) -> None:
    where = f" in {os.path.basename(item.project)}" if item.project else ""
    notify(f"{item.kind.capitalize()}{where}: {text.one_line(item.summary)[:300]}")


def notify(words: str) -> None:
    """Start the Owner's notifier and leave it. What it tells is stored already, so one that fails loses nothing."""
    with contextlib.suppress(OSError, Refusal):
        setting, message = config.load().notify, text.one_line(words)
        if command := _desktop(message) if setting is True else setting and [*setting, message]:
            processes.detach(command)


def _desktop(message: str) -> list[str]:
    """Return the command that shows a desktop notification. It is empty if this machine has none."""
    if sys.platform == "darwin":
        script = ["on run argv", 'display notification (item 1 of argv) with title "MandateMarshal"', "end run"]
        return ["osascript", *(word for line in script for word in ("-e", line)), message]
    import html  # Notification servers read the body as markup.

    return ["notify-send", "MandateMarshal", html.escape(message, quote=False)] if shutil.which("notify-send") else []
