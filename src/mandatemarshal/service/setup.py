"""`init`, `install`, `uninstall` and `doctor`: setting up a project and its hosts, and seeing what works."""

from collections.abc import Callable, Sequence

from mandatemarshal.base.records import Record
from mandatemarshal.rules.rule import POLICY_FILE as POLICY_FILE
from mandatemarshal.service.caller import Caller
from mandatemarshal.setup import doctor, git_hook, init, installer, plugin
from mandatemarshal.setup.doctor import Diagnosis as Diagnosis
from mandatemarshal.setup.doctor import Remark as Remark
from mandatemarshal.setup.init import Plan as Plan
from mandatemarshal.setup.installer import Change as Change
from mandatemarshal.setup.installer import Report as Report


class GitHookReport(Record):
    target: str
    dry_run: bool
    changes: list[str]
    todo: list[str]


def plan(caller: Caller, checks: Sequence[str] | None, *, in_file: bool, pre_push: bool) -> Plan:
    """Return what `carry_out` would change, to the Owner. With no `checks`, the project's own are looked for."""
    caller.require_owner("set up a project")
    return init.plan(caller.ledger, caller.workplace(), checks, in_file=in_file, pre_push=pre_push)


def lacks_git_hook(caller: Caller) -> bool:
    """Whether the project is a repository without our pre-push hook."""
    project = caller.project()
    return project.git_dir is not None and not git_hook.is_installed(project)


def carry_out(caller: Caller, agreed: Plan, on_step: Callable[[Remark | str], None]) -> list[Remark]:
    """Make the changes of a plan, as the Owner, and return how each step went."""
    caller.require_owner("set up a project")
    return init.carry_out(caller.ledger, caller.workplace(), agreed, on_step)


def install_host(caller: Caller, host: str, *, dry_run: bool) -> Report:
    """Add the hooks, MCP server, skills and role profiles to a host, as the Owner."""
    caller.require_owner(f"install in {host}")
    return init.install(host, dry_run=dry_run)


def uninstall_host(caller: Caller, host: str, *, dry_run: bool) -> Report:
    """Take them out again, as the Owner."""
    caller.require_owner(f"uninstall from {host}")
    return installer.uninstall(host, dry_run=dry_run)


def install_plugin(caller: Caller, folder: str, *, dry_run: bool) -> Report:
    """Write the same as a plugin, for a host's own installer, as the Owner."""
    caller.require_owner("write the plugin")
    return plugin.write(folder, dry_run=dry_run)


def uninstall_plugin(caller: Caller, folder: str, *, dry_run: bool) -> Report:
    """Remove the plugin's files, as the Owner."""
    caller.require_owner("remove the plugin")
    return plugin.remove(folder, dry_run=dry_run)


def install_git_hook(caller: Caller, *, owner_too: bool = False, dry_run: bool) -> GitHookReport:
    """Add our pre-push hook to the repository, as the Owner, and say which worktrees it does not reach."""
    caller.require_owner("install git's pre-push hook")
    project = caller.workplace()
    changes = git_hook.install(project, owner_too=owner_too, dry_run=dry_run)
    missed = git_hook.uncovered(project, once_installed=True)
    todo = [*(f"Not covered: a push from {top}" for top in missed), git_hook.TO_COVER] if missed else []
    return GitHookReport("git", dry_run, changes, todo)


def uninstall_git_hook(caller: Caller, *, dry_run: bool) -> GitHookReport:
    """Put the repository's pre-push hook back as it was, as the Owner."""
    caller.require_owner("uninstall git's pre-push hook")
    return GitHookReport("git", dry_run, git_hook.uninstall(caller.workplace(), dry_run=dry_run), [])


def examine(caller: Caller) -> Diagnosis:
    """Return what is set up, what has been seen working, and what to do about the rest."""
    return doctor.examine(caller.ledger, caller.project())
