"""The skills and role profiles, in each host's form, from the one source in `hosts/kit/`."""

import hashlib
import json
import re
from pathlib import Path
from typing import get_args

import tomlkit

from mandatemarshal.base.config import Config
from mandatemarshal.hosts import models
from mandatemarshal.hosts.charters import charter
from mandatemarshal.hosts.install.entries import NAME, Target
from mandatemarshal.runs.packet import Trigger

_SOURCE = Path(__file__).parents[1] / "hosts" / "kit"
_SEAL = r"(?m)^.*Written by `mandatemarshal install`, (\w+)\..*\n"
_PURPOSES = {
    "routine-implementer": "Implements one complete MandateMarshal packet in the routine lane.",
    "complex-implementer": "Implements one complete MandateMarshal packet in the complex lane.",
    "fresh-reviewer": "Reviews one MandateMarshal candidate, read-only and with no context from its making.",
}
_LAST_WORDS = "Your last message is that JSON object and nothing else."


def skills(host: Target, settings: Config) -> dict[str, str]:
    """Each file by its path below the host's folder."""
    blanks = {
        "routes": _routes(host, settings),
        "spawning": (_SOURCE / "spawning" / f"{host}.md").read_text(encoding="utf-8").strip(),
        "triggers": ", ".join(get_args(Trigger)),
    }
    made = {}
    for source in sorted((_SOURCE / "skills").rglob("*.md")):
        words = source.read_text(encoding="utf-8")
        for name, filling in blanks.items():
            words = words.replace("{{" + name + "}}", filling)
        made[str(source.relative_to(_SOURCE))] = _sealed(words, "<!-- {} -->")
    return made


def profiles(host: Target, settings: Config) -> dict[str, str]:
    made = {}
    for agent in models.agents(host, settings.of(host), settings.effort):
        reviews = agent.role == "fresh-reviewer"
        instructions = f"{charter('reviewer' if reviews else 'implementer')}\n\n{_LAST_WORDS}\n"
        description = f"{_PURPOSES[agent.role]} Only for a Parent in a MandateMarshal run."
        fields: dict[str, object] = {"name": agent.name, "description": description, "model": agent.route.model}
        if host == "codex":
            fields["model_reasoning_effort"] = agent.route.effort
            fields |= {"sandbox_mode": "read-only"} if reviews else {}  # An implementer gets no more than its Parent.
            fields["developer_instructions"] = tomlkit.string(instructions, multiline=True)
            made[f"agents/{agent.name}.toml"] = _sealed(tomlkit.dumps(fields), "# {}")
        else:
            fields["effort"] = agent.route.effort
            fields |= {"tools": "Read, Grep, Glob"} if reviews else {"disallowedTools": "Agent"}
            front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
            made[f"agents/{agent.name}.md"] = _sealed(f"---\n{front}---\n\n{instructions}", "<!-- {} -->")
    return made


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


def _sealed(content: str, comment: str) -> str:
    content += "\n"
    return content + comment.format(f"Written by `mandatemarshal install`, {_digest(content)}.") + "\n"


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def _routes(host: Target, settings: Config) -> str:
    own = settings.of(host)
    rows = [("parent", "you", models.route(host, own, "parent", settings.effort))]
    rows += [(agent.role, f"`{agent.name}`", agent.route) for agent in models.agents(host, own, settings.effort)]
    lines = [f"| {role} | {profile} | {route.model} | {route.effort} |" for role, profile, route in rows]
    return "\n".join(["| Role | Profile | Model | Effort |", "|---|---|---|---|", *lines])
