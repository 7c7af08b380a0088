"""Finds the default routes that a host has moved on from, and adopts their successors when the Owner says so (R11)."""

import re

import msgspec

from mandatemarshal.base import config, home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record, Role, Route
from mandatemarshal.hosts import choice, models, registry
from mandatemarshal.hosts.settings import files, toml_text
from mandatemarshal.setup import edits, installer, probes

_ROLES: tuple[Role, ...] = ("parent", "fresh-reviewer", "routine-implementer", "complex-implementer")


class Successor(Record):
    host: str
    role: Role
    old: str
    new: str
    reason: str

    def __str__(self) -> str:
        return f"{self.new} in place of {self.old} for the {self.role}: {self.reason}"


def proposed(host: str, top: str) -> list[Successor]:
    """The changes that a host's catalogue suggests. A model that the Owner has chosen is left alone."""
    if probes.command(host) is None:
        return []
    settings = config.load()
    adapter, own = choice.adapter(settings, host), settings.of(host)
    named = {models.plain_name(old): models.plain_name(new) for old, new in adapter.successors().items()}
    stock = None if registry.install(host).session_route(top).model else adapter.stock_model()
    found = []
    for role in _ROLES:
        chosen, old = own.routes.get(role, Route()), str(models.table(host).routes[role].model)
        if chosen.model or (role == "fresh-reviewer" and own.profile):
            continue
        if role == "parent" and stock and not models.is_same(stock, old):
            reason = f"{host} starts its sessions on it, and only the Parent's model may delegate"
            found.append(Successor(host, role, old, models.plain_name(stock), reason))
        elif old in named:
            found.append(Successor(host, role, old, named[old], f"{host} marks the older one as legacy"))
    return [successor for successor in found if _is_offered(settings, successor)]


def _is_offered(settings: config.Config, successor: Successor) -> bool:
    """Whether the new model takes the role's effort, which is never changed to suit it."""
    own = settings.of(successor.host)
    route = Route(successor.new, own.routes.get(successor.role, Route()).effort)
    changed = msgspec.structs.replace(own, routes={successor.role: route})
    adapter = choice.adapter(msgspec.structs.replace(settings, hosts={successor.host: changed}), successor.host)
    try:
        adapter.route(successor.role, settings.effort)
    except Refusal:
        return False
    return True


def adopt(successors: list[Successor]) -> None:
    """Write these routes into `config.toml`, and bring the installed role profiles into line."""
    home.folder()
    before = files.read(config.path())
    document = files.load(config.path())
    tables: dict[toml_text.Key, object] = {}
    for successor in successors:
        key = ("hosts", successor.host, "routes", successor.role)
        tables[key] = files.section(config.path(), document, *key) | {"model": successor.new}

    def reinstall() -> None:
        config.load()  # If the result does not load, the file is put back.
        for host in filter(installer.is_installed, {successor.host for successor in successors}):
            installer.install(host)

    after = toml_text.rewrite(re.sub(r"\r(?!\n)", "\n", before or ""), tables)  # TOML has no line end of CR alone.
    edits.apply([edits.FileEdit(config.path(), before, after)], then=reinstall)
