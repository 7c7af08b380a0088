"""`convene`: launches fill the seats, side by side and within bounds, up to the Owner's decision."""

import json
import re
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from mandatemarshal.base import clock, home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Usage
from mandatemarshal.conventions import audit, convening, export, moves, opening, packets, storage
from mandatemarshal.hosts.launch import LaunchOutcome
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.setup import demo_convention
from mandatemarshal.setup.demo_convention import EVIDENCE, SCRIPT, Scripted
from mandatemarshal.worktree import lock
from mandatemarshal.worktree.project import locate
from tests.support.model import answer
from tests.support.panel import scripted
from tests.support.real_hosts import claude, codex, host  # noqa: F401


class Playing(Scripted):
    def __init__(self, play=lambda launch: None, name="command"):
        self.play, self.name, self.launches = play, name, []

    def launch(self, launch):
        self.launches.append(launch)
        return self.play(launch) or super().launch(launch)


@pytest.fixture
def convened(machine, ledger):
    def run(*hosts, **bounds):
        opened = opening.open_convention(ledger, locate("."), opening.Motion("Which?", ["load.md"], **bounds))
        convention = convening.drive(ledger, opened.id, convening.seat_hosts(hosts, "high"), print)
        assert not convention.members or audit.audit(export.record(convention)) == []
        return convention

    machine.write(EVIDENCE)
    return run


def test_authors_work_side_by_side_on_mixed_hosts_each_in_a_copy_of_its_own(convened):
    together = threading.Barrier(2, timeout=60)

    def play(launch):
        assert launch.read_only and [path.name for path in Path(launch.folder).iterdir()] == ["load.md"]
        Path(launch.folder, "note").write_text("For the others.")
        if launch.request["phase"] == "positions":
            together.wait()

    hosts = Playing(play, "codex"), Playing(play, "claude")
    assert convened(*hosts).phase == "decision"
    tasks = [{launch.request["task"] for launch in played.launches} for played in hosts]
    assert {"P1", "R2"} <= tasks[0] and {"P2", "R1"} <= tasks[1]


def test_a_failing_seat_blocks_it_by_name_and_the_others_dissent_is_kept(convened):
    failing = Playing(
        lambda launch: launch.request["task"] == "R2" and LaunchOutcome(hold=Hold("HOST_FAILED", "A log."))
    )
    convention = convened(failing, attempts=1)
    assert convention.blocked_by.endswith("at R2 (HOST_FAILED). Missing: R2 (reviewer-2).")
    assert [item.source for item in convention.dissent] == ["R1"]


def test_a_usage_limit_that_ends_too_late_uses_up_no_attempt(convened, ledger):
    limited = Playing(lambda _: LaunchOutcome(hold=Hold("HOST_LIMITED", "A limit.", clock.stamp())))
    with pytest.raises(Refusal, match=r"HOST_LIMITED: .*--resume"):
        convened(limited, attempts=1)
    panel = convening.seat_hosts([Playing()], "high")
    assert convening.drive(ledger, limited.launches[0].subject, panel, print).phase == "decision"


def test_dissent_that_arrives_after_a_ceiling_closed_the_convention_is_kept(convened):
    def play(launch):
        review = SCRIPT["R1"] if launch.request["phase"] == "reviews" else None
        return LaunchOutcome(answer=review or SCRIPT["P1"], usage=Usage(input_tokens=100))

    convention = convened(Playing(play), ceilings={"tokens": 250})
    assert (convention.phase, sorted(item.source for item in convention.dissent)) == ("blocked", ["R1", "R2"])


def test_dissent_that_arrives_after_a_reseal_is_kept_with_its_own_packet(convened):
    def play(launch):
        if launch.request["task"] == "R1":
            with Ledger() as own, storage.changing(own, launch.subject) as convention:
                Path(convention.worktree, "load.md").write_text("Late evidence.")
                moves.reseal(convention, moves.OWNER, packets.freeze(locate("."), ["load.md"], {}))
        return launch.request["task"] not in SCRIPT and LaunchOutcome(answer={})

    convention = convened(Playing(play))
    assert [(item.source, item.round, item.packet) for item in convention.dissent] == [
        ("R1", 1, *convention.superseded)
    ]


def test_hosts_review_each_other_even_one_at_a_time(convened):
    convention = convened(Playing(name="codex"), Playing(name="claude"), concurrent=1)
    hosts = {task.id: convention.member(task.holder).host for task in convention.round.tasks}
    assert hosts["P1"] == hosts["R2"] != hosts["P2"] == hosts["R1"]


def test_no_seat_inherits_a_credential(machine):
    machine.cast(seat=[{"answer": {}}])
    credential = {"MANDATEMARSHAL_CREDENTIAL": "mmc_of_the_gate"}
    machine.json("synthesis", "convene", "Which?", "docs", "--attempts", 1, owner=True, env=credential, exit=3)
    assert ["MANDATEMARSHAL_CREDENTIAL" in request["environment"] for request in machine.requests()] == [False] * 2


def test_a_seat_that_answered_nonsense_is_told_why(convened):
    def play(launch):
        return (launch.request["task"], launch.request["attempt"]) == ("P1", 1) and LaunchOutcome(
            answer={"falsifier": "Kept"}
        )

    played = Playing(play)
    assert convened(played).phase == "decision"
    assert "P1 lacks proposal" in played.launches[2].prompt and "Kept" in played.launches[2].prompt


def test_each_author_has_a_stance_of_its_own_and_each_reviewer_argues_from_the_other_position(convened):
    played = Playing()
    convened(played, criteria=["It is cheap."])
    briefs = {launch.request["task"]: launch.request for launch in played.launches}
    assert briefs["P1"]["stance"] != briefs["P2"]["stance"]
    assert [(briefs[task]["subject"], briefs[task]["arguesFrom"]) for task in ("R1", "R2")] == [
        ("P1", "P2"),
        ("P2", "P1"),
    ]


def test_tickets_are_answered_side_by_side_within_the_bound(convened):
    together = threading.Barrier(3, timeout=60)

    def play(launch):
        task = launch.request["task"]
        if task in ("T1", "T2", "T3"):
            together.wait()
        tickets = [{"target": "P1", "request": f"Mend claim {number}."} for number in range(4)]
        return {
            "E": LaunchOutcome(answer=SCRIPT["E1"] | {"tickets": tickets}),
            "T": LaunchOutcome(answer=SCRIPT["T1"]),
        }.get(task[0])

    convention = convened(Playing(play))
    assert (convention.phase, convention.round.peak, convention.spent["turns"]) == ("decision", 3, 13)


@pytest.mark.parametrize(("ceilings", "launches"), [({"turns": 9}, 9), ({"tokens": 150}, 2), ({"usd": 5}, 2)])
def test_a_ceiling_stops_the_launches_and_so_does_one_that_the_host_cannot_meter(convened, ceilings, launches):
    played = Playing(lambda launch: LaunchOutcome(answer=SCRIPT[launch.request["task"]], usage=Usage(input_tokens=100)))
    assert (convened(played, ceilings=ceilings).phase, len(played.launches)) == ("blocked", launches)


def test_the_deadline_does_not_wait_for_a_launch(convened):
    released = threading.Event()
    assert "deadline" in convened(Playing(lambda _: released.wait(120) and None), ttl="1s").blocked_by
    released.set()


def test_a_revision_is_argued_again_with_new_beats(convened, ledger):
    with storage.changing(ledger, convened(Playing()).id) as convention:
        moves.decide(convention, moves.OWNER, "revise", clock.stamp(), "Measure the lock.", ["Answer R2."])

    def play(launch):
        with Ledger() as own:
            now = storage.load(own, launch.subject)
        return LaunchOutcome(answer=scripted(now, next(task for task in now.owed if task.id == launch.request["task"])))

    played = Playing(play)
    revised = convening.drive(ledger, convention.id, convening.seat_hosts([played], "high"), print)
    assert (revised.phase, len(revised.participants)) == ("decision", 12)
    told = ("Measure the lock.", "Answer R2.", SCRIPT["R2"]["critique"], "sent the candidate")
    assert all(words in played.launches[0].prompt for words in told) and audit.audit(export.record(revised)) == []


def test_one_convention_is_convened_once_at_a_time(ledger, monkeypatch):
    monkeypatch.setattr(lock, "_PATIENCE", 0)
    with lock.held(home.path("seats", "cv-1")), pytest.raises(Refusal, match="cv-1 is being convened"):
        convening.drive(ledger, "cv-1", {}, print)


def test_the_smallest_panel_is_enough(convened):
    convention = convened(Playing(), births=8, concurrent=1)
    assert (convention.phase, convention.round.peak) == ("decision", 1)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_it_survives_a_kill_and_repeats_nothing_that_was_handed_in(machine, ledger, ending):
    machine.write(EVIDENCE)
    seat, stalled = machine.root / "seat.py", machine.root / "stalled"
    seat.write_text(
        f"import json, os, sys, time\ntask = json.load(sys.stdin)['task']\n"
        f"if task == 'E1' and not os.path.exists({str(stalled)!r}):\n"
        f"    open({str(stalled)!r}, 'w').close(); time.sleep(100)\n"
        f"print(json.dumps({SCRIPT!r}[task]))\n"
    )
    command = json.dumps([sys.executable, "-IS", str(seat)])
    (machine.state / "config.toml").write_text(f'host = "command"\n[hosts.command]\ncommand = {command}\n')
    process = machine.start("synthesis", "convene", "Which?", "load.md", "--attempts", 1, owner=True)
    while not stalled.exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    process.send_signal(ending)
    assert process.communicate(timeout=60)[1].startswith("Seats: 2 authors")
    status = machine.json("synthesis", "convene", "--resume", ".", owner=True)
    assert (status["phase"], status["spent"]["turns"]) == ("decision", 11)
    assert len(storage.load(ledger, None).dissent) == 1


def test_a_convention_runs_to_the_end_on_a_real_host(machine, ledger, host):  # noqa: F811
    machine.write(EVIDENCE)
    host.play(lambda request: answer(SCRIPT[re.search(r"you owe artifact (\w+)", request.text)[1]]))
    status = machine.json("synthesis", "convene", "Which?", "load.md", "--concurrent", 2, owner=True)
    assert (status["phase"], len(status["dissent"])) == ("decision", 1)
    assert all(task.observed.model for task in storage.load(ledger, None).round.tasks)


def test_the_demo_shows_the_kept_dissent(machine, tmp_path):
    said = []
    (tmp_path / "demo").mkdir()
    demo_convention.play(str(tmp_path / "demo"), said.append)
    assert SCRIPT["R1"]["retainedDissent"] in "".join(said) and said[-1].endswith("findings: 0.")


def test_seats_count_against_the_days_budget_and_lose_no_attempt_to_it(machine, ledger, convened):
    (machine.state / "config.toml").write_text("[budget.day]\ntokens = 100")
    costly = Playing(lambda launch: LaunchOutcome(answer=SCRIPT[launch.request["task"]], usage=Usage(output_tokens=60)))
    with pytest.raises(Refusal, match=r"BUDGET_EXCEEDED.*--resume (\S+)`") as refusal:
        convened(costly)
    assert len(costly.launches) == 2
    (machine.state / "config.toml").unlink()
    convention_id = refusal.value.next_step.split()[-1].rstrip("`.")
    assert convening.drive(ledger, convention_id, convening.seat_hosts([costly], "high"), print).phase == "decision"


def test_dissent_in_a_launch_that_is_refused_is_kept(convened):
    def play(launch):
        return (
            launch.request["task"] == "B1"
            and launch.request["attempt"] == 1
            and LaunchOutcome(answer={"dissent": "No."})
        )

    convention = convened(Playing(play))
    assert convention.phase == "decision" and "No." in [item.statement for item in convention.dissent]


def test_a_failed_launch_uses_its_attempt_even_if_the_wave_is_interrupted(convened, ledger):
    def play(launch):
        if launch.request["task"] == "P1":
            return LaunchOutcome(hold=Hold("HOST_FAILED", "A log."))
        with Ledger() as own:
            while not storage.load(own, launch.subject).round.tasks[0].fault and time.monotonic() < patience:
                time.sleep(0.01)
        raise Refusal("HOST_NOT_FOUND", "it has gone")

    patience = time.monotonic() + 30
    with pytest.raises(Refusal, match="it has gone"):
        convened(Playing(play))
    assert storage.load(ledger, ".").round.tasks[0].fault == "HOST_FAILED"
