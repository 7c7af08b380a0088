"""Installs into a host and uninstalls. Every file is read and judged before the first is written."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, Protocol

from mandatemarshal.base import config, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Record, Route
from mandatemarshal.hosts.claude import install as claude_install
from mandatemarshal.hosts.codex import install as codex_install
from mandatemarshal.hosts.install import entries, files
from mandatemarshal.hosts.install.entries import Target
from mandatemarshal.hosts.install.files import Edit
from mandatemarshal.setup import footprint, kit
from mandatemarshal.setup.footprint import Footprint


class Settings(Protocol):
    """One host's settings: the modules `claude` and `codex`."""

    SERVERS: str

    def folder(self) -> str: ...
    def hooks_file(self) -> str: ...
    def servers_file(self) -> str: ...
    def edited(self, texts: Mapping[str, str], *, installing: bool) -> dict[str, str]: ...
    def has_plugin(self) -> bool: ...
    def obstacles(self, top: str) -> Iterator[tuple[str, str]]: ...
    def session_route(self, top: str) -> Route: ...
    def sandbox(self, top: str) -> tuple[str | None, list[str]]: ...


HOSTS: dict[Target, Settings] = {"claude": claude_install, "codex": codex_install}


class Change(Record):
    path: str
    action: Literal["create", "change", "remove"]


class Report(Record):
    target: str
    dry_run: bool
    changes: list[Change]
    todo: list[str]
    """What is left for the Owner to do."""


def install(host: Target, *, dry_run: bool = False) -> Report:
    settings, left = HOSTS[host], footprint.load()
    if settings.has_plugin():
        cause = f"{host} has the MandateMarshal plugin, and with both every hook would run twice"
        raise Refusal("INSTALL_HAS_PLUGIN", cause, f"Keep the plugin, or remove it in {host} and try again.")
    edits = [*_kit_edits(host, settings.folder()), *_with_entries(settings, left)]
    return carry_out(host, edits, left, dry_run=dry_run)


def uninstall(host: Target, *, dry_run: bool = False) -> Report:
    settings, left = HOSTS[host], footprint.load()
    found = {path: files.read(path) or "" for path in kit.present(settings.folder())}
    removals = [Edit(path, content, None) for path, content in found.items() if kit.is_untouched(content)]
    report = carry_out(host, [*_without_entries(settings, left), *removals], left, dry_run=dry_run)
    edited = [path for path, content in found.items() if kit.is_sealed(content) and not kit.is_untouched(content)]
    report.todo += [f"{path} was edited, so it stays. Remove it if you have no use for it." for path in edited]
    return report


def carry_out(target: str, edits: Sequence[Edit], left: Footprint, *, dry_run: bool) -> Report:
    edits = [edit for edit in edits if edit.before != edit.after]
    files.require_writable(edits)
    if edits and not dry_run:
        for edit in edits:
            if edit.before is None:
                left.made |= {os.path.realpath(edit.path), *files.missing_folders(edit.path)}
        files.apply(edits, then=left.save)
        left.tidy([edit.path for edit in edits if edit.after is None])
    return Report(target, dry_run, [Change(edit.path, edit.action) for edit in edits], [])


def _kit_edits(host: Target, folder: str) -> list[Edit]:
    settings = config.load()
    made = kit.skills(host, settings) | kit.profiles(host, settings)
    wanted = {os.path.join(folder, name): content for name, content in made.items()}
    found = {path: content for path in (*wanted, *kit.present(folder)) if (content := files.read(path)) is not None}
    if theirs := [path for path in wanted if path in found and not kit.is_untouched(found[path])]:
        raise entries.not_ours(text.listed(theirs))
    retired = [path for path, content in found.items() if path not in wanted and kit.is_untouched(content)]
    return [Edit(path, found.get(path), wanted.get(path)) for path in (*wanted, *retired)]


def _with_entries(settings: Settings, left: Footprint) -> list[Edit]:
    found, texts = _read(settings)
    installed = settings.edited(texts, installing=True)
    clean, stripped = (settings.edited(version, installing=False) for version in (texts, installed))
    for path, original in found.items():
        if original is not None and clean[path] == texts[path]:
            left.note(path, original, stripped[path])
    return [Edit(path, found[path], installed[path]) for path in found]


def _without_entries(settings: Settings, left: Footprint) -> Iterator[Edit]:
    found, texts = _read(settings)
    for path, stripped in settings.edited(texts, installing=False).items():
        if stripped != texts[path]:
            is_spent = os.path.realpath(path) in left.made and not stripped.strip("{} \r\n")
            yield Edit(path, found[path], None if is_spent else left.mended(path, stripped))


def _read(settings: Settings) -> tuple[dict[str, str | None], dict[str, str]]:
    found = {path: files.read(path) for path in (settings.hooks_file(), settings.servers_file())}
    return found, {path: files.or_empty(path, content) for path, content in found.items()}
