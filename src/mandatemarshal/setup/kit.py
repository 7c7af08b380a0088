"""The skills and role profiles, in each host's form, from the one source in `hosts/kit/`."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import get_args

from mandatemarshal.base import host_specs, procedure
from mandatemarshal.base.config import Config
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import choice, models, registry
from mandatemarshal.hosts.charters import charter
from mandatemarshal.hosts.settings.entries import NAME
from mandatemarshal.runs.packet import Trigger

_SOURCE = Path(__file__).parents[1] / "hosts" / "kit"
_SEAL = r"(?m)^.*Written by `mandatemarshal install`, (\w+)\..*\n"
_COMMENTS = {".md": "<!-- {} -->", ".toml": "# {}"}
_PURPOSES = {
    "routine-implementer": "Implements one complete MandateMarshal packet in the routine lane.",
    "complex-implementer": "Implements one complete MandateMarshal packet in the complex lane.",
    "fresh-reviewer": "Reviews one MandateMarshal candidate, read-only and with no context from its making.",
}
_LAST_WORDS = "Your last message is that JSON object and nothing else."


def skills(host: str, settings: Config) -> dict[str, str]:
    """The text of each skill file, by its path below the host's folder."""
    blanks = {
        "procedure": procedure.PROCEDURE,
        "routes": _routes(host, settings),
        "spawning": Path(host_specs.path(host, "spawning.md")).read_text(encoding="utf-8").strip(),
        "triggers": ", ".join(get_args(Trigger)),
    }
    made = {}
    for source in sorted((_SOURCE / "skills").rglob("*.md")):
        words = source.read_text(encoding="utf-8")
        for name, filling in blanks.items():
            words = words.replace("{{" + name + "}}", filling)
        path = str(source.relative_to(_SOURCE))
        made[path] = _sealed(path, words)
    return made


def profiles(host: str, settings: Config) -> dict[str, str]:
    """The text of each role profile, by its path below the host's folder."""
    made = {}
    for agent in _agents(host, settings):
        reviews = agent.role == "fresh-reviewer"
        instructions = f"{charter('reviewer' if reviews else 'implementer')}\n\n{_LAST_WORDS}\n"
        description = f"{_PURPOSES[agent.role]} Only for a Parent in a MandateMarshal run."
        path, content = registry.install(host).profile(agent, description, instructions)
        made[path] = _sealed(path, content)
    return made


def _agents(host: str, settings: Config) -> list[models.Agent]:
    """The role profiles, with each model as the host's provider spells it, if its program is here to say."""
    agents = models.agents(host, settings.of(host), settings.effort)
    with suppress(Refusal):
        adapter = choice.adapter(settings, host)
        for agent in agents:
            agent.route = Route(adapter.spelling(str(agent.route.model)), agent.route.effort)
    return agents


def present(folder: str) -> list[str]:
    """The files in a host's folder that some version of the kit may have put there."""
    patterns = (f"agents/{NAME}_*.md", f"agents/{NAME}_*.toml", f"skills/{NAME}*/**/*.md")
    return sorted(str(path) for pattern in patterns for path in Path(folder).glob(pattern) if path.is_file())


def is_sealed(content: str) -> bool:
    return re.search(_SEAL, content) is not None


def is_untouched(content: str) -> bool:
    """Whether we wrote this and nobody has edited it. Other line ends or a byte order mark are no edit."""
    content = content.removeprefix("\ufeff").replace("\r\n", "\n")
    seal = re.search(_SEAL, content)
    return seal is not None and seal[1] == _digest(content.replace(seal[0], ""))


def _sealed(path: str, content: str) -> str:
    """The content with a last line that holds its digest, which later shows whether anyone has edited it."""
    content += "\n"
    return (
        content
        + _COMMENTS[Path(path).suffix].format(f"Written by `mandatemarshal install`, {_digest(content)}.")
        + "\n"
    )


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def _routes(host: str, settings: Config) -> str:
    own = settings.of(host)
    rows = [("parent", "you", models.route(host, own, "parent", settings.effort))]
    rows += [(agent.role, f"`{agent.name}`", agent.route) for agent in _agents(host, settings)]
    lines = [f"| {role} | {profile} | {route.model} | {route.effort} |" for role, profile, route in rows]
    return "\n".join(["| Role | Profile | Model | Effort |", "|---|---|---|---|", *lines])
