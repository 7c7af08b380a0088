"""`team`: one mandate for the agents on every machine."""

from argparse import Namespace

from mandatemarshal.base import clock, text
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.service import team
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.rules import as_json

_URL = argument("url", metavar="URL", help="postgresql://USER[:PASSWORD]@HOST:PORT/DATABASE")
_NOTABLE_SKEW = 60


@command(
    "team create",
    _URL,
    argument("--stale-after", metavar="DURATION", help="how long a machine may go by its copy (at first: 15m)"),
    example="team create postgresql://admin@db.example.com/agents",
    owner=True,
)
def create(caller: Caller, given: Namespace) -> Reply:
    """Prepare an existing PostgreSQL database for a team's mandates.

    It adds two roles: an operator, who sets and revokes mandates, and a reader for the machines that agents run on.
    Running it again keeps every mandate.
    """
    made = team.create(caller, given.url, given.stale_after)
    stale_after = clock.span(made.stale_after_seconds)
    lines = [
        f"{made.server} is ready. A machine cut off from it for {stale_after} holds public actions.",
        "Give each new role a password, with \\password ROLE in psql. Then run `mandatemarshal team join URL`",
        f"  as {made.operator_role} where you set mandates, and",
        f"  as {made.reader_role} on every other machine.",
    ]
    return Reply(made, lambda: "\n".join(lines))


@command("team join", _URL, example="team join postgresql://agents_reader@db.example.com/agents", owner=True)
def join(caller: Caller, given: Namespace) -> Reply:
    """Make this machine follow a team's mandates.

    A password in the URL is kept in ~/.pgpass, where hooks find it. Join again to change role or server.
    """
    now = team.join(caller, given.url)
    return Reply(now, lambda: _words(now))


@command("team status", example="team status")
def status(caller: Caller, _: Namespace) -> Reply:
    """Read the team's server, and say how this machine's copy stands. Exit 3 while public actions are held."""
    now = team.status(caller)
    return Reply(now, lambda: _words(now), HELD if now.hold else DONE)


@command(
    "team waive",
    argument("--ttl", default="1h", metavar="DURATION", help="how long the waiver lasts (default: 1h)"),
    argument("--note", metavar="TEXT", help="why, for the record"),
    example="team waive --ttl 2h --note 'The server is being moved'",
    owner=True,
)
def waive(caller: Caller, given: Namespace) -> Reply:
    """Let this machine's public actions go out although the team's server cannot be read.

    The mandates that it already knows still apply.
    """
    seconds = team.waive(caller, given.ttl, given.note)
    words = f"For {clock.span(seconds)}, public actions go by this machine's copy, however old it is."
    return Reply({"waivedForSeconds": round(seconds)}, lambda: words)


@command("team restore", example="team restore", owner=True)
def restore(caller: Caller, _: Namespace) -> Reply:
    """Give the server back the mandates and revocations that it has lost and this machine remembers."""
    restored = team.restore(caller)
    words = f"Restored {text.listed([rule.id for rule in restored])}." if restored else "The server lacks nothing."
    return Reply({"restored": [as_json(rule) for rule in restored]}, lambda: words)


@command("team leave", example="team leave", owner=True)
def leave(caller: Caller, _: Namespace) -> Reply:
    """Stop following the team. Its mandates end on this machine, and on no other."""
    ended = team.leave(caller)
    words = "This machine follows no team now." + (f" No longer in force here: {text.listed(ended)}." if ended else "")
    return Reply({"joined": False, "ended": ended}, lambda: words)


def _words(now: team.Membership) -> str:
    if not now.joined:
        return "This machine follows no team. See `mandatemarshal team join --help`."
    role = {True: ", and may set mandates", False: ", read-only", None: ""}[now.may_write]
    age, limit = clock.span(now.copy_age_seconds or 0), clock.span(now.stale_after_seconds or 0)
    lines = [
        f"This machine follows {now.server}{role}.",
        f"Active team mandates: {now.active_mandates}. The copy is {age} old; it goes stale at {limit}.",
    ]
    if now.hold or now.problem:
        lines.append(now.hold or now.problem or "")
    if now.waived_for_seconds:
        lines.append(f"The Owner has waived a stale copy for another {clock.span(now.waived_for_seconds)}.")
    if abs(skew := now.clock_ahead_seconds or 0) >= _NOTABLE_SKEW:
        lines.append(f"This machine's clock is {clock.span(abs(skew))} {'fast' if skew > 0 else 'slow'}.")
    if now.lost:
        lines.append(
            f"The server has lost what this machine knows of {text.listed(now.lost)}. The copy still counts here. "
            "An operator gives it back with `mandatemarshal team restore`."
        )
    return "\n".join([*lines, now.note] if now.note else lines)
