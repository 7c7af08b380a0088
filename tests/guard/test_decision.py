"""One decision for every door: which rules a call meets, what breaks them, and when a waiver is spent."""

import pytest

from mandatemarshal.actions.effects import Action, Effects, Push
from mandatemarshal.guard import calls, preflight, wording
from mandatemarshal.guard.decision import decide
from mandatemarshal.rules import activating, expiry, waivers
from mandatemarshal.worktree.project import locate
from tests.support.machine import ADD_SUBMODULE
from tests.support.sessions import mandate


@pytest.fixture
def allows(machine, ledger):
    def allows(line, folder=machine.repo, **options):
        return decide(ledger, calls.effects_of("Bash", {"command": line}, str(folder)), str(folder), **options).allowed

    return allows


def waive(ledger, rule, folder="."):
    waivers.grant(ledger, rule.id, locate(folder), expiry.after("1h"))


def test_enforce_alone_blocks_what_is_public_and_nothing_else(allows):
    mandate("Freeze", enforce=True)
    assert not any(map(allows, ["git push", "npm publish", "gh issue comment 1 -b x"]))
    assert all(map(allows, ["git commit -m x", "gh pr list", "git push -n"]))


def test_a_contract_with_only_a_check_blocks_no_action(allows):
    mandate("Tests pass", "contract", project=locate("."), check_commands=["pytest"])
    assert allows("git push")


def test_a_configured_git_alias_is_seen_through(machine, allows):
    mandate("Freeze", deny_actions=["push"])
    machine.sh("git config alias.ship 'push origin'; git config alias.lg log")
    assert not allows("git ship") and allows("git lg")


def test_a_project_rule_follows_the_action_and_not_the_session(machine, allows):
    machine.sh("git init -q ../other")
    mandate("Freeze", project=locate("."), deny_actions=["push"], deny_commands=["make deploy"], protect=["src/"])
    reaching_in = [
        "git -C ../repo push",
        "git --git-dir=../repo/.git push",
        "cd ../repo && make deploy",
        "rm ../repo/src/app.py",
    ]
    assert [line for line in reaching_in if allows(line, machine.root / "other")] == []
    assert allows("git push; make deploy; touch src/a", machine.root / "other") and allows("git -C ../other push")


def test_a_folder_without_git_is_a_project_from_any_depth(machine, allows):
    machine.sh("mkdir -p ../plain/deep")
    mandate("Keep", "contract", project=locate("../plain"), protect=["/notes.txt"])
    assert not allows("rm ../notes.txt", machine.root / "plain/deep")


def test_a_branch_rule_covers_pushes_to_that_branch_from_any_other(machine, allows):
    mandate("Main is frozen", branch="main", deny_actions=["push"])
    assert not allows("git push")
    machine.sh("git checkout -qb topic")
    assert not any(
        map(allows, ["git push origin HEAD:refs/heads/main", "git push --all", "git push origin +topic:main"])
    )
    assert allows("git push origin topic") and allows("git push -u origin HEAD")


def test_a_branch_rule_covers_a_push_whose_destination_git_would_choose(machine, allows):
    mandate("Main is frozen", branch="main", deny_actions=["push"])
    machine.sh(
        "git remote add origin ../nowhere; git checkout -qb topic; git config remote.origin.push HEAD:refs/heads/main"
    )
    assert not allows("git push")


def test_a_protected_path_is_found_however_it_is_reached(machine, allows):
    machine.write({"db/schema/1.sql": "", "build/x/package.json": "", "package.json": "", "build/keep": ""})
    machine.sh("ln -s db/schema short; ln -s db/schema/1.sql one")
    mandate("Keep", protect=["schema/", "package.json", "!schema/notes.md"])
    denied = [
        "rm -r db",
        "mv db old",
        "echo > short/2.sql",
        "echo > one",
        "rm db/*/*.sql",
        "cp x db/schema",
        "rm -rf ../repo",
    ]
    allowed = ["rm -rf build", "cp package.json backup.json", "cp db/schema/1.sql src", "mv src lib", 'rm "$unknown"']
    assert ([line for line in denied if allows(line)], [line for line in allowed if not allows(line)]) == ([], [])


def test_a_body_must_be_seen_to_match(machine, allows):
    mandate("Show tests", require_body=["^## Tests$"])
    machine.write({"windows.md": "Intro\r\n## Tests\r\n".encode("utf-16")})
    assert allows("gh pr create -F windows.md") and allows("gh pr edit 1 --title x") and allows("gh issue create -b x")
    assert not any(
        map(allows, ["gh pr create --fill", "gh pr edit 1 -b x", "gh pr create -F /dev/zero", 'gh pr create -b "$B"'])
    )


def test_a_waiver_is_for_one_action_from_one_worktree(machine, ledger, allows):
    machine.sh("git worktree add -q ../linked")
    waive(ledger, mandate("Freeze", deny_actions=["push"]))
    assert not allows("git push", machine.root / "linked", door="hook")
    assert not allows("git push a; git push b", door="hook")
    assert allows("git push", door="hook") and not allows("git push", door="hook")


def test_a_waiver_is_not_spent_on_a_question_or_on_a_call_that_something_else_stops(machine, ledger, allows):
    freeze = mandate("Freeze", deny_actions=["push"])
    other = mandate("No deploys", deny_commands=["make deploy"])
    waive(ledger, freeze)
    assert preflight.check(ledger, "push", str(machine.repo)).allowed
    assert not allows("git push && make deploy", door="hook")
    assert not allows("git push", door="hook", shown={freeze.id})
    assert allows("git push", door="hook", shown={freeze.id, other.id})


def test_a_waiver_never_waives_review(machine, ledger, allows):
    machine.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main")
    activating.enable(ledger, locate("."))
    machine.sh("echo 2 > src/app.py; git commit -qam unreviewed")
    waive(ledger, mandate("Freeze", deny_actions=["push"]))
    assert not allows("git push", door="hook")
    activating.disable(ledger, locate("."), by_owner=True)
    assert allows("git push", door="hook")


def test_the_pre_push_hook_honours_a_waiver_once_and_only_for_the_push_that_spent_it(machine, ledger, allows):
    def pre_push(ref):
        action = Action("push", str(machine.repo), push=Push("origin", (f"HEAD:refs/heads/{ref}",)))
        return decide(ledger, Effects((action,)), str(machine.repo), door="pre-push").allowed

    waive(ledger, mandate("Freeze", deny_actions=["push"]))
    assert allows("git push origin main", door="hook")
    assert [pre_push(ref) for ref in ("other", "main", "main")] == [False, True, False]


def test_an_expired_waiver_lets_nothing_through(ledger, allows):
    waivers.grant(ledger, mandate("Freeze", enforce=True).id, locate("."), "2001-01-01T00:00:00.000Z")
    assert not allows("git push", door="hook")


def test_an_unreadable_rule_blocks_public_actions_only_if_it_was_enforced(ledger, allows):
    for options, allowed in (({}, True), ({"protect": ["x"]}, False)):
        rule = mandate("An order", **options)
        with ledger.write() as tx:
            tx.execute("UPDATE rules SET record = '{' WHERE id = ?", rule.id)
        assert allows("git push", shown=()) is allowed and allows("ls")


def test_a_call_too_large_to_read_does_not_slip_past_a_rule(allows):
    line = "echo " + "x" * 5_000_000
    assert allows(line)
    mandate("No deploys", deny_commands=["make deploy"])
    assert not allows(line)


def misjudged(allows, denied, allowed):
    return [line for line in denied if allows(line)] + [line for line in allowed if not allows(line)]


@pytest.mark.parametrize("options", [{}, {"deny_actions": ["push"]}])
def test_a_rule_for_another_branch_lets_a_line_push_the_refs_that_it_makes(allows, options):
    mandate("Careful", branch="release/*", **options)
    assert allows("git checkout -b fix && git add -A && git commit -m x && git push -u origin fix")
    assert allows("git commit -am x && git tag v1 && git push --follow-tags origin v1") and allows("git push o typo")


def test_a_branch_rule_follows_a_checkout_onto_its_branch(machine, allows):
    machine.sh("git checkout -qb feat; git worktree add -q ../linked -b other")
    mandate("Main is frozen", branch="main", deny_actions=["push", "commit"])
    denied = [
        "git checkout main && git merge feat",
        "git switch main; cd src; git push",
        "git checkout - && git commit -am x",
        "git checkout -t origin/main && git push origin HEAD",
        "git checkout main && git checkout -b fix && git checkout - && git commit",
        "if x; then git checkout main; fi; git commit",
    ]
    allowed = [
        "git commit -am x && git checkout main",
        "git checkout main && git pull && git checkout -b fix && git commit && git push",
        "git checkout main -- src && git commit",
        "git checkout --detach main && git commit",
        "git -C ../linked checkout main && git commit",
        'b=$(git branch --show-current); git checkout main; git checkout "$b"; git commit',
    ]
    assert misjudged(allows, denied, allowed) == []


def test_a_branch_rule_follows_a_checkout_off_its_branch(allows):
    mandate("Main is frozen", branch="main", deny_actions=["push", "commit"])
    denied = [
        "git commit -am x && git checkout -b fix",
        "git checkout src && git commit",
        "git checkout HEAD && git commit",
        "[ -n x ] && git checkout -b fix; git commit",
        "git checkout -b fix && git push origin HEAD:main",
        "git worktree add ../new -b fix && git commit",
    ]
    allowed = [
        "git checkout -b fix && git commit -am x && git push -u origin HEAD",
        "git switch fix || git switch -c fix; git commit; git push",
        'git checkout -b "$name" && git commit && git push',
        "git worktree add ../new -b fix && cd ../new && git commit",
        "gh pr checkout 12 && git commit",
    ]
    assert misjudged(allows, denied, allowed) == []


def test_a_pull_request_that_names_no_base_goes_to_the_default_branch(machine, allows):
    machine.sh("git checkout -qb feat")
    mandate("Frozen", branch="main", deny_actions=["pr.merge", "pr.create"])
    assert misjudged(allows, ["gh pr merge --squash", "gh pr merge 12", "gh pr create"], ["gh pr create -B dev"]) == []
    machine.sh("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev")
    assert allows("gh pr merge 12")
    mandate("Frozen", branch="dev", deny_actions=["pr.merge"])
    assert not allows("gh pr merge 12")


def test_a_rule_for_a_plain_folder_binds_the_repositories_in_it(machine, ledger, allows):
    rule = mandate("Freeze", project=locate(".."), deny_actions=["push"], protect=["/repo/src/", "docs/"])
    assert misjudged(allows, ["git push", "rm src/app.py", "touch docs/a"], ["touch a"]) == []
    waive(ledger, rule)
    assert allows("touch docs/a")


def test_a_protected_folder_stays_so_from_inside_a_submodule(machine, allows):
    machine.sh(ADD_SUBMODULE)
    mandate("Keep", protect=["/lib/"], deny_commands=["make"])
    assert not allows("echo x > f", machine.repo / "lib") and allows("cat f", machine.repo / "lib")


def test_only_its_own_rules_reach_from_a_project_into_an_unrelated_one_inside_it(machine, allows):
    machine.sh("git init -q src/clone; git worktree add -q src/linked")
    mandate("Anywhere", protect=["src/"])
    assert allows("touch a", machine.repo / "src/clone")
    mandate("Here", "contract", project=locate("."), protect=["src/"])
    assert not allows("touch a", machine.repo / "src/clone") and allows("touch a", machine.repo / "src/linked")


def test_letter_case_voids_no_protected_path(machine, allows):
    machine.write({"build/Keep.txt": "", "db/schema/1.sql": ""})
    mandate("Keep", protect=["Schema/", "DB/Schema/", "BUILD/keep.txt"])
    assert misjudged(allows, ["touch SCHEMA/a", "rm -r db", "rm db/*/*.sql", "rm -r build"], ["rm -r src"]) == []


def test_a_call_that_needs_a_waiver_twice_is_told_of_the_one_it_has(machine, ledger):
    waive(ledger, mandate("Freeze", deny_actions=["push"]))
    effects = calls.effects_of("Bash", {"command": "git push || (git pull --rebase && git push)"}, ".")
    words = wording.reason(decide(ledger, effects, str(machine.repo), door="hook"))
    assert "covers one action" in words and "request-waiver" not in words and waivers.unspent(ledger)
