"""An SQLite that lacks what the ledger needs is named as the cause."""

import sqlite3

import pytest

from mandatemarshal.base.errors import Refusal


def test_it_is_not_taken_for_damage_and_no_ledger_is_made(machine, ledger, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Refusal, match=r"SQLITE_TOO_OLD: .* needs 3\.35"), ledger.write():
        pass
    assert not list(machine.state.glob("ledger*"))
