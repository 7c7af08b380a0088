"""Digests of real bytes (S1). A packet's is the SHA-256 of what `sha256sum` prints for its files, in byte order."""

import hashlib
import os
from collections.abc import Iterator

import msgspec

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record


class Seal(Record):
    packet_sha256: str
    file_count: int
    digest_algorithm: str


def seal(folder: str) -> Seal:
    names = sorted(map(os.fsencode, regular_files(folder)))
    if not names:
        raise Refusal("PACKET_EMPTY", f"{folder} holds no file", "Name a folder with the evidence in it.")
    manifest = hashlib.sha256()
    for name in names:
        with open(os.path.join(os.fsencode(folder), name), "rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest().encode()
        spelled = name.replace(b"\\", b"\\\\").replace(b"\n", b"\\n").replace(b"\r", b"\\r")
        manifest.update(b"%b%b  %b\n" % (b"\\" if spelled != name else b"", content, spelled))
    return Seal(f"sha256:{manifest.hexdigest()}", len(names), "sha256")


def regular_files(folder: str) -> Iterator[str]:
    """What `find -type f` lists, relative to the folder. No link is followed."""
    waiting = [""]
    while waiting:
        inside = waiting.pop()
        for entry in os.scandir(os.path.join(folder, inside)):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{inside}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                yield inside + entry.name


def digest(value: object) -> str:
    """The digest of a value as compact JSON with sorted keys."""
    return f"sha256:{hashlib.sha256(msgspec.json.encode(value, order='sorted')).hexdigest()}"
