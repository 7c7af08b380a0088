"""Keeps an agent from lifting its own rules (T3). Hooks import this.

Each of these has a harder boundary behind it: commands check for the Owner themselves, and the host's sandbox keeps
the home folder read-only (T1). This layer tells the agent early and plainly.
"""

import os
from collections.abc import Sequence

from mandatemarshal.actions.effects import UNKNOWN, Effects
from mandatemarshal.base import home, identity
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.paths import holds
from mandatemarshal.hosts import dialect
from mandatemarshal.rules import writes
from mandatemarshal.worktree.project import enclosing

OWNER_COMMANDS = {
    "agent": ("forget", "name"),
    "attest": (),
    "contract": ("add", "adopt", "remove"),
    "gate": ("allow", "waive", "withdraw"),
    "init": (),
    "install": (),
    "mandate": ("accept", "dismiss", "revoke", "set", "waive"),
    "mcp": ("token",),
    "owner": ("token",),
    "run": ("overrule", "resolve", "uphold"),
    "synthesis": ("admit", "convene"),
    "team": ("create", "join", "leave", "restore", "waive"),
    "uninstall": (),
}
"""Each group's Owner-only actions; none means the whole group. A test holds this to the commands' declarations."""

OWNER_OPTIONS = {
    "mcp": ("--owner",),
    "queue": ("--host", "--effort"),
    "review": ("--host", "--effort"),
    "run": ("--host", "--effort"),
    "work": ("--host", "--effort"),
}

_ASK = "If it is needed, ask the Owner to do it."


def threat(effects: Effects, folder: str, line: str = "") -> str | None:
    """Why an agent may not do this, if it would touch the rules themselves. `line` is the command as it was typed."""
    calls = our_commands(effects)
    for words in calls:
        if named := _owner_only(words):
            return f"Only the Owner may run `mandatemarshal {named}`. {_ASK}"
        if words[:1] == ["hook"] and not _asks_for_help(words):
            return "Only a host runs `mandatemarshal hook`. `mandatemarshal explain COMMAND` shows how one is judged."
    if calls and any(map(_hides_the_agent, effects.commands)):
        return "An agent runs `mandatemarshal` with its environment as it is, which says who is calling."
    if _handles_the_token(effects, line):
        return f"{identity.TOKEN} is the Owner's alone. {_ASK}"
    if any(map(_turns_hooks_off, effects.commands)):
        return f"An agent may not turn the hooks off. {_ASK}"
    if any(map(_chooses_the_target, effects.commands)):
        return f"The remote's default branch decides what needs a review, so an agent may not choose it. {_ASK}"
    if (effects.writes or effects.globs or effects.unsearched) and (changed := _guarded_write(effects, folder)):
        return f"An agent may not change {changed}. {_ASK}"
    return None


def our_commands(effects: Effects) -> list[list[str]]:
    """The arguments of each `mandatemarshal` in the call."""
    return [words for argv in effects.commands if (words := _our_arguments(argv)) is not None]


def _our_arguments(argv: Sequence[str]) -> list[str] | None:
    if argv[0] == "mandatemarshal":
        rest = list(argv[1:])
    elif not argv[0].startswith("python"):
        return None
    elif any(word.endswith("mandatemarshal/hooks/entry.py") for word in argv) and "-m" not in argv:
        return ["hook"]
    elif at := next((at for at in range(1, len(argv)) if "".join(argv[at - 1 : at + 1]) == "-mmandatemarshal"), None):
        rest = list(argv[at + 1 :])
    else:
        return None
    return [word for word in (rest[: rest.index("--")] if "--" in rest else rest) if word != "--json"]


def _owner_only(words: list[str]) -> str | None:
    if not words or _asks_for_help(words):
        return None
    group, actions = words[0], OWNER_COMMANDS.get(words[0])
    if actions is not None and (not actions or (words[1:] and words[1] in actions)):
        return " ".join(words[: 2 if actions else 1])
    given = {word.partition("=")[0] for word in words}
    return next((f"{group} {option}" for option in OWNER_OPTIONS.get(group, ()) if option in given), None)


def _asks_for_help(words: list[str]) -> bool:
    return "--help" in words or "-h" in words


def _hides_the_agent(argv: Sequence[str]) -> bool:
    if argv[0] == "env" and {"-i", "-", "--ignore-environment"} & set(argv[1:2]):
        return True
    return argv[0] in ("env", "unset") and any(word.endswith(tuple(identity.MARKERS)) for word in argv)


def _turns_hooks_off(argv: Sequence[str]) -> bool:
    """Whether this is one of a host's own commands for disabling its hooks or our plugin."""
    if argv[0] not in SPECS or not {"disable", "remove", "uninstall"} & set(argv[2:3]):
        return False
    named = {word.partition("@")[0] for word in argv[3:]}
    return {"features": "hooks", "plugin": "mandatemarshal"}.get(argv[1]) in named


def _chooses_the_target(argv: Sequence[str]) -> bool:
    """Whether the command sets a remote's default branch by hand. With `--auto` it asks the remote, and may run."""
    operands = [word for word in argv[1:] if not word.startswith("-")]
    return argv[0] == "git" and operands[-4:-2] == ["remote", "set-head"]


def _handles_the_token(effects: Effects, line: str) -> bool:
    expanded = f"${identity.TOKEN}" in line or f"${{{identity.TOKEN}" in line
    return any(
        (expanded and UNKNOWN in word)
        or (argv[0] in ("printenv", "export", "env") and word.partition("=")[0] == identity.TOKEN and "-u" not in argv)
        for argv in effects.commands
        for word in argv
    )


def _guarded_write(effects: Effects, folder: str) -> str | None:
    """What the call would change of our own files or the hosts' settings, in words."""
    project = enclosing(folder)
    state, package = os.path.realpath(home.path()), os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    own = list(filter(os.path.exists, _both_ways(dialect.settings_files([]))))
    settings = _both_ways(dialect.settings_files([folder, *([project.top] if project else [])]))
    folders = set(map(os.path.dirname, settings))
    pre_push = os.path.join(project.common_dir, "hooks", "pre-push") if project and project.common_dir else None
    paths = writes.resolved(effects)
    if area := writes.unsearched_area(effects):
        guarded = [*_files_in(state), *_files_in(package), *filter(os.path.exists, settings), pre_push or state]
        paths |= dict.fromkeys(filter(area.covers, guarded), False)
    for path, is_tree in paths.items():
        if holds(state, path) or (is_tree and holds(path, state)):
            return f"{state}, which holds the Owner's rules"
        if "site-packages" in package and holds(package, path):
            return f"{package}, which enforces the Owner's rules"
        if path in settings or (is_tree and (path in folders or any(holds(path, file) for file in own))):
            return f"{path}, which decides whether the hooks run"
        if pre_push and path in (pre_push, os.path.dirname(pre_push) if is_tree else None) and _is_ours(pre_push):
            return f"{pre_push}, which guards every push"
    return None


def _files_in(folder: str) -> list[str]:
    """What lies in a folder, down to two levels."""
    import glob

    return [path for depth in ("*", "*/*") for path in glob.glob(f"{glob.escape(folder)}/{depth}")]


def _both_ways(files: list[str]) -> set[str]:
    """These paths and their real paths, since settings are often links into a folder of dotfiles."""
    return {*files, *map(os.path.realpath, set(files))}


def _is_ours(script: str) -> bool:
    if not os.path.isfile(script):
        return False
    with open(script, "rb") as file:
        return b"mandatemarshal" in file.read(65536)
