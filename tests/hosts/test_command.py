"""The `command` host, and what every launch has in common."""

import pytest

from mandatemarshal.base.records import Route
from tests.support.machine import judges


def test_the_program_is_given_the_request_and_its_route_stays_unknown(machine, launch, monkeypatch):
    for name in ("CLAUDECODE", "CLAUDE_EFFORT", "CODEX_THREAD_ID", "MANDATEMARSHAL_OWNER_TOKEN", "GIT_DIR", "API_KEY"):
        monkeypatch.setenv(name, "inherited")
    machine.cast(reviewer=[judges("PASS")])
    outcome = launch(prompt="Judge 日本語.", request={"candidateId": "sha256:1", "rules": [Route("a")]})
    assert (outcome.answer["verdict"], outcome.hold, outcome.observed, outcome.commands) == ("PASS", None, None, None)
    [given] = machine.requests()
    assert (given["role"], given["runId"], given["prompt"]) == ("fresh-reviewer", "mm-1", "Judge 日本語.")
    assert (given["route"], given["rules"]) == ({"effort": "high"}, [{"model": "a"}]) and "$defs" in given[
        "resultSchema"
    ]
    assert [name for name, value in given["environment"].items() if value == "inherited"] == ["API_KEY"]
    assert given["environment"]["MANDATEMARSHAL_ROLE"] == "fresh-reviewer"


@pytest.mark.parametrize(
    ("turn", "code"),
    [
        (judges("PASS", exit=1), "HOST_FAILED"),
        ({"answer": ""}, "HOST_NO_ANSWER"),
        ({"answer": 'I would say {"verdict": "PASS"}'}, "HOST_NO_ANSWER"),
        ({"answer": '["PASS"]'}, "HOST_NO_ANSWER"),
        ({"answer": '{"verdict": "FIX"}\n{"verdict": "PASS"}'}, "HOST_NO_ANSWER"),
        ({"answer": '{"verdict": "FIX", "verdict": "PASS"}'}, "HOST_NO_ANSWER"),
        ({"answer": "[" * 100_000}, "HOST_NO_ANSWER"),
    ],
)
def test_anything_but_one_object_and_exit_0_is_no_answer(machine, launch, turn, code):
    machine.cast(reviewer=[turn])
    outcome = launch()
    assert (outcome.answer, outcome.hold.code) == (None, code) and len(outcome.hold.message) < 500


def test_an_answer_may_have_a_byte_order_mark_and_several_lines(machine, launch):
    machine.cast(reviewer=[{"answer": '\ufeff{\r\n "verdict": "PASS"\r\n}\r\n'}])
    assert launch().answer == {"verdict": "PASS"}


def test_a_hold_quotes_the_failure_without_its_secrets(machine, launch):
    machine.cast(reviewer=[{"shell": r"printf 'bad key sk-0123456789abcdefghij\033[2J'", "exit": 2}])
    message = launch().hold.message
    assert "exit 2 bad key [redacted]" in message and "\033" not in message


def test_a_program_that_takes_too_long_is_stopped(machine, launch):
    machine.cast(reviewer=[judges("PASS", shell="sleep 600")], timeout=0.3)
    hold = launch().hold
    assert hold.code == "HOST_TIMEOUT" and "hosts.command.timeout" in hold.message


def test_a_program_that_cannot_be_run_holds(machine, launch):
    program = machine.root / "agent"
    program.write_text("#!/no/such/interpreter\n")
    program.chmod(0o755)
    (machine.state / "config.toml").write_text(f'host = "command"\nhosts.command.command = ["{program}"]\n')
    assert launch().hold.code == "HOST_UNAVAILABLE"
