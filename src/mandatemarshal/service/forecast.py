"""`work --dry-run`: what would be launched and judged. Nothing is started or recorded."""

from mandatemarshal.base.records import Record, Role, Route
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.rules.rule import describe
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.loop import prompts, review_input
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Destination
from mandatemarshal.runs.verify import checks
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import USUAL, LaunchOptions, pick_host
from mandatemarshal.service.work import WorkRequest, origin_of, read_request


class ReviewSize(Record):
    """The review as it stands now, before an implementer has added to it."""

    files: int
    added: int
    removed: int
    prompt_characters: int
    base_commit: str | None = None


class Forecast(Record):
    objective: str
    starts_from: str
    destination: Destination | None
    """Null if the work is done in the checkout itself."""
    host: str
    routes: dict[Role, Route]
    checks: list[CheckSpec]
    rules: list[str]
    max_fixes: int
    review: ReviewSize
    packet: Packet | None = None


def forecast(caller: Caller, request: WorkRequest, options: LaunchOptions = USUAL) -> Forecast:
    """Return the routes, checks and rules that `work` would use, and the size of the review so far."""
    job = read_request(caller, request, options)
    task, packet, origin = job.task, job.packet, origin_of(job, request)
    host, settings = pick_host(caller, options)
    handle = RunHandle.preview(caller.ledger, job.store.project, origin.candidate)
    if job.destination:
        handle.run.origin, handle.run.destination = origin, job.destination
    handle.run.task, handle.run.packet = task, packet
    launcher = Launcher(handle, host, settings, options.effort)
    roles: list[Role] = (
        [packet.routing.lane] if packet else ["packet-planner", "routine-implementer", "complex-implementer"]
    )
    roles.append("fresh-reviewer")
    shown = review_input.gather(handle)
    size = ReviewSize(
        len(shown.files),
        sum(file.added for file in shown.files),
        sum(file.removed for file in shown.files),
        len(prompts.for_reviewer(handle, shown, "")),
        handle.base.commit,
    )
    routes = {role: launcher.route(role) for role in roles}
    rules = [describe(rule) for rule in handle.in_force.rules]
    return Forecast(
        task.objective or "",
        origin.words,
        job.destination,
        host.name,
        routes,
        checks.required(handle),
        rules,
        task.max_fixes,
        size,
        packet,
    )
