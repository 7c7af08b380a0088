"""Spells an `Access` as the arguments of each sandbox: bubblewrap, macOS's Seatbelt, and Codex's own."""

import json
import os
import re
import stat
from contextlib import suppress

from mandatemarshal.sandbox.access import Access

PROGRAMS = {"bubblewrap": "bwrap", "sandbox-exec": "sandbox-exec", "codex": "codex"}
"""Each sandbox and its program, in order of preference."""


def arguments(sandbox: str, access: Access) -> list[str]:
    return {"bubblewrap": _bubblewrap, "sandbox-exec": _seatbelt, "codex": _codex}[sandbox](access)


def listening_sockets() -> set[str]:
    """The Unix sockets on which a server listens, on Linux."""
    sockets = set()
    with suppress(OSError), open("/proc/net/unix", "rb") as table:
        for path in re.findall(rb"(?m)^(?:\S+ ){3}00010000 \S+ \S+ +\d+ (/.*)$", table.read()):
            with suppress(OSError):
                if stat.S_ISSOCK(os.stat(path).st_mode) and os.access(path, os.W_OK):
                    sockets.add(os.fsdecode(os.path.realpath(path)))
    return sockets


def _bubblewrap(access: Access) -> list[str]:
    words = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
    words += ["--dev", "/dev", "--proc", "/proc"]
    for path, writable in access.writable.items():
        words += ["--bind" if writable else "--ro-bind-try", path, path]
    if access.network:
        words.append("--share-net")
    else:
        # A network namespace leaves these within reach, and Docker, D-Bus or tmux would run anything for a caller.
        for path in listening_sockets():
            words += ["--ro-bind", os.devnull, path]
    return [*words, *access.mounts, "--chdir", access.folder, "--"]


def _seatbelt(access: Access) -> list[str]:
    """The last rule that matches decides. Paths go in as parameters, so that none is read as part of the profile."""
    paths: list[str] = []

    def named(path: str) -> str:
        paths.append(path)
        return f'(param "P{len(paths) - 1}")'

    rules = ["(version 1)", "(allow default)", "(deny appleevent-send lsopen job-creation)", "(deny file-write*)"]
    rules.append('(allow file-write* (subpath "/dev"))')
    for path, writable in access.writable.items():
        rules.append(f"({'allow' if writable else 'deny'} file-write* (subpath {named(path)}))")
    # Rules go by path, so renaming a folder above a read-only one would take it out from under its rule.
    rules += [f"(deny file-write-unlink (literal {named(folder)}))" for folder in _above_read_only(access)]
    if not access.network:
        rules.append("(deny network*)")
        # A server that names no address binds to all of them, which "localhost" would not match.
        rules.append('(allow network-bind network-inbound (local ip "*:*"))')
        rules.append('(allow network-outbound (remote ip "localhost:*"))')
        rules += [f"(allow network* (subpath {named(folder)}))" for folder in access.sockets]
    parameters = [word for number, path in enumerate(paths) for word in ("-D", f"P{number}={path}")]
    return [*parameters, "-p", "\n".join(rules)]


def _above_read_only(access: Access) -> list[str]:
    """The writable folders that hold a read-only path."""
    folders = set()
    for path in (path for path, writable in access.writable.items() if not writable):
        folder = os.path.dirname(path)
        while folder != "/" and access.may_write(folder):
            folders.add(folder)
            folder = os.path.dirname(folder)
    return sorted(folders)


def _codex(access: Access) -> list[str]:
    paths = ", ".join(
        f'{json.dumps(path, ensure_ascii=False)} = "{"write" if writable else "read"}"'
        for path, writable in access.writable.items()
    )
    profile = f'{{extends = ":read-only", filesystem = {{{paths}}}, network.enabled = {json.dumps(access.network)}}}'
    name = "mandatemarshal-check"
    return ["sandbox", "-c", f"permissions.{name}={profile}", "-P", name, "-C", access.folder, "--"]
