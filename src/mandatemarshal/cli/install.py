"""`install` and `uninstall`: a host's hooks, tools, skills and profiles, the plugin, and git's pre-push hook."""

from argparse import Namespace

from mandatemarshal.base.host_specs import SPECS, HostSpec
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Command, Reply, argument, command
from mandatemarshal.cli.output import from_home
from mandatemarshal.service import setup
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.setup import FileChange, InstallReport

_DRY_RUN = argument("--dry-run", action="store_true", help="show what would change, and stop")
_FOLDER = argument("folder", help="where the plugin and its marketplace files are")


def _install_host(spec: HostSpec) -> Command:
    def install(caller: Caller, arguments: Namespace) -> Reply:
        return _reply(setup.install_host(caller, spec.name, dry_run=arguments.dry_run))

    install.__doc__ = f"""Add the hooks, MCP server, skills and role profiles to {spec.title}, for all your projects.

    Other settings stay as they are. Run it again after an upgrade or a change to config.toml.
    """
    return command(f"install {spec.name}", _DRY_RUN, example=f"install {spec.name} --dry-run", owner=True)(install)


def _uninstall_host(spec: HostSpec) -> Command:
    def uninstall(caller: Caller, arguments: Namespace) -> Reply:
        return _reply(setup.uninstall_host(caller, spec.name, dry_run=arguments.dry_run))

    uninstall.__doc__ = f"Take out of {spec.title} all that `install` put in. Rules and receipts are kept."
    return command(f"uninstall {spec.name}", _DRY_RUN, example=f"uninstall {spec.name}", owner=True)(uninstall)


COMMANDS = [declare(spec) for declare in (_install_host, _uninstall_host) for spec in SPECS.values()]


@command(
    "install git",
    argument("--owner-too", action="store_true", help="check your own pushes as well as agents'"),
    _DRY_RUN,
    example="install git",
    owner=True,
)
def install_git(caller: Caller, arguments: Namespace) -> Reply:
    """Add a pre-push hook to this repository, beside any that it has.

    Git tells it exactly what is about to be sent, so it also sees a push that a script makes.
    """
    return _git_reply(setup.install_git_hook(caller, owner_too=arguments.owner_too, dry_run=arguments.dry_run))


@command("install plugin", _FOLDER, _DRY_RUN, example="install plugin ~/mandatemarshal-plugin", owner=True)
def install_plugin(caller: Caller, arguments: Namespace) -> Reply:
    """Write it all as a plugin, for a host's own installer.

    The plugin has this machine's paths in it. Use it in place of `install HOST`.
    """
    return _reply(setup.install_plugin(caller, arguments.folder, dry_run=arguments.dry_run))


@command("uninstall all", _DRY_RUN, example="uninstall --dry-run", owner=True)
def uninstall_all(caller: Caller, arguments: Namespace) -> Reply:
    """Undo every install: in the hosts, in every repository, and the plugin's files.

    Rules and receipts are kept. Exit 3 if something could not be undone.
    """
    removal = setup.uninstall_everything(caller, dry_run=arguments.dry_run)
    done = [_change_table(removal.changes, removal.dry_run), *(f"git: {change}" for change in removal.git)]
    lines = [*filter(None, done)] or ["Nothing to change."]
    lines += [*removal.todo, *(f"Not undone: {failure}" for failure in removal.failures)]
    return Reply(removal, lambda: from_home("\n".join(lines)), HELD if removal.failures else DONE)


@command("uninstall git", _DRY_RUN, example="uninstall git", owner=True)
def uninstall_git(caller: Caller, arguments: Namespace) -> Reply:
    """Put this repository's pre-push hook back as it was."""
    return _git_reply(setup.uninstall_git_hook(caller, dry_run=arguments.dry_run))


@command("uninstall plugin", _FOLDER, _DRY_RUN, example="uninstall plugin ~/mandatemarshal-plugin", owner=True)
def uninstall_plugin(caller: Caller, arguments: Namespace) -> Reply:
    """Remove the files that `install plugin` wrote."""
    return _reply(setup.uninstall_plugin(caller, arguments.folder, dry_run=arguments.dry_run))


def change_rows(changes: list[FileChange]) -> list[tuple[str, str]]:
    """Return one row for each settings file, and one for each folder of skills or profiles."""
    alike: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        cut = max(
            change.path.rfind(part) + len(part) if part in change.path else 0 for part in ("/agents/", "/skills/")
        )
        alike.setdefault((change.action, change.path[: cut or None]), []).append(change.path)
    return [
        (action, paths[0] if len(paths) == 1 else f"{folder}mandatemarshal* ({len(paths)} files)")
        for (action, folder), paths in alike.items()
    ]


def _change_table(changes: list[FileChange], dry_run: bool) -> str:
    rows = [(f"would {action}" if dry_run else f"{action}d", what) for action, what in change_rows(changes)]
    return from_home(output.table(rows))


def _reply(report: InstallReport) -> Reply:
    table = _change_table(report.changes, report.dry_run)
    return Reply(report, lambda: "\n".join([table or "Nothing to change.", *report.todo]))


def _git_reply(report: setup.GitHookReport) -> Reply:
    heading = "Would change:" if report.dry_run else "Changed:"
    lines = [heading, *(f"  {change}" for change in report.changes)] if report.changes else ["Nothing to change."]
    return Reply(report, lambda: "\n".join([*lines, *report.todo]))
