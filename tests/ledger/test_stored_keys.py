"""Every key that a released version stored is still read, and means what it meant."""

import json
from pathlib import Path

import pytest

from tests.ledger import stored_keys

DERIVED = {"run.buildDue"}
"""No longer read, because other keys imply them. Runs that a release left unfinished are resumed to show it."""
SNAPSHOTS = sorted(Path(__file__).with_name("formats").glob("*.keys.json"))


@pytest.fixture(params=SNAPSHOTS, ids=lambda path: path.name)
def released(request):
    keys = json.loads(request.param.read_text(encoding="utf-8"))
    return {key: shape for key, shape in keys.items() if key not in DERIVED}


def test_no_stored_key_is_renamed_narrowed_or_given_another_default(released):
    present = stored_keys.present()
    assert sorted(released.keys() - present.keys()) == []
    for key, (values, default) in released.items():
        assert set(values) <= set(present[key][0]), key
        assert default in (stored_keys.REQUIRED, present[key][1]), key


def test_no_released_record_gains_a_key_that_its_stored_copies_lack(released):
    records = {key.rpartition(".")[0] for key in released}
    gained = {key: default for key, (_, default) in stored_keys.present().items() if key not in released}
    required = [key for key, default in gained.items() if default == stored_keys.REQUIRED]
    assert [key for key in required if key.rpartition(".")[0] in records] == []
