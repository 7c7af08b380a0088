"""The ledger keeps what it acknowledged, and says plainly when it cannot."""

import sqlite3
import subprocess
import sys

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger import database
from mandatemarshal.ledger.database import Ledger


def written(ledger, kind="noted"):
    with ledger.write() as tx:
        tx.append("stream", kind)


def test_reading_creates_nothing(machine, ledger):
    assert ledger.history("stream") == [] and not (machine.state / database.FILE_NAME).exists()


def test_a_failed_transaction_stores_nothing_and_runs_nothing_afterwards(ledger):
    ran = []
    with pytest.raises(KeyError), ledger.write() as tx:
        tx.append("stream", "lost")
        tx.afterwards(lambda: ran.append("it"))
        raise KeyError
    written(ledger)
    assert [entry.type for entry in ledger.history("stream")] == ["noted"] and not ran


@pytest.mark.parametrize("statement", ["UPDATE events SET type = 'x'", "DELETE FROM events"])
def test_events_are_append_only(ledger, statement):
    written(ledger)
    with pytest.raises(sqlite3.IntegrityError), ledger.write() as tx:
        tx.execute(statement)


def test_32_processes_that_start_on_an_empty_home_lose_nothing(machine, ledger):
    program = (
        "from mandatemarshal.ledger.database import Ledger\n"
        "for _ in range(20):\n"
        "    with Ledger() as ledger, ledger.write() as tx: tx.append('stream', 'noted')"
    )
    machine.sh(f"rm -r {machine.state}")
    writers = [subprocess.Popen([sys.executable, "-c", program], env=machine.env) for _ in range(32)]
    assert [writer.wait() for writer in writers] == [0] * 32
    assert len(ledger.history("stream")) == 640 and machine.state.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_damaged_ledger_is_refused_and_left_as_it_is(machine, content):
    (machine.state / database.FILE_NAME).write_bytes(content)
    assert machine.refusal("run", "ensure").startswith("LEDGER_DAMAGED")
    assert (machine.state / database.FILE_NAME).read_bytes() == content


def test_a_ledger_from_a_newer_version_is_refused_untouched(machine, ledger):
    with ledger.write() as tx:
        tx.execute(f"PRAGMA user_version = {database.VERSION + 1}")
    before = (machine.state / database.FILE_NAME).read_bytes()
    with pytest.raises(Refusal, match="LEDGER_TOO_NEW"):
        written(Ledger())
    assert (machine.state / database.FILE_NAME).read_bytes() == before


def test_a_read_only_home_can_be_read_and_a_write_names_the_mcp_tool(machine):
    run = machine.json("run", "start")["runId"]
    sandbox = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", machine.state, machine.state)
    assert machine.json("run", "show", run, under=sandbox)["status"] == "active"
    refusal = machine.refusal("run", "advance", run, "parent-verified", under=sandbox)
    assert refusal.startswith("HOME_READ_ONLY") and "`run_advance`" in refusal


def test_a_full_disk_is_named(machine):
    tiny = ("bwrap", "--dev-bind", "/", "/", "--size", "8192", "--tmpfs", machine.state)
    assert machine.refusal("run", "ensure", under=tiny).startswith("DISK_FULL")
