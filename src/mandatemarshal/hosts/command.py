"""The `command` host: the Owner's own program, given one JSON request and printing one JSON answer."""

import json
import time

import msgspec

from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.records import Effort, HostName, Role, Route
from mandatemarshal.hosts import models
from mandatemarshal.hosts.attempt import Attempt, json_object
from mandatemarshal.hosts.launch import Adapter, Launch, LaunchOutcome, Setback

_LIMITED = 75
"""The exit code that reports a usage limit: `EX_TEMPFAIL`."""
_YEAR = 366 * 86400


def adapter(settings: HostSettings) -> Adapter:
    return CommandAdapter(settings)


class CommandAdapter:
    """Runs the Owner's program. Its route and commands stay unknown (T2), and it must keep itself read-only (R4)."""

    name: HostName = "command"

    def __init__(self, settings: HostSettings) -> None:
        self.settings = settings

    def require_ready(self, *, read_only: bool) -> None:
        """Refuse nothing: only a launch shows whether the Owner's program works."""

    def spelling(self, model: str) -> str:
        return model

    def successors(self) -> dict[str, str]:
        return {}

    def stock_model(self) -> str | None:
        return None

    def route(self, role: Role, effort: Effort) -> Route:
        return models.route(self.name, self.settings, role, effort)

    def launch(self, launch: Launch) -> LaunchOutcome:
        request = {
            "role": launch.role,
            "runId": launch.subject,
            "route": launch.route,
            "prompt": launch.prompt,
            "resultSchema": launch.result_schema,
            **launch.request,
        }
        attempt = Attempt(self.name, self.settings, launch)
        with attempt.running():
            finished = attempt.run(self.settings.command, json.dumps(msgspec.to_builtins(request)) + "\n")
            match finished.exit_code == _LIMITED and json_object(finished.stdout):
                case {"retryAfter": int(seconds) | float(seconds)} if seconds >= 0:
                    raise attempt.failed(
                        f"retry after {min(seconds, _YEAR):g} seconds",
                        Setback("limit", time.time() + min(seconds, _YEAR)),
                    )
            if finished.exit_code != 0:
                raise attempt.exited(finished)
            attempt.accept(finished.stdout)
        return attempt.outcome
