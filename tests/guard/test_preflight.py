"""A preflight answers for every named action as a hook would."""

import pytest

from mandatemarshal.actions.effects import ACTIONS
from mandatemarshal.guard import preflight
from mandatemarshal.rules import activating, drafting, issuing
from mandatemarshal.worktree.project import locate


def test_the_gate_holds_only_what_would_publish_an_unreviewed_commit(machine, ledger):
    machine.sh("git init -q --bare ../up.git; git remote add origin ../up.git; git push -qu origin HEAD:main")
    activating.enable(ledger, locate("."))
    machine.sh("git switch -qc feature; echo new > new.txt; git add -A; git commit -qm new")
    holds = {action: preflight.check(ledger, action, str(machine.repo)).hold for action in ACTIONS}
    assert {action for action in holds if holds[action]} == {"push", "pr.create", "pr.merge"}
    assert "`pr.create`" in holds["pr.create"] and "GATE_NOT_REVIEWED" in holds["pr.create"]
    assert preflight.check(ledger, "push", str(machine.repo), gate=False).allowed


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "  \n"])
def test_a_body_matches_however_its_lines_end(machine, ledger, ending):
    issuing.issue(ledger, drafting.draft("mandate", "Show results", require_body=[r"^Tests: \d+ passed$"]))
    assert preflight.check(ledger, "pr.create", str(machine.repo), f"Fix{ending}Tests: 4 passed{ending}").allowed
    assert not preflight.check(ledger, "pr.create", str(machine.repo), f"Fix{ending}Tests: none{ending}").allowed


def test_an_agent_may_be_named_as_a_scope_names_it(machine, ledger):
    issuing.issue(ledger, drafting.draft("mandate", "Ada rests", scope="AGENT:ada", enforce=True))
    assert not preflight.check(ledger, "push", str(machine.repo), agent="AGENT:Ada").allowed
