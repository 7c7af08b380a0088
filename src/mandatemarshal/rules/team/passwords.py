"""Keeps a password where libpq looks for one, so that every hook finds it and the ledger never holds it (T5)."""

import os
import re

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules.replica import Address


def remember(address: Address, password: str) -> str:
    """Write a password into the password file, replacing any for that role and database. Returns the file."""
    path = os.path.realpath(address.get("passfile") or os.path.expanduser("~/.pgpass"))
    port = "*" if "," in address["port"] else address["port"]
    hosts = address["host"].split(",")
    hosts += ["localhost"] * any(host.startswith("/") for host in hosts)  # libpq's name for its default socket.
    keys = tuple(_fields(host, port, address["dbname"], address["user"], "") for host in hosts)
    lines = [key + _fields(password) + b"\n" for key in keys]
    if os.path.lexists(path):
        if not os.path.isfile(path):  # People name /dev/null to turn the file off.
            raise Refusal("FILE_UNAVAILABLE", f"{path} cannot keep a password", "Set PGPASSFILE to a plain file.")
        with open(path, "rb") as file:
            lines += [line for line in file if not line.startswith(keys)]
    home.replace_file(path, b"".join(lines))
    return path


def _fields(*values: str) -> bytes:
    return os.fsencode(":".join(re.sub(r"[\\:]", r"\\\g<0>", value) for value in values))
