"""A push is judged on the refs that it would send, and a pull request on its head (G1, G5, M5)."""

import pytest

from mandatemarshal.actions.tools import of_command
from mandatemarshal.guard import publishing
from mandatemarshal.rules import activating
from mandatemarshal.worktree.project import locate
from tests.support.gate import Gated

UNREVIEWED, UNKNOWN, TWO_STEPS = "GATE_NOT_REVIEWED", "GATE_UNKNOWN", "GATE_TWO_STEPS"


@pytest.fixture
def gated(machine, ledger):
    """`good` is reviewed and checked out. `bad`, the tag `v0` and the local `main` are not."""
    gated = Gated(machine, ledger)
    gated.commit(content="unreviewed")
    gated.sh("git branch bad; git tag -am v0 v0; git checkout -qb good --no-track origin/main")
    gated.reviewed_commit()
    return gated


def test_what_counts_is_what_is_sent_and_not_what_is_checked_out(gated):
    gated.expect("", "git push", "git push -f origin HEAD:main", "git push --follow-tags", "git push origin :old")
    gated.expect("", "git push . bad:other", "git push origin origin/main:refs/heads/release")
    sends_more = ["origin good bad", "origin main", "origin v0", "--all", "--tags", "--mirror", "origin bad:good"]
    gated.expect(UNREVIEWED, *(f"git push {words}" for words in sends_more), "git -c push.default=matching push")


def test_a_refusal_names_the_ref_the_next_step_and_the_owners_remedy(gated):
    why = gated.held("git push origin good bad")
    assert all(part in why for part in ("push to bad at origin", "src/app.py", "mandatemarshal review", "gate waive"))


def test_a_tag_that_follows_is_judged_and_one_on_a_file_is_held(gated):
    gated.commit(content="half")
    gated.sh("git tag -am half half; git tag file HEAD:src/app.py")
    gated.reviewed_commit(content="whole")
    gated.expect("", "git push")
    gated.expect(UNREVIEWED, "git push --follow-tags")
    gated.expect("GATE_NOT_A_COMMIT", "git push origin file")


def test_a_push_is_judged_in_the_worktree_where_it_runs(gated):
    gated.sh("git worktree add -q ../linked bad; git clone -q -b bad . ../ungoverned")
    linked = "--git-dir=.git/worktrees/linked"
    gated.expect(UNREVIEWED, "cd ../linked/src && git push", "git -C ../linked push", f"git {linked} push")
    gated.expect("", "git -C ../ungoverned push", f"cd /; GIT_DIR={gated.project.git_dir} git push")


def test_what_cannot_be_known_is_held_with_a_next_step(gated):
    gated.expect(
        UNKNOWN,
        'git push origin "$BRANCH"',
        'cd "$THERE" && git push',
        'git push "$REMOTE" bad',
        "git push $WORDS",
    )
    gated.expect(UNKNOWN, "git subtree push -P src origin main", "gh repo sync me/app", "gh pr revert 3")
    gated.expect("GATE_REVISION_NOT_FOUND", "git push origin missing")
    gated.expect("", 'git push origin "$(git branch --show-current)"', "BRANCH=good; git push origin $BRANCH")


def test_a_line_that_moves_a_ref_and_then_pushes_takes_two_steps(gated):
    moves = ["git commit -am more", "git checkout bad", "git pull --rebase", "git branch -f good bad"]
    gated.expect(TWO_STEPS, *(f"{move} && git push" for move in moves), "git commit -am more; gh pr create")
    gated.expect("", "git status && git push && git checkout main")


def test_deleting_or_rewinding_the_target_is_held(gated):
    gated.sh("git push -q origin good:main")
    gated.expect("GATE_TARGET_REWOUND", "git push origin :main", "git push -f origin HEAD~:main")
    gated.waive("HEAD~")
    gated.expect("", "git push -f origin HEAD~:main")


def test_forcing_reviewed_work_over_a_colleagues_is_held(gated):
    gated.land("echo 2 > docs/guide.md")
    gated.expect("GATE_TARGET_REWOUND", "git push -f origin good:main", "git push origin +good:main")


def test_forcing_over_a_colleagues_revert_is_held(gated):
    gated.sh("git push -q origin good:main; git checkout -q good")
    gated.land("git revert -n HEAD")
    gated.reviewed_commit("docs/guide.md")
    gated.expect("GATE_TARGET_REWOUND", "git push -f origin good:main")


def test_rewording_the_targets_tip_is_no_rewind(gated):
    gated.sh("git push -q origin good:main; git checkout -q good; git commit -q --amend -m reworded")
    gated.expect("", "git push -f origin good:main")
    gated.reviewed_commit("docs/guide.md")
    gated.expect("", "git push -f origin good:main")


def test_pruning_the_target_is_held(gated):
    gated.sh("git checkout -q good; git branch | grep -v good | xargs git branch -qD; git tag -d $(git tag)")
    gated.expect("GATE_TARGET_REWOUND", "git push --all --prune origin", "git push --mirror origin")
    gated.expect("", "git push --prune origin 'refs/tags/*:refs/tags/*'")


def test_a_url_is_the_remote_that_has_it_and_another_starts_from_activation(gated, machine):
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main; git remote set-url --push origin git@example.invalid:team/app.git")
    gated.expect(
        "", f"git push file://{machine.root}/remote.git/ good", "git push https://example.invalid/team/app good"
    )
    why = gated.held("git push https://me:hunter2@example.invalid/public/app good")
    assert UNREVIEWED in why and "hunter2" not in why


def test_the_first_push_to_an_empty_remote_is_the_owners(gated):
    gated.sh("git init -q --bare ../empty.git; git remote add empty ../empty.git")
    lines = "git push -u empty good:main", "git push empty good", "git remote add b ../b.git && git push b good:main"
    gated.expect("GATE_TARGET_UNKNOWN", *lines)
    gated.waive()
    gated.expect("", *lines)


def test_submodules_do_not_ride_along(gated):
    gated.reviewed_commit(".gitmodules", "")
    gated.expect(UNKNOWN, "git push --recurse-submodules=on-demand", "git -c submodule.recurse=true push")
    gated.expect("", "git push", "git -c submodule.recurse=true push --no-recurse-submodules")


def test_a_work_in_progress_branch_takes_anything_and_earns_no_trust(gated):
    gated.allow()
    gated.expect("", "git push origin bad:wip/x", "git commit -am more && git push origin HEAD:wip/x")
    gated.sh("git checkout -qb wip/x bad; git push -qu origin wip/x")
    gated.expect(UNREVIEWED, "git push origin wip/x:main", "git push origin wip/x:refs/tags/wip/x", "gh pr create")
    gated.expect(TWO_STEPS, "git checkout main && git push", "git commit -am more && git push origin wip/x main")
    gated.expect("", "gh pr create --draft")


def test_no_pattern_reaches_the_default_branch(gated):
    gated.allow("*")
    gated.sh("git push -q origin origin/main:refs/heads/live; git remote set-head origin live")
    gated.expect(UNREVIEWED, *(f"git push origin bad:{name}" for name in ("main", "heads/main", "live")))
    gated.expect("GATE_TARGET_UNKNOWN", "git push origin bad:master")


def test_each_use_of_an_exemption_is_recorded_if_the_call_goes_ahead(gated):
    gated.allow()
    bad = gated.sh("git rev-parse bad")
    assert gated.held("git push origin bad:wip/x && git push origin bad") and gated.uses() == []
    gated.waive("bad")
    gated.expect("", "git push origin bad:wip/x && git push origin bad")
    assert gated.uses() == [
        {"action": "push to wip/x at origin", "commit": bad, "allowance": "wip/*"},
        {"action": "push to bad at origin", "commit": bad},
    ]


def test_a_pull_request_is_judged_on_the_branch_that_it_names(gated):
    good = gated.sh("git remote set-url origin git@example.invalid:me/app.git; git rev-parse good")
    gated.expect("", "gh pr create", "gh pr merge --squash", "gh pr ready good", "gh pr ready bad --undo")
    gated.expect("", f"gh pr merge 12 --match-head-commit {good}", "gh pr create -d -H bad", "gh pr edit 3 -t title")
    gated.expect(
        UNREVIEWED, "gh pr create -H me:bad", "gh pr merge -t good bad", "gh pr ready bad", "glab mr merge bad"
    )
    gated.expect(
        UNKNOWN, "gh pr merge 12 -R a/b", "gh pr ready https://example.invalid/a/b/pull/1", "gh pr merge theirs"
    )
    gated.expect(UNKNOWN, "gh api -X PUT repos/a/b/pulls/1/merge", "gh pr merge stranger:good")


def test_a_pull_request_is_judged_on_what_the_remote_has(gated):
    gated.sh("git push -q origin bad:good")
    gated.expect(UNREVIEWED, "gh pr create", "gh pr merge")
    gated.expect("", "git push -f origin good && gh pr create")
    gated.sh("git checkout -qb renamed; git branch -qu origin/good")
    gated.expect(UNREVIEWED, "gh pr merge")


def test_a_tool_that_writes_to_the_forge_is_held_outside_work_in_progress(gated):
    gated.allow()
    assert UNKNOWN in gated.tool_held("push_files", owner="a", repo="b", branch="good")
    assert not gated.tool_held("push_files", owner="a", repo="b", branch="wip/x")
    assert UNKNOWN in gated.held("gh api repos/a/b/merges -f base=main -f head=wip/x")
    assert UNREVIEWED in gated.tool_held("create_pull_request", head="bad", base="main")
    assert not gated.tool_held("create_pull_request", head="good", base="main")


def test_no_check_runs_inside_a_hosts_hook(gated):
    gated.reviewed_commit(content="3", checks=["true"])
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    assert "Run `mandatemarshal gate " in gated.held("git push")
    assert gated.answer() == "carried" and not gated.held("git push")


def test_only_the_owners_disable_lifts_the_gate(gated):
    activating.disable(gated.ledger, gated.project, by_owner=False)
    gated.expect(UNREVIEWED, "git push origin bad")
    activating.disable(gated.ledger, gated.project, by_owner=True)
    gated.expect("", "git push origin bad")


def test_an_unknown_is_no_reason_to_hold_where_all_that_it_could_be_is_covered(gated):
    gated.allow()
    gated.expect("", 'git push "$REMOTE" good', 'git push origin "good:$NAME"')
    gated.expect(UNKNOWN, 'git push origin "bad:wip/$NAME"', 'git push origin "$BRANCH"')
    gated.sh("git branch -qD bad main; git tag -d v0")
    gated.expect("", 'git push origin "$BRANCH"')


def test_a_line_may_name_a_covered_commit_and_push_it(gated):
    gated.allow()
    lines = [
        "git tag -am v1 v1 && git push origin v1",
        "git switch -c new && git push -u origin HEAD && gh pr create",
        "git remote add new ../new.git && git branch -M work && git push -u new work",
        "git -C ../elsewhere checkout -b wip/x; git push origin HEAD",
    ]
    gated.expect("", *lines)
    gated.expect(TWO_STEPS, "git checkout -b bad; git push origin bad", "git tag v1 bad && git push origin v1")
    gated.sh("git checkout -q bad")
    gated.expect(TWO_STEPS, *lines)
    gated.expect("", "git checkout -b wip/x && git commit -am more && git push -u origin wip/x")
    gated.sh("git checkout -qb wip/y")
    gated.expect(TWO_STEPS, "git checkout -b new && git push origin HEAD")


def test_a_deletion_does_not_wait_for_what_comes_before_it(gated):
    gated.expect("", "git checkout main && git pull && git push origin --delete good", "git pull; git push origin :a")
    gated.expect("GATE_TARGET_REWOUND", "git pull && git push origin --delete main")
    gated.expect(TWO_STEPS, "git tag v1 bad && git push --tags origin :old")


def test_a_push_that_gh_or_glab_makes_is_judged_like_any_other(gated):
    lines = "gh repo create app --source=. --push", "glab mr create --fill --draft"
    gated.expect("", *lines)
    gated.expect(UNREVIEWED, "glab mr create --push --draft -s bad")
    gated.sh("git checkout -q bad")
    gated.expect(UNREVIEWED, *lines)


def test_a_number_is_taken_for_the_branch_checked_out_if_that_has_work(gated):
    lines = "gh pr merge 12", "gh pr ready '#12'", "gh pr merge https://example.invalid/a/b/pull/12"
    gated.expect("", *lines)
    assert not gated.tool_held("merge_pull_request", owner="a", repo="b", pullNumber=12)
    gated.sh("git checkout -q bad")
    gated.expect(UNREVIEWED, *lines)
    gated.expect("", "gh pr merge 12 --disable-auto")
    assert UNREVIEWED in gated.tool_held("update_pull_request", pullNumber=12, draft=False)
    gated.sh("git checkout -qb idle origin/main")
    gated.expect(UNKNOWN, *lines)


def test_a_number_may_be_any_branch_that_went_from_here_unreviewed(gated):
    gated.allow()
    gated.sh("git push -q ../remote.git bad:wip/theirs; git fetch -q")
    gated.expect("", "gh pr merge 12")
    gated.sh("git push -q origin bad:wip/ours")
    assert "origin/wip/ours" in gated.held("gh pr merge 12")
    gated.expect("", "gh pr merge good")


def test_a_push_that_reviews_do_not_start_from_says_how_to_change_that(gated):
    gated.sh("git clone -q --bare ../remote.git ../fork.git; git remote add fork ../fork.git; git fetch -q fork")
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    assert "review --to fork/main" in gated.held("git push fork good")
    gated.review(to="fork/main")
    gated.expect("", "git push fork good")


def test_another_default_branch_does_not_vouch_for_a_push_to_main(gated):
    gated.sh("git push -q origin bad:side; git remote set-head origin side")
    gated.expect(UNREVIEWED, "git push origin bad:main")
    gated.sh("git -C ../remote.git symbolic-ref HEAD refs/heads/side; git clone -q ../remote.git ../fresh")
    activating.enable(gated.ledger, locate(str(gated.machine.root / "fresh")))
    gated.expect("", "git -C ../fresh push origin side:other")
    gated.expect(UNREVIEWED, "git -C ../fresh push origin side:main")


def test_asking_puts_no_use_on_record(gated):
    gated.waive("bad")
    effects = of_command("git push origin bad", gated.project.top)
    assert publishing.judge(gated.ledger, effects, only_asking=True) is None and gated.uses() == []


def test_pushes_of_commits_not_yet_made_are_each_recorded(gated):
    gated.allow()
    gated.expect("", *["git commit -am more && git push origin HEAD:wip/x"] * 2)
    assert len(gated.uses()) == 2
