"""The part that a caller plays in a run, and what that means for its tool calls.

This is on the common path, so it only finds out whether there is anything to do; `subagents` does it.
"""

import contextlib
import os

from mandatemarshal.actions.effects import Effects
from mandatemarshal.base import identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.fast_typing import Literal
from mandatemarshal.base.paths import holds
from mandatemarshal.guard import protection
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, project_lookup, writes
from mandatemarshal.runs import writers
from mandatemarshal.worktree.project import Project

Part = Literal["routine-implementer", "complex-implementer", "fresh-reviewer"]

_LOOKS_ONLY = ("list", "show", "history", "diff", "report", "status", "-h", "--help")
_CHANGES_RUNS = ("work", "review", "run", "activation")
_CHANGES_GIT = {"add", "checkout", "switch", "reset", "pull"}


def profile_name(profile: str) -> str:
    """As `hosts.models` spells it, whether it came with hyphens or as a plugin's."""
    name = profile.lower().replace("-", "_")
    plugin, _, own = name.rpartition(":")
    return f"mandatemarshal_{own.removeprefix('mandatemarshal_')}" if plugin == "mandatemarshal" else name


def of_profile(profile: str) -> Part | None:
    name = profile_name(profile)
    parts: tuple[Part, ...] = ("routine-implementer", "complex-implementer", "fresh-reviewer")
    return next((part for part in parts if name.startswith(f"mandatemarshal_{part.replace('-', '_')}")), None)


def of_caller(ledger: Ledger, payload: Payload) -> str | None:
    """A role that we launched, one of our profiles, or any subagent that the Parent has named as one of the two."""
    if (launched := identity.launched_role()) is not None:
        return launched or "role"
    if not payload.subagent:
        return None
    if part := of_profile(payload.profile):
        return part
    with contextlib.suppress(Refusal):  # The decision reports a ledger that cannot be read.
        top = project_lookup.around(payload.folder).top
        if writers.is_reviewing(ledger, top, payload.subagent):
            return "fresh-reviewer"
        if writers.is_implementing(ledger, top, payload.subagent):
            return "implementer"
    return None


def overstep(ledger: Ledger, payload: Payload, effects: Effects, agent: str | None) -> str | None:
    """Why this caller may not make this call, whatever the Owner's rules say."""
    part, spawned = of_caller(ledger, payload), of_profile(payload.spawns)
    if part and (spawned or _changes_a_run(payload, effects)):  # R12
        return f"A {part} does not start or change a run. Do your own part and report to the Parent."
    if part and not part.endswith("implementer"):
        return f"A {part} is read-only. Report what you found instead." if _changes_anything(payload, effects) else None
    if not spawned and not (part and effects != Effects()):
        return None
    from mandatemarshal.hooks import subagents

    if spawned:
        return subagents.spawn_refusal(ledger, payload, spawned, agent)
    return subagents.implementer_refusal(ledger, payload, effects)


def went_ahead(ledger: Ledger, payload: Payload, effects: Effects, decision: Decision) -> str:
    """Record what an allowed call means for runs, and return anything that the session should hear."""
    if identity.launched_role() is not None:  # The engine keeps its own record.
        return ""
    fresh = [
        project
        for project in _written(effects, decision.project)
        if not writers.has_written(ledger, payload.session, project.top) and activation.is_enabled(project)
    ]
    witnessed = payload.line and (of_caller(ledger, payload) or "").endswith("implementer")
    if not (fresh or witnessed):
        return ""
    from mandatemarshal.hooks import subagents

    if witnessed:
        subagents.command_ran(ledger, payload)
    return " ".join(
        subagents.first_write(ledger, payload, effects, project, decision.agent) for project in fresh
    ).strip()


def _changes_a_run(payload: Payload, effects: Effects) -> bool:
    server, _, tool = payload.tool.rpartition("__")
    if "mandatemarshal" in server and tool.startswith("run_"):
        return tool != "run_status"
    return any(
        words[:1] and words[0] in _CHANGES_RUNS and not set(words[1:2]) & set(_LOOKS_ONLY)
        for words in protection.our_commands(effects)
    )


def _changes_anything(payload: Payload, effects: Effects) -> bool:
    """Scratch files in the temp folder, outside any project, do not count."""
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


def _written(effects: Effects, here: Project) -> set[Project]:
    paths = list(writes.resolved(effects))
    found = {project for path in paths[:100] if (project := project_lookup.project_of(path))}
    return found | {here} if effects.unknown_writes or any(holds(here.top, path) for path in paths) else found
