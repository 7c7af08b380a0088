"""Runs a command that an agent may have written with no more privilege than that agent has (T4)."""

import functools
import json
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from mandatemarshal.base import home, processes, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.paths import holds

_PROGRAMS = {"bubblewrap": "bwrap", "sandbox-exec": "sandbox-exec", "codex": "codex"}
_HOST_SETTINGS = [name for spec in SPECS.values() for name in (spec.folder_name, *spec.other_project_settings)]
"""A host runs what these name outside its sandbox, so it keeps them from its own agent too."""

_NO_NETWORK = (
    r"[\]:] Network is unreachable|Temporary failure in name resolution|Could not resolve host: "
    r"|connect ENETUNREACH|getaddrinfo EAI_AGAIN|nodename nor servname provided"
)
_NO_WRITE = "Read-only file system|Operation not permitted"


class Confined(NamedTuple):
    exit_code: int | None
    """None if time ran out."""
    output: str
    seconds: float
    sandbox: str | None
    stopped_by_sandbox: bool
    """It failed, and shows that it was denied the network or a write that would have worked outside."""


class Original(NamedTuple):
    """The checkout of which a folder is a copy. A command that runs in the copy cannot write there."""

    top: str
    aside: str | None
    """With bubblewrap: mount the copy at `top`, and the checkout on this empty folder."""


class _Access(NamedTuple):
    folder: str
    writable: dict[str, bool]
    """Whether each path and what lies below it can be written. Deeper paths come later and win; the rest cannot."""
    network: bool
    mounts: Sequence[str] = ()


def available(outside: str | None = None) -> str | None:
    """The sandbox that really works here. A program in the folder `outside` does not count."""
    found = _find(outside)
    return found[0] if found else None


def run(
    command: str,
    *,
    folder: str,
    timeout: float,
    network: bool = False,
    required: bool = False,
    copy_of: Original | None = None,
    variables: Mapping[str, str] = {},
    inherit: tuple[int, ...] = (),
    read_only: bool = False,
) -> Confined:
    """Run a shell command line in `folder`. With no sandbox here it runs as we do, unless one is `required`.

    With `read_only` nothing is written in `folder`, by the command or by us (R2).
    """
    folder = os.path.realpath(folder)
    sandbox, program = _find(outside=copy_of.top if copy_of else folder) or (None, "")
    if required and not sandbox:
        raise Refusal(
            "SANDBOX_UNAVAILABLE",
            "no sandbox works on this machine, and from here a check would run with more privilege than its author",
            "Run it from the command line, or ask the Owner to install bubblewrap.",
        )
    argv = [shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", command]
    with ExitStack() as stack:
        if read_only:
            access = _Access(folder, _writable(folder) | {folder: False}, network)
        else:
            if sandbox:
                _reserve_host_folders(folder, stack)
            access = _in_copy(folder, copy_of, network) if copy_of else _Access(folder, _writable(folder), network)
        finished = processes.run(
            [program, *_arguments(sandbox, access), *argv] if sandbox else argv,
            cwd=folder,
            env={**_environment(), **variables, "PWD": access.folder},
            timeout=timeout,
            inherit=inherit,
            merge_stderr=True,
        )
    output = finished.stdout.decode(errors="replace")
    stopped = bool(sandbox and finished.exit_code) and _shows_denial(output, access)
    return Confined(finished.exit_code, output, finished.seconds, sandbox, stopped)


def cache_folder() -> str:
    """The user's cache folder, without which many build tools do not run. Made if it is missing."""
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    folder = os.path.realpath(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual))
    with suppress(OSError):
        os.mkdir(folder, 0o700)
    return folder


def _find(outside: str | None) -> tuple[str, str] | None:
    # An activated virtual environment puts a folder that the agent can write on PATH.
    trusted = [
        entry
        for entry in os.get_exec_path()
        if os.path.isabs(entry) and not (outside and holds(outside, os.path.realpath(entry)))
    ]
    for sandbox, name in _PROGRAMS.items():
        program = shutil.which(name, path=os.pathsep.join(trusted))
        if program and _works(sandbox, program):
            return sandbox, program
    return None


@functools.cache
def _works(sandbox: str, program: str) -> bool:
    """Being installed proves little: containers and some distributions forbid the namespaces that it needs."""
    argv = [program, *_arguments(sandbox, _Access("/", {}, network=False)), "/bin/sh", "-c", "exit 42"]
    try:
        return processes.run(argv, cwd="/", env=_environment(), timeout=30).exit_code == 42
    except OSError:
        return False


def _environment() -> dict[str, str]:
    """Ours without its secrets, of which the Owner's token is one."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in ("PATH", "HOME") or not (text.names_a_secret(name) or text.redact(value) != value)
    }
    return kept | {"MANDATEMARSHAL_ROLE": "check", "PYTHONDONTWRITEBYTECODE": "1"}


def _writable(folder: str) -> dict[str, bool]:
    guarded = [home.path(), *_repository(folder), *(os.path.join(folder, name) for name in _HOST_SETTINGS)]
    # The user's own folder and the workspaces are named because they, too, may lie under temp.
    access = [(os.path.expanduser("~"), False), (home.workspaces(), False)]
    access += [(path, True) for path in ("/tmp", tempfile.gettempdir(), cache_folder(), folder)]
    access += [(path, False) for path in guarded]
    return dict(sorted({os.path.realpath(path): may for path, may in access if os.path.exists(path)}.items()))


def _reserve_host_folders(folder: str, undo: ExitStack) -> None:
    """Only what exists can be made read-only, and a check must not be the first to put hooks there."""
    for name in (spec.folder_name for spec in SPECS.values()):
        with suppress(OSError):
            os.mkdir(place := os.path.join(folder, name))
            undo.callback(_remove_if_empty, place)


def _repository(folder: str) -> Iterator[str]:
    """`.git`, and the folders that it leads to in a linked worktree or a submodule."""
    path = os.path.join(folder, ".git")
    yield path
    with suppress(OSError):
        with open(path, "rb") as pointer:
            path = os.path.join(folder, os.fsdecode(pointer.readline().removeprefix(b"gitdir:").strip()))
        yield path
        with open(os.path.join(path, "commondir"), "rb") as pointer:
            yield os.path.join(path, os.fsdecode(pointer.readline().strip()))


def _in_copy(copy: str, original: Original, network: bool) -> _Access:
    writable = _writable(copy) | dict.fromkeys(filter(os.path.isdir, _repository(original.top)), False)
    writable = {os.path.realpath(path): may for path, may in writable.items()} | {original.top: False}
    if not original.aside:
        return _Access(copy, dict(sorted(writable.items())), network)
    mounts = ["--ro-bind", original.top, original.aside]
    moved = {original.top + path.removeprefix(copy): (path, may) for path, may in writable.items() if holds(copy, path)}
    for target, (source, may) in sorted(moved.items()):
        mounts += ["--bind" if may else "--ro-bind", source, target]
    return _Access(original.top, dict(sorted((writable | {original.top: True}).items())), network, mounts)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def _arguments(sandbox: str, access: _Access) -> list[str]:
    return {"bubblewrap": _bubblewrap, "sandbox-exec": _sandbox_exec, "codex": _codex}[sandbox](access)


def _bubblewrap(access: _Access) -> list[str]:
    words = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"]
    words += ["--dev", "/dev", "--proc", "/proc"]
    for path, writable in access.writable.items():
        words += ["--bind" if writable else "--ro-bind-try", path, path]
    if access.network:
        words.append("--share-net")
    else:
        for path in _listening_sockets():
            words += ["--ro-bind", os.devnull, path]
    return [*words, *access.mounts, "--chdir", access.folder, "--"]


def _listening_sockets() -> set[str]:
    """A network namespace leaves these within reach, and Docker, D-Bus or tmux would run anything for a caller."""
    sockets = set()
    with suppress(OSError), open("/proc/net/unix", "rb") as table:
        for path in re.findall(rb"(?m)^(?:\S+ ){3}00010000 \S+ \S+ +\d+ (/.*)$", table.read()):
            with suppress(OSError):
                if stat.S_ISSOCK(os.stat(path).st_mode) and os.access(path, os.W_OK):
                    sockets.add(os.fsdecode(os.path.realpath(path)))
    return sockets


def _sandbox_exec(access: _Access) -> list[str]:
    """The last rule that matches decides. Paths go in as parameters, so that none is read as part of the profile."""
    rules = ["(version 1)", "(allow default)", "(deny appleevent-send lsopen job-creation)", "(deny file-write*)"]
    rules.append('(allow file-write* (subpath "/dev"))')
    parameters = []
    for number, (path, writable) in enumerate(access.writable.items()):
        rules.append(f'({"allow" if writable else "deny"} file-write* (subpath (param "P{number}")))')
        parameters += ["-D", f"P{number}={path}"]
    if not access.network:
        rules.append("(deny network*)")
    return [*parameters, "-p", "\n".join(rules)]


def _codex(access: _Access) -> list[str]:
    paths = ", ".join(
        f'{json.dumps(path, ensure_ascii=False)} = "{"write" if writable else "read"}"'
        for path, writable in access.writable.items()
    )
    profile = f'{{extends = ":read-only", filesystem = {{{paths}}}, network.enabled = {json.dumps(access.network)}}}'
    name = "mandatemarshal-check"
    return ["sandbox", "-c", f"permissions.{name}={profile}", "-P", name, "-C", access.folder, "--"]


def _shows_denial(output: str, access: _Access) -> bool:
    if output.startswith(("bwrap: ", "sandbox-exec: ")):  # The command never started.
        return True
    for line in output.splitlines():
        if len(line) > 2000 or re.search(r"(?i)warn|assert|\braise\b", line):
            continue
        if not access.network and re.search(_NO_NETWORK, line):
            return True
        if re.search(_NO_WRITE, line, re.IGNORECASE):
            # A shell or a tool begins such a line with its own path.
            paths = re.findall(r"[^\s'\"`‘’:,()]*/[^\s'\"`‘’:,()]*", re.sub(r"^\S+: ", "", line))
            if any(_denied(os.path.realpath(os.path.join(access.folder, path)), access) for path in paths):
                return True
    return False


def _denied(path: str, access: _Access) -> bool:
    """Whether the sandbox alone keeps this path from being written."""
    if next((writable for top, writable in reversed(access.writable.items()) if holds(top, path)), False):
        return False
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return os.access(path, os.W_OK)
