"""`init`, `install`, `uninstall` and `doctor`: setting up a project and its hosts, and seeing what works."""

from collections.abc import Callable, Sequence

from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Record
from mandatemarshal.rules.rule import POLICY_FILE as POLICY_FILE
from mandatemarshal.service.caller import Caller
from mandatemarshal.setup import doctor, git_hook, init, installer, plugin, removal, successors, unguarded
from mandatemarshal.setup.doctor import Diagnosis as Diagnosis
from mandatemarshal.setup.doctor import SetupRemark as SetupRemark
from mandatemarshal.setup.init import Plan as Plan
from mandatemarshal.setup.installer import FileChange as FileChange
from mandatemarshal.setup.installer import InstallReport as InstallReport
from mandatemarshal.setup.removal import Removal as Removal
from mandatemarshal.setup.successors import Successor as Successor
from mandatemarshal.setup.unguarded import Alert as Alert


class GitHookReport(Record):
    target: str
    dry_run: bool
    changes: list[str]
    todo: list[str]


def plan(
    caller: Caller,
    checks: Sequence[str] | None,
    *,
    in_file: bool,
    pre_push: bool | None,
    adopt_models: bool = False,
    keep_tests: bool = False,
) -> Plan:
    """Return what `carry_out` would change, to the Owner. With no `checks`, the project's own are looked for."""
    caller.require_owner("set up a project")
    project = caller.workplace()
    return init.plan(
        caller.ledger,
        project,
        checks,
        in_file=in_file,
        pre_push=pre_push,
        adopt_models=adopt_models,
        keep_tests=keep_tests,
    )


def can_start_work(steps: Sequence[SetupRemark]) -> bool:
    """Whether these steps left the project with a check, and with a host that can be launched."""
    return all(step.subject not in (init.NO_CHECK, init.NO_LAUNCH) for step in steps)


def carry_out(caller: Caller, agreed: Plan, on_step: Callable[[SetupRemark | str], None]) -> list[SetupRemark]:
    """Make the changes of a plan, as the Owner, and return how each step went."""
    caller.require_owner("set up a project")
    return init.carry_out(caller.ledger, caller.workplace(), agreed, on_step)


def install_host(caller: Caller, host: str, *, dry_run: bool) -> InstallReport:
    """Add the hooks, MCP server, skills and role profiles to a host, as the Owner."""
    caller.require_owner(f"install in {host}")
    return init.install(host, dry_run=dry_run)


def uninstall_host(caller: Caller, host: str, *, dry_run: bool) -> InstallReport:
    """Take them out again, as the Owner."""
    caller.require_owner(f"uninstall from {host}")
    return installer.uninstall(host, dry_run=dry_run)


def install_plugin(caller: Caller, folder: str, *, dry_run: bool) -> InstallReport:
    """Write the same as a plugin, for a host's own installer, as the Owner."""
    caller.require_owner("write the plugin")
    return plugin.write(folder, dry_run=dry_run)


def uninstall_plugin(caller: Caller, folder: str, *, dry_run: bool) -> InstallReport:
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


def uninstall_everything(caller: Caller, *, dry_run: bool) -> Removal:
    """Undo every install, in the hosts and in every repository, as the Owner."""
    caller.require_owner("uninstall")
    return removal.everything(caller.project(), dry_run=dry_run)


def adopt_models(caller: Caller) -> list[Successor]:
    """Route each role to the newer model that its host suggests, as the Owner, and return the changes."""
    caller.require_owner("choose the models")
    newer = [successor for host in SPECS for successor in successors.proposed(host, caller.project().top)]
    if newer:
        successors.adopt(newer)
    return newer


def guard_alert(caller: Caller, mends: bool) -> Alert | None:
    """Return why an MCP client's session has no guard, if so. Our hooks may then not be running to say it."""
    if caller.remote or caller.host not in SPECS:
        return None
    return unguarded.for_session(caller.host, caller.folder, mends=mends)


def examine(caller: Caller) -> Diagnosis:
    """Return what is set up, what has been seen working, and what to do about the rest."""
    return doctor.examine(caller.ledger, caller.project())
