"""`work` and `run resume`: taking an objective to a reviewed result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.redaction import Secrets
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.runs import inheriting, opening, packet, steps, storage
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import driver
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.run import Destination, Origin, Run, Task
from mandatemarshal.service import launching, review, runs, unattended
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, LaunchOptions
from mandatemarshal.workspaces import commits
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.store import Store

_PLACES_OF_WORK = ("here", "checkout", "branch")


class WorkRequest(NamedTuple):
    """What `work` is asked to do. With neither `own` nor a packet, a planner writes the packet."""

    objective: str | None = None
    """Without one, the packet's is taken."""
    own: Sequence[str] = ()
    """The paths that may be written, as they are typed at a shell."""
    complex: bool = False
    packet: runs.Source | None = None
    checks: Sequence[str] = ()
    max_fixes: int | None = None
    branch: str | None = None
    """Deliver one commit to this new branch, and not to the checkout."""
    start: str | None = None
    """The revision that the branch starts from, if not HEAD."""
    here: bool = False
    """Work in the checkout itself."""


class Job(NamedTuple):
    """A request that has been checked."""

    store: Store
    task: Task
    packet: Packet | None
    destination: Destination | None
    """Unset if the work is done in the checkout itself."""


def work(caller: Caller, request: WorkRequest, options: LaunchOptions = USUAL) -> Receipt:
    """Take an objective to a reviewed result, or resume the unfinished run that has this objective."""
    with _ready(caller, request, options) as launcher:
        if launcher.handle.run.live and not launcher.handle.run.question:
            with unattended.awake(launcher.handle.store.project):
                driver.drive(launcher, builds=True)
    return receipt(launcher.handle.run)


def detach(caller: Caller, request: WorkRequest, options: LaunchOptions = USUAL) -> tuple[Receipt, str]:
    """Start `work` in a process that outlives the terminal. Returns the receipt so far, and the path of the log."""
    with _ready(caller, request, options) as launcher:
        run, project = launcher.handle.run, launcher.handle.store.project
    detached = unattended.detach(project, ["run", "resume", run.id])
    detached.wait_until(lambda: lock.is_held(run.lock_key))
    return receipt(storage.load(caller.ledger, run.id)), detached.log


@contextmanager
def _ready(caller: Caller, request: WorkRequest, options: LaunchOptions) -> Iterator[Launcher]:
    """Yield a launcher for the request's run, which is found or opened, and given its task and packet."""
    job = read_request(caller, request, options)
    run = _unfinished(caller.ledger, job, request)
    if run is None and job.destination:
        run = _open_apart(caller, job, request, options)
    top = job.store.project.top
    with launching.engine_for(caller, run, options) if run else launching.engine_in(caller, top, options) as engine:
        if (
            run is None
            and (run := storage.live(caller.ledger, top))
            and run.builds
            and run.objective != job.task.objective
        ):
            raise steps.already_active(run)
        launcher = engine.launcher(run or storage.ensure(caller.ledger, job.store.project, by=caller.actor)[0])
        if launcher.handle.run.live and not launcher.handle.run.question:
            launcher.handle.observe()
            launching.set_task(caller, launcher, job.task, keeps_bound=request.max_fixes is None)
            if job.packet and job.packet != launcher.handle.run.packet:
                steps.attach(launcher.handle, job.packet, caller.actor)
        yield launcher


def resume(caller: Caller, name: str | None, options: LaunchOptions = USUAL) -> Receipt:
    """Go on from wherever a run stopped. A run that a Parent began is verified and reviewed as it stands."""
    handle = runs.open_run(caller, name)
    if handle.run.phase == "completed" or handle.run.question:
        return receipt(handle.run)
    handle.require_live()
    with launching.engine_for(caller, handle.run, options) as engine:
        launcher = engine.launcher(handle.run)
        launcher.handle.observe()
        if not launcher.handle.run.builds:
            review.require_change(launcher.handle)
        driver.drive(launcher, builds=launcher.handle.run.builds)
    return receipt(launcher.handle.run)


def read_request(caller: Caller, request: WorkRequest, options: LaunchOptions) -> Job:
    """Check a request, and return its task, the packet that it gives or implies, and where its result goes."""
    storage.refuse_recursion()
    if (request.packet is not None and request.own) or (request.complex and not request.own):
        cause = "a packet names its own paths and lane"
        raise Refusal("ARGUMENT_INVALID", cause, "Give --own [--complex], or --packet.")
    store = Store(caller.workplace())
    secrets = Secrets.around(store.project.top)
    given = None if request.packet is None else runs.read_packet(request.packet, secrets)
    objective = request.objective or (given.objective.outcome if given else "")
    task = launching.new_task(
        caller, objective, request.checks, options, secrets, builds=True, max_fixes=request.max_fixes
    )
    if request.own:
        owned = [packet.as_pattern(typed, store.project.top, caller.folder) for typed in request.own]
        given = packet.compose(task.objective or "", owned, "complex-implementer" if request.complex else None)
    return Job(store, task, given, _destination(caller, store, request))


def origin_of(job: Job, request: WorkRequest) -> Origin:
    """Return what a new run of this job would start from. Refuses what could not be delivered in the end (E1)."""
    delegated = job.packet.execution_contract.delegated_git_operations if job.packet else []
    if job.destination and (undeliverable := {"tag", "push"}.intersection(delegated)):
        cause = f"the packet delegates `{min(undeliverable)}`, which has no effect outside a workspace"
        raise Refusal("ARGUMENT_INVALID", cause, "Give --here, or do that yourself afterwards.")
    if request.branch is None:
        return opening.at_checkout(job.store)
    commits.require_free(job.store.project, request.branch)
    commits.require_identity(job.store.project)
    return opening.at_commit(job.store, request.start or "HEAD")


def _destination(caller: Caller, store: Store, request: WorkRequest) -> Destination | None:
    if request.start is not None and request.branch is None:
        raise Refusal("ARGUMENT_INVALID", "--from says where a new branch starts", "Give --branch NAME too.")
    here = request.here or rules_in_force(caller.ledger, store).policy.here
    if here and request.branch is not None:
        setting = "--here" if request.here else "`here = true` in mandatemarshal.toml"
        raise Refusal("ARGUMENT_INVALID", f"{setting} works in the checkout itself, so there can be no --branch")
    if here:
        return None
    return Destination("checkout") if request.branch is None else Destination("branch", request.branch)


def _unfinished(ledger: Ledger, job: Job, request: WorkRequest) -> Run | None:
    """Return the latest live run of `work` with this objective, unless the request asks for another place."""
    names_a_place = request.here or request.branch is not None
    for run in reversed(storage.live_from(ledger, job.store.project.top)):
        is_same_place = run.destination == job.destination if names_a_place else run.place in _PLACES_OF_WORK
        if run.builds and run.objective == job.task.objective and is_same_place:
            return run
    return None


def _open_apart(caller: Caller, job: Job, request: WorkRequest, options: LaunchOptions) -> Run:
    """Open a run in a workspace. What can be refused is refused first, so that no run is left behind."""
    ledger, project = caller.ledger, job.store.project
    caller.require_write_access()
    launching.pick_host(caller, options)
    origin = origin_of(job, request)
    preview = RunHandle.preview(ledger, project, origin.candidate)
    preview.run.origin, preview.run.destination, preview.run.task = origin, job.destination, job.task
    inheriting.sources(preview)

    def refuse_a_rival(_: Transaction, opened: Run) -> None:
        for other in storage.all_live(ledger):
            if other.id != opened.id and _are_rivals(opened, other):
                raise steps.already_active(other)

    before = storage.last_ended(ledger, project.top, _PLACES_OF_WORK)
    run = opening.open_apart(
        ledger, job.store, job.task, origin, job.destination, packet=job.packet, follows=before, also=refuse_a_rival
    )
    if caller.progress.on_event:
        for _, event in storage.history(ledger, run.id):
            caller.progress.on_event(run, event)
    return run


def _are_rivals(run: Run, other: Run) -> bool:
    """Whether two runs are to make the same branch, or were opened at the same moment for the same request."""
    if not (run.destination and other.destination and run.project == other.project):
        return False
    if run.place == other.place == "branch":
        return commits.clash(str(run.destination.name), str(other.destination.name))
    return (run.worktree, run.destination, run.objective) == (other.worktree, other.destination, other.objective)
