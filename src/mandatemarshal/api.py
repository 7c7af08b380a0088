"""The Python API: the same jobs as the commands, with the same records, refusals and notion of the Owner.

    from mandatemarshal import api

    receipt = api.work("fix the date parser", own=["src/"], checks=["pytest -q"])
    print(receipt.status, receipt.hold)

A refusal is raised as `Refusal`. A run that is held is not an error: its receipt says why.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Literal

from mandatemarshal.base.errors import Refusal, from_os_error
from mandatemarshal.service import checkout as _checkout
from mandatemarshal.service import contracts as _contracts
from mandatemarshal.service import gate as _gate
from mandatemarshal.service import mandates as _mandates
from mandatemarshal.service import preflight as _preflight
from mandatemarshal.service import review as _review
from mandatemarshal.service import run_views, runs
from mandatemarshal.service import setup as _setup
from mandatemarshal.service import work as _work
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.gate import Coverage
from mandatemarshal.service.inbox import Item, waiting
from mandatemarshal.service.overview import Overview, overview
from mandatemarshal.service.preflight import Decision
from mandatemarshal.service.queue import running as _queue
from mandatemarshal.service.queue import tasks as _tasks
from mandatemarshal.service.queue.tasks import QueueListing
from mandatemarshal.service.rules import Enforcement, Rule
from mandatemarshal.service.run_views import Receipt

__all__ = [
    "Coverage",
    "Decision",
    "Item",
    "Overview",
    "QueueListing",
    "Receipt",
    "Refusal",
    "Rule",
    "abort",
    "add_contract",
    "adopt_models",
    "advance",
    "apply",
    "attach_packet",
    "ensure",
    "gate",
    "inbox",
    "mandates",
    "preflight",
    "queue_add",
    "queue_add_backlog",
    "queue_clear",
    "queue_drop",
    "queue_list",
    "queue_report",
    "queue_resume",
    "queue_retry",
    "queue_run",
    "queue_stop",
    "queue_sync",
    "receipt",
    "resolve",
    "restore",
    "resume",
    "review",
    "review_run",
    "revoke_mandate",
    "set_mandate",
    "status",
    "uninstall",
    "verify",
    "work",
]

Path = str | os.PathLike[str]


def work(
    objective: str,
    *,
    own: Sequence[str] = (),
    checks: Sequence[str] = (),
    packet: Path | None = None,
    max_fixes: int | None = None,
    branch: str | None = None,
    start: str | None = None,
    here: bool = False,
    project: Path = ".",
) -> Receipt:
    """Take an objective to a reviewed result. With neither `own` nor a `packet` file, a planner chooses the paths.

    The change is delivered to the checkout, or to a new `branch` from the revision `start`. With `here`, the work is
    done in the checkout itself.
    """
    source = None if packet is None else os.fspath(packet)
    request = _work.WorkRequest(objective, _many(own), False, source, _many(checks), max_fixes, branch, start, here)
    with _caller(project) as caller:
        return _work.work(caller, request)


def review(
    objective: str | None = None,
    *,
    checks: Sequence[str] = (),
    commit: str | None = None,
    to: str | None = None,
    here: bool = False,
    project: Path = ".",
) -> Receipt | Coverage:
    """Verify and review the changes already made, or exactly one `commit`.

    If earlier reviews cover them all, return the gate's answer.
    """
    with _caller(project) as caller:
        return _review.review(caller, objective, _many(checks), to=to, here=here, commit=commit)


def resume(run_id: str) -> Receipt:
    """Go on with a run that was held or interrupted, repeating no finished step."""
    with _caller() as caller:
        return _queue.resume_run(caller, run_id)


def abort(run_id: str) -> Receipt:
    """End a run without completing it, and stop a role that is at work."""
    with _caller() as caller:
        return runs.abort(caller, run_id)


def apply(run_id: str) -> list[str]:
    """Bring a run's present change into the checkout, passed or not. Returns the paths that changed."""
    with _caller() as caller:
        return _checkout.apply(caller, run_id).paths


def restore(run_id: str = ".", paths: Sequence[str] = (), *, backup: str | None = None) -> list[str]:
    """Bring back what a delivery, an implementer or a session replaced. Returns the paths."""
    with _caller() as caller:
        return _checkout.restore(caller, run_id, _many(paths), backup=backup).paths


def ensure(*, project: Path = ".") -> Receipt:
    """Return the worktree's live run, starting one if there is none, to take it forward one step at a time."""
    with _caller(project) as caller:
        return runs.ensure(caller).receipt


def attach_packet(run_id: str, packet: Path | Mapping[str, object]) -> Receipt:
    """Attach the packet that bounds the implementer: a JSON or TOML file, or its content."""
    with _caller() as caller:
        return runs.attach_packet(caller, run_id, packet if isinstance(packet, Mapping) else os.fspath(packet))


def advance(run_id: str, transition: str, *, thread: str | None = None, verdict: str | None = None) -> Receipt:
    """Report one step of a run, as `run advance` does."""
    with _caller() as caller:
        return runs.advance(caller, run_id, transition, thread, verdict)


def verify(run_id: str) -> Receipt:
    """Run `prepare`, judge the bounds and run the checks. If anything fails, the receipt's `hold` says what."""
    with _caller() as caller:
        return runs.verify(caller, run_id).receipt


def review_run(run_id: str) -> Receipt:
    """Launch a fresh reviewer for a run, and record its verdict."""
    with _caller() as caller:
        return _review.review_run(caller, run_id)


def resolve(run_id: str, decision: Literal["continue", "fix", "abort"], note: str) -> Receipt:
    """Answer an escalation. Owner only."""
    with _caller() as caller:
        return runs.resolve(caller, run_id, decision, note)


def receipt(run_id: str) -> Receipt:
    """Return a run's receipt, without looking at the worktree."""
    with _caller() as caller:
        return run_views.show(caller, run_id)


def queue_add(
    objective: str,
    *,
    name: str | None = None,
    after: Sequence[str] = (),
    own: Sequence[str] = (),
    checks: Sequence[str] = (),
    project: Path = ".",
) -> QueueListing:
    """Add a task to the project's queue. It is the last of the `tasks` that are returned."""
    with _caller(project) as caller:
        return _tasks.add(caller, [_tasks.TaskDraft(objective, name, _many(after), _many(own), _many(checks))])


def queue_add_backlog(file: Path, *, project: Path = ".") -> QueueListing:
    """Add the new tasks of a Markdown or TOML file."""
    with _caller(project) as caller:
        return _tasks.add_backlog(caller, os.path.abspath(file))


def queue_run(
    file: Path | None = None,
    *,
    jobs: int = _queue.USUAL_JOBS,
    into: str | None = None,
    until: str | None = None,
    detach: bool = False,
    project: Path = ".",
) -> QueueListing:
    """Add a backlog's new tasks, and work until nothing can go on. `into` is remembered, and "" forgets it."""
    backlog = None if file is None else os.path.abspath(file)
    with _caller(project) as caller:
        return _queue.run(caller, backlog, _queue.RunSettings(jobs, into, until, detach))


def queue_list(*, project: Path = ".") -> QueueListing:
    """Return each task with its state and outcome."""
    with _caller(project) as caller:
        return _tasks.list_tasks(caller)


def queue_report(*, project: Path = ".") -> str:
    """Return the queue's report as an HTML page."""
    with _caller(project) as caller:
        return _tasks.page(caller)


def queue_sync(*, project: Path = ".") -> QueueListing:
    """Rebase the finished, unpushed branches onto their target."""
    with _caller(project) as caller:
        return _queue.sync(caller, _queue.RunSettings())


def queue_resume(name: str | None = None, *, project: Path = ".") -> QueueListing:
    """Go on with a held task and those that follow it, or with the whole queue."""
    with _caller(project) as caller:
        return _queue.resume(caller, name)


def queue_stop(*, project: Path = ".") -> QueueListing:
    """End the runner and its roles, keeping every finished step."""
    with _caller(project) as caller:
        return _queue.stop(caller)


def queue_drop(name: str, *, project: Path = ".") -> QueueListing:
    """Give a task up, and abort its run."""
    with _caller(project) as caller:
        return _tasks.drop(caller, name)


def queue_retry(name: str, *, project: Path = ".") -> QueueListing:
    """Put a dropped or aborted task back, to be started afresh."""
    with _caller(project) as caller:
        return _tasks.retry(caller, name)


def queue_clear(*, project: Path = ".") -> QueueListing:
    """Forget the done and dropped tasks. Their branches stay."""
    with _caller(project) as caller:
        return _tasks.clear(caller)


def gate(revision: str = "HEAD", *, since: str | None = None, to: str | None = None, project: Path = ".") -> Coverage:
    """Whether a commit may leave the machine."""
    with _caller(project) as caller:
        return _gate.check(caller, revision, since, to=to)


def set_mandate(
    text: str,
    *,
    scope: str = "*",
    ttl: str | float | None = None,
    enforce: bool = False,
    deny_actions: Sequence[str] = (),
    protect: Sequence[str] = (),
) -> Rule:
    """Give every session an order. `ttl` is seconds, or a duration such as `90m`. Owner only."""
    enforcement = Enforcement(enforce, _many(deny_actions), protect=_many(protect))
    with _caller() as caller:
        return _mandates.issue(caller, _mandates.MandateRequest(text, scope, enforcement, ttl))


def add_contract(
    text: str,
    *,
    protect: Sequence[str] = (),
    checks: Sequence[str] = (),
    keep_tests: bool = False,
    project: Path = ".",
) -> Rule:
    """Give a project a permanent rule. Owner only."""
    with _caller(project) as caller:
        return _contracts.add(caller, text, Enforcement(protect=_many(protect)), _many(checks), keep_tests=keep_tests)


def revoke_mandate(mandate_id: str) -> Rule:
    """End a mandate now. Owner only."""
    with _caller() as caller:
        return _mandates.revoke(caller, mandate_id)


def mandates(scope: str | None = None) -> list[Rule]:
    """Return the active mandates, with the team's read first. `AGENT:ada` gives that agent's and everyone's."""
    with _caller() as caller:
        return _mandates.active(caller, scope).mandates


def preflight(action: str, *, body: str | None = None, agent: str | None = None, project: Path = ".") -> Decision:
    """Whether a public action may go ahead, and under which rules."""
    with _caller(project) as caller:
        return _preflight.check(caller._replace(agent=agent), action, body)


def status() -> Overview:
    """Return the live runs and conventions, the mandates and the inbox."""
    with _caller() as caller:
        return overview(caller)


def inbox() -> list[Item]:
    """Return what waits for the Owner, oldest first."""
    with _caller() as caller:
        return waiting(caller)


def adopt_models() -> list[_setup.Successor]:
    """Route each role to the newer model that its host suggests, as the Owner, and return the changes."""
    with _caller() as caller:
        return _setup.adopt_models(caller)


def uninstall(*, dry_run: bool = False) -> _setup.Removal:
    """Undo every install, in the hosts and in every repository, as the Owner. Rules and receipts are kept."""
    with _caller() as caller:
        return _setup.uninstall_everything(caller, dry_run=dry_run)


@contextmanager
def _caller(project: Path | None = None) -> Iterator[Caller]:
    """Yield this process as a caller, and turn the operating system's failures into refusals."""
    try:
        with closing(Caller.here().at(project)) as caller:
            yield caller
    except OSError as error:
        raise from_os_error(error) from error


def _many(items: Sequence[str]) -> list[str]:
    """Return a list, taking a lone string as one item and not as one for each letter."""
    return [items] if isinstance(items, str) else list(items)
