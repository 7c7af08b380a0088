"""A ledger stored by any released version opens, whole. The fixtures in `formats/` are never edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mandatemarshal.gate import coverage
from mandatemarshal.ledger import database
from mandatemarshal.queue.storage import QueueStore, roots
from mandatemarshal.runs import storage
from mandatemarshal.worktree.project import Project

FORMATS = Path(__file__).with_name("formats")
MAY_CHANGE = {"mandatemarshalVersion", "message", "next", "warning", "markdown"}
"""Keys whose values are worded anew by each version."""


@pytest.fixture(params=range(1, database.VERSION + 1))
def version(request, machine):
    with closing(sqlite3.connect(machine.state / database.FILE_NAME)) as stored:
        stored.executescript((FORMATS / f"{request.param}.sql").read_text(encoding="utf-8"))
    return request.param


def pruned(now, then):
    """`now` without what later versions may add or reword."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key in MAY_CHANGE else pruned(now.get(key), then[key]) for key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(pruned, now, then))
    return now


def test_every_question_gets_the_answer_that_it_got_then(machine, version):
    for line, then in json.loads((FORMATS / f"{version}.json").read_text(encoding="utf-8")).items():
        assert pruned(machine.json(*line.split(), owner=True), then) == then, line


def test_its_runs_go_on_and_its_passes_still_count(machine, ledger, version):
    for waiting in storage.all_live(ledger):
        assert len(storage.history(ledger, waiting.id)) == waiting.event_count
        answer = machine.json("run", "resolve", waiting.id, "--decision", "abort", "--note", "No.", owner=True)
        assert answer["status"] == "aborted"
    project = Project(waiting.worktree, waiting.project, None, None)
    passes = coverage.passes(ledger, coverage.recent(ledger, project, 10))
    assert passes and all(passed.tree in coverage.reach(ledger, project, passed.base.tree) for passed in passes)


def test_its_queue_is_whole(ledger, version):
    found = [QueueStore(ledger, root).snapshot() for root in roots(ledger)]
    expected = ("night", {"a": "done", "b": "held", "c": "blocked", "d": "dropped"})
    assert [(each.queue.into, each.states) for each in found] == ([expected] if version >= 2 else [])


def test_once_opened_it_has_the_tables_of_a_new_ledger(machine, ledger, version):
    """So a released migration cannot be edited in place of adding one."""
    tables = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    migrated = ledger.rows(tables)
    ledger.close()
    (machine.state / database.FILE_NAME).unlink()
    with ledger.write():
        assert ledger.rows(tables) == migrated
