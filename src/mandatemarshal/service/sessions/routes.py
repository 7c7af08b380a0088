"""Compares the model and effort that a host shows with those that the Owner chose (R11).

What the host does not show stays unknown, and is no mismatch (T2).
"""

import os

from mandatemarshal.base import config
from mandatemarshal.base.records import Role, Route
from mandatemarshal.hosts import models, registry
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.runs.run import LaunchRecord
from mandatemarshal.service.sessions import roles


def launch_record(payload: Payload, role: Role) -> LaunchRecord:
    """The record of this hook's caller as a role in a run, with any mismatch as its failure."""
    wanted, seen = _wanted(payload, role), _seen(payload)
    thread = payload.subagent or payload.session
    observed = None if seen == Route() else seen
    return LaunchRecord(
        role, payload.host, "witnessed", wanted, observed, thread, failure=models.mismatch(role, wanted, seen)
    )


def spawn_mismatch(payload: Payload, role: Role) -> str | None:
    """How the profile, or the arguments of the call that starts it, would put a role on another route."""
    settings, host = config.load(), payload.host
    profiles = models.agents(host, settings.of(host), settings.effort)
    own = next((each.route for each in profiles if each.name == roles.profile_name(payload.spawns)), Route())
    model, effort = payload.spawn_route
    wanted = _wanted(payload, role)
    # An alias is resolved by the host, so only the subagent's own hooks can show what it meant.
    asked = Route(None if model and models.is_alias(model, wanted.model) else model, effort)
    return models.mismatch(role, wanted, own) or models.mismatch(role, wanted, asked)


def _wanted(payload: Payload, role: Role) -> Route:
    settings, host = config.load(), payload.host
    return models.route(host, settings.of(host), role, settings.effort)


def _seen(payload: Payload) -> Route:
    model = payload.model and models.plain_name(payload.model)
    effort = payload.effort
    if effort is None and payload.transcript and os.path.isfile(payload.transcript):
        effort = registry.hooks(payload.host).effort(payload.transcript)
    return Route(model, effort)
