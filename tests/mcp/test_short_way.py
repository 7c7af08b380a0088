"""One `run_review` takes a session's change through, and its text is brief."""

import json

from tests.support.machine import judges


def test_one_tool_reviews_a_change_and_then_its_commit(connect, machine):
    machine.cast(reviewer=[judges("FIX"), judges("PASS")])
    session = connect.here()
    session("run_ensure")
    machine.write({"src/app.py": "value = 2\n", "notes.txt": "scratch\n"})
    result = session.ask("call_tool", "run_review", {"objective": "Raise the value", "wait": 50})
    assert set(json.loads(result.content[0].text)) == {"runId", "status", "latestVerdict", "findings", "hold"}
    assert result.structured_content["objective"] == "Raise the value"
    machine.sh("echo 3 > src/app.py; git commit -qam three")
    done = session("run_review", commit="HEAD", wait=50)
    assert done["status"] == "completed" and done["runId"] != result.structured_content["runId"]


def test_next_is_a_tool_with_its_arguments(connect, machine):
    machine.cast(reviewer=[judges("PASS")])
    session = connect.here()
    session("run_ensure")
    machine.write({"src/app.py": "value = 2\n"})
    receipt = session("run_review", wait=50)
    assert session(receipt["next"], **receipt["nextArguments"])["status"] == "completed"
