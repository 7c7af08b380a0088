"""The one record behind mandates and contracts (M1), and how it is stored and shown. Hooks import this."""

import json
from collections.abc import Sequence

from mandatemarshal.base import text
from mandatemarshal.base.fast_typing import Any, Literal, NamedTuple

Kind = Literal["mandate", "contract"]

EVERYONE = "*"
AGENT_PREFIX = "AGENT:"
POLICY_FILE = "mandatemarshal.toml"
TEAM, TEAM_PREFIX = "team", "t-"
"""The source of a team's mandates, and how their ids begin. No other id does."""

Row = tuple[str, Kind, int, bytes]
"""A stored rule: its id, its kind, whether it is enforced, and its record."""


class Rule(NamedTuple):
    id: str
    kind: Kind
    text: str
    enforce: bool = False
    author: str = ""
    issued_at: str | None = None
    expires_at: str | None = None
    revoked_at: str | None = None
    scope: str = EVERYONE
    project: str | None = None
    """The `Project.root` that it is limited to."""
    remote: str | None = None
    """The same for a team's mandate, which names its project as `team.remotes` does."""
    branch: str | None = None
    deny_actions: tuple[str, ...] = ()
    deny_commands: tuple[tuple[str, ...], ...] = ()
    protect: tuple[str, ...] = ()
    protect_compiled: tuple[tuple[str, bool], ...] = ()
    require_body: tuple[str, ...] = ()
    check_commands: tuple[str, ...] = ()
    source: str | None = None
    """Where it was written, if not on the command line: `POLICY_FILE`, `TEAM`, or a convention."""
    unreadable: bool = False
    """It stands in for a rule that could not be read, and its text says so (M4)."""
    lapsed: bool = False
    """A team's mandate had expired by the server's clock when it was read. This is never stored."""
    keep_tests: bool = False
    """Whether a change that breaks the base's tests goes to the Owner."""

    @property
    def blocks_everything_public(self) -> bool:
        checks = self.deny_actions or self.deny_commands or self.protect or self.require_body or self.check_commands
        return self.enforce and not (checks or self.keep_tests)


def encode(rule: Rule) -> str:
    defaults = Rule._field_defaults
    return json.dumps({name: value for name, value in rule._asdict().items() if value != defaults.get(name, ...)})


def decode(fields: dict[str, Any]) -> Rule:
    """The rule whose parsed JSON this is."""
    for name, value in fields.items():
        if type(value) is list:
            fields[name] = tuple([tuple(item) if type(item) is list else item for item in value])
    return Rule(**fields)


def from_rows(rows: Sequence[Row]) -> list[Rule]:
    try:
        return [decode(fields) for fields in json.loads(b"[%b]" % b",".join([row[3] for row in rows]))]
    except (ValueError, TypeError, AttributeError):
        if len(rows) > 1:
            return [rule for row in rows for rule in from_rows([row])]
        rule_id, kind, enforce, _ = rows[0]
        return [stand_in(rule_id, kind, bool(enforce))]


def stand_in(rule_id: str, kind: Kind, enforce: bool) -> Rule:
    """A rule in place of one that cannot be read. If it is enforced, it blocks every public action (M4)."""
    complaint = f"Warning: this {kind} cannot be read. The Owner revokes it and sets it again."
    return Rule(rule_id, kind, complaint, enforce, unreadable=True)


def as_json(rule: Rule) -> dict[str, object]:
    shown: dict[str, object] = {
        "id": rule.id,
        "kind": rule.kind,
        "author": rule.author,
        "text": rule.text,
        "scope": rule.scope,
        "enforce": rule.enforce,
    }
    optional = (
        ("issuedAt", rule.issued_at),
        ("expiresAt", rule.expires_at),
        ("revokedAt", rule.revoked_at),
        ("project", rule.project and text.storable(rule.project)),
        ("remote", rule.remote),
        ("branch", rule.branch),
        ("denyActions", rule.deny_actions and list(rule.deny_actions)),
        ("denyCommands", rule.deny_commands and [" ".join(words) for words in rule.deny_commands]),
        ("protect", rule.protect and list(rule.protect)),
        ("requireBody", rule.require_body and list(rule.require_body)),
        ("checks", rule.check_commands and list(rule.check_commands)),
        ("keepTests", rule.keep_tests),
        ("source", rule.source),
        ("unreadable", rule.unreadable),
    )
    for key, value in optional:
        if value:
            shown[key] = value
    return shown


def effect(rule: Rule) -> str:
    """What is done about the rule in code, in a few words."""
    if not rule.enforce:
        return "advisory"
    if rule.blocks_everything_public:
        return "enforced: blocks every public action"
    parts = (
        ("denies", rule.deny_actions),
        ("denies the command", [f"`{' '.join(words)}`" for words in rule.deny_commands]),
        ("protects", rule.protect),
        ("a pull request's body must match", [f"/{pattern}/" for pattern in rule.require_body]),
        ("a change must pass", [f"`{command}`" for command in rule.check_commands]),
        ("only the Owner lets a change break", ["the existing tests"] if rule.keep_tests else []),
    )
    return "enforced: " + "; ".join(f"{verb} {', '.join(items)}" for verb, items in parts if items)


def describe(rule: Rule) -> str:
    """One entry for an agent or a prompt. Later lines are indented, so that no text can pose as another entry."""
    facts = [effect(rule)]
    if rule.branch:
        facts.append(f"on branches {rule.branch}")
    if rule.expires_at:
        facts.append(f"until {rule.expires_at[:19]}Z")
    if rule.source:
        facts.append(f"from {rule.source}")
    return "\n  ".join(text.printable(f"[{rule.id}] {rule.text} ({'; '.join(facts)})").splitlines())


def stream(rule_id: str) -> str:
    """The name of a rule's history in the ledger."""
    return f"rule:{rule_id}"
