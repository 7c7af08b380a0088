"""Our entries in a host's settings: the hook handlers and the MCP server, with absolute paths."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import mandatemarshal
from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hosts.dialect import TIMEOUT
from mandatemarshal.hosts.settings import files

Entry = dict[str, Any]

NAME = "mandatemarshal"
HOME_VARIABLE = "MANDATEMARSHAL_HOME"
ENTRY = os.path.join(os.path.dirname(os.path.abspath(mandatemarshal.__file__)), "hooks", "entry.py")
_SERVE = ["-E", "-P", "-m", NAME, "mcp"]
"""The server runs in the project and outside the sandbox, so no module may come from there (T4)."""


class Registration(NamedTuple):
    """One handler in a host's hook settings. It has no matcher, so it fires for every tool and source."""

    event: str
    timeout: int
    """Seconds."""
    fails_closed: bool = False
    """Whether the call is denied when the hook cannot answer. Never on Stop, where a host would loop."""
    wakes: bool = False
    """Whether it waits in the background, with `--wake`, to start a turn."""


ON_EVERY_HOST = (
    Registration("SessionStart", 60),
    Registration("UserPromptSubmit", 60),
    Registration("PreToolUse", TIMEOUT, fails_closed=True),
    Registration("PreCompact", 60),
    Registration("SubagentStart", TIMEOUT),
    Registration("SubagentStop", TIMEOUT),
    Registration("Stop", TIMEOUT),
)


class Obstacle(NamedTuple):
    """Something that keeps our hooks from running, and what the Owner can do about it."""

    fault: str
    remedy: str
    can_be_mended: bool = False
    """Whether nobody chose this, and writing our entries again ends it."""
    stops_guard: bool = True
    """Whether the PreToolUse hook is among those that do not run."""
    last_version: tuple[int, int] | None = None
    """The major and minor version of the newest host that it affects, if newer ones are spared."""


class Placed(NamedTuple):
    """A handler, ours or not, and where it stands."""

    event: str
    group: int
    place: int
    matcher: str | None
    handler: Entry


def pinned() -> dict[str, str]:
    """The variable that names our home folder, unless that is the usual one. A host may be started without it."""
    return {} if home.path() == os.path.expanduser("~/.mandatemarshal") else {HOME_VARIABLE: home.path()}


def pinned_by(handler: Entry) -> dict[str, str]:
    """What `pinned` gave when this handler was written."""
    words = (word.partition("=") for word in command_of(handler))
    return {name: value for name, _, value in words if name == HOME_VARIABLE}


def program(host: str) -> list[str]:
    """The command that answers a host's hook."""
    return [sys.executable, "-I", "-S", ENTRY, host]


def groups(
    host: str,
    registrations: Iterable[Registration],
    handler: Callable[[list[str], Registration], Entry],
    earlier: Iterable[Placed] = (),
) -> dict[str, list[Entry]]:
    """Our part of a host's `hooks`, each written by `handler`. An `--agent` name on the `earlier` ones is kept."""
    commands = (hook_command(it.handler) or [] for it in earlier)
    named = next((words[words.index("--agent") :][:2] for words in commands if "--agent" in words), [])
    variables = [f"{name}={value}" for name, value in pinned().items()]
    hook = [*(["/usr/bin/env", *variables] if variables else []), *program(host), *named]
    events: dict[str, list[Entry]] = {}
    for wanted in registrations:
        argv = [*hook, "--wake"] if wanted.wakes else hook
        events.setdefault(wanted.event, []).append({"hooks": [handler(argv, wanted)]})
    return events


def command_of(entry: object) -> list[str]:
    """The words that a handler or a server is started with."""
    match entry:
        case {"command": str(program), "args": list(arguments)}:
            return [program, *map(str, arguments)]
        case {"command": str(line)}:
            try:
                return shlex.split(line)
            except ValueError:
                return [line]
    return []


def hook_command(handler: object) -> list[str] | None:
    """The handler's words from the interpreter on, or None if it is not ours. Any earlier install counts as ours."""
    words = command_of(handler)
    for position, word in enumerate(words):
        if word.endswith(f"/{NAME}/hooks/entry.py") and position >= 3 and words[position - 2] == "-I":
            return words[position - 3 :]
    return None


def placed(path: str, document: Entry) -> Iterator[Placed]:
    """Every handler. A host that finds one malformed ignores the whole file, and our hooks with it."""
    for event, listed in files.section(path, document, "hooks").items():
        if not isinstance(listed, list):
            raise files.unusable(path, f"has something other than a list under hooks.{event}")
        for number, group in enumerate(listed):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if not (isinstance(handlers, list) and all(map(_is_handler, handlers))):
                raise files.unusable(path, f"has a malformed hook at hooks.{event}[{number}]")
            for index, handler in enumerate(handlers):
                yield Placed(event, number, index, group.get("matcher"), handler)


def our_handlers(path: str) -> list[Placed]:
    return [it for it in placed(path, files.load(path)) if hook_command(it.handler)]


def with_hooks(path: str, document: Entry, ours: dict[str, list[Entry]]) -> Entry:
    """The document with exactly these groups of ours, each where its predecessor stood."""
    touched = {it.event: None for it in placed(path, document) if hook_command(it.handler)} | dict.fromkeys(ours)
    events = dict(document.get("hooks", {}))
    for event in touched:
        waiting, merged = list(ours.get(event, [])), []
        for group in events.get(event, []):
            theirs = [handler for handler in group["hooks"] if not hook_command(handler)]
            if theirs or not group["hooks"]:
                merged.append(group | {"hooks": theirs})
            elif waiting:
                merged.append(waiting.pop(0))
        events = with_value(events, event, merged + waiting)
    return with_value(document, "hooks", events) if touched else document


def with_value(document: Entry, key: str, value: object) -> Entry:
    """The document with the key set, or without it if the value is empty."""
    return document | {key: value} if value else {name: kept for name, kept in document.items() if name != key}


def server(earlier: Entry | None = None) -> Entry:
    """Our MCP server's entry, keeping what the Owner added to it."""
    earlier = earlier or {}
    variables = {name: value for name, value in earlier.get("env", {}).items() if name != HOME_VARIABLE}
    start = {"command": sys.executable, "args": [*_SERVE, *command_of(earlier)[1 + len(_SERVE) :]]}
    return with_value(earlier | start, "env", variables | pinned())


def our_server(path: str, document: Entry, key: str, *, claiming: bool = False) -> Entry | None:
    """The server that we entered under this key. When `claiming` the name, someone else's is a refusal."""
    found = files.section(path, document, key, NAME)
    if command_of(found)[1 : 1 + len(_SERVE)] == _SERVE:
        files.section(path, document, key, NAME, "env")
        return found
    if found and claiming:
        raise not_ours(f"the MCP server called {NAME} in {path}")
    return None


def not_ours(what: str) -> Refusal:
    cause = f"`install` will not overwrite what someone else wrote or edited: {what}"
    return Refusal("INSTALL_NOT_OURS", cause, f"{files.UNCHANGED} Move that aside and try again.")


def _is_handler(handler: object) -> bool:
    match handler:
        case {"type": "command"}:
            return bool(command_of(handler))
        case {"type": str()}:
            return True
    return False
