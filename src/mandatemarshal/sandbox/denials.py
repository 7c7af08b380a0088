"""Finds, in what a command printed, something that only the sandbox kept from it: a write, the network or a server."""

import os
import re
from contextlib import suppress

from mandatemarshal.base import text
from mandatemarshal.base.records import Denial
from mandatemarshal.sandbox import profiles
from mandatemarshal.sandbox.access import Access

_NO_NETWORK = (
    r"[\]:] Network is unreachable|Temporary failure in name resolution|Could not resolve host: "
    r"|connect ENETUNREACH|getaddrinfo EAI_AGAIN|nodename nor servname provided"
)
_NO_NETWORK_ON_A_MAC = (
    r"(?i)(?:connect|listen|bind) EPERM|(?:connect|bind|sendto): operation not permitted|getaddrinfo ENOTFOUND"
    r"|SocketException: Operation not permitted|UnknownHostException|lookup \S+ .*no such host"
)
_NO_WRITE = r"(?i)Read-only file system|Operation not permitted"
_REFUSED = r"(?i)ECONNREFUSED|Connection refused|Failed to connect|Can't connect to|Couldn't connect to"
_LOCAL_PORT = r"(?:localhost|127\.0\.0\.1|\[?::1\]?)(?:\W{1,12}port\W|\W{1,3})(\d{2,5})\b"
_PATH = r"[^\s'\"`‘’:,()]*/[^\s'\"`‘’:,()]*"


def find(output: str, sandbox: str, access: Access) -> Denial | None:
    if output.startswith(("bwrap: ", "sandbox-exec: ")):
        return Denial("start", output.partition("\n")[0][:200])
    no_network = _NO_NETWORK_ON_A_MAC if sandbox == "sandbox-exec" else None
    for line in output.splitlines():
        if len(line) > 2000 or re.search(r"(?i)warn|assert|\braise\b", line):
            continue
        if not access.network and (re.search(_NO_NETWORK, line) or (no_network and re.search(no_network, line))):
            address = re.search(r"[\w.-]+:\d{2,5}\b|(?<=host: )[\w.-]+|(?<=ENOTFOUND )[\w.-]+|(?<=EPERM )/\S+", line)
            return Denial("network", address[0] if address else "")
        if not access.network and re.search(_REFUSED, line) and (server := _server_outside(line)):
            return Denial("server", server)
        if re.search(_NO_WRITE, line) and (path := _denied_write(line, access)):
            return Denial("write", path)
    return None


def explain(denial: Denial | None) -> str:
    """What was denied, with the setting that allows it, as sentences. Empty if nothing."""
    if denial is None:
        return ""
    network = "`network = true` in its [[check]], or `network_checks` in config.toml, gives it the network"
    subject = text.one_line(denial.subject)
    return {
        "start": f"The sandbox did not start: {subject}.",
        "write": f"It may not write {subject}. `check_writable` in config.toml opens a folder to it.",
        "network": f"It may not reach {subject or 'the network'}; {network}.",
        "server": f"It was refused by {subject}, since that server is outside the sandbox; {network}.",
    }[denial.kind]


def explain_withheld(withheld: list[str], output: str) -> str:
    """A sentence that names the withheld variables which the output mentions, or else all. Empty if there are none."""
    names = [name for name in withheld if name in output] or withheld
    return f"It did not get {text.listed(names)}; `check_env` in config.toml lets a variable through." if names else ""


def mentions_refused_connection(output: str) -> bool:
    return bool(re.search(_REFUSED, output))


def _server_outside(line: str) -> str | None:
    """The local address in this line, if a server listens there that the sandbox's own network hides."""
    for port in re.findall(_LOCAL_PORT, line):
        if int(port) in _listening_ports():
            return f"localhost:{port}"
    paths = [path for path in re.findall(_PATH, line) if path.startswith("/")]
    return next((path for path in paths if os.path.realpath(path) in profiles.listening_sockets()), None)


def _listening_ports() -> set[int]:
    ports: set[int] = set()
    for name in ("tcp", "tcp6"):
        with suppress(OSError), open(f"/proc/net/{name}", encoding="ascii") as table:
            ports.update(int(port, 16) for port in re.findall(r"(?m)^ *\d+: \w+:(\w{4}) \S+ 0A ", table.read()))
    return ports


def _denied_write(line: str, access: Access) -> str | None:
    """The path in this line that the sandbox alone keeps from being written, if there is one."""
    for word in re.findall(_PATH, re.sub(r"^\S+: ", "", line)):  # A shell or a tool begins the line with its own path.
        path = existing = os.path.realpath(os.path.join(access.folder, word))
        while not os.path.exists(existing):
            existing = os.path.dirname(existing)
        if not access.may_write(path) and os.access(existing, os.W_OK):
            return path
    return None
