"""The Owner's optional `config.toml` in the home folder."""

import os
from typing import Annotated

import msgspec

from mandatemarshal.base import documents, home
from mandatemarshal.base.records import Document, Effort, Filled, HostName, Role, Route

Positive = Annotated[float, msgspec.Meta(gt=0)]


class HostSettings(Document):
    command: list[str] = []
    """The program to start. Required for the `command` host; for the others it replaces the search on PATH."""
    timeout: Positive = 1800
    """In seconds, as is `check_timeout`."""
    profile: str | None = None
    """A named reviewer profile in place of the usual reviewer."""
    routes: dict[Role, Route] = {}


class Allowance(Document):
    """Ceilings in their own units; none is converted into another."""

    tokens: Positive | None = None
    minutes: Positive | None = None
    usd: Positive | None = None


class Budget(Document):
    run: Allowance = msgspec.field(default_factory=Allowance)
    day: Allowance = msgspec.field(default_factory=Allowance)


class PathEffort(Document):
    """The reviewer's effort for a change that touches only these paths."""

    paths: list[Filled]
    effort: Effort


class Config(Document, rename=None):
    host: HostName | None = None
    effort: Effort = "medium"
    hosts: dict[HostName, HostSettings] = {}
    check_timeout: Positive = 900
    network_checks: list[Filled] = []
    """Check commands, to the letter, that may use the network."""
    notify: list[str] | bool = True
    """A command that is given each new inbox item; `true` for a desktop notification; `false` for none."""
    budget: Budget = msgspec.field(default_factory=Budget)
    review: list[PathEffort] = []

    def of(self, host: HostName) -> HostSettings:
        return self.hosts.get(host, HostSettings())


def path() -> str:
    return home.path("config.toml")


def load() -> Config:
    if not os.path.lexists(file := path()):
        return Config()
    document = documents.parse(documents.read(file), file, "CONFIG_INVALID")
    return documents.convert(document, Config, file, "CONFIG_INVALID")
