"""Creates the team's tables, and writes and reads the mandates in them."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import clock, documents, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.rules import drafting, elapsed, remotes
from mandatemarshal.rules.replica import ServerReading
from mandatemarshal.rules.rule import EVERYONE, TEAM, TEAM_PREFIX, Rule, stand_in
from mandatemarshal.rules.team.server import Server

FORMAT = 1
STALE_AFTER = 15 * 60

_MANDATES = """
    SELECT id, enforce, record, extract(epoch FROM issued_at)::float8, extract(epoch FROM expires_at)::float8,
           extract(epoch FROM revoked.written_at)::float8, revoked.written_by
    FROM mandatemarshal.mandates LEFT JOIN mandatemarshal.revocations AS revoked USING (id)
    WHERE %s OR id = ANY(%s) OR (revoked.id IS NULL AND coalesce(expires_at > now(), true))
"""
_EDITION = """
    SELECT (SELECT array_agg(team)::text FROM mandatemarshal.team),
           (SELECT (count(*), max(written_at))::text FROM mandatemarshal.mandates),
           (SELECT (count(*), max(written_at))::text FROM mandatemarshal.revocations)
"""
_MAY_WRITE = """
    SELECT bool_or(has_any_column_privilege(%s, name, 'INSERT, UPDATE'))
    FROM unnest(ARRAY['mandatemarshal.mandates', 'mandatemarshal.revocations']) AS name
"""


class Wording(Document):
    """A mandate as its author typed it. Every machine drafts the rule from this anew, with the same checks."""

    text: str
    author: str
    scope: str = EVERYONE
    remote: str | None = None
    branch: str | None = None
    deny_actions: list[str] = []
    deny_commands: list[list[str]] = []
    protect: list[str] = []
    require_body: list[str] = []


class Snapshot(NamedTuple):
    reading: ServerReading
    mandates: list[Rule]
    revokers: dict[str, str]
    """For each revoked mandate's id, the role that revoked it."""


class Roles(NamedTuple):
    operator: str
    reader: str


def create(server: Server, stale_after: float | None) -> tuple[Roles, float]:
    """Prepare the database, or leave a prepared one as it is. All of it is done, or none."""
    ((database, exists),) = server.ask("SELECT current_database(), to_regclass('mandatemarshal.team') IS NOT NULL")
    if exists and server.ask("SELECT FROM mandatemarshal.team WHERE format <> %s", FORMAT):
        raise _other_format()
    stem = database.encode()[:54].decode(errors="ignore")  # A role's name has 63 bytes, and all databases share it.
    roles = Roles(f"{stem}_operator", f"{stem}_reader")
    server.ask("BEGIN")
    for role in roles:
        if not server.ask("SELECT 1 FROM pg_roles WHERE rolname = %s", role):
            server.ask("CREATE ROLE {role} LOGIN", names={"role": role})
    with open(os.path.join(os.path.dirname(__file__), "schema.sql"), encoding="utf-8") as script:
        server.ask(script.read(), names={"database": database, **roles._asdict()})
    if may_write(server, roles.reader):
        cause = f"the role {roles.reader} exists already, and could write mandates"
        raise Refusal("TEAM_FORBIDDEN", cause, "Take its other privileges away, or drop it.")
    lasting = "make_interval(secs => %s)"
    server.ask(
        f"INSERT INTO mandatemarshal.team VALUES (true, %s, {lasting}) ON CONFLICT DO NOTHING", FORMAT, STALE_AFTER
    )
    if stale_after is not None:
        server.ask(f"UPDATE mandatemarshal.team SET stale_after = {lasting}", stale_after)
    server.ask("COMMIT")
    return roles, reading(server).stale_after


def may_write(server: Server, role: str) -> bool:
    return bool(server.ask(_MAY_WRITE, role)[0][0])


def reading(server: Server) -> ServerReading:
    rows = server.ask(
        "SELECT format, extract(epoch FROM now())::float8, extract(epoch FROM stale_after)::float8"
        " FROM mandatemarshal.team"
    )
    if not rows:
        raise Refusal("TEAM_NOT_FOUND", "the team's database was emptied", "Run `mandatemarshal team create` again.")
    if rows[0][0] != FORMAT:
        raise _other_format()
    return ServerReading(elapsed.now(), *rows[0][1:])


def edition(server: Server) -> object:
    """A value that changes with every mandate, revocation or setting. Rows are only added, so it counts them."""
    return server.ask(_EDITION)


def read(server: Server, known: Sequence[str] = (), *, ended_too: bool = False) -> Snapshot:
    """The active mandates, and those with the `known` ids whether or not they have ended."""
    taken = reading(server)
    rows = server.ask(_MANDATES, ended_too, list(known))
    try:
        return Snapshot(taken, [_rule(*row[:6]) for row in rows], {row[0]: row[6] for row in rows if row[6]})
    except (ValueError, TypeError, OverflowError) as error:
        cause = f"the team's tables hold a row that their own constraints forbid ({text.one_line(str(error))[:200]})"
        raise Refusal("TEAM_UNREADABLE", cause, "Its administrator restores them.") from error


def write(server: Server, rules: Sequence[Rule]) -> None:
    """Add these mandates, and their revocations, where the server lacks them. It is on disk once this returns."""
    server.ask("BEGIN")
    server.ask(
        "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
    )
    for rule in rules:
        record = json.dumps({field: getattr(rule, field) for field in Wording.__struct_fields__})
        server.ask(
            "INSERT INTO mandatemarshal.mandates (id, enforce, record, issued_at, expires_at)"
            " VALUES (%s, %s, %s, coalesce(%s::timestamptz, now()), %s::timestamptz) ON CONFLICT DO NOTHING",
            *(rule.id, rule.enforce, record, rule.issued_at, rule.expires_at),
        )
        if rule.revoked_at:
            server.ask("INSERT INTO mandatemarshal.revocations (id) VALUES (%s) ON CONFLICT DO NOTHING", rule.id)
    try:
        server.ask("COMMIT")
    except Refusal as refusal:
        refusal.next_step = "It may have been stored all the same: see `mandatemarshal mandate list`."
        raise


def _rule(rule_id: str, enforce: bool, record: str, *times: float | None) -> Rule:
    if not re.fullmatch(f"{TEAM_PREFIX}[0-9a-f]{{8}}", rule_id):
        raise ValueError(f"the id {rule_id!r}")
    try:
        rule = _drafted(record, enforce is not False)
    except (Refusal, ValueError):
        rule = stand_in(rule_id, "mandate", enforce is not False)
    issued_at, expires_at, revoked_at = (None if each is None else clock.stamp(each) for each in times)
    return rule._replace(id=rule_id, source=TEAM, issued_at=issued_at, expires_at=expires_at, revoked_at=revoked_at)


def _drafted(record: str, enforce: bool) -> Rule:
    """The rule that a stored record describes. An unknown field may be a check, so it makes the rule unreadable."""
    given = documents.convert(documents.parse(record.encode(), ".json", "RULE_INVALID"), Wording, "", "RULE_INVALID")
    rule = drafting.draft(
        "mandate",
        given.text,
        scope=given.scope,
        branch=given.branch,
        enforce=enforce,
        deny_actions=given.deny_actions,
        deny_commands=[shlex.join(words) for words in given.deny_commands],
        protect=given.protect,
        require_body=given.require_body,
    )
    if given.remote is not None and not remotes.is_name(given.remote):
        raise ValueError("no project has that name")
    return rule._replace(author=text.one_line(given.author)[:100], remote=given.remote)


def _other_format() -> Refusal:
    cause = "the team's database was prepared by another version of mandatemarshal"
    return Refusal("TEAM_UNREADABLE", cause, "The Owner upgrades it on this machine.")
