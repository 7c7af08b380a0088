"""The packet: what an implementer is to do, where, and how it will be verified. An incomplete one is refused (R8)."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, NamedTuple, Self

import msgspec

from mandatemarshal.base import documents, patterns, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document, Filled, Lane
from mandatemarshal.checks import running

INVALID = "RUN_RECEIPT_PACKET_INVALID"
INCOMPLETE = "RUN_RECEIPT_PACKET_INCOMPLETE"
ENTRY_LIMIT = 1000
_NOT_EMPTY = msgspec.Meta(min_length=1)

Trigger = Literal[
    "architecture-ambiguity",
    "broad-refactor-or-migration",
    "concurrency",
    "security-sensitive",
    "difficult-debugging",
    "non-trivial-algorithm",
    "public-interface-risk",
    "cross-subsystem-context",
    "high-context",
    "wide-blast-radius",
    "routine-worker-blocked",
]
"""The reasons for taking the complex lane."""


class Routing(Document):
    lane: Lane
    reason: Filled
    requested_model: str | None = None
    requested_effort: str | None = None
    observed_model: str | None = None
    observed_effort: str | None = None
    """The four model and effort fields are the author's words. They choose nothing and prove nothing (T2, T3)."""
    reclassified_from: Lane | None = None
    reclassification_reason: str | None = None


class Objective(Document):
    outcome: Filled
    why: str | None = None


class Ownership(Document):
    allowed_paths: Annotated[list[Filled], _NOT_EMPTY]


class Verification(Document):
    kind: Literal["command", "inspect", "artifact", "custom"]
    target: Filled
    success: Filled


class RequiredCommand(Document):
    command: Filled
    success: str | None = None


class RequiredFlag(Document):
    command: Filled
    flag: Filled


class ForbiddenArtifact(Document):
    id: Filled
    patterns: Annotated[list[Filled], _NOT_EMPTY]
    severity: Literal["blocking", "warning"]
    enabled: bool = True


class ExecutionContract(Document):
    required_commands: list[RequiredCommand] = []
    forbidden_commands: list[Filled] = []
    required_flags: list[RequiredFlag] = []
    forbidden_artifacts: list[ForbiddenArtifact] = []
    allowed_write_paths: list[Filled] = []
    forbidden_write_paths: list[Filled] = []
    expected_side_effects: list[str] = []
    forbidden_side_effects: list[str] = []
    delegated_git_operations: list[Literal["commit", "tag", "push"]] = []


class PathLimit(NamedTuple):
    field: str
    patterns: list[str]
    broken_by: list[str]


class Packet(Document):
    schema_version: Literal[1]
    routing: Routing
    objective: Objective
    ownership: Ownership
    interfaces: list[str]
    constraints: list[str]
    execution_contract: ExecutionContract
    verification: Annotated[list[Verification], _NOT_EMPTY]
    return_contract: Filled

    def with_prose(self, rewrite: Callable[[str], str]) -> Self:
        """Return the packet with what it asks for in words rewritten. Its paths and commands stay to the letter."""
        return msgspec.structs.replace(
            self,
            objective=documents.with_text(self.objective, rewrite),
            interfaces=list(map(rewrite, self.interfaces)),
            constraints=list(map(rewrite, self.constraints)),
            routing=msgspec.structs.replace(self.routing, reason=rewrite(self.routing.reason)),
            verification=[_with_prose(item, rewrite) for item in self.verification],
            return_contract=rewrite(self.return_contract),
        )

    def path_limits(self, paths: Sequence[str]) -> list[PathLimit]:
        """Return each of the packet's limits on writing, with those of these paths that break it."""
        contract = self.execution_contract
        limits = [_only_within("allowedPaths", self.ownership.allowed_paths, paths)]
        if contract.allowed_write_paths:
            limits.append(_only_within("allowedWritePaths", contract.allowed_write_paths, paths))
        if forbidden := contract.forbidden_write_paths:
            written = patterns.select(patterns.compile_patterns(forbidden), paths, ignore_case=True)
            limits.append(PathLimit("forbiddenWritePaths", forbidden, written))
        return limits

    def unowned(self, paths: Sequence[str]) -> list[str]:
        """Return the paths that an implementer may not write. Forbidding wins over allowing."""
        outside = {path for limit in self.path_limits(paths) for path in limit.broken_by}
        return [path for path in paths if path in outside]


def _with_prose(item: Verification, rewrite: Callable[[str], str]) -> Verification:
    return Verification(
        item.kind, item.target if item.kind == "command" else rewrite(item.target), rewrite(item.success)
    )


def _only_within(field: str, allowed: list[str], paths: Sequence[str]) -> PathLimit:
    inside = set(patterns.select(_from_the_top(allowed), paths))
    return PathLimit(field, allowed, [path for path in paths if path not in inside])


def read(source: str) -> Packet:
    """Read a packet from a JSON or TOML file, or from standard input for `-`."""
    return from_document(documents.parse(documents.read(source), "the packet" if source == "-" else source, INVALID))


def from_document(document: object) -> Packet:
    return _checked(documents.convert(document, Packet, "the packet", INVALID, incomplete=INCOMPLETE))


def compose(objective: str, owned: Sequence[str], lane: Lane | None = None) -> Packet:
    """Return the packet for an objective and its paths alone."""
    return from_document(
        {
            "schemaVersion": 1,
            "routing": {
                "lane": lane or "routine-implementer",
                "reason": "Chosen by the caller."
                if lane
                else "The paths are given and no complexity trigger is known.",
            },
            "objective": {"outcome": objective},
            "ownership": {"allowedPaths": list(owned)},
            "interfaces": [],
            "constraints": [],
            "executionContract": {},
            "verification": [{"kind": "inspect", "target": "the whole change", "success": "It meets the objective."}],
            "returnContract": "Say what changed, what you ran, and what you left undone.",
        }
    )


def implied(objective: str | None, changed: Sequence[str], checks: Sequence[str]) -> Packet:
    """The packet that the review of a change which nobody delegated amounts to."""
    paths = [f"/{_literal(text.storable(path))}" for path in changed]
    return Packet(
        schema_version=1,
        routing=Routing("routine-implementer", "Implied by a review. No implementer was given this packet."),
        objective=Objective(objective or "None was stated."),
        ownership=Ownership(paths if 0 < len(paths) <= ENTRY_LIMIT else ["**"]),
        interfaces=[],
        constraints=[],
        execution_contract=ExecutionContract(),
        verification=[
            *(Verification("command", command, "It exits 0.") for command in checks),
            Verification("inspect", "the whole change", "It meets the objective."),
        ],
        return_contract="The receipt.",
    )


def as_pattern(typed: str, top: str, cwd: str = ".") -> str:
    """Return a path that was typed at a shell in `cwd` as a pattern from the top level.

    A name that exists is taken literally, and so is a folder such as `app/[slug]`, which web frameworks ask for.
    """
    first, named = typed.split("/", maxsplit=1)[0], os.path.join(cwd, typed)
    from_here = os.path.isabs(typed) or first in (".", "..")
    is_elsewhere = not os.path.lexists(named) and (os.path.lexists(f"{top}/{first}") or re.search(r"[*?!]", typed))
    if not from_here and (os.path.lexists(os.path.join(top, typed)) or is_elsewhere or os.path.samefile(cwd, top)):
        path = typed
    else:
        folder, name = os.path.split(os.path.abspath(named))
        whole = os.path.realpath(named) if os.path.isdir(named) else os.path.join(os.path.realpath(folder), name)
        path = os.path.relpath(whole, top)
    is_literal = os.path.lexists(os.path.join(top, path)) or re.fullmatch(r"(?:[^*?]*/)?\[+[\w.]+\]+(?:/[^*?]*)?", path)
    return _literal(path) if is_literal else path


def _literal(path: str) -> str:
    return re.sub(r"[][*?]|^[!#]", r"\\\g<0>", path)


def _checked(packet: Packet) -> Packet:
    """Refuse now whatever would otherwise fail, or match nothing, once an implementer has been paid for."""
    contract = packet.execution_contract
    paths = packet.ownership.allowed_paths + contract.allowed_write_paths + contract.forbidden_write_paths
    paths += [pattern for artifact in contract.forbidden_artifacts for pattern in artifact.patterns]
    commands = [item.command for item in contract.required_commands] + contract.forbidden_commands
    commands += [word for item in contract.required_flags for word in (item.command, item.flag)]
    if max(len(paths), len(commands), len(packet.verification)) > ENTRY_LIMIT:
        cause = f"the packet is over the limit of {ENTRY_LIMIT:,} paths, command patterns or verifications"
        raise Refusal("INPUT_TOO_LARGE", cause, "Name folders in place of files, or split the work.")
    packet.unowned([])
    for item in packet.verification:
        if item.kind == "command":
            running.require_usable(item.target)
    for artifact in contract.forbidden_artifacts:
        patterns.compile_patterns(artifact.patterns)
    for command in commands:
        if len(command) > running.LENGTH_LIMIT:
            raise Refusal("INPUT_TOO_LARGE", f"a command pattern is over {running.LENGTH_LIMIT:,} characters")
        if odd := re.search(r"[^\S\0-\x7f]", command):  # It looks like a space, and the pattern would never match.
            raise Refusal(INVALID, f"the command pattern {command!a} holds {odd[0]!a}", "Type a plain space there.")
        try:
            re.compile(command[3:]) if command.startswith("re:") else shlex.split(command)
        except (re.error, ValueError, RecursionError, OverflowError) as error:
            raise Refusal(INVALID, f"the command pattern {command!r} cannot be read: {error}") from error
    return documents.with_text(packet, lambda words: text.without_tokens(text.storable(words)))


def _from_the_top(paths: Sequence[str]) -> patterns.Compiled:
    """Compile owned paths, with plain names anchored: `src/` does not own `vendor/src/`, but `*.md` matches there."""
    return patterns.compile_patterns(re.sub(r"^(!?)(?=[^/*~!][^*]*$)(?!\.(/|$))", r"\1/", path) for path in paths)
