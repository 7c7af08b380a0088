"""Git's own hook holds an agent's push, however it was started, and leaves the Owner's alone (G1, M5)."""

import pytest

from mandatemarshal.actions.tools import of_command
from mandatemarshal.guard import decision
from mandatemarshal.setup import git_hook as installer
from tests.support.gate import Gated


@pytest.fixture
def gated(machine, ledger):
    gated = Gated(machine, ledger)
    installer.install(gated.project, owner_too=False, dry_run=False)
    return gated


def refusal(gated, words="", caller="CLAUDECODE=1"):
    """What a push that fails prints, or "" if it goes."""
    return gated.sh(f'if said=$({caller} git push -q {words} 2>&1); then :; else echo "failed: $said"; fi')


def test_an_agents_push_waits_for_its_review(gated):
    commit = gated.commit()
    assert "GATE_NOT_REVIEWED" in refusal(gated)
    gated.review()
    assert not refusal(gated) and gated.sh("git -C ../remote.git rev-parse main") == commit


def test_the_owner_is_held_only_on_request(gated):
    gated.commit()
    assert not refusal(gated, caller="")
    installer.install(gated.project, owner_too=True, dry_run=False)
    gated.commit(content="3")
    assert "GATE_NOT_REVIEWED" in refusal(gated, caller="")


def test_it_holds_in_a_linked_worktree_and_under_another_git_dir(gated):
    gated.commit()
    gated.sh("git worktree add -qb topic ../linked")
    assert "GATE_NOT_REVIEWED" in refusal(gated, "origin topic", "cd ../linked/src; CODEX_THREAD_ID=1")
    assert "GATE_NOT_REVIEWED" in refusal(
        gated, "origin topic", f"cd ../temp; GIT_DIR={gated.project.git_dir} AI_AGENT=1"
    )


def test_what_the_remote_says_outranks_the_tracking_ref(gated):
    gated.commit()
    gated.sh("git update-ref -m 'fetch: fast-forward' refs/remotes/origin/main HEAD")
    assert "GATE_NOT_REVIEWED" in refusal(gated)
    gated.sh("git init -q --bare ../public.git; git remote set-url origin ../public.git")
    assert "GATE_TARGET_UNKNOWN" in refusal(gated)


def test_it_runs_the_checks_of_a_carry_confined(gated, machine):
    gated.reviewed_commit(checks=[f"! touch {machine.home}/escaped"])
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    assert not refusal(gated)


def test_a_push_that_both_hooks_see_is_recorded_once(gated):
    gated.allow()
    gated.commit()
    assert not gated.held("git push origin HEAD:wip/x") and not refusal(gated, "origin HEAD:wip/x")
    assert not refusal(gated, "origin :wip/x") and len(gated.uses()) == 1


def test_a_rule_binds_it_and_a_waiver_just_spent_on_this_push_is_honoured_once(gated, machine):
    gated.reviewed_commit()
    rule = machine.json("mandate", "set", "Nothing goes out today", "--deny-action", "push", owner=True)
    assert "Nothing goes out today" in refusal(gated)
    machine.json("mandate", "waive", rule["id"], owner=True)
    effects = of_command("git push origin main", gated.project.top)
    assert decision.decide(gated.ledger, effects, gated.project.top, door="hook").allowed
    assert "PUSH_BLOCKED" in refusal(gated, "origin main:other")
    assert not refusal(gated, "origin main")
    gated.reviewed_commit(content="3")
    assert "PUSH_BLOCKED" in refusal(gated, "origin main")


def test_a_push_works_with_the_home_folder_read_only(gated, machine):
    sandboxed = f"CLAUDECODE=1 bwrap --dev-bind / / --ro-bind {machine.state} {machine.state}"
    gated.allow()
    gated.commit()
    assert not refusal(gated, "origin HEAD:wip/x", sandboxed)
    assert "GATE_NOT_REVIEWED" in refusal(gated, caller=sandboxed)
    gated.review()
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    assert not refusal(gated, caller=sandboxed)


def test_it_finds_a_home_folder_that_the_pusher_does_not_name(gated, machine, monkeypatch):
    gated.commit()
    moved = machine.state.rename(machine.root / "other home")
    monkeypatch.setenv("MANDATEMARSHAL_HOME", str(moved))
    installer.install(gated.project, owner_too=False, dry_run=False)
    assert "GATE_NOT_REVIEWED" in refusal(gated, caller="env -u MANDATEMARSHAL_HOME CLAUDECODE=1")


def test_a_rule_against_force_binds_a_push_that_needs_it(gated, machine):
    rule = machine.json("mandate", "set", "Never force", "--deny-command", "git push --force", owner=True)
    gated.allow()
    for content in ("1", "2"):
        gated.commit(content=content)
        assert not refusal(gated, "origin HEAD:wip/x")
    assert "Never force" in refusal(gated, "origin +HEAD~:wip/x")
    machine.json("mandate", "waive", rule["id"], owner=True)
    effects = of_command("git push origin +HEAD~:wip/x", gated.project.top)
    assert decision.decide(gated.ledger, effects, gated.project.top, door="hook").allowed
    assert not refusal(gated, "origin +HEAD~:wip/x")


def test_force_wipes_no_commit_that_was_never_fetched(gated):
    gated.reviewed_commit()
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git -C ../peer commit -q --allow-empty -m unseen; git -C ../peer push -q; git rebase -q origin/main")
    assert "this clone lacks" in refusal(gated, "--force")
