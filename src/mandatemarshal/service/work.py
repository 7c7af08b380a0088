"""`work` and `run resume`: taking an objective to a reviewed result."""

from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import packet, steps, storage
from mandatemarshal.runs.loop import driver
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.receipt import Receipt, receipt
from mandatemarshal.runs.run import Task
from mandatemarshal.service import launching, runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, Options
from mandatemarshal.worktree.project import Project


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


def work(caller: Caller, request: WorkRequest, options: Options = USUAL) -> Receipt:
    """Take an objective to a reviewed result."""
    project, task, given = read_request(caller, request, options)
    with launching.engine_in(caller, project.top, options) as engine:
        run = storage.live(caller.ledger, project.top)
        if run and run.builds and run.objective != task.objective:
            raise steps.already_active(run)
        if run and run.question:
            return receipt(run)
        launcher = engine.launcher(run or storage.ensure(caller.ledger, project)[0])
        launcher.handle.observe()
        launching.set_task(caller, launcher, task, keeps_bound=request.max_fixes is None)
        if given and given != launcher.handle.run.packet:
            steps.attach(launcher.handle, given, caller.actor)
        driver.drive(launcher, builds=True)
    return receipt(launcher.handle.run)


def resume(caller: Caller, name: str | None, options: Options = USUAL) -> Receipt:
    """Go on from wherever a run stopped. A run that a Parent began is verified and reviewed as it stands."""
    handle = runs.open_run(caller, name)
    if handle.run.phase == "completed" or handle.run.question:
        return receipt(handle.run)
    handle.require_live()
    with launching.engine_for(caller, handle.run, options) as engine:
        launcher = engine.launcher(handle.run)
        launcher.handle.observe()
        driver.drive(launcher, builds=launcher.handle.run.builds)
    return receipt(launcher.handle.run)


def read_request(caller: Caller, request: WorkRequest, options: Options) -> tuple[Project, Task, Packet | None]:
    """Check a request, and return its project, its task, and the packet that it gives or implies."""
    storage.refuse_recursion()
    if (request.packet is not None and request.own) or (request.complex and not request.own):
        cause = "a packet names its own paths and lane"
        raise Refusal("ARGUMENT_INVALID", cause, "Give --own [--complex], or --packet.")
    project = caller.workplace()
    given = None if request.packet is None else runs.read_packet(request.packet)
    objective = request.objective or (given.objective.outcome if given else "")
    task = launching.new_task(caller, objective, request.checks, options, builds=True, max_fixes=request.max_fixes)
    if request.own:
        owned = [packet.as_pattern(typed, project.top, caller.folder) for typed in request.own]
        given = packet.compose(objective, owned, "complex-implementer" if request.complex else None)
    return project, task, given
