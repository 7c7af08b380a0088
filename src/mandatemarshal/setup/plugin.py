"""The same hooks, server, skills and profiles as a local marketplace, which each host's own installer takes."""

import json
import os
import shlex

from mandatemarshal import __version__
from mandatemarshal.base import config, text
from mandatemarshal.hosts.codex import install
from mandatemarshal.hosts.install import entries, files
from mandatemarshal.hosts.install.entries import NAME
from mandatemarshal.hosts.install.files import Edit
from mandatemarshal.setup import footprint, installer, kit
from mandatemarshal.setup.installer import Report

_DESCRIPTION = "Standing orders that every session knows, and a fresh review of the exact bytes before a push."
_MARKET = ".claude-plugin/marketplace.json"


def write(folder: str, *, dry_run: bool = False) -> Report:
    folder = os.path.abspath(folder)
    edits = _edits(folder)
    if theirs := [edit.path for edit in edits if not _is_ours(folder, edit)]:
        raise entries.not_ours(text.listed(theirs))
    report = installer.carry_out("plugin", edits, footprint.load(), dry_run=dry_run)
    for host, verb in (("claude", "install"), ("codex", "add")):
        steps = f"{host} plugin marketplace add {shlex.quote(folder)} && {host} plugin {verb} {NAME}@{NAME}"
        report.todo.append(f"For {host}: {steps}")
    report.todo.append("Codex then asks you to trust the hooks. It takes no role profiles from a plugin.")
    return report


def remove(folder: str, *, dry_run: bool = False) -> Report:
    folder = os.path.abspath(folder)
    edits = [edit._replace(after=None) for edit in _edits(folder) if _is_ours(folder, edit)]
    report = installer.carry_out("plugin", edits, footprint.load(), dry_run=dry_run)
    report.todo.append("A host that has installed the plugin keeps its own copy: remove it there too.")
    return report


def _edits(folder: str) -> list[Edit]:
    paths = {os.path.join(folder, name): content for name, content in _contents().items()}
    return [Edit(path, files.read(path), content) for path, content in paths.items()]


def _is_ours(folder: str, edit: Edit) -> bool:
    """JSON has no room for a seal, so there the marketplace's name vouches for the file."""
    if edit.before is None:
        return True
    if edit.path.endswith(".json"):
        return files.load(os.path.join(folder, _MARKET)).get("name") == NAME
    return kit.is_untouched(edit.before)


def _contents() -> dict[str, str]:
    settings = config.load()
    author = {"name": "MandateMarshal"}
    about = {"name": NAME, "version": __version__, "description": _DESCRIPTION, "author": author, "license": "MIT"}
    market = {"name": NAME, "owner": author, "description": _DESCRIPTION}
    documents = {
        _MARKET: market | {"plugins": [{"name": NAME, "source": "./claude"}]},
        "claude/.claude-plugin/plugin.json": about,
        "claude/hooks/hooks.json": {"hooks": entries.groups("claude")},
        "claude/.mcp.json": {"mcpServers": {NAME: entries.server()}},
        ".agents/plugins/marketplace.json": {
            "name": NAME,
            "plugins": [{"name": NAME, "source": {"source": "local", "path": "./codex"}}],
        },
        "codex/.codex-plugin/plugin.json": about | {"skills": "./skills/", "mcpServers": "./.mcp.json"},
        "codex/hooks/hooks.json": {"hooks": entries.groups("codex")},
        "codex/.mcp.json": {"mcpServers": {NAME: install.server(files.load(install.servers_file()))}},
    }
    kits = {
        "claude": kit.skills("claude", settings) | kit.profiles("claude", settings),
        "codex": kit.skills("codex", settings),
    }
    written = {f"{host}/{name}": content for host, made in kits.items() for name, content in made.items()}
    return {name: json.dumps(document, indent=2) + "\n" for name, document in documents.items()} | written
