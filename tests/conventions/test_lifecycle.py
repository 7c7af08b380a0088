"""The lifecycle: each anti-pattern and each thing that a role must not do is refused, and every bound holds."""

import contextlib
import copy
from pathlib import Path

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import audit, briefing, export, moves, overview, record_format, table, turns
from mandatemarshal.conventions.convention import Admission
from mandatemarshal.setup.demo_convention import SCRIPT
from tests.support.panel import DEADLINE, NOW, PANEL, packet, reach, seated, take_turn

SCHEMA = jsonschema_rs.validator_for(record_format.json_schema())
RUNTIME = {"statement": "It holds.", "about": "runtime", "truthLabel": "SOURCE_PRESENT", "evidenceRefs": ["load.md"]}


def refused(words):
    return pytest.raises(Refusal, match=words)


def exported(convention):
    record = export.record(convention)
    assert audit.audit(record, NOW) == []
    SCHEMA.validate(record)
    return record


def test_a_plain_convention_exports_as_the_older_version():
    record = exported(reach("decision"))
    assert (record["schemaVersion"], record["status"]) == ("2.0.0", "SUBMIT_FOR_INDEPENDENT_REVIEW")


def test_a_decision_needs_the_newer_version():
    convention = reach("decision", seated(PANEL | {"judge": "gate"}))
    moves.decide(convention, "judge", "accept", NOW)
    record = exported(convention)
    assert (record["schemaVersion"], record["externalStatus"]) == ("2.1.0", "ACCEPTED")
    assert "judge" not in [entry["participantId"] for entry in record["participants"]]


@pytest.mark.parametrize("name", PANEL)
def test_sovereign_manager_no_participant_accepts(name):
    with refused("ROLE_FORBIDDEN"):
        moves.decide(reach("decision"), name, "accept", NOW)


def test_birth_by_prose_a_role_proposal_admits_nobody():
    convention = reach("extraction")
    take_turn(convention, "m", roleProposals=[{"role": "reviewer", "reason": "Add another reviewer."}])
    assert len(overview.describe(convention).role_proposals) == 1
    assert [member.name for member in convention.members] == list(PANEL)


def test_consensus_erases_dissent_it_outlives_every_round():
    convention = reach("decision")
    moves.decide(convention, moves.OWNER, "revise", NOW, tickets=["Measure the lock."])
    for beat in table.BEATS:
        moves.admit(convention, Admission(f"new-{beat}", beat))
    reach("decision", convention)
    assert "Measure the lock." in [task.request for task in convention.round.tasks]
    moves.decide(convention, moves.OWNER, "revise", NOW)
    assert convention.phase == "blocked"
    assert exported(convention)["managerSubmission"]["referencedDissentIds"] == ["D1", "D2", "D3"]


@pytest.mark.parametrize(
    ("phase", "name", "changes", "fault"),
    [
        pytest.param("submission", "m", {"claims": [RUNTIME]}, "BLOCKED_BY_HALT", id="static green as runtime proof"),
        pytest.param("positions", "a1", {"positionId": "P2"}, "not a known", id="an author edits another position"),
        pytest.param("positions", "a1", {"falsifier": "\u200b"}, "lacks falsifier", id="an author gives no falsifier"),
        pytest.param("reviews", "r1", {"proposal": "Mine."}, "not a known", id="a reviewer rewrites the source"),
        pytest.param("reviews", "r1", {"verdict": "REJECT"}, "not a known", id="a reviewer gives a verdict"),
        pytest.param("reviews", "r1", {"steelman": {}}, "lacks steelman", id="a critique comes before its steelman"),
        pytest.param("extraction", "m", {"criteria": ["Mine."]}, "not a known", id="the manager sets criteria late"),
        pytest.param("submission", "m", {"drawsOn": ["mine"]}, "drawsOn", id="the manager authors orthodoxy"),
        pytest.param("submission", "m", {"status": "ACCEPTED"}, "must be one of", id="the manager approves"),
        pytest.param(
            "submission",
            "m",
            {"responses": [{"dissentId": "D1", "status": "REJECTED_WITH_EVIDENCE", "reason": "No."}]},
            "must cite",
            id="the manager rejects dissent without evidence",
        ),
        pytest.param("corrections", "c", {"createsRole": True}, "not a known", id="a correction adds a role"),
        pytest.param("corrections", "c", {"createsAuthority": True}, "not a known", id="a correction adds authority"),
        pytest.param(
            "corrections", "c", {"createsRuntimeAction": True}, "not a known", id="a correction adds an action"
        ),
        pytest.param(
            "beats", "engineering", {"claims": [RUNTIME]}, "BLOCKED_BY_HALT", id="engineering upgrades evidence"
        ),
        pytest.param(
            "beats",
            "product",
            {"claims": [RUNTIME | {"statement": "Buyers want it.", "about": "source", "evidenceRefs": ["survey.md"]}]},
            "packet file",
            id="product invents demand",
        ),
        pytest.param("beats", "design", {"claims": [RUNTIME]}, "BLOCKED_BY_HALT", id="design takes a mock-up as proof"),
    ],
)
def test_a_role_cannot_overstep(phase, name, changes, fault):
    convention = reach(phase)
    with refused(fault):
        take_turn(convention, name, **changes)
    assert (convention.phase, convention.owed[0].content) == (phase, None)


def test_the_manager_neither_admits_nor_writes_a_position_nor_reseals():
    for event in ("admit", "work", "reseal"):
        with refused("may not"):
            table.step("positions", event, "manager")


@pytest.mark.parametrize("name", ["m", "M", "owner", "m "])
def test_the_manager_cannot_be_admitted_as_the_gate(name):
    with refused("NAME_INVALID"):
        moves.admit(seated(), Admission(name, "gate"))


def test_a_ticket_gets_no_second_correction():
    convention = reach("beats")
    with refused("OUT_OF_TURN"):
        turns.finish(convention, turns.require(convention, "c"), SCRIPT["T1"])


def test_an_author_writes_one_position_and_sees_no_other():
    convention = seated()
    take_turn(convention, "a1", proposal="A secret plan.")
    moves.raise_dissent(convention, "a1", "A secret doubt.")
    with refused("OUT_OF_TURN"):
        turns.begin(convention, "a1")
    brief = briefing.compose(convention, turns.begin(convention, "a2"), "/packet")
    assert "secret" not in repr((brief, overview.describe(convention), exported(convention)))


def test_only_its_originator_withdraws_dissent_and_the_words_stay():
    convention = reach("decision")
    with refused("NOT_ORIGINATOR"):
        moves.withdraw(convention, "m", "D1")
    assert moves.withdraw(convention, "r1", "D1").statement == SCRIPT["R1"]["retainedDissent"]
    assert exported(convention)["dissent"][0]["status"] == "WITHDRAWN_BY_ORIGINATOR"


def test_late_evidence_voids_open_turns_and_used_beats_but_not_dissent():
    convention = reach("submission")
    turns.begin(convention, "m")
    moves.reseal(convention, moves.OWNER, packet("b"))
    with refused("OUT_OF_TURN"):
        turns.finish(convention, turns.require(convention, "m"), SCRIPT["S1"])
    assert moves.vacancies(reach("beats", convention)) == list(table.BEATS)
    record = exported(convention)
    assert record["packet"]["supersededSha256"] == [record["dissent"][0]["packetSha256"]] == [packet().digest]


def test_evidence_that_comes_before_any_work_costs_no_round():
    convention = seated(rounds=1)
    moves.reseal(convention, moves.OWNER, packet("b"))
    assert (convention.phase, len(convention.rounds), convention.round.packet) == ("positions", 1, packet("b"))


def test_a_candidate_that_needs_rework_cannot_be_accepted():
    convention = reach("submission")
    take_turn(convention, "m", status="REWORK_REQUIRED")
    with refused("NOT_SUBMITTED"):
        moves.decide(convention, moves.OWNER, "accept", NOW)


def test_the_deadline_closes_it_and_names_who_is_missing():
    convention = reach("beats")
    take_turn(convention, "design")
    moves.enforce(convention, DEADLINE)
    assert convention.blocked_by.endswith("Missing: B1 (engineering), B2 (product).")
    assert exported(convention)["status"] == "BLOCKED"


def test_a_spare_participant_cannot_take_the_birth_of_one_who_is_needed():
    convention = seated({"a1": "author", "a2": "author"}, births=7)
    with refused("another author, and the round still needs: manager, reviewer, engineering, product, design"):
        moves.admit(convention, Admission("a3", "author"))
    moves.enforce(convention, NOW)
    assert convention.live and len(convention.members) == 2


def test_a_round_with_no_births_left_for_its_beats_closes_before_any_work():
    convention = reach("decision", seated(births=11))
    moves.decide(convention, moves.OWNER, "revise", NOW)
    moves.enforce(convention, NOW)
    assert convention.blocked_by.startswith("11 births leave no room for: engineering, product, design.")
    assert exported(convention)["status"] == "BLOCKED"


def test_capacity_is_judged_in_its_own_unit():
    convention = seated(ceilings={"turns": 40, "people:hours": 2})
    moves.charge(convention, {"minutes": 600, "people:hours": 1})
    take_turn(convention, "a1")
    moves.charge(convention, {"people:hours": 1})
    with refused("2 people:hours"):
        turns.begin(convention, "a2")


ACTIONS = st.tuples(
    st.sampled_from(
        ["advance"] * 14 + ["begin", "work", "fail", "dissent", "withdraw", "admit", "reseal", "accept", "revise"]
    ),
    st.sampled_from([*PANEL, *[moves.OWNER] * 3]),
    st.sampled_from("abc"),
)


def member_for(name):
    return name if name in PANEL else "m"


def act(convention, action, name, letter):
    member = member_for(name)
    match action:
        case "advance" if convention.live and convention.owed:
            for role in moves.vacancies(convention):
                moves.admit(convention, Admission(f"new-{len(convention.members)}", role))
            task = convention.owed[0]
            take_turn(convention, next(m.name for m in convention.members if moves.may_take(convention, m, task)))
        case "begin":
            turns.begin(convention, member)
        case "work":
            take_turn(convention, member)
        case "fail":
            take_turn(convention, member, nonsense=True)
        case "dissent":
            moves.raise_dissent(convention, member, f"I doubt {letter}.")
        case "withdraw":
            moves.withdraw(convention, member, f"D{'abc'.index(letter) + 1}")
        case "admit":
            moves.admit(convention, Admission(f"{name}-{letter}", PANEL[member]))
        case "reseal":
            moves.reseal(convention, name, packet(letter))
        case "accept" | "revise":
            moves.decide(convention, name, action, NOW)


@settings(max_examples=60)
@given(st.lists(ACTIONS, min_size=30, max_size=60), st.integers(1, 3), st.integers(9, 13), st.sampled_from([8, 40]))
def test_no_sequence_loses_dissent_passes_a_bound_or_lets_a_participant_accept(actions, limit, births, most):
    convention = seated(rounds=limit, concurrent=limit, attempts=limit, births=births, ceilings={"turns": most})
    for action, name, letter in actions:
        before, phase = copy.deepcopy(convention.dissent), convention.phase
        with contextlib.suppress(Refusal):
            act(convention, action, name, letter)
        moves.enforce(convention, NOW)
        assert len(convention.dissent) >= len(before)
        for old, new in zip(before, convention.dissent, strict=False):
            assert (old.id, old.originator, old.statement) == (new.id, new.originator, new.statement)
            assert old.withdrawn == new.withdrawn or (action, member_for(name)) == ("withdraw", old.originator)
        tasks = [task for held in convention.rounds for task in held.tasks]
        working = sum(task.open for task in convention.round.tasks)
        assert max(len(convention.rounds), working, *(task.attempts for task in tasks)) <= limit
        assert len(convention.participants) <= births and sum(task.attempts for task in tasks) <= most
        assert convention.phase != "accepted" or phase == "accepted" or name == moves.OWNER
        assert len(exported(convention)["managerSubmission"]["referencedDissentIds"]) == len(convention.dissent)


def test_the_manual_draws_the_real_table():
    assert table.diagram() in (Path(__file__).parents[2] / "docs/internals/architecture.md").read_text()
