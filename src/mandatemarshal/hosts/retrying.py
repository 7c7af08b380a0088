"""Starts a role again after a usage limit, overload or silence, so that none of them ends a run or spends a round.

A usage limit is noted in the ledger, so every worker on that host waits it out, in whichever process.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from mandatemarshal.base import clock, processes
from mandatemarshal.base.config import Config
from mandatemarshal.base.records import Effort, Hold, Role, Route, Usage
from mandatemarshal.hosts.launch import Adapter, Launch, LaunchOutcome, Setback
from mandatemarshal.ledger.database import Ledger

BACK_OFF = (1, 5, 15, 60, 120, 300, 600, 600)
"""Seconds before each new start. Overload is given up after the last; a limit with no known end repeats it."""

_BELIEVED_FOR = 900
"""Seconds for which another launch's limit keeps us from trying. The Owner may since have changed plan or account."""

_TAKING_OVER = (
    "\n\nAn earlier attempt at this task was cut off. Some of its work may be in the folder already: "
    "look at what is there, and finish it."
)


class Wait(NamedTuple):
    """A pause before a launch, for a progress display."""

    until: str
    """A stamp."""
    reason: str
    """In a few words, such as "codex is at its usage limit"."""

    def __str__(self) -> str:
        return f"{self.reason}; waiting until {clock.local(self.until)}"


class RetryingHost:
    """A host that is checked before its first launch (E1), and whose launches outlast its setbacks."""

    def __init__(
        self,
        adapter: Adapter,
        settings: Config,
        wait_until: float | None = None,
        on_wait: Callable[[Wait | None], None] | None = None,
    ) -> None:
        """No wait goes on past `wait_until`. `on_wait` is told of each one, and given None when it ends."""
        self.adapter, self.name, self.settings = adapter, adapter.name, settings
        self.wait_until, self.on_wait = wait_until, on_wait
        self._ready_for: set[bool] = set()

    def require_ready(self, *, read_only: bool) -> None:
        """Refuse if the host could not play such a role. Only success is remembered, as the Owner may mend it."""
        if read_only not in self._ready_for:
            self.adapter.require_ready(read_only=read_only)
            self._ready_for |= {read_only, True}

    def route(self, role: Role, effort: Effort) -> Route:
        self.require_ready(read_only=not role.endswith("implementer"))
        return self.adapter.route(role, effort)

    def launch(self, launch: Launch) -> LaunchOutcome:
        launch = msgspec.structs.replace(launch, writable=self.settings.writable_folders())
        tried: list[LaunchOutcome] = []
        patience = self.settings.max_wait_seconds
        while True:
            waited = self._wait_with_others(launch, patience)
            patience -= waited
            if (tried or waited) and (hold := launch.over_budget(sum(launch.spent, Usage()))):
                return _combined([*tried, LaunchOutcome(hold=hold, commands=[])])
            tried.append(outcome := self.adapter.launch(launch))
            if not outcome.setback or (retry_at := _retry_time(outcome.setback, tried)) is None:
                return _combined(tried)
            if outcome.setback.kind == "limit":
                _note_limit(self.name, retry_at)
            if outcome.setback.kind != "silence":
                if not self._may_wait(retry_at, patience):
                    if outcome.setback.kind == "limit":
                        outcome.hold = self._limited(outcome.setback, retry_at)
                    return _combined(tried)
                patience -= self._wait(launch, retry_at, outcome.setback.kind == "limit")
            if not launch.read_only and not launch.prompt.endswith(_TAKING_OVER):
                launch = msgspec.structs.replace(launch, prompt=launch.prompt + _TAKING_OVER)

    def _wait_with_others(self, launch: Launch, patience: float) -> float:
        """Wait out a limit that another launch met, and return the seconds that took.

        One that ends too late is put to the test instead, since a request that is refused costs nothing.
        """
        waited = 0.0
        while limit := _noted_limit(self.name):
            retry_at, seen_at = limit
            until = min(retry_at, seen_at + _BELIEVED_FOR)
            if until <= time.time() or not self._may_wait(retry_at, patience - waited):
                break
            waited += self._wait(launch, until, is_limit=True)
        return waited

    def _may_wait(self, until: float, patience: float) -> bool:
        return until - time.time() <= patience and (self.wait_until is None or until <= self.wait_until)

    def _wait(self, launch: Launch, until: float, is_limit: bool) -> float:
        state = "is at its usage limit" if is_limit else "is overloaded or out of reach"
        wait, seconds = Wait(clock.stamp(until), f"{self.name} {state}"), max(until - time.time(), 0)
        on_wait = self.on_wait or (lambda _: None)
        on_activity = launch.on_activity or (lambda _: None)
        on_activity(str(wait))
        on_wait(wait)
        try:
            processes.sleep(seconds)
        finally:
            on_wait(None)
        on_activity("starting")
        return seconds

    def _limited(self, setback: Setback, retry_at: float) -> Hold:
        stamp = clock.stamp(retry_at)
        message = (
            f"The {self.name} host is at its usage limit ({setback.said.rstrip('.')}). The next try is due "
            f"{clock.local(stamp)}, which is too long to wait. "
            "Go on then, or the Owner can raise max_wait in config.toml."
        )
        return Hold("HOST_LIMITED", message, retry_at=stamp)


def _retry_time(setback: Setback, tried: list[LaunchOutcome]) -> float | None:
    """When to start again after the last of these attempts, or None to give up."""
    count = sum(1 for outcome in tried if outcome.setback and outcome.setback.kind == setback.kind)
    if setback.kind == "silence":
        return time.time() if count == 1 else None
    if setback.kind == "overload" and count > len(BACK_OFF):
        return None
    # A limit's stated end can be past already, so it too gets at least the back-off.
    return max(setback.ends_at or 0, time.time() + BACK_OFF[min(count, len(BACK_OFF)) - 1])


def _combined(tried: list[LaunchOutcome]) -> LaunchOutcome:
    """The last outcome, with what every attempt cost, ran and printed."""
    shown = [outcome.commands for outcome in tried if outcome.commands is not None]
    return msgspec.structs.replace(
        tried[-1],
        usage=sum((outcome.usage for outcome in tried), Usage()),
        commands=[line for lines in shown for line in lines] if len(shown) == len(tried) else None,
        log="\n".join(outcome.log for outcome in tried),
    )


def limited_until(ledger: Ledger) -> str | None:
    """The stamp at which the latest usage limit that a launch met ends, if it has not yet."""
    until: str | None = ledger.value("SELECT max(retry_at) FROM host_limits WHERE retry_at > ?", clock.stamp())
    return until


def _note_limit(host: str, retry_at: float) -> None:
    with Ledger() as ledger, ledger.write() as tx:
        tx.execute("INSERT OR REPLACE INTO host_limits VALUES (?, ?, ?)", host, clock.stamp(retry_at), tx.at)


def _noted_limit(host: str) -> tuple[float, float] | None:
    """When the host's last known limit ends, and when it was met."""
    with Ledger() as ledger:
        rows = ledger.rows("SELECT retry_at, seen_at FROM host_limits WHERE host = ?", host)
    return (clock.seconds(rows[0][0]), clock.seconds(rows[0][1])) if rows else None
