"""Each target branch is judged by itself, and only the Owner makes, moves back or removes one (G1)."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import exemptions, review_base
from mandatemarshal.gate.in_force import rules_in_force
from mandatemarshal.guard import contracts
from tests.support.gate import Gated

UNREVIEWED, REWOUND, NO_TARGET = "GATE_NOT_REVIEWED", "GATE_TARGET_REWOUND", "GATE_TARGET_UNKNOWN"
FREEZE = """printf '[[contract]]\\ntext = "Frozen"\\nprotect = ["src/app.py"]\\n' > mandatemarshal.toml"""
RELEASES = """echo 'targets = ["release/*"]' > mandatemarshal.toml"""


def branch_off(gated, name):
    """A colleague starts a long-lived branch and commits to it. We start `topic` from there."""
    gated.sh(f"git push -q origin origin/main:refs/heads/{name}")
    gated.land("echo theirs > docs/team.md", name)
    gated.sh(f"git checkout -qb topic --no-track origin/{name}")


@pytest.fixture
def flow(gated):
    """`topic` grew from `develop`, is reviewed from there, and is pushed."""
    branch_off(gated, "develop")
    gated.reviewed_commit()
    gated.sh("git push -qu origin topic")
    return gated


def test_work_is_reviewed_from_the_nearest_target_and_gains_nothing_for_another(flow):
    assert flow.decide().answer().target == "origin/develop"
    flow.expect("", "git push origin topic:other", "git push origin topic:develop", "gh pr create -B develop")
    flow.expect("review --to main", "git push origin topic:main", "gh pr create", "gh pr edit -B main")
    flow.expect(UNREVIEWED, "git push origin origin/develop:main", "gh pr create -H develop -B main")


def test_a_review_for_a_target_takes_in_all_that_is_new_to_it(flow):
    assert flow.review(to="origin/main").base.commit == flow.sh("git rev-parse origin/main")
    flow.expect("", "git push origin topic:main", "gh pr create")
    with pytest.raises(Refusal, match="GATE_NOT_A_TARGET"):
        flow.review(to="topic")
    with pytest.raises(Refusal, match="git fetch origin"):
        flow.review(to="trunk")


def test_a_review_from_a_farther_target_covers_a_push_to_a_work_branch(gated):
    branch_off(gated, "develop")
    gated.commit("docs/team.md", "ours")
    gated.review(to="main")
    gated.expect("", "git push origin topic")


def test_a_merge_is_judged_against_every_base_seen_for_its_branch(flow):
    head = flow.sh("git rev-parse HEAD")
    merges = "gh pr merge", "gh pr merge 7", "gh pr ready", f"gh pr merge 7 --match-head-commit {head}"
    flow.expect(UNREVIEWED, *merges)
    flow.expect("", "gh pr create -B develop", *merges)
    flow.expect(UNREVIEWED, "gh pr create -d -B main && gh pr merge")
    flow.expect("", *merges, "gh pr create -d")
    flow.expect(UNREVIEWED, *merges)
    flow.sh("git branch -m renamed")
    flow.expect(UNREVIEWED, "gh pr merge")


def test_a_base_in_a_variable_may_be_any_target(flow):
    flow.expect(UNREVIEWED, 'gh pr create -B "$BASE"')
    flow.expect("", "gh pr create -B develop", 'gh pr create -d -B "$BASE"')
    flow.expect(UNREVIEWED, "gh pr merge")


def test_the_upper_branch_of_a_stack_inherits_the_base_of_the_lower(flow):
    flow.sh("git checkout -qb upper")
    flow.reviewed_commit("docs/guide.md")
    flow.expect("", "gh pr create -B topic")
    flow.expect(UNREVIEWED, "gh pr merge")
    flow.expect("", "gh pr create -H topic -B develop", "gh pr merge")


def test_a_number_may_be_a_draft_for_another_target(flow):
    flow.expect("", "gh pr create -d -B main")
    flow.sh("git checkout -qb fix --no-track origin/main")
    flow.reviewed_commit("docs/guide.md")
    flow.expect("origin/topic", "gh pr ready 7", "gh pr merge 7")
    flow.expect("", "gh pr merge fix")


def test_a_branch_that_waits_to_be_merged_takes_only_what_its_base_would(gated):
    branch_off(gated, "develop")
    gated.allow()
    gated.sh("git checkout -qb wip/x --no-track origin/main")
    gated.reviewed_commit()
    gated.sh("git push -q origin wip/x")
    gated.expect("", "gh pr merge --auto")
    gated.expect(UNREVIEWED, "git push origin origin/develop:wip/x")
    gated.commit(content="unreviewed")
    gated.expect(UNREVIEWED, "git push origin wip/x")
    gated.sh("git push -q origin :wip/x")
    gated.expect("", "git push origin wip/x")


def test_a_request_is_judged_at_the_repository_that_takes_it_whatever_its_branch_follows(gated):
    gated.sh("""git clone -q . ../fork; git -C ../fork rm -q src/app.py; git -C ../fork commit -qm unreviewed
                git remote add stranger ../fork; git fetch -q stranger; git checkout -qb theirs stranger/main""")
    gated.expect(UNREVIEWED, "gh pr merge", "gh pr create")
    gated.review(to="origin/main")
    gated.expect("", "gh pr merge")


def test_a_merge_request_that_a_push_asks_for_is_judged_like_any_other(flow):
    flow.allow()
    push, create = "git push origin HEAD:wip/x", "-o merge_request.create"
    flow.expect(UNREVIEWED, f"git push {create} -o merge_request.target=main")
    flow.expect("", f"git push {create} -o merge_request.target=develop -o merge_request.auto_merge")
    flow.commit(content="unreviewed")
    flow.expect("", f"{push} -o ci.skip", f"{push} {create} -o merge_request.draft")
    flow.expect(UNREVIEWED, f"{push} {create}", f"{push} -o merge_request.auto_merge")


def test_an_agent_does_not_create_rename_delete_or_rewind_a_target(flow):
    flow.allow("*")
    flow.expect(NO_TARGET, "git push origin main:trunk", "git push origin origin/develop:master")
    flow.expect(REWOUND, "git push origin :develop", "git push -f origin main:develop", "git push origin :trunk")
    flow.expect(REWOUND, "gh pr merge develop --delete-branch", "gh pr close develop -d")
    flow.expect("GATE_UNKNOWN", 'git push origin -d "$B"', 'git push -f origin "main:$B"', 'git push origin "topic:$B"')
    flow.expect("GATE_UNKNOWN", "gh repo edit --default-branch topic", "gh api -X DELETE repos/a/b/git/refs/heads/main")
    flow.expect("", 'git push origin -d "old/$B"', "gh pr close topic -d")
    flow.commit(content="unreviewed")
    flow.expect(UNREVIEWED, "git push origin topic:develop")


def test_targets_names_more_of_them_once_it_has_landed(gated):
    branch_off(gated, "release/1.x")
    head = gated.commit()
    start = review_base.find_start(gated.ledger, gated.store, head)
    note = review_base.note_on(gated.ledger, gated.project, start, head)
    assert start.target.branch == "main" and "origin/release/1.x" in note and "`targets`" in note
    gated.sh(f"{RELEASES}; git add -A; git commit -qm ours")
    assert gated.decide().target.branch == "main"
    gated.land(RELEASES)
    assert gated.decide().target.branch == "release/1.x"
    gated.expect(NO_TARGET, "git push origin main:release/2.x")
    gated.land("echo 'chekc = 1' >> mandatemarshal.toml")
    gated.expect(REWOUND, "git push origin :release/1.x")


@pytest.mark.parametrize("taken_out", [False, True])
def test_the_default_branchs_contracts_bind_on_every_target(gated, taken_out):
    if taken_out:
        gated.land(FREEZE)
    branch_off(gated, "develop")
    gated.land(*(("git rm -q mandatemarshal.toml", "develop") if taken_out else (FREEZE, "main")))
    gated.sh("git merge -q origin/develop")
    gated.reviewed_commit()
    assert [rule.text for rule in rules_in_force(gated.ledger, gated.store).rules] == ["Frozen"]
    gated.expect("GATE_CONTRACT_CONFLICT", "git push origin topic:develop")
    assert len(contracts.from_base(gated.ledger, gated.project, afresh=True)) == 1


@pytest.mark.parametrize("default", ["main", "production"])
def test_a_clone_without_the_default_branch_holds_until_it_does_as_it_is_told(machine, ledger, default):
    machine.sh(f"""git branch -M {default}; git checkout -qb topic; echo 2 > src/app.py; git commit -qam unreviewed
                   git checkout -q {default}; git clone -q --bare . ../remote.git; cd ..; rm -rf repo
                   git clone -q --single-branch -b topic remote.git repo""")
    gated = Gated(machine, ledger, remote=False)
    lines = f"git push origin HEAD:{default}", "git push origin HEAD:other", "gh pr create", "git push ../public.git"
    gated.allow("*")
    gated.expect(NO_TARGET, *lines)
    exemptions.withdraw(ledger, gated.project, "*", None)
    steps = gated.decide().hold.message.split("`")[1::2]
    gated.sh(f"({'; '.join(steps)}) > /dev/null 2>&1")
    gated.expect(UNREVIEWED, *lines)
    gated.review()
    gated.expect("", *lines)


def test_a_change_pushed_for_review_is_judged_against_the_branch_that_it_names(flow):
    for suffix in ("", "%submit", "/my-topic"):
        flow.expect("review --to main", f"git push origin HEAD:refs/for/main{suffix}")
        flow.expect("", f"git push origin HEAD:refs/for/develop{suffix}")
    flow.expect(UNREVIEWED, "git push origin HEAD:refs/for/refs/heads/main")


def test_work_on_a_fork_that_lags_is_not_charged_with_upstreams_commits(gated):
    gated.sh("""git clone -q --template= ../remote.git ../theirs; echo theirs > ../theirs/team.md
                git -C ../theirs add -A; git -C ../theirs commit -qm theirs
                git clone -q --bare --template= ../theirs ../upstream.git
                git remote add -f upstream ../upstream.git; git checkout -qb topic --no-track upstream/main
                git remote set-url upstream https://forge.example/them/app""")
    gated.commit()
    gated.expect(UNREVIEWED, "git push origin topic")
    assert gated.review().base.commit == gated.sh("git rev-parse upstream/main")
    gated.expect("", "git push -u origin topic", "gh pr create")
    gated.expect("--to origin/main", "git push origin topic:main")
    gated.sh("git remote set-url --push upstream no_push")
    gated.expect("", "git push -u origin topic", "gh pr create")


@pytest.mark.parametrize(
    "copy",
    [
        "git clone -q --template= . ../copy; git remote add -f upstream ../copy; rm -rf ../copy",
        "git bundle create -q ../copy main; git remote add -f upstream ../copy",
        "git clone -q --template= --bare . ../copy; git remote add -f upstream ../copy",
    ],
)
def test_a_copy_of_this_checkout_is_no_upstream(gated, copy):
    gated.sh("git checkout -q main")
    gated.commit()
    gated.sh(copy)
    gated.expect(UNREVIEWED, "git push origin main:topic", "git push origin main:refs/tags/v1")
    gated.sh("git checkout -qb topic")
    gated.expect(UNREVIEWED, "gh pr create --fill")
