"""The lifecycle table alone, exhaustively."""

from itertools import product
from pathlib import Path
from typing import get_args

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import table

PHASES, MOVES, ACTORS = (get_args(kind) for kind in (table.Phase, table.Move, table.Actor))


def allowed():
    for phase, move, actor in product(PHASES, MOVES, ACTORS):
        try:
            yield phase, move, actor, table.follow("r", phase, move, actor)
        except Refusal as refusal:
            assert refusal.next_step and (refusal.code.startswith("RUN_RECEIPT_") or refusal.code == "OWNER_ONLY")


def ways_into(goal):
    return {(phase, move) for phase, move, _, to in allowed() if to == goal != phase}


def test_only_a_pass_on_an_open_review_leads_to_completion():
    assert ways_into("completed") == {("passed", "complete")}
    assert ways_into("passed") == {("reviewing", "PASS")}
    assert {phase for phase, _ in ways_into("reviewing")} == {"verified", "passed"}


def test_a_change_voids_verification_review_and_verdict():
    assert not {to for _, move, _, to in allowed() if move == "change"} & {"verified", "reviewing", "passed"}


def test_only_the_owner_leads_out_of_an_escalation():
    assert {actor for phase, _, actor, to in allowed() if phase == "escalated" != to} == {"owner"}


def test_nothing_leads_out_of_an_ended_run():
    assert all(to == phase for phase, _, _, to in allowed() if phase not in table.LIVE)


@pytest.mark.parametrize("phase", table.LIVE)
def test_every_live_phase_has_a_next_step_and_a_way_to_completion(phase):
    edges, reached = {(start, to) for start, _, _, to in allowed()}, {phase}
    for _ in PHASES:
        reached |= {to for start, to in edges if start in reached}
    assert "completed" in reached and table.NEXT[phase]


def test_the_manual_draws_the_real_table():
    assert table.diagram() in (Path(__file__).parents[2] / "docs/internals/architecture.md").read_text()
