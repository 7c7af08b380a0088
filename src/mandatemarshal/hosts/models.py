"""Which model and effort plays each role: each host's `models.toml`, under the Owner's overrides (R11)."""

import functools
import re

import msgspec

from mandatemarshal.base import host_specs
from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import EFFORTS, Document, Effort, HostName, Role, Route

_SPELLING = re.compile(
    r"""
    (?:.*/)?                    # a gateway's `openai/`, or an ARN
    (?:[a-z-]+\.)*              # a cloud's `us.anthropic.` or `openai.`
    (?P<name>.+?)
    (?:[-@](?P<date>\d{8}))?
    (?:-v1|-v\d+:\d+)?          # Bedrock's version
    (?:\[\w+\])?                # the size of the context window
    """,
    re.VERBOSE,
)


class Profile(Document):
    """A reviewer that the Owner can choose by name in place of the usual one."""

    agent: str
    route: Route


class Table(Document):
    routes: dict[Role, Route] = {}
    profiles: dict[str, Profile] = {}
    reviewers: dict[str, Effort] = {}
    efforts: dict[str, list[str]] = {}


class Agent(Document):
    """A role as a host's own subagent, for the installer to write out."""

    name: str
    role: Role
    route: Route


@functools.cache
def table(host: HostName) -> Table:
    if host == host_specs.COMMAND:
        return Table()
    with open(host_specs.path(host, "models.toml"), "rb") as file:
        return msgspec.toml.decode(file.read(), type=Table)


def route(host: HostName, settings: HostSettings, role: Role, effort: Effort) -> Route:
    """The route of a role, given the authority effort. Refuses settings that contradict each other."""
    if role in ("packet-planner", "seat"):
        usual = route(host, settings, "parent", effort)
    else:
        usual = table(host).routes.get(role, Route())
    chosen = settings.routes.get(role, Route())
    source = f"hosts.{host}.routes.{role}"
    if role == "fresh-reviewer" and settings.profile is not None:
        if chosen != Route():
            raise _unavailable(f"both hosts.{host}.profile and {source} choose the reviewer", "keep only one")
        chosen, source = _profile(host, settings.profile).route, f"the profile {settings.profile}"
    if chosen.effort not in (None, *EFFORTS):
        raise _unavailable(f"{source} asks for the effort {chosen.effort!r}", f"choose one of {', '.join(EFFORTS)}")
    if role in ("parent", "fresh-reviewer") and chosen.effort not in (None, effort):
        raise _unavailable(
            f"{source} has the effort {chosen.effort}, but this role runs at exactly the authority effort, {effort}",
            f'set effort = "{chosen.effort}"',
        )
    return Route(chosen.model or usual.model, chosen.effort or usual.effort or effort)


def agents(host: HostName, settings: HostSettings, effort: Effort) -> list[Agent]:
    """Every role profile of a host, under the name by which a Parent spawns it."""
    roles: tuple[Role, ...] = ("routine-implementer", "complex-implementer", "fresh-reviewer")
    named = [(role.replace("-", "_"), role, route(host, settings, role, effort)) for role in roles]
    model = settings.routes.get("fresh-reviewer", Route()).model or table(host).routes["fresh-reviewer"].model
    named += [(name, "fresh-reviewer", Route(model, fixed)) for name, fixed in table(host).reviewers.items()]
    named += [(profile.agent, "fresh-reviewer", profile.route) for profile in table(host).profiles.values()]
    return [Agent(f"mandatemarshal_{name}", role, its_route) for name, role, its_route in named]


def not_offered(host: HostName, role: Role, wanted: Route, efforts: list[str], others: list[str]) -> Refusal:
    """The refusal of a route. It lists the model's `efforts` or, if it has none, the `others` that the host offers."""
    cause = f"{host} does not offer {wanted.model} at {wanted.effort} effort for the {role}"
    if usable := [effort for effort in EFFORTS if effort in efforts]:
        cause += f", only at {', '.join(usable)}"
    else:
        cause += f", or at any other. It offers {', '.join(others) or 'no model that we know of'}"
    return _unavailable(cause, f"update {host}, or choose another effort or hosts.{host}.routes.{role}")


def _unavailable(cause: str, remedy: str) -> Refusal:
    return Refusal("ROUTE_UNAVAILABLE", cause, f"The Owner can {remedy} in config.toml.")


def _profile(host: HostName, name: str) -> Profile:
    profiles = table(host).profiles
    if name not in profiles:
        remedy = f"choose {', '.join(profiles)}" if profiles else f"remove hosts.{host}.profile"
        raise _unavailable(f"{host} has no reviewer profile called {name!r}", remedy)
    return profiles[name]


def plain_name(model: str) -> str:
    """A model's name without what a provider, a gateway or a context size puts around it."""
    return _parts(model)[0]


def is_same(model: str, other: str | None) -> bool:
    """Whether two spellings name one model. Two different release dates do not."""
    (name, date), (other_name, other_date) = _parts(model), _parts(other or "")
    return name == other_name and (date == other_date or None in (date, other_date))


def is_alias(word: str, model: str | None) -> bool:
    """Whether a word such as `opus` may stand for this model. Only the host knows if it does."""
    return plain_name(word) in plain_name(model or "").split("-")


def _parts(model: str) -> tuple[str, str | None]:
    found = _SPELLING.fullmatch(model)
    return (found["name"], found["date"]) if found else (model, None)


def mismatch(role: Role, wanted: Route, seen: Route) -> str | None:
    """How a route that a host shows differs from the Owner's. What it does not show is no mismatch (T2, R11)."""
    if (seen.model is None or is_same(seen.model, wanted.model)) and seen.effort in (None, wanted.effort):
        return None
    return (
        f"The {role} must be {wanted.model} at the effort {wanted.effort}, "
        f"not {seen.model or wanted.model} at {seen.effort or 'an unknown effort'}. "
        "The Owner can choose another route in config.toml; `mandatemarshal review` sets its own."
    )
