"""The `command` host: the Owner's own program, given one JSON request and printing one JSON answer."""

import json

import msgspec

from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.records import Effort, HostName, Role, Route
from mandatemarshal.hosts import models
from mandatemarshal.hosts.attempt import Attempt
from mandatemarshal.hosts.launch import Adapter, Launch, Outcome


def adapter(settings: HostSettings) -> Adapter:
    return Command(settings)


class Command:
    """We cannot see into the program, so its route and commands stay unknown (T2) and it answers for read-only (R4)."""

    name: HostName = "command"

    def __init__(self, settings: HostSettings) -> None:
        self.settings = settings

    def route(self, role: Role, effort: Effort) -> Route:
        return models.route(self.name, self.settings, role, effort)

    def launch(self, launch: Launch) -> Outcome:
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
            if finished.exit_code != 0:
                raise attempt.exited(finished)
            attempt.accept(finished.stdout)
        return attempt.outcome
