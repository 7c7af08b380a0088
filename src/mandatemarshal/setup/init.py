"""Sets a project up: the hosts, activation and the checks, with proof that each of them works."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import tomlkit

from mandatemarshal.base import config, documents, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.records import Record
from mandatemarshal.checks import discovery, running
from mandatemarshal.checks.runner import Runner
from mandatemarshal.checks.running import CheckResult, CheckSpec
from mandatemarshal.checks.trials import names_tests
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.guard import heartbeat
from mandatemarshal.hosts import choice, registry
from mandatemarshal.hosts.settings import entries
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activating, activation, drafting, issuing, policy
from mandatemarshal.rules.rule import POLICY_FILE
from mandatemarshal.setup import doctor, git_hook, installer, probes, successors
from mandatemarshal.setup.doctor import SetupRemark
from mandatemarshal.setup.installer import FileChange, InstallReport
from mandatemarshal.setup.successors import Successor
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import Project, locate
from mandatemarshal.worktree.store import Store

NO_CHECK, NO_LAUNCH = "no-check", "no-launch"
"""The subjects of the remarks after which `work` is not worth trying yet."""

_TRACE = "init"


class Plan(Record):
    project: str
    hosts: dict[str, list[FileChange]]
    activates: bool
    checks: list[str]
    """To be tried, and kept if they pass."""
    standing_checks: list[str]
    """The project has these already, so they are only tried."""
    keeps_checks_in: Literal["contract", "file"]
    pre_push: list[str]
    """What changes for git's hook."""
    pre_push_if_agreed: list[str] = []
    """The same for a hook outside `.git/hooks`, which may be committed or shared, and so takes a yes of its own."""
    successors: list[Successor] = []
    """Models to adopt."""
    successors_if_agreed: list[Successor] = []
    left_out: list[SetupRemark] = []
    """What cannot be set up, and why."""
    keeps_tests: bool = False
    """Whether to add a contract that leaves a change which breaks existing tests to the Owner."""
    offers_to_keep_tests: bool = False


def install(host: str, *, dry_run: bool) -> InstallReport:
    """Install in a host, and list what the Owner must still do before its sessions are governed."""
    report = installer.install(host, dry_run=dry_run)
    if probes.command(host) is None:
        report.todo.append(f"{host} is not on PATH. These settings take effect once it is installed.")
    elif report.changes and not dry_run:
        report.todo.append(f"Restart {host}: a session that is already open does not have these.")
    if entries.pinned():
        report.todo.append(f"Export {entries.HOME_VARIABLE} where you start {host}, for the commands that agents run.")
    if not dry_run:
        report.todo += [f"But {it.message}. {it.remedy}" for it in doctor.hook_obstacles(host, locate(os.getcwd()).top)]
    return report


def plan(
    ledger: Ledger,
    project: Project,
    given: Sequence[str] | None,
    *,
    in_file: bool,
    pre_push: bool | None,
    adopt_models: bool = False,
    keep_tests: bool = False,
) -> Plan:
    """Work out what to change, refusing now what would be refused halfway.

    With no checks `given`, a project that has some keeps them. With `pre_push` unset, where the hook lies decides.
    """
    if project.top in (os.path.realpath(os.path.expanduser("~")), os.sep) and not project.git_dir:
        raise Refusal("ARGUMENT_INVALID", f"{project.top} is not a project", "Run this in the project's folder.")
    for line in given or ():
        running.require_usable(line)
    file = os.path.join(project.top, POLICY_FILE)
    kept = [line for rule in rules_in_force(ledger, Store(project)).rules for line in rule.check_commands]
    if os.path.isfile(file):  # Only the base's file can give a check the network (M6), so those are not tried.
        kept += [check.command for check in policy.parse(documents.read(file)).checks if not check.network]
    discovered = discovery.checks(project.top) if given is None and not kept else []
    unusable = [line for line in discovered if not _has_program(project, line)]
    usual = kept or [line for line in discovered if line not in unusable]
    wanted = dict.fromkeys(usual if given is None else given)
    if in_file and os.path.lexists(file):
        if missing := [line for line in wanted if line not in kept]:
            cause = f"{file} exists already, without {text.listed(missing)}"
            raise Refusal("ARGUMENT_INVALID", cause, "Add the checks to it by hand.")
        in_file = False
    found = [host for host, spec in SPECS.items() if probes.command(host) or os.path.isdir(spec.folder())]
    planned = Plan(
        project.top,
        {it: [] if registry.install(it).has_plugin() else installer.install(it, dry_run=True).changes for it in found},
        not activation.is_enabled(project),
        [line for line in wanted if in_file or line not in kept],
        [line for line in wanted if line in kept and not in_file],
        "file" if in_file else "contract",
        [],
    )
    if not any(rule.keep_tests for rule in rules_in_force(ledger, Store(project)).rules):
        planned.keeps_tests = keep_tests
        planned.offers_to_keep_tests = not keep_tests and any(map(names_tests, planned.checks))
    for line in unusable:
        remedy = "Install it, or name another command, and run `mandatemarshal init --check CMD`."
        planned.left_out.append(
            SetupRemark("check", "note", f"`{line}` is left out: its program is not installed", remedy)
        )
    newer = [successor for host in found for successor in successors.proposed(host, project.top)]
    planned.successors, planned.successors_if_agreed = (newer, []) if adopt_models else ([], newer)
    if pre_push or (pre_push is None and project.git_dir):
        _plan_git_hook(project, planned, was_asked_for=bool(pre_push))
    return planned


def _has_program(project: Project, line: str) -> bool:
    program = line.split(maxsplit=1)[0]
    return shutil.which(os.path.join(project.top, program) if os.sep in program else program) is not None


def _plan_git_hook(project: Project, planned: Plan, *, was_asked_for: bool) -> None:
    try:
        changes = [] if git_hook.is_installed(project) else git_hook.install(project, owner_too=False, dry_run=True)
    except Refusal as refusal:
        if was_asked_for:
            raise
        planned.left_out.append(SetupRemark("git", "note", f"No pre-push hook: {refusal.cause}", refusal.next_step))
        return
    if was_asked_for or git_hook.is_private(project):
        planned.pre_push = changes
    else:
        planned.pre_push_if_agreed = changes


def carry_out(
    ledger: Ledger, project: Project, agreed: Plan, on_step: Callable[[SetupRemark | str], None]
) -> list[SetupRemark]:
    """Make the changes. `on_step` is given each step that is done, and a few words when a slow one begins."""
    steps: list[SetupRemark] = []

    def done(step: SetupRemark) -> None:
        steps.append(step)
        on_step(step)

    if agreed.successors:
        successors.adopt(agreed.successors)
        done(SetupRemark("routes", "ok", f"Wrote the newer models into {config.path()}"))
    for host in (host for host, changes in agreed.hosts.items() if changes):
        installer.install(host)
        done(SetupRemark(host, "ok", f"Installed in {host}"))
    if agreed.activates:
        activating.enable(ledger, project)
        done(SetupRemark("project", "ok", f"Activated {project.top}"))
    if agreed.pre_push:
        git_hook.install(project, owner_too=False, dry_run=False)
        done(SetupRemark("git", "ok", "Added the pre-push hook"))
    for remark in _not_done(agreed):
        done(remark)
    passed = []
    for result in _try(project, [*agreed.standing_checks, *agreed.checks], on_step):
        is_new = result.command in agreed.checks
        passed += [result.command] if result.passed and is_new else []
        done(_tried(result, is_new))
    if passed:
        done(_keep(ledger, project, passed, in_file=agreed.keeps_checks_in == "file"))
    elif not agreed.standing_checks:
        remedy = "Run `mandatemarshal init --check CMD` with the command that tests it."
        done(SetupRemark(NO_CHECK, "note", "The project has no check, so only a reviewer would judge a change", remedy))
    if agreed.keeps_tests:
        done(_keep_tests(ledger, project, in_file=agreed.keeps_checks_in == "file"))
    if refusal := _launch_refusal():
        done(SetupRemark(NO_LAUNCH, "note", f"No role can be launched yet: {refusal.cause}", refusal.next_step))
    for host in agreed.hosts:
        on_step(f"Starting {host}, to see a hook fire")
        done(_prove(project, host))
    if not agreed.hosts:
        titles = " nor ".join(spec.title for spec in SPECS.values())
        remedy = "`work` and `review` can use the `command` host. For hooks, install one and run this again."
        done(SetupRemark("hosts", "note", f"Found neither {titles}, so no session is governed yet", remedy))
    return steps


def _not_done(agreed: Plan) -> Iterator[SetupRemark]:
    yield from agreed.left_out
    if agreed.pre_push_if_agreed:
        message = "No pre-push hook: it would lie outside .git/hooks. A push from inside a script goes unseen"
        yield SetupRemark("git", "note", message, "`mandatemarshal install git` adds it.")
    if agreed.successors_if_agreed:
        message = f"Kept the default models, though there are newer ones for {_roles(agreed.successors_if_agreed)}"
        yield SetupRemark("routes", "note", message, "`mandatemarshal doctor --adopt-models` adopts them.")


def _roles(newer: list[Successor]) -> str:
    return ", ".join(f"the {successor.role} on {successor.host}" for successor in newer)


def _launch_refusal() -> Refusal | None:
    try:
        choice.choose(config.load()).require_ready(read_only=False)
    except Refusal as refusal:
        return refusal
    return None


def _try(project: Project, lines: Sequence[str], on_step: Callable[[str], None]) -> Iterator[CheckResult]:
    """Run checks in order, as a run would. That is in a workspace, unless the project says `here = true`."""
    if not lines:
        return
    store = Store(project)
    found = observe(store)
    written = policy.load(store, found.content)
    with Runner(store, found.head, trace_stream=_TRACE, setup=written.setup, here=written.here) as runner:
        for line in lines:
            on_step(f"Trying {line}")
            yield runner.run(CheckSpec(line, "init"), found.content).result


def _tried(result: CheckResult, is_new: bool) -> SetupRemark:
    where = "unconfined" if result.sandbox == "none" else f"in {result.sandbox}"
    if result.passed:
        return SetupRemark("check", "ok", f"`{result.command}` passed {where} ({result.seconds:.1f} s)")
    outcome = "it was not kept" if is_new else "no change can pass yet"
    last = (running.output(_TRACE, result.command) or "").strip().splitlines()[-5:]
    remedy = "Once it passes, or with another command, run `mandatemarshal init --check CMD`." if is_new else None
    if result.stopped_by_sandbox:
        remedy = result.denial
    return SetupRemark(
        "check", "wrong", "\n".join([f"`{result.command}` {result.ending} {where}, so {outcome}", *last]), remedy
    )


def _keep(ledger: Ledger, project: Project, lines: list[str], *, in_file: bool) -> SetupRemark:
    if in_file:
        with open(os.path.join(project.top, POLICY_FILE), "x", encoding="utf-8") as file:
            tomlkit.dump({"check": [{"command": text.storable(line)} for line in lines]}, file)
        return SetupRemark(
            "checks", "note", f"Wrote {POLICY_FILE}", "It counts once it is committed on the target branch."
        )
    wording = "Every change passes the project's checks."
    rule = issuing.issue(ledger, drafting.draft("contract", wording, project=project, check_commands=lines))
    return SetupRemark("checks", "ok", f"Kept what passed as contract {rule.id}, which every change must meet")


def _keep_tests(ledger: Ledger, project: Project, *, in_file: bool) -> SetupRemark:
    wording = "Existing tests keep passing, unless the Owner agrees."
    if in_file:
        with open(os.path.join(project.top, POLICY_FILE), "a", encoding="utf-8") as file:
            file.write("\n" + tomlkit.dumps({"contract": [{"text": wording, "keep_tests": True}]}))
        return SetupRemark("checks", "ok", f"Put a contract with keep_tests in {POLICY_FILE}")
    rule = issuing.issue(ledger, drafting.draft("contract", wording, project=project, keep_tests=True))
    return SetupRemark("checks", "ok", f"Contract {rule.id} leaves a change that breaks existing tests to you")


def _prove(project: Project, host: str) -> SetupRemark:
    """Have the host run our hook. Running it ourselves would show nothing about trust or disabled hooks."""
    program = probes.command(host)
    if found := doctor.hook_obstacles(host, project.top):
        return SetupRemark(host, "wrong", f"Hooks will not fire in {host}: {found[0].message}", found[0].remedy)
    if program is None:
        if fault := probes.hook_fault(entries.program(host)):
            return SetupRemark(host, "wrong", f"The hook command fails: {fault}", "Reinstall MandateMarshal.")
        remedy = "After its next session, `mandatemarshal doctor` says whether a hook fired."
        return SetupRemark(host, "note", f"The hook command works, but {host} is not on PATH to fire it", remedy)
    before = heartbeat.last_seen(host)
    said = probes.start_session(host, program)
    if heartbeat.last_seen(host) == before:
        return SetupRemark(
            host, "wrong", f"{host} started without running our hook ({said})", "Run `mandatemarshal doctor`."
        )
    return SetupRemark(host, "ok", f"A hook fired in {host}")
