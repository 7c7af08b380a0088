"""The queue's report as one page: what waits for the Owner, each task with its change, their order and a timeline."""

import os
from typing import NamedTuple

from mandatemarshal import inbox
from mandatemarshal.base import clock, pages, redaction
from mandatemarshal.base.errors import Refusal
from mandatemarshal.queue import branches, charts, listing
from mandatemarshal.queue.listing import ListedTask
from mandatemarshal.queue.records import QueuedTask
from mandatemarshal.queue.storage import QueueStore
from mandatemarshal.runs import change, narrative, report, storage
from mandatemarshal.runs.review import Finding, Review
from mandatemarshal.runs.run import Run
from mandatemarshal.worktree.diff import FileDiff, diff
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

_ROWS_FOR_A_TASK = 2000
"""Lines of one task's change on the page, so that a huge one leaves room for the others."""


class TaskCard(NamedTuple):
    task: ListedTask
    facts: list[str]
    run: Run | None
    review: Review | None
    sheets: list[report.Sheet]
    findings: list[Finding]
    """Those that are about no file of the change."""


def render(store: QueueStore, project: Project) -> str:
    listed, stored, objects = listing.listing(store), {task.name: task for task in store.tasks()}, Store(project)
    cards, room, secrets = [], 5 * report.ROWS_LIMIT, redaction.Secrets.around(project.top)
    for task in listed.urgent_first:
        run = storage.load(store.ledger, task.run_id) if task.run_id else None
        review = next((each for each in reversed(run.reviews) if each.verdict), None) if run else None
        files = change.without_secrets(_files(store, objects, stored[task.name], run), secrets)
        sheets, findings = report.lay_out(files, review.findings if review else [], min(room, _ROWS_FOR_A_TASK))
        room -= sum(len(sheet.rows) for sheet in sheets)
        cards.append(TaskCard(task, listing.facts(task), run, review, sheets, findings))
    stretches = [
        stretch
        for task in stored.values()
        for run_id in task.runs
        for stretch in charts.stretches(task.name, storage.history(store.ledger, run_id))
    ]
    return pages.render(
        "mandatemarshal.queue",
        "queue.html",
        listed=listed,
        name=os.path.basename(store.root),
        spent=narrative.spending(listed.usage) if listed.usage.seconds else None,
        waiting=_waiting(store, listed.tasks),
        cards=cards,
        graphs=charts.graphs(listed.tasks),
        box=(charts.BOX_WIDTH, charts.BOX_HEIGHT),
        timelines=charts.timelines(stretches),
        written=clock.local(clock.stamp()),
    )


def _files(store: QueueStore, objects: Store, task: QueuedTask, run: Run | None) -> list[FileDiff]:
    """The task's commit or, while a run is open, that run's change so far. Nothing if it has been collected."""
    try:
        if task.change and not task.open_run:
            trees = (branches.tree_of(objects.project, commit) for commit in (task.change.base, task.change.commit))
            return diff(objects, *trees)
        return change.files(store.ledger, run, as_recorded=True) if run else []
    except Refusal:
        return []


def _waiting(store: QueueStore, tasks: list[ListedTask]) -> list[tuple[str | None, inbox.Item]]:
    """The inbox's items about this queue, each with its task's name if it has one."""
    subjects: dict[str, str | None] = {store.subject(""): None}
    for task in tasks:
        subjects |= dict.fromkeys(filter(None, (store.subject(task.name), task.run_id)), task.name)
    about = (
        (item.subject.partition("/")[0] if item.kind == "dispute" else item.subject, item)
        for item in inbox.waiting(store.ledger)
    )
    return [(subjects[subject], item) for subject, item in about if subject in subjects]
