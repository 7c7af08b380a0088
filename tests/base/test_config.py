"""`config.toml`, and through it the reading of any hand-written document."""

import pytest

from mandatemarshal.base import config
from mandatemarshal.base.errors import Refusal

CLEAN = 'host = "command"\ncheck_timeout = 60\n[hosts.command]\ncommand = ["agént"]\n'


def loaded(machine, content):
    (machine.state / "config.toml").write_bytes(content)
    return config.load()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("host", "Host").replace("command", "Command").replace("check_timeout", "checkTimeout").encode(),
    ],
)
def test_a_file_as_people_save_it_means_the_same(machine, saved):
    assert loaded(machine, saved) == loaded(machine, CLEAN.encode())


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8 at line 4"),
        (b'effort = "ultra"', "effort is 'ultra', but must be one of"),
        (b'efort = "high"', "efort is not a known field"),
        (b'effort = "high"\nEffort = "low"', "given twice"),
        (b"[hosts.command]\ntimeout = 1\n[hosts.Command]", "given twice"),
        (b'notify = "say --loud"', "notify is one string, but must be a list"),
        (b'check_timeout = "15m"', "must be a plain number"),
        (b"host = codex", "line 1"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
        (b"#" * 1_000_001, "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(machine, content, complaint):
    with pytest.raises(Refusal, match=complaint):
        loaded(machine, content)
