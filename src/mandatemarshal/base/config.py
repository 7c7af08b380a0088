"""The Owner's optional `config.toml` in the home folder."""

import os
from typing import Annotated

import msgspec

from mandatemarshal.base import documents, home
from mandatemarshal.base.paths import holds
from mandatemarshal.base.records import Document, Effort, Filled, HostName, Role, Route

Positive = Annotated[float, msgspec.Meta(gt=0)]


class HostSettings(Document):
    command: list[str] = []
    """The program to start. Required for the `command` host; for the others it replaces the search on PATH."""
    timeout: Positive = 1800
    """In seconds, as is `check_timeout`."""
    silence: Positive | None = None
    """Seconds without output after which a role is started once more. Unset, the host chooses."""
    profile: str | None = None
    """A named reviewer profile in place of the usual reviewer."""
    routes: dict[Role, Route] = {}


class Ceilings(Document):
    """The most that may be spent, each in its own unit. None is converted into another."""

    tokens: Positive | None = None
    minutes: Positive | None = None
    usd: Positive | None = None


class Budget(Document):
    run: Ceilings = msgspec.field(default_factory=Ceilings)
    day: Ceilings = msgspec.field(default_factory=Ceilings)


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
    check_env: list[Filled] = []
    """Variables that checks get although they look secret. The Owner's token is never one."""
    check_writable: list[Annotated[str, msgspec.Meta(pattern="^[~/]")]] = []
    """More folders that checks and implementers may write."""
    max_wait: str | None = None
    """The longest that one launch waits for its host, such as "90m". Six hours unless set."""

    def __post_init__(self) -> None:
        if self.max_wait is not None:
            _seconds(self.max_wait)

    @property
    def max_wait_seconds(self) -> float:
        return 6 * 3600 if self.max_wait is None else _seconds(self.max_wait)

    def writable_folders(self) -> list[str]:
        """Return the real paths of `check_writable`, leaving out any in the home folder, which stays read-only (T4)."""
        folders = (os.path.realpath(os.path.expanduser(folder)) for folder in self.check_writable)
        return [folder for folder in folders if not holds(os.path.realpath(home.path()), folder)]

    def of(self, host: HostName) -> HostSettings:
        return self.hosts.get(host, HostSettings())


def _seconds(duration: str) -> float:
    import pytimeparse2  # type: ignore[import-untyped]

    seconds = pytimeparse2.parse(duration) if duration.strip()[-1:].isalpha() else None
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise ValueError(f'max_wait must be a duration with its unit, such as "90m" or "6h", not {duration[:40]!r}')
    return seconds


def path() -> str:
    return home.path("config.toml")


def load() -> Config:
    if not os.path.lexists(file := path()):
        return Config()
    document = documents.parse(documents.read(file), file, "CONFIG_INVALID")
    return documents.convert(document, Config, file, "CONFIG_INVALID")
