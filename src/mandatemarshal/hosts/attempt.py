"""What every start of a host has in common: its environment, its time limit, and the ways in which it is held."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from mandatemarshal.base import documents, identity, processes, text
from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Hold, HostName, Route
from mandatemarshal.hosts.launch import Launch, LaunchOutcome, Setback

QUESTION_TIMEOUT = 60
"""Seconds, for a command that calls no model."""

SILENCE = 900
"""Seconds. A host that reports each step as it goes has hung if it says nothing for so long."""

_CALLERS_OWN = (
    *identity.MARKERS,
    *(name for spec in SPECS.values() for name in (*spec.session_variables, *spec.project_variables)),
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
)
"""Variables that describe the agent or git hook which started us. A fresh role is none of them (R4)."""


def environment() -> dict[str, str]:
    """The variables that a host is started with."""
    return {name: value for name, value in identity.child_environment().items() if name not in _CALLERS_OWN}


def trusted_path() -> str:
    """PATH without its relative entries, which would find a program in the change under review (T3)."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))


class Attempt:
    """One start of a host. A `Refusal` raised while it is `running` stops the child and becomes the hold."""

    def __init__(self, host: HostName, settings: HostSettings, launch: Launch) -> None:
        self.host, self.settings, self.launch = host, settings, launch
        self.outcome = LaunchOutcome()

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        except (Refusal, OSError) as error:
            refusal = error if isinstance(error, Refusal) else from_os_error(error)
            self.outcome.answer, self.outcome.hold = None, Hold(refusal.code, refusal.message)
        finally:
            self.outcome.usage.seconds = round(time.monotonic() - started, 3)
            self.launch.spent.append(self.outcome.usage)

    def run(
        self,
        argv: Sequence[str],
        stdin: str,
        *,
        env: Mapping[str, str] | None = None,
        on_event: Callable[[dict[str, Any]], None] | None = None,
    ) -> processes.Finished:
        """Run the host to its end. `on_event` is given each JSON object that it prints on a line."""
        launch, cwd = self.launch, self.launch.folder
        ours = {identity.ROLE: launch.role, "MANDATEMARSHAL_RUN": launch.subject, "PYTHONDONTWRITEBYTECODE": "1"}
        silence = self.settings.silence or (SILENCE if on_event else None)

        def on_line(line: bytes) -> None:
            self.outcome.log = line.decode(errors="replace")  # If this line stops the launch, it is the one to keep.
            if on_event and (event := json_object(line)):
                on_event(event)

        try:
            finished = processes.run(
                argv,
                cwd=cwd,
                env=environment() | launch.variables | ours | {"PWD": cwd} | dict(env or {}),
                stdin=text.storable(stdin).encode(),
                timeout=self.settings.timeout,
                silence=silence,
                inherit=launch.inherit,
                on_line=on_line,
            )
        except OSError as error:
            raise cannot_start(self.host, f"{error.filename or argv[0]}: {error.strerror}") from error
        self.outcome.log = (finished.stdout + finished.stderr).decode(errors="replace")
        if finished.exit_code is None and finished.seconds < self.settings.timeout:
            self.outcome.setback = Setback("silence")
            raise Refusal(
                "HOST_TIMEOUT",
                f"the {launch.role} printed nothing for {silence:g} seconds and was stopped",
                f"Try again, or the Owner can raise hosts.{self.host}.silence in config.toml.",
            )
        if finished.exit_code is None:
            raise Refusal(
                "HOST_TIMEOUT",
                f"the {launch.role} did not finish within {self.settings.timeout:g} seconds and was stopped",
                f"Try again, or the Owner can raise hosts.{self.host}.timeout in config.toml.",
            )
        return finished

    def tell(self, activity: str) -> None:
        """Pass on what the agent is doing, redacted and cut to one short line."""
        if self.launch.on_activity:
            self.launch.on_activity(text.one_line(text.redact(activity[:1000]))[:120])

    def observe(self, used: Route, *, same_model: bool) -> None:
        """Note a route that the host was seen to use. Any but the requested one ends the launch (R11)."""
        self.outcome.observed = used
        if not same_model or used.effort != self.launch.route.effort:
            raise self.substituted(f"{used.model} at {_effort(used)}")

    def substituted(self, used: str) -> Refusal:
        wanted, role = self.launch.route, self.launch.role
        return Refusal(
            "ROUTE_MISMATCH",
            f"the {role} must be {wanted.model} at {_effort(wanted)}, but {self.host} used {text.one_line(used)}",
            f"The Owner can remove what overrides it in {self.host}'s settings or account, "
            f"or name a route that it does serve under hosts.{self.host}.routes.{role} in config.toml.",
        )

    def unobserved(self, why: str) -> Refusal:
        return Refusal(
            "ROUTE_UNOBSERVED",
            f"{self.host} did not show which model and effort played the {self.launch.role}: {why}",
            "The Owner can put that right, or choose another host in config.toml.",
        )

    def not_isolated(self, how: str) -> Refusal:
        return Refusal(
            "HOST_NOT_ISOLATED",
            f"{self.host} did not keep the {self.launch.role} within its bounds: {text.one_line(how)}",
            f"The Owner can look for a managed setting or a wrapper that overrides {self.host}'s flags.",
        )

    def failed(self, why: str, setback: Setback | None = None) -> Refusal:
        said = text.one_line(text.excerpt(why, 400))
        self.outcome.setback = setback and setback._replace(said=said)
        by_hand = (
            "Try again. If it fails again, the Owner can run that program by hand to check its login and settings."
        )
        return Refusal(
            "HOST_FAILED",
            f"the {self.launch.role} on the {self.host} host failed: {said}",
            "Its service was overloaded or out of reach. Try again later." if setback else by_hand,
        )

    def exited(self, finished: processes.Finished) -> Refusal:
        return self.failed(f"exit {finished.exit_code} {finished.stderr.decode(errors='replace')}")

    def no_answer(self, said: str) -> Refusal:
        what = f"said {text.one_line(text.excerpt(said, 200))!r}" if said.strip() else "said nothing"
        return Refusal(
            "HOST_NO_ANSWER",
            f"the {self.launch.role} was to answer with one JSON object, but {what}",
            "Try again. If it happens again, the Owner can look for a hook that blocks it, or choose another model.",
        )

    def accept(self, said: bytes) -> None:
        """Take this as the answer. Nothing is fished out of prose, which may only be quoting a verdict (R7)."""
        if len(said) > processes.OUTPUT_LIMIT:
            raise self.failed(f"its answer is over the limit of {processes.OUTPUT_LIMIT:,} bytes")
        self.outcome.answer = json_object(said)
        if self.outcome.answer is None:
            raise self.no_answer(said.decode(errors="replace"))


def json_object(content: bytes) -> dict[str, Any] | None:
    """The content as one JSON object with no repeated key, or None if it is anything else."""
    try:
        found = json.loads(content, object_pairs_hook=documents.without_repeats)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def cannot_start(host: HostName, why: str) -> Refusal:
    return Refusal(
        "HOST_UNAVAILABLE",
        f"the {host} host cannot be started: {why}",
        f"The Owner can install it, or name its program as hosts.{host}.command in config.toml.",
    )


def _effort(route: Route) -> str:
    return f"{route.effort} effort" if route.effort else "no set effort"
