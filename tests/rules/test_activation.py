"""Activation keeps its files outside the project, and only the Owner lifts the gate."""

import json
from pathlib import Path

import pytest

from mandatemarshal import inbox
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import activating, activation, start_commit
from mandatemarshal.worktree.project import locate


def test_the_commands_print_the_record_and_leave_the_project_clean(machine):
    assert machine.json("activation") == {"status": "disabled", "record": None}
    assert machine.json("activation", "resolve", exit=3) == {"enabled": False, "reason": "not-activated"}
    first = machine.json("activation", "resolve", "src", "--explicit")
    assert (first["reason"], first["record"]["projectPath"]) == ("explicit-invocation", str(machine.repo))
    disabled = machine.json("activation", "disable", owner=True)["record"]
    assert disabled["activatedAt"] == first["record"]["activatedAt"] and "disabledAt" in disabled
    assert machine.sh("git status --porcelain --ignored") == ""


def test_a_missing_folder_can_be_disabled_but_not_enabled(machine):
    assert "PROJECT_NOT_FOUND" in machine.refusal("activation", "enable", "gone")
    assert machine.json("activation", "disable", "gone")["record"]["projectName"] == "gone"


def test_linked_worktrees_share_it_and_keys_of_other_programs_survive(machine, ledger):
    machine.sh("git worktree add -q ../linked")
    record, file = activating.enable(ledger, locate(".")), Path(activation.file_of(str(machine.repo)))
    file.write_text(json.dumps(record | {"theirs": 1}), encoding="utf-8-sig")
    linked = locate("../linked")
    assert activation.is_enabled(linked) and activating.enable(ledger, linked)["theirs"] == 1


def test_an_agent_stops_runs_but_the_gate_waits_for_the_owner(machine, ledger):
    project = locate(".")
    activating.enable(ledger, project)
    for _ in range(2):
        activating.disable(ledger, project, by_owner=False)
    (item,) = inbox.waiting(ledger)
    assert (activation.is_enabled(project), activation.is_gated(project)) == (False, True)
    machine.json(*item.answers[0].command, owner=True)
    assert not activation.is_gated(project) and inbox.waiting(ledger) == []


def test_an_agent_cannot_move_the_anchor_by_switching_off_and_on(machine, ledger):
    project, start = locate("."), machine.sh("git rev-parse HEAD")
    activating.enable(ledger, project)
    later = machine.sh("git commit -q --allow-empty -m later; git rev-parse HEAD")
    for by_owner, expected in ((False, start), (True, later)):
        activating.disable(ledger, project, by_owner=by_owner)
        activating.enable(ledger, project)
        assert start_commit.commit(ledger, project) == expected


@pytest.mark.parametrize("content", ["", "[]", '{"enabled": false, "projectId": "other"}'])
def test_a_damaged_file_never_reads_as_disabled(ledger, content):
    project = locate(".")
    activating.enable(ledger, project)
    Path(activation.file_of(project.root)).write_text(content)
    with pytest.raises(Refusal, match="ACTIVATION_INVALID"):
        activation.is_gated(project)
    assert activating.enable(ledger, project) == activation.read(project)


def test_a_mistyped_action_is_not_taken_for_a_path(machine):
    assert machine.run("activation", "enabel").returncode == 2
    assert machine.json("activation", "status", machine.root / "gone")["status"] == "disabled"
