"""Installs into a host and uninstalls. Every file is read and judged before the first is written."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal

from mandatemarshal.base import config, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Record
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.settings import entries, files
from mandatemarshal.setup import footprint, kit
from mandatemarshal.setup.edits import FileEdit, apply, missing_folders, require_writable
from mandatemarshal.setup.footprint import Footprint


class FileChange(Record):
    path: str
    action: Literal["create", "change", "remove"]


class InstallReport(Record):
    target: str
    dry_run: bool
    changes: list[FileChange]
    todo: list[str]
    """What is left for the Owner to do."""


def install(host: str, *, dry_run: bool = False) -> InstallReport:
    settings, record = registry.install(host), footprint.load()
    if settings.has_plugin():
        cause = f"{host} has the MandateMarshal plugin, and with both every hook would run twice"
        raise Refusal("INSTALL_HAS_PLUGIN", cause, f"Keep the plugin, or remove it in {host} and try again.")
    edits = [*_kit_edits(host, SPECS[host].folder()), *_with_entries(settings, record)]
    return carry_out(host, edits, record, dry_run=dry_run)


def is_installed(host: str) -> bool:
    return bool(entries.our_handlers(registry.install(host).hooks_file()))


def rewrite_entries(host: str, *, dry_run: bool) -> bool:
    """Write our hooks and server afresh and return True, if it was this very program that installed them."""
    settings, record = registry.install(host), footprint.load()
    for placed in entries.our_handlers(settings.hooks_file()):
        started_as = (entries.hook_command(placed.handler) or [])[: len(entries.program(host))]
        if started_as != entries.program(host) or entries.pinned_by(placed.handler) != entries.pinned():
            return False
    carry_out(host, _with_entries(settings, record), record, dry_run=dry_run)
    return True


def uninstall(host: str, *, dry_run: bool = False) -> InstallReport:
    settings, record = registry.install(host), footprint.load()
    found = {path: files.read(path) or "" for path in kit.present(SPECS[host].folder())}
    removals = [FileEdit(path, content, None) for path, content in found.items() if kit.is_untouched(content)]
    report = carry_out(host, [*_without_entries(settings, record), *removals], record, dry_run=dry_run)
    edited = [path for path, content in found.items() if kit.is_sealed(content) and not kit.is_untouched(content)]
    report.todo += [f"{path} was edited, so it stays. Remove it if you have no use for it." for path in edited]
    return report


def carry_out(target: str, edits: Sequence[FileEdit], record: Footprint, *, dry_run: bool) -> InstallReport:
    """Make the edits that change something, and note in `record` what they create."""
    edits = [edit for edit in edits if edit.before != edit.after]
    require_writable(edits)
    if edits and not dry_run:
        for edit in edits:
            if edit.before is None:
                record.made |= {os.path.realpath(edit.path), *missing_folders(edit.path)}
        apply(edits, then=record.save)
        record.tidy([edit.path for edit in edits if edit.after is None])
    return InstallReport(target, dry_run, [FileChange(edit.path, edit.action) for edit in edits], [])


def _kit_edits(host: str, folder: str) -> list[FileEdit]:
    settings = config.load()
    made = kit.skills(host, settings) | kit.profiles(host, settings)
    wanted = {os.path.join(folder, name): content for name, content in made.items()}
    found = {path: content for path in (*wanted, *kit.present(folder)) if (content := files.read(path)) is not None}
    if theirs := [path for path in wanted if path in found and not kit.is_untouched(found[path])]:
        raise entries.not_ours(text.listed(theirs))
    retired = [path for path, content in found.items() if path not in wanted and kit.is_untouched(content)]
    return [FileEdit(path, found.get(path), wanted.get(path)) for path in (*wanted, *retired)]


def _with_entries(settings: registry.Install, record: Footprint) -> list[FileEdit]:
    found, texts = _read(settings)
    installed = settings.edited(texts, installing=True)
    clean, stripped = (settings.edited(version, installing=False) for version in (texts, installed))
    for path, original in found.items():
        if original is not None and clean[path] == texts[path]:
            record.remember(path, original, stripped[path])
    return [FileEdit(path, found[path], installed[path]) for path in found]


def _without_entries(settings: registry.Install, record: Footprint) -> Iterator[FileEdit]:
    found, texts = _read(settings)
    for path, stripped in settings.edited(texts, installing=False).items():
        if stripped != texts[path]:
            is_empty_again = os.path.realpath(path) in record.made and not stripped.strip("{} \r\n")
            yield FileEdit(path, found[path], None if is_empty_again else record.restored(path, stripped))


def _read(settings: registry.Install) -> tuple[dict[str, str | None], dict[str, str]]:
    found = {path: files.read(path) for path in (settings.hooks_file(), settings.servers_file())}
    return found, {path: files.or_empty(path, content) for path, content in found.items()}
