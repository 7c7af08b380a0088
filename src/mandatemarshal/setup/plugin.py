"""Writes our hooks, server, skills and profiles as a local plugin marketplace, for each host's own installer."""

import json
import os
import shlex

from mandatemarshal import __version__
from mandatemarshal.base import config, text
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.settings import entries, files
from mandatemarshal.hosts.settings.entries import NAME
from mandatemarshal.setup import footprint, installer, kit
from mandatemarshal.setup.edits import FileEdit
from mandatemarshal.setup.installer import InstallReport

_DESCRIPTION = "Standing orders that every session knows, and a fresh review of the exact bytes before a push."


def write(folder: str, *, dry_run: bool = False) -> InstallReport:
    folder = os.path.abspath(folder)
    edits = _edits(folder)
    if theirs := [edit.path for edit in edits if not _is_ours(folder, edit)]:
        raise entries.not_ours(text.listed(theirs))
    report = installer.carry_out("plugin", edits, footprint.load(), dry_run=dry_run)
    for host in SPECS:
        report.todo += f"For {host}: {registry.install(host).PLUGIN_STEPS.format(folder=shlex.quote(folder))}".split(
            "\n"
        )
    return report


def remove(folder: str, *, dry_run: bool = False) -> InstallReport:
    folder = os.path.abspath(folder)
    edits = [edit._replace(after=None) for edit in _edits(folder) if _is_ours(folder, edit)]
    report = installer.carry_out("plugin", edits, footprint.load(), dry_run=dry_run)
    report.todo.append("A host that has installed the plugin keeps its own copy: remove it there too.")
    return report


def _edits(folder: str) -> list[FileEdit]:
    paths = {os.path.join(folder, name): content for name, content in _contents().items()}
    return [FileEdit(path, files.read(path), content) for path, content in paths.items()]


def _is_ours(folder: str, edit: FileEdit) -> bool:
    """Whether we may replace a file. JSON has no room for a seal, so there the marketplace's name decides."""
    if edit.before is None:
        return True
    if edit.path.endswith(".json"):
        indexes = (files.load(os.path.join(folder, registry.install(host).MARKETPLACE)) for host in SPECS)
        return {index.get("name") for index in indexes if index} == {NAME}
    return kit.is_untouched(edit.before)


def _contents() -> dict[str, str]:
    settings = config.load()
    author = {"name": "MandateMarshal"}
    about = {"name": NAME, "version": __version__, "description": _DESCRIPTION, "author": author, "license": "MIT"}
    documents: dict[str, entries.Entry | str] = {}
    for host in SPECS:
        own = registry.install(host)
        documents[own.MARKETPLACE], held = own.plugin(about, kit.skills(host, settings) | kit.profiles(host, settings))
        documents |= {f"{host}/{path}": content for path, content in held.items()}
    return {path: it if isinstance(it, str) else json.dumps(it, indent=2) + "\n" for path, it in documents.items()}
