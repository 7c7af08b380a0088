"""Holds a role to its limits: a reviewer only reads, an implementer keeps to its packet, and neither steers a run."""

import os

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base.paths import holds
from mandatemarshal.guard import protection
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import project_lookup, writes
from mandatemarshal.service.sessions import roles

_LOOKS_ONLY = ("list", "show", "history", "diff", "report", "status", "-h", "--help")
_CHANGES_RUNS = ("work", "review", "run", "activation")
_CHANGES_GIT = {"add", "checkout", "switch", "reset", "pull"}


def overstep(ledger: Ledger, payload: Payload, effects: Effects, agent: str | None) -> str | None:
    """Why this caller may not make this call, whatever the Owner's rules say."""
    role, spawned = roles.of_caller(ledger, payload), roles.of_profile(payload.spawns)
    if role and (spawned or _changes_a_run(payload, effects)):  # R12
        return f"A {role} does not start or change a run. Do your own part and report to the Parent."
    if role and not role.endswith("implementer"):
        return f"A {role} is read-only. Report what you found instead." if _changes_anything(payload, effects) else None
    if not spawned and not (role and effects != Effects()):
        return None
    from mandatemarshal.service.sessions import subagents

    if spawned:
        return subagents.spawn_refusal(ledger, payload, spawned, agent)
    return subagents.implementer_refusal(ledger, payload, effects)


def _changes_a_run(payload: Payload, effects: Effects) -> bool:
    server, _, tool = payload.tool.rpartition("__")
    if "mandatemarshal" in server and tool.startswith("run_"):
        return tool != "run_status"
    return any(
        words[:1] and words[0] in _CHANGES_RUNS and not set(words[1:2]) & set(_LOOKS_ONLY)
        for words in protection.our_commands(effects)
    )


def _changes_anything(payload: Payload, effects: Effects) -> bool:
    """Whether the call changes anything but scratch files in the temp folder, outside any project."""
    if effects.actions or effects.unknown_writes or effects.unreadable:
        return True
    if any(argv[0] == "git" and set(argv[1:2]) & _CHANGES_GIT for argv in effects.commands):
        return True
    scratch = {os.path.realpath(folder) for folder in ("/tmp", os.environ.get("TMPDIR") or "/tmp")}
    top = project_lookup.around(payload.folder).top
    return any(
        not any(holds(folder, path) for folder in scratch)
        or holds(top, path)
        or holds(path, top)
        or project_lookup.project_of(path)
        for path in writes.resolved(effects)
    )
