"""Usage limits, overload and silence, on the `command` host and on the real ones."""

import time

import pytest

from mandatemarshal.base import clock, config, processes
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.hosts import retrying
from tests.support.machine import builds, judges
from tests.support.model import INPUT_TOKENS, answer, drop, limited, overloaded, shell

PASS = {"verdict": "PASS"}


def limit(seconds):
    return {"answer": {"retryAfter": seconds}, "exit": 75}


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait. The clock jumps over them."""
    waited, now = [], time.time
    monkeypatch.setattr(time, "time", lambda: now() + sum(waited))
    monkeypatch.setattr(processes, "sleep", lambda seconds: waited.append(seconds + 0.01))
    return waited


def test_a_limit_is_waited_out_in_sight(machine, launch, waits):
    machine.cast(reviewer=[limit(3600), judges("PASS")])
    said = []
    assert launch(on_activity=said.append).answer["verdict"] == "PASS"
    assert waits == [pytest.approx(3600, abs=60)] and "command is at its usage limit; waiting until" in said[0]


def test_another_worker_waits_for_the_same_limit_and_then_tries_for_itself(machine, launch, waits, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    machine.cast(reviewer=[limit(3600), judges("PASS")])
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(processes, "sleep", interrupt)
        launch()
    assert launch().answer["verdict"] == "PASS" and waits == [pytest.approx(900, abs=60)]


@pytest.mark.parametrize("seconds", [7 * 3600, 10**400, 1e999])
def test_a_limit_that_ends_too_late_holds_and_does_not_keep_the_owner_from_trying(machine, launch, waits, seconds):
    machine.cast(reviewer=[limit(seconds), judges("PASS")])
    hold = launch().hold
    assert hold.code == "HOST_LIMITED" and clock.seconds(hold.retry_at) > time.time() + 6 * 3600
    assert launch().answer["verdict"] == "PASS" and waits == []


def test_a_limit_that_is_always_just_over_is_backed_off_until_max_wait(machine, launch, waits):
    machine.cast('max_wait = "1m"', reviewer=[limit(0)])
    assert launch().hold.code == "HOST_LIMITED" and len(machine.requests()) == 4


@pytest.mark.parametrize("said", ["", {"retryAfter": "soon"}, {"retryAfter": -1}])
def test_exit_75_without_a_time_is_an_ordinary_failure(machine, launch, said):
    machine.cast(reviewer=[{"answer": said, "exit": 75}])
    assert launch().hold.code == "HOST_FAILED" and len(machine.requests()) == 1


def test_a_budget_that_ran_out_during_the_wait_stops_the_next_start(machine, launch, waits):
    machine.cast(reviewer=[limit(60), judges("PASS")])
    assert launch(over_budget=lambda _: Hold("BUDGET_EXCEEDED", "")).hold.code == "BUDGET_EXCEEDED"
    assert len(machine.requests()) == 1


def test_a_silent_role_is_started_once_more(machine, launch):
    machine.cast(implementer=[builds("sleep 600")])
    with (machine.state / "config.toml").open("a") as settings:
        settings.write("silence = 1.5\n")
    hold = launch("routine-implementer").hold
    assert hold.code == "HOST_TIMEOUT" and "hosts.command.silence" in hold.message
    assert ["cut off" in request["prompt"] for request in machine.requests()] == [False, True]


@pytest.mark.parametrize("written", ['"6"', '"soon"', '"-1h"', "6"])
def test_max_wait_must_be_a_duration(machine, written):
    (machine.state / "config.toml").write_text(f"max_wait = {written}")
    with pytest.raises(Refusal, match=r"CONFIG_INVALID: .*max_wait"):
        config.load()


def test_a_real_limit_says_when_it_ends(host, launch):
    host.subscribe()
    host.play(limited(86400))
    hold = launch().hold
    assert hold.code == "HOST_LIMITED" and "login" not in hold.message
    assert clock.seconds(hold.retry_at) == pytest.approx(time.time() + 86400, abs=300)


def test_overload_and_a_dropped_connection_are_retried_and_all_attempts_count(host, launch, monkeypatch):
    monkeypatch.setattr(retrying, "BACK_OFF", (0, 0))
    host.play(shell("echo one"), overloaded(), drop(), shell("echo two"), answer(PASS))
    outcome = launch("routine-implementer")
    assert outcome.answer == PASS and outcome.usage.input_tokens == 3 * INPUT_TOKENS
    assert outcome.commands == {"claude": ["echo one", "echo two"], "codex": None}[host.name]
