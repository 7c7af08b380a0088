"""A contract binds a change that was reviewed before it, or on a branch that is older than it (R3, M6)."""

import pytest

from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.rules import drafting, issuing
from tests.support.machine import judges

CONFLICT = "GATE_CONTRACT_CONFLICT"
FREEZE = """printf '[[contract]]\\ntext = "Frozen"\\nprotect = ["src/app.py"]\\n' > mandatemarshal.toml"""


@pytest.fixture
def contract(gated):
    return lambda **checks: issuing.issue(
        gated.ledger, drafting.draft("contract", "Frozen", project=gated.project, **checks)
    )


def test_a_newer_contract_holds_only_a_change_to_what_it_protects(gated, contract):
    gated.reviewed_commit()
    contract(protect=["docs/"])
    assert gated.answer() == "reviewed"
    contract(protect=["src/"])
    assert gated.answer() == CONFLICT


def test_so_does_a_mandate_on_the_branch_that_it_is_for(gated):
    gated.sh("git switch -qc topic")
    gated.reviewed_commit()
    issuing.issue(gated.ledger, drafting.draft("mandate", "Frozen", protect=["src/"], branch="main"))
    gated.expect("", "git push origin topic")
    gated.expect("which mandate m1 protects", "git push origin topic:main", "gh pr create --fill")
    issuing.issue(gated.ledger, drafting.draft("mandate", "Frozen", protect=["src/"], branch="next/*"))
    gated.expect("which mandate m2 protects", "git push origin topic:next/1")


def test_one_waiver_excuses_the_protected_path_until_it_changes_again(gated, contract):
    gated.reviewed_commit()
    contract(protect=["src/app.py"])
    gated.waive()
    assert gated.answer() == "waived"
    gated.reviewed_commit("docs/guide.md")
    assert gated.answer() == "reviewed"
    gated.reviewed_commit(content="value = 3")
    assert gated.answer() == CONFLICT


def test_what_the_owner_excused_in_a_run_may_go_out(gated, machine, contract):
    contract(protect=["src/"])
    gated.commit()
    machine.cast(reviewer=[judges("PASS")])
    machine.json("review", exit=3)
    machine.json("run", "resolve", ".", "--decision", "continue", "--note", "Once.", owner=True)
    machine.json("run", "resume", ".")
    assert gated.answer() == "reviewed"


def test_a_newer_contracts_check_runs_once_and_costs_no_review(gated, machine, contract):
    gated.reviewed_commit()
    contract(check_commands=["echo >> $TMPDIR/ran"])
    assert gated.answer(checking="deferred") == "GATE_CHECKS_PENDING"
    assert gated.answer() == gated.answer(checking="deferred") == "reviewed"
    assert (machine.temp / "ran").read_text() == "\n"
    contract(check_commands=["false"])
    assert gated.answer() == "GATE_CHECK_FAILED"


def test_a_contract_that_lands_on_the_target_binds_older_branches(gated):
    gated.reviewed_commit()
    gated.land(FREEZE)
    assert [rule.text for rule in rules_in_force(gated.ledger, gated.store).rules] == ["Frozen"]
    assert gated.answer() == CONFLICT
    gated.sh("git rebase -q origin/main")
    assert gated.answer() == CONFLICT


def test_a_contract_that_a_reviewed_commit_took_out_binds_no_more(gated):
    gated.land(FREEZE)
    gated.sh("git pull -q; git rm -q mandatemarshal.toml; git commit -qm thaw")
    gated.review()
    gated.land("echo 2 > docs/guide.md")
    assert rules_in_force(gated.ledger, gated.store).rules == []
    gated.reviewed_commit()
    assert gated.answer() == "reviewed"


def test_the_file_counts_in_any_letter_case(gated):
    gated.land(FREEZE.replace("mandatemarshal.toml", "MandateMarshal.toml"))
    gated.sh("git pull -q")
    assert len(rules_in_force(gated.ledger, gated.store).rules) == 1


def test_an_error_in_the_targets_file_stops_no_older_branch(gated):
    gated.reviewed_commit()
    gated.land("echo 'chekc = 1' > mandatemarshal.toml")
    assert gated.answer() == "reviewed"
    gated.sh("git rebase -q origin/main")
    gated.waive()
    assert gated.answer() == "waived"


def test_a_check_that_lands_with_its_script_waits_for_the_branch_to_catch_up(gated):
    gated.reviewed_commit()
    gated.land(
        """printf '[[contract]]\\ntext = "Tidy"\\ncheck = ["sh tidy"]' > mandatemarshal.toml; echo false > tidy"""
    )
    assert gated.answer() == "reviewed"
    gated.sh("git rebase -q origin/main")
    assert gated.answer() == "GATE_CHECK_FAILED"


def test_what_the_target_already_has_is_in_no_conflict(gated, contract):
    gated.reviewed_commit()
    gated.sh("git push -q")
    contract(protect=["src/"])
    assert gated.answer(since="HEAD~") == "reviewed"


def test_a_contract_that_the_base_has_keeps_its_checks_when_the_target_gains_it_too(gated):
    tested = """printf '[[contract]]\\ntext = "Tested"\\ncheck = ["true"]' > mandatemarshal.toml"""
    gated.sh(f"{tested}; git add -A; git commit -qm contract")
    gated.review()
    gated.land(tested)
    assert [rule.check_commands for rule in rules_in_force(gated.ledger, gated.store).rules] == [("true",)]
