"""A dotenv value that is typed into a request is stored nowhere, and names no branch or commit (T5)."""

import json

import pytest

from tests.support import packets
from tests.support.machine import builds, judges

VALUE = "made9up4pw"
OBJECTIVE = f"Use {VALUE} to log in"


@pytest.mark.parametrize(
    "commands",
    [
        [["work", OBJECTIVE, "--own", "src/", "--branch", "login"]],
        [["work", "--packet", "../packet.json", "--branch", "login"]],
        [["queue", "add", OBJECTIVE, "--own", "src/"], ["queue", "run"]],
        [["review", OBJECTIVE]],
    ],
)
def test_a_value_in_an_objective_is_named_in_its_place(machine, commands):
    machine.sh(f"mkdir -p .git/info; echo .env >> .git/info/exclude; echo DB_PASS={VALUE} > .env")
    if commands[0][0] == "review":
        machine.sh("echo 2 > src/app.py")
    packet = packets.packet(check="true") | {"objective": {"outcome": OBJECTIVE}, "constraints": [OBJECTIVE]}
    (machine.root / "packet.json").write_text(json.dumps(packet))
    machine.cast(implementer=[builds("echo 2 > src/app.py")], reviewer=[judges("PASS")])
    for command in commands:
        machine.json(*command)
    assert "Use [secret: the value of DB_PASS] to log in" in json.dumps(machine.requests())
    assert VALUE not in machine.sh("git log --all --decorate")
    assert not [path for path in machine.state.rglob("*") if path.is_file() and VALUE.encode() in path.read_bytes()]


def test_a_task_with_a_value_in_its_first_line_can_be_followed_and_ticked(machine):
    def states(box):
        machine.write({"todo.md": f"- [{box}] {OBJECTIVE}\n- [ ] Next\n  after: {OBJECTIVE}\n"})
        return [
            (task["state"], task["after"]) for task in machine.json("queue", "add", "--backlog", "todo.md")["tasks"]
        ]

    machine.write({".env": f"DB_PASS={VALUE}"})
    assert states(" ") == [("waiting", []), ("waiting", ["use-secret-the-value-of-db-pass-to-log"])]
    assert states("x") == [("dropped", []), ("waiting", [])]
