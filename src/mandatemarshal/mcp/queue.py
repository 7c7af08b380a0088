"""The tools by which a Parent splits a job into tasks, and follows them."""

from typing import Any, Literal

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document
from mandatemarshal.mcp.runs import LONGEST_WAIT
from mandatemarshal.mcp.tool import Unlisted, tool
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.queue import running, tasks
from mandatemarshal.service.queue.tasks import QueueListing


class OfQueue(Document, kw_only=True):
    path: Unlisted = None


class QueueOrder(OfQueue):
    action: Literal["run", "add", "stop", "sync", "drop", "retry"] = "run"
    tasks: list[Any] = []
    into: str | None = None
    name: Unlisted = None
    until: Unlisted = None


class QueuePoll(OfQueue):
    wait: float = 0


@tool("ends")
def queue(caller: Caller, given: QueueOrder) -> object:
    """Make reviewed branches of tasks: {objective,name,after[],own[],check[]}"""
    caller, settings = caller.at(given.path), running.RunSettings(into=given.into, until=given.until, detach=True)
    if given.tasks and given.action not in ("run", "add"):
        raise Refusal("ARGUMENT_INVALID", f"{given.action} takes no tasks")
    drafts = [
        documents.convert(task, tasks.TaskDraft, f"task {number}", "ARGUMENT_INVALID")
        for number, task in enumerate(given.tasks, 1)
    ]
    match given.action, given.name:
        case "add", _:
            return _brief(tasks.add(caller, drafts))
        case "run", _:
            return _brief(running.submit(caller, drafts, settings))
        case "sync", _:
            return _brief(running.sync(caller, settings))
        case "stop", _:
            return _brief(running.stop(caller))
        case action, str(name):
            return _brief((tasks.drop if action == "drop" else tasks.retry)(caller, name))
    raise Refusal("ARGUMENT_INVALID", f"{given.action} needs the task's name", "Give it as `name`.")


@tool("reads")
def queue_status(caller: Caller, given: QueuePoll) -> object:
    """Follow the queue."""
    return _brief(tasks.next_change(caller.at(given.path), min(given.wait, LONGEST_WAIT)))


def _brief(listed: QueueListing) -> QueueListing:
    """The listing with only the first line of each objective, since all of it goes into the Parent's context."""
    for task in listed.tasks:
        task.objective = task.title[:200]
    return listed


TOOLS = [queue, queue_status]
