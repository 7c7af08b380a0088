"""Finds out what is set up, what has been seen working, and what to do about the rest."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from typing import Literal

from mandatemarshal.base import clock, config, home, text
from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import HostName, Record, Role
from mandatemarshal.guard import contracts, heartbeat
from mandatemarshal.hosts import choice, dialect, models, registry
from mandatemarshal.hosts.launch import Host
from mandatemarshal.hosts.settings import entries, files
from mandatemarshal.hosts.settings.entries import NAME
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation, storage, team
from mandatemarshal.sandbox import access, confine
from mandatemarshal.setup import git_hook, installer, probes, successors
from mandatemarshal.setup.successors import Successor
from mandatemarshal.worktree.project import Project

State = Literal["ok", "note", "wrong"]

_LAUNCHED: tuple[Role, ...] = ("fresh-reviewer", "packet-planner", "routine-implementer", "complex-implementer")


class SetupRemark(Record):
    """One thing that `doctor` found or `init` did. Only `wrong` makes either exit 3."""

    subject: str
    state: State
    message: str
    remedy: str | None = None


class HostState(Record):
    program: str | None = None
    configured: bool | None = None
    """Whether our hooks are in its settings. `seen_at` shows whether they run."""
    seen_at: str | None = None
    """When the host itself last ran one."""


class Diagnosis(Record):
    healthy: bool
    hosts: dict[str, HostState]
    findings: list[SetupRemark]
    successors: list[Successor] = []


def examine(ledger: Ledger, project: Project) -> Diagnosis:
    hosts = {host: HostState() for host in SPECS}
    found = _guarded("ledger", _ledger(ledger))
    if found[0].state == "ok":
        found += _guarded("team", _team(ledger))
    found += _guarded("settings", _notifier())
    for host, state in hosts.items():
        found += _guarded(host, _host(project, host, state))
    if all(state.configured is False for state in hosts.values()):
        found.append(SetupRemark("hooks", "wrong", "no host has our hooks", "Run `mandatemarshal init`."))
    found += _guarded("routes", _routes(host for host, state in hosts.items() if state.configured))
    newer: list[Successor] = []
    found += _guarded("routes", _successors(project, newer))
    found += _guarded("machine", _machine(project))
    found += _guarded("project", _project(ledger, project))
    found += _guarded("project", _worktrees(project))
    said: dict[object, SetupRemark] = {}
    for it in found:  # One fault, such as a broken config.toml, stops several looks.
        said.setdefault(it.message if config.path() in it.message else (it.subject, it.message), it)
    found = list(said.values())
    return Diagnosis(all(it.state != "wrong" for it in found), hosts, found, newer)


def hook_obstacles(host: str, top: str) -> list[SetupRemark]:
    """What would keep the hooks that are in a host's settings from running in this project."""
    return _guarded(host, _obstacles(host, top))


def _obstacles(host: str, top: str) -> Iterator[SetupRemark]:
    settings = registry.install(host)
    found = list(settings.obstacles(top))
    # What only older versions stumble on is a note. If the program here is one of them, it reports that itself.
    if all(it.last_version for it in found) and (program := probes.command(host)):
        found += settings.reported_obstacles(program, top)
    yield from (SetupRemark(host, "note" if it.last_version else "wrong", it.fault, it.remedy) for it in found)


def _guarded(subject: str, look: Iterator[SetupRemark]) -> list[SetupRemark]:
    """The findings of one examination. If it fails, that is a finding too, so the others still run."""
    found: list[SetupRemark] = []
    try:
        found.extend(look)
    except (Refusal, OSError) as error:
        refusal = error if isinstance(error, Refusal) else from_os_error(error)
        remedy = refusal.next_step.removeprefix(files.UNCHANGED).strip()
        found.append(SetupRemark(subject, "wrong", refusal.cause, remedy or "Put that right."))
    return found


def _notifier() -> Iterator[SetupRemark]:
    command = config.load().notify
    if isinstance(command, list) and command and not shutil.which(command[0]):
        remedy = f"Correct `notify` in {config.path()}."
        yield SetupRemark("settings", "wrong", f"the notifier {command[0]} is not a program on PATH", remedy)


def _ledger(ledger: Ledger) -> Iterator[SetupRemark]:
    if (fault := ledger.value("PRAGMA quick_check(1)")) not in (None, "ok"):
        yield SetupRemark("ledger", "wrong", f"{ledger.path} is damaged: {fault}", "Restore it from a backup.")
        return
    rules = storage.active(ledger)
    yield SetupRemark("ledger", "ok", f"{len(rules)} active {'rule' if len(rules) == 1 else 'rules'} in {home.path()}")
    for rule in (rule for rule in rules if rule.unreadable):
        yield SetupRemark("ledger", "wrong", f"{rule.kind} {rule.id} cannot be read", "Revoke it and set it again.")
    if os.path.isdir(home.path()) and os.stat(home.path()).st_mode & 0o077:
        yield SetupRemark("ledger", "note", f"other users can reach {home.path()}", "Give it the mode 700.")


def _team(ledger: Ledger) -> Iterator[SetupRemark]:
    membership = team.status(ledger)
    if membership.problem:
        meanwhile = "nothing public goes out" if membership.hold else "this machine goes by its copy"
        state: State = "wrong" if membership.hold else "note"
        yield SetupRemark("team", state, f"{membership.server} cannot be read, so {meanwhile}", membership.problem)
    elif membership.joined:
        yield SetupRemark("team", "ok", f"following {membership.server}")


def _host(project: Project, host: str, state: HostState) -> Iterator[SetupRemark]:
    settings, program = registry.install(host), probes.command(host)
    state.program = program[0] if program else None
    ours = entries.our_handlers(settings.hooks_file())
    state.configured = bool(ours) or settings.has_plugin()
    if not state.configured:
        if program:
            yield SetupRemark(host, "note", "its sessions are not governed", f"Run `mandatemarshal install {host}`.")
        return
    if ours and settings.has_plugin():
        remedy = f"Run `mandatemarshal uninstall {host}`, or remove the plugin."
        yield SetupRemark(host, "wrong", "it has both our hooks and our plugin, so each hook runs twice", remedy)
        return
    yield SetupRemark(host, "ok", f"configured {f'in {settings.hooks_file()}' if ours else 'through the plugin'}")
    if ours:
        yield from _installation(host, ours)
    yield from hook_obstacles(host, project.top)
    yield from _parent(host, project.top)
    switch_on, opened = settings.sandbox(project.top)
    if switch_on:
        yield SetupRemark(
            host, "note", "its sandbox is off, so an agent's commands can write any file of yours", switch_on
        )
    for folder in (folder for folder in opened if _overlaps(folder, home.path())):
        fault = f"its sandbox lets commands write {folder}, and so the rules and receipts"
        yield SetupRemark(host, "wrong", fault, "Take that out of its settings. The MCP tools need no such access.")
    if seen := heartbeat.last_seen(host):
        state.seen_at = max(seen.values())
        so_far = "" if "PreToolUse" in seen else ", though not yet on a tool call"
        yield SetupRemark(
            host, "ok", f"seen running {clock.span(time.time() - clock.seconds(state.seen_at))} ago{so_far}"
        )
    else:
        remedy = f"Start a new {host} session and send a prompt." if program else f"{host} is not on PATH. Install it."
        yield SetupRemark(host, "note", "never seen running", remedy)


def _installation(host: str, ours: list[entries.Placed]) -> Iterator[SetupRemark]:
    settings, again = registry.install(host), f"Run `mandatemarshal install {host}`."
    faults = []
    argv = entries.hook_command(ours[0].handler) or []
    server = entries.our_server(settings.servers_file(), files.load(settings.servers_file()), settings.SERVERS)
    if gone := [path for path in (argv[0], argv[3], *entries.command_of(server)[:1]) if not os.path.exists(path)]:
        faults.append(f"the interpreter or package has moved: {gone[0]} is gone")
    elif fault := probes.hook_fault(argv[:5]):
        faults.append(f"the hook command fails: {fault}")
    faults += _weaknesses(settings, ours)
    if (pinned := entries.pinned_by(ours[0].handler)) != entries.pinned():
        faults.append(f"its hooks keep their rules in {pinned.get(entries.HOME_VARIABLE, 'the usual home folder')}")
    if server is None:
        faults.append(f"our MCP server is not in {settings.servers_file()}")
    elif server.get("enabled") is False:
        yield SetupRemark(host, "wrong", "our MCP server is disabled", f"Enable it in {settings.servers_file()}.")
    yield from (SetupRemark(host, "wrong", fault, again) for fault in faults)
    try:
        stale = [] if faults else installer.install(host, dry_run=True).changes
    except Refusal as refusal:
        yield SetupRemark(host, "note", refusal.cause, "Until that is put right, `install` cannot update it.")
        return
    if stale:
        more = f" and {len(stale) - 1} more" if stale[1:] else ""
        yield SetupRemark(host, "note", f"out of date: {stale[0].path}{more}", again)


def _weaknesses(settings: registry.Install, ours: list[entries.Placed]) -> Iterator[str]:
    """Each way in which our handlers, as they now stand, would miss an event or fail to stop a call."""
    waited_for = [it for it in ours if "--wake" not in entries.command_of(it.handler)]
    wanted = {it.event: it for it in settings.REGISTRATIONS if not it.wakes}
    if lacking := [event for event in wanted if event not in {it.event for it in waited_for}]:
        yield f"it has no hook of ours for {', '.join(lacking)}"
    for event, _, _, matcher, handler in (it for it in waited_for if it.event in wanted):
        changes = [f"a matcher, `{matcher}`"] if matcher not in (None, "", "*", ".*") else []
        changes += [f"`{key}` set" for key in ("if", "once", "async", "asyncRewake") if handler.get(key)]
        if wanted[event].fails_closed:
            timeout = handler.get("timeout")
            if not settings.blocks_on_failure(handler):
                changes.append("nothing that blocks a call when it fails")
            if isinstance(timeout, int | float) and timeout < dialect.TIMEOUT:
                changes.append("a shorter timeout")
        if changes:
            yield f"our {event} hook has {' and '.join(changes)}, so some of what it should see gets past it"


def _parent(host: str, top: str) -> Iterator[SetupRemark]:
    settings, usual = config.load(), registry.install(host).session_route(top)
    wanted = models.route(host, settings.of(host), "parent", settings.effort)
    model = usual.model or str(wanted.model)
    is_wanted = models.is_same(model, wanted.model) or models.is_alias(model, wanted.model)
    if not is_wanted or usual.effort not in (None, wanted.effort):
        chosen = " at ".join(filter(None, (usual.model, usual.effort)))
        fault = f"its sessions start on {chosen}, but only a Parent on {wanted.model} at {wanted.effort} may delegate"
        yield SetupRemark(host, "note", fault, f"Change that, or effort and hosts.{host}.routes.parent in config.toml.")


def _routes(configured: Iterable[str]) -> Iterator[SetupRemark]:
    """Check the routes of the host that we launch roles on, and of those whose own subagents play them."""
    settings = config.load()
    chosen = choice.choose(settings)
    names: list[HostName] = [
        chosen.name,
        *(name for name in configured if name != chosen.name and probes.command(name)),
    ]
    for name in names:
        host: Host = chosen if name == chosen.name else choice.adapter(settings, name)
        wanted = [(role, settings.effort) for role in _LAUNCHED]
        for role, effort in wanted + [(_LAUNCHED[0], paths.effort) for paths in settings.review]:
            try:
                route = host.route(role, effort)
            except Refusal as refusal:
                yield SetupRemark("routes", "wrong", refusal.cause, refusal.next_step)
                continue
            if (host, role, effort) == (chosen, *wanted[0]):
                model = f" with {route.model}" if route.model else ""
                yield SetupRemark("routes", "ok", f"reviews run on {name}{model} at {route.effort} effort")


def _successors(project: Project, found: list[Successor]) -> Iterator[SetupRemark]:
    for host in SPECS:
        found += successors.proposed(host, project.top)
    remedy = "Run `mandatemarshal doctor --adopt-models` if you want that."
    yield from (SetupRemark(it.host, "note", f"it suggests {it}", remedy) for it in found)


def _machine(project: Project) -> Iterator[SetupRemark]:
    if sandbox := confine.available():
        yield SetupRemark("sandbox", "ok", f"checks are confined by {sandbox}")
    else:
        fault = "no sandbox works here, so the MCP tools refuse to run checks"
        yield SetupRemark("sandbox", "wrong", fault, "Install bubblewrap, and allow unprivileged user namespaces.")
    if shutil.which(NAME) is None:
        remedy = f"Add {os.path.dirname(sys.executable)} to PATH."
        yield SetupRemark("program", "note", f"agents cannot run `{NAME}`, which is not on PATH", remedy)
    writable = [tempfile.gettempdir(), *access.cache_folders(), *([project.top] if project.git_dir else [])]
    if folder := next((it for it in writable if os.path.realpath(entries.ENTRY).startswith(it + os.sep)), None):
        fault = f"hooks run outside the sandbox from a copy in {folder}, which agents can write"
        yield SetupRemark(
            "program", "note", fault, "Install it apart, with pipx or `uv tool install`, and install again."
        )


def _project(ledger: Ledger, project: Project) -> Iterator[SetupRemark]:
    if not activation.is_enabled(project):
        yield SetupRemark("project", "note", f"{project.top} is not activated", "Run `mandatemarshal init` there.")
        return
    yield SetupRemark("project", "ok", f"{project.top} is activated")
    if project.git_dir and git_hook.is_installed(project):
        yield SetupRemark("project", "ok", "git's pre-push hook asks the gate")
    elif project.git_dir:
        fault = "with no pre-push hook, a push from inside a script goes unseen"
        yield SetupRemark("project", "note", fault, "Run `mandatemarshal install git`.")
    for rule in contracts.from_base(ledger, project):
        if rule.unreadable:
            yield SetupRemark(
                "project", "wrong", rule.text.removeprefix("Warning: "), "Until then nothing public goes out."
            )


def _worktrees(project: Project) -> Iterator[SetupRemark]:
    """Report worktrees that the pre-push hook misses, activated or not: mandates bind either way."""
    if missed := git_hook.uncovered(project):
        fault = f"git's pre-push hook is installed, but does not see a push from {text.listed(missed)}"
        yield SetupRemark("project", "wrong", fault, git_hook.TO_COVER)


def _overlaps(folder: str, other: str) -> bool:
    paths = [os.path.realpath(os.path.expanduser(path)) for path in (folder, other)]
    return os.path.commonpath(paths) in paths
