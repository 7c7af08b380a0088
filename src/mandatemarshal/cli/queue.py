"""`queue`: a list of tasks in, reviewed branches out."""

from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import queue_words
from mandatemarshal.cli.command import DONE, HELD, Reply, argument, command
from mandatemarshal.cli.progress import DETACH, LAUNCH_ARGUMENTS, detached, launch_options, watched
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.launching import read_objective
from mandatemarshal.service.queue import running, tasks
from mandatemarshal.service.queue.tasks import QueueListing

_NAME = argument("name", help="the task's name")
_PROJECT = argument("--project", metavar="PATH", help="the project; default: the one here")
_JOBS = argument("--jobs", type=int, default=running.USUAL_JOBS, metavar="N", help="tasks at work together; default 3")


@command(
    "queue add",
    argument("objective", nargs="?", help="what should be true when the task is done; - for standard input"),
    argument("--file", metavar="FILE", help="read the objective from a file"),
    argument("--backlog", metavar="FILE", help="add the new tasks of a Markdown or TOML file instead"),
    argument("--name", help="names the task and its branch, task/NAME; default: made from the objective"),
    argument("--after", action="append", default=[], metavar="NAME", help="a task that it builds on; repeatable"),
    argument("--own", action="append", default=[], metavar="GLOB", help="paths that may be written; repeatable"),
    argument("--check", action="append", default=[], metavar="CMD", help="a command that must exit 0; repeatable"),
    _PROJECT,
    example='queue add "Parse ISO week dates" --own src/ --own tests/ --check "pytest -q"',
    tool="queue",
)
def add(caller: Caller, arguments: Namespace) -> Reply:
    """Add a task to this project's queue.

    Nothing is launched until `queue run`. One that is at work takes the task up by itself, but `queue sync` and
    `queue resume` do not.
    """
    caller = caller.at(arguments.project)
    if sum(given is not None for given in (arguments.objective, arguments.file, arguments.backlog)) != 1:
        raise Refusal("ARGUMENT_INVALID", "give one of an objective, --file and --backlog")
    if arguments.backlog is None:
        source = "-" if arguments.objective == "-" else arguments.file
        objective = arguments.objective if source is None else read_objective(source)
        draft = tasks.TaskDraft(objective, arguments.name, arguments.after, arguments.own, arguments.check)
        return _reply(tasks.add(caller, [draft]))
    if arguments.name or arguments.after or arguments.own or arguments.check:
        raise Refusal("ARGUMENT_INVALID", "a backlog gives each task its own name, order, paths and checks")
    return _reply(tasks.add_backlog(caller, arguments.backlog))


@command(
    "queue run",
    argument("file", nargs="?", help="a Markdown or TOML backlog, whose new tasks are added first"),
    _JOBS,
    argument("--into", metavar="BRANCH", help="land every task on this one new branch; it is remembered"),
    argument("--no-into", dest="into", action="store_const", const="", help="forget --into"),
    argument("--until", metavar="TIME", help="start no task after this time or duration, such as 07:00 or 8h"),
    DETACH,
    *LAUNCH_ARGUMENTS,
    _PROJECT,
    example="queue run todo.md --into night --detach",
    tool="queue",
)
def run(caller: Caller, arguments: Namespace) -> Reply:
    """Work through the queue until nothing can go on.

    Each task starts from HEAD, or from the tasks that it follows, and ends as one reviewed commit on the branch
    task/NAME. Your checkout is not touched, and nothing is pushed. A held task stops only those that follow it.
    Exit 0: every task is done or dropped. Exit 3: some are not.
    """
    given = arguments.jobs, arguments.into, arguments.until, arguments.detach, launch_options(arguments)
    with watched(caller.at(arguments.project), logged=True) as watching:
        ended = running.run(watching, arguments.file, running.RunSettings(*given))
    return _outcome(ended, ended.is_finished)


@command("queue list", _PROJECT, example="queue list", tool="queue_status")
def list_tasks(caller: Caller, arguments: Namespace) -> Reply:
    """List the tasks and their states."""
    return _reply(tasks.list_tasks(caller.at(arguments.project)))


@command(
    "queue report",
    argument("--html", metavar="FILE", help="also write a page with the order, a timeline and each diff"),
    _PROJECT,
    example="queue report --html night.html",
    tool="queue_status",
)
def report(caller: Caller, arguments: Namespace) -> Reply:
    """See each task's outcome, branch, size, tests, signals and cost, with what waits for you first."""
    caller = caller.at(arguments.project)
    listed, written = tasks.list_tasks(caller), ""
    if arguments.html:
        content = tasks.page(caller)
        with open(arguments.html, "w", encoding="utf-8") as file:
            file.write(content)
        written = f"\n\nWrote {arguments.html}"
    return Reply(listed, lambda: queue_words.report(listed) + written)


@command("queue sync", _JOBS, DETACH, *LAUNCH_ARGUMENTS, _PROJECT, example="queue sync", tool="queue")
def sync(caller: Caller, arguments: Namespace) -> Reply:
    """Rebase the finished, unpushed branches onto their target. Fetch first.

    A review is carried over if no file is in common, and repeated if one is. A conflict goes to an implementer.
    A branch moves only once the result is covered. Exit 3: a task is held.
    """
    settings = running.RunSettings(arguments.jobs, detach=arguments.detach, options=launch_options(arguments))
    with watched(caller.at(arguments.project), logged=True) as watching:
        ended = running.sync(watching, settings)
    return _outcome(ended, not any(task.rebasing for task in ended.tasks))


@command(
    "queue resume",
    argument("name", nargs="?", help="a held task; default: the whole queue"),
    argument("--as-set-up", action="store_true", help="try no held task again, and keep the last --until"),
    _PROJECT,
    example="queue resume parse-dates",
)
def resume(caller: Caller, arguments: Namespace) -> Reply:
    """Go on with a held task and those that follow it, from the same commit as before."""
    with watched(caller.at(arguments.project), logged=True) as watching:
        ended = running.carry_on(watching) if arguments.as_set_up else running.resume(watching, arguments.name)
    return _outcome(ended, ended.is_finished)


@command("queue stop", _PROJECT, example="queue stop", tool="queue")
def stop(caller: Caller, arguments: Namespace) -> Reply:
    """End the runner and its roles. Every finished step is kept for the next `queue run`."""
    return _reply(running.stop(caller.at(arguments.project)))


@command("queue drop", _NAME, _PROJECT, example="queue drop parse-dates", tool="queue")
def drop(caller: Caller, arguments: Namespace) -> Reply:
    """Give a task up, and abort its run. The tasks that follow it stay blocked."""
    return _reply(tasks.drop(caller.at(arguments.project), arguments.name))


@command("queue retry", _NAME, _PROJECT, example="queue retry parse-dates", tool="queue")
def retry(caller: Caller, arguments: Namespace) -> Reply:
    """Put a dropped or aborted task back. The next `queue run` starts it afresh."""
    return _reply(tasks.retry(caller.at(arguments.project), arguments.name))


@command("queue clear", _PROJECT, example="queue clear")
def clear(caller: Caller, arguments: Namespace) -> Reply:
    """Forget the done and dropped tasks, and --into once none is left. Their branches stay."""
    return _reply(tasks.clear(caller.at(arguments.project)))


def _reply(listed: QueueListing) -> Reply:
    return Reply(listed, lambda: queue_words.table(listed))


def _outcome(ended: QueueListing, succeeded: bool) -> Reply:
    if log := ended.log:
        return Reply(ended, lambda: f"{text.sentence(ended.summary)} {detached(log)}")
    return Reply(ended, lambda: queue_words.report(ended), DONE if succeeded else HELD)
