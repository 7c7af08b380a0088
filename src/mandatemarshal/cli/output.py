"""Prints a reply: words for a person at a terminal, JSON for everyone else."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

from mandatemarshal.base import identity, text
from mandatemarshal.cli.command import Reply


def for_person(asked_for_json: bool) -> bool:
    """Whether to print words and not JSON: the output is a terminal, and no agent is reading it."""
    return not asked_for_json and sys.stdout.isatty() and identity.marker() is None


def show(reply: Reply, asked_for_json: bool) -> None:
    if reply.data is None:
        return
    if for_person(asked_for_json):
        print(wrapped(text.printable(reply.words())), flush=True)
    else:
        data = reply.data
        pieces = data if isinstance(data, Encoded) else [json.dumps(data, indent=2, ensure_ascii=False, default=_plain)]
        # Outside its strings JSON holds nothing to escape, and inside them `\uXXXX` reads back as the same text.
        sys.stdout.buffer.writelines(text.printable(piece, as_json=True).encode() for piece in (*pieces, "\n"))
        sys.stdout.flush()


def document(data: object) -> Reply:
    """Return a reply that is JSON for people too."""
    return Reply(data, lambda: json.dumps(data, indent=2))


class Encoded(list[str]):
    """A reply's data that is JSON already, in pieces."""


def long_list(key: str, records: Iterable[object], **before: object) -> Encoded:
    """Encode an object that ends in a list. Each record is let go once it is encoded, which bounds the memory."""
    import msgspec

    opening, _, closing = json.dumps({**before, key: []}, indent=2).rpartition("]")
    items = (msgspec.json.format(msgspec.json.encode(record)).decode() for record in records)
    pieces = [f"{',' if number else ''}\n{item}".replace("\n", "\n    ") for number, item in enumerate(items)]
    return Encoded([opening, *pieces, "\n  ]" if pieces else "]", closing])


def table(rows: Iterable[Sequence[str]]) -> str:
    """Lay rows out as aligned columns, one line each. The last column is not padded, so put long text there."""
    cells = [[text.one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def wrapped(words: str) -> str:
    """Break long lines at spaces, under their last column. A command stays in one piece, so that it can be copied."""
    import shutil
    from textwrap import TextWrapper

    wrapper = TextWrapper(shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in words.split("\n"):
        gap = line.rfind("  ", 0, wrapper.width // 3)
        wrapper.subsequent_indent = " " * (gap + 2 if gap >= 0 else 2)
        tied = re.sub(r"`[^`]*`|(?<=  )mandatemarshal .*", lambda found: found[0].replace(" ", "\0"), line)
        lines += wrapper.wrap(tied) if len(line) > wrapper.width else [line]
    return "\n".join(lines).replace("\0", " ")


def from_home(words: str) -> str:
    """Write the user's own folder as `~` wherever a path starts with it."""
    return words.replace(f" {os.path.expanduser('~').rstrip('/')}/", " ~/")


def _plain(record: object) -> object:
    import msgspec

    return msgspec.to_builtins(record)
