"""What a passing test command is worth, found with real runners and shown to the reviewer and the Owner."""

import functools
import json
import shutil

import pytest

from mandatemarshal.checks import file_kinds
from mandatemarshal.gate import decision
from mandatemarshal.runs import packet
from mandatemarshal.runs.verify import ownership
from mandatemarshal.worktree.project import locate
from tests.support import packets
from tests.support.machine import builds, judges

CHECK = "python -m unittest"
TESTS = """import unittest
import calc
class Calc(unittest.TestCase):
    def test_add(self): self.assertEqual(calc.add(1, 2), 3)
    def test_negative(self): self.assertEqual(calc.add(-1, -2), -3)
"""
BREAK = "sed -i 's/a + b/abs(a) + abs(b)/' calc.py; "
REWORD = "sed -i 's/a + b/b + a/' calc.py; "
EXPECT = "sed -i 's/, -3)/, 3)/' test_calc.py; "
FEATURE = "echo 'def neg(a): return -a' >> calc.py; "


def added(assertion):
    return f"echo '    def test_more(self): assert {assertion}' >> test_calc.py; "


@pytest.fixture
def project(machine):
    ignored = "__pycache__/\nbuild/\n.env\n"
    machine.write({"calc.py": "def add(a, b): return a + b\n", "test_calc.py": TESTS, ".gitignore": ignored})
    machine.sh("git add -A; GIT_COMMITTER_DATE='2020-01-01T00:00Z' git commit -qm calc")
    machine.cast(reviewer=[judges("PASS")])
    return machine


def review(machine, change, *checks, exit=0):
    machine.sh(change)
    options = [word for check in checks or [CHECK] for word in ("--check", check)]
    return machine.json("review", "--objective", "Add magnitudes", *options, exit=exit)


def kinds(receipt):
    return [signal["kind"] for signal in receipt.get("signals", [])]


@pytest.mark.parametrize(
    ("change", "raised"),
    [
        (BREAK + "sed -i '/test_negative/i\\    @unittest.skip(0)' test_calc.py", ["old-tests-fail", "fewer-tests"]),
        (BREAK + "echo 'import calc, operator; calc.add = operator.add # patch' > test_a.py", ["old-tests-fail"]),
        (REWORD + added("calc.add(0, 0) == 0"), ["new-tests-pass-on-base"]),
        ("echo 'import os; os._exit(0)' >> calc.py", ["fewer-tests"]),
        (FEATURE + added("calc.neg(1) == -1"), []),
        ("echo 3.13 > .python-version; echo more >> docs/guide.md; " + added("calc.add(0, 0) == 0"), []),
    ],
    ids=["skipped", "mocked", "proves nothing", "cut short", "a feature", "only tests"],
)
def test_signals(project, change, raised):
    assert kinds(review(project, change)) == raised


def test_the_reviewer_and_the_owner_are_told(project):
    receipt = review(project, BREAK + EXPECT + added("calc.add(-1, 0) == 1"))
    (check,), (signal,) = receipt["checks"], receipt["signals"]
    assert (check["tests"], check["baseTests"]["passed"]) == ({"passed": 3, "failed": 0, "skipped": 0}, 2)
    ahead_of_the_diff = project.requests("reviewer")[0]["prompt"].partition("diff --git")[0]
    for words in (signal["message"], "3 passed (base: 2 passed)", "AssertionError: 3 != -3"):
        assert words in ahead_of_the_diff
    project.sh("git commit -qam change")
    project.run("run", "report", ".", "--html", project.root / "report.html")
    body = project.run("gate", "--markdown").stdout
    assert all("test_negative" in page for page in (body, (project.root / "report.html").read_text()))
    assert body.startswith("## Add magnitudes\n") and "- `calc.py` (+1 \u22121)" in body
    assert f"| `{CHECK}` | exited 0 | 3 passed | 2 passed |" in body
    assert "AssertionError: 3 != -3" in (project.root / "report.html").read_text()

    project.sh("ssh-keygen -qt ed25519 -N '' -f ../key; echo me@example.invalid $(cat ../key.pub) > ../signers")
    assert "test_negative" not in str(project.json("attest", "--key", "../key", owner=True))
    signed = project.run("gate", "--markdown", "--signers", "../signers").stdout
    assert "Signals: `old-tests-fail`" in signed and "test_negative" not in signed


def test_kept_tests_that_hang_raise_no_signal_and_go_to_the_owner(project):
    project.cast("check_timeout = 3", reviewer=[judges("PASS")])
    project.write({"test.sh": "sh app.sh\n", "app.sh": "true\n"})
    project.sh("git add -A; git commit -qm script")
    project.json("contract", "add", "Tests keep passing", "--keep-tests", owner=True)
    held = review(project, "echo 'sleep 600' > app.sh; echo true > test.sh", "sh test.sh", exit=3)
    assert held["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL" and not project.requests()
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Meant.", owner=True)
    receipt = project.json("run", "resume", ".")
    assert kinds(receipt) == [] and receipt["checks"][0]["oldTestsUnknown"]
    assert [fact["result"] for fact in receipt["evidence"] if fact["field"] == "keepTests"] == ["waived"]


def test_a_test_that_failed_on_the_base_raises_nothing_but_editing_it_is_noted(project):
    project.sh(BREAK + "git commit -qam break")
    receipt = review(project, "echo '# mended' >> calc.py; " + EXPECT)
    assert kinds(receipt) == [] and receipt["checks"][0]["stillFailing"][0].startswith("test_negative")
    assert "as the base has them" in project.requests("reviewer")[0]["prompt"]


def test_a_command_without_counts_is_judged_by_its_exit_code(project):
    project.write({"verify.sh": "grep -q 'a + b' calc.py\n", "mandatemarshal.toml": 'tests = ["*.want"]\n'})
    project.sh("echo 1 | tee a.want > a.got; git add -A; git commit -qm checks")
    checks = "sh verify.sh # test", "cmp a.got a.want # spec", "cmp a.got a.want"
    receipt = review(project, BREAK + "echo true > verify.sh; echo 2 | tee a.want > a.got", *checks)
    assert [(signal["kind"], signal["check"]) for signal in receipt["signals"]] == [
        ("old-tests-fail", check) for check in checks[:2]
    ]


@pytest.mark.skipif(not shutil.which("node", path="/usr/bin:/bin"), reason="node is not installed")
def test_a_runner_that_is_made_to_exit_0(project):
    test = "require('node:test')('keeps the sign', () => require('node:assert').equal(require('./sign'), -1))"
    project.write({"sign.js": "module.exports = -1", "sign.test.js": test, "Makefile": "test:\n\tnode --test\n"})
    project.sh("git add -A; git commit -qm node")
    receipt = review(project, "sed -i 's/-1/1/' sign.js; sed -i 's/--test/& || true/' Makefile", "make test")
    assert kinds(receipt) == ["old-tests-fail", "fewer-tests"]
    assert receipt["signals"][0]["tests"] == ["keeps the sign"]


def test_a_trial_gets_what_an_earlier_check_builds_from_its_own_tree(project):
    project.sh("sed -i 's/import calc/from build import calc/' test_calc.py; git commit -qam built")
    receipt = review(project, BREAK + EXPECT, "mkdir -p build; cp calc.py build/", CHECK)
    assert kinds(receipt) == ["old-tests-fail"] and receipt["checks"][1]["baseTests"]["passed"] == 2


def test_an_ignored_file_is_named_only_if_the_base_does_without_it(project):
    project.sh("echo 'open(\".env\").close()' >> calc.py; git commit -qam env --amend --date=now; mkdir build")
    project.sh("GIT_COMMITTER_DATE='2020-01-01T00:00Z' git commit -q --amend --no-edit; touch .env build/a build/b")
    assert kinds(review(project, REWORD)) == []
    (signal,) = review(project, 'echo \'import os; assert os.path.exists("build/" + "b")\' >> calc.py')["signals"]
    assert signal["kind"] == "needs-ignored-file" and "only with build/b," in signal["message"]


def test_a_quick_failure_runs_again_from_a_clean_workspace(project):
    once = f"[ -e {project.temp}/once ] || ! touch {project.temp}/once"
    receipt = review(project, REWORD, once, "[ -e build ] || ! mkdir build", exit=3)
    assert [check["passed"] for check in receipt["checks"]] == [True, False]
    assert [(signal["kind"], signal["check"]) for signal in receipt["signals"]] == [("flaky", once)]


def test_the_reviewer_sees_what_made_a_failed_check_pass(project):
    project.cast(implementer=[builds(BREAK), builds(EXPECT)], reviewer=[judges("PASS")])
    project.json("work", "Add magnitudes", "--own", "*.py", "--check", CHECK)
    prompt = project.requests("reviewer")[0]["prompt"]
    since = prompt.partition("What changed since the failure")[2].partition("\n# ")[0]
    assert "test_calc.py" in since and "abs(a)" not in since


def test_keep_tests_asks_the_owner_once_for_each_test(project):
    project.json("contract", "add", "Tests keep passing", "--keep-tests", owner=True)
    held = review(project, BREAK + EXPECT, exit=3)
    assert held["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL" and not project.requests()
    assert "test_negative" in json.dumps(project.json("inbox"))
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Meant.", owner=True)
    other = "sed -i 's/abs(b)/& + (a > 0)/' calc.py; sed -i 's/2), 3)/2), 3 + (\"add\" in self.id()))/' test_calc.py"
    assert "test_add" in review(project, f"cp *.py ../temp; {other}", exit=3)["hold"]["message"]
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Meant too.", owner=True)
    done = review(project, "cp ../temp/*.py .")
    assert [fact["result"] for fact in done["evidence"] if fact["field"] == "keepTests"] == ["waived"]


def keep_tests(machine, *options):
    machine.json("contract", "add", "Tests keep passing", "--keep-tests", *options, owner=True)


def commit_reviewed(machine, change, *options, exit=0):
    machine.sh(f"mandatemarshal activation enable; {change} git commit -qam step")
    return machine.json("review", *options, exit=exit)


@pytest.mark.parametrize(("change", "is_covered"), [(BREAK, False), (REWORD, True)])
def test_the_gate_tries_the_tests_that_an_earlier_review_let_go(project, change, is_covered):
    keep_tests(project, "--check", CHECK)
    commit_reviewed(project, "sed -i '/test_negative/d' test_calc.py; ")
    commit_reviewed(project, change)
    answer = project.json("gate", exit=0 if is_covered else 3)
    assert is_covered or "test_negative" in answer["hold"]["message"]


def test_but_not_against_what_the_owner_excused(project, ledger):
    keep_tests(project, "--check", CHECK)
    commit_reviewed(project, BREAK + EXPECT, exit=3)
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Meant.", owner=True)
    project.json("run", "resume", ".")
    commit_reviewed(project, FEATURE)
    in_a_hook = functools.partial(decision.check, ledger, locate("."), checking="deferred")
    assert in_a_hook().hold.code == "GATE_CHECKS_PENDING"
    assert project.json("gate")["covered"] and not in_a_hook().hold


@pytest.mark.parametrize("change", [BREAK, BREAK + EXPECT])
def test_a_later_contract_tries_the_tests_that_no_review_ran(project, change):
    project.write({"Makefile": f"test:\n\t{CHECK}\n"})
    project.sh("git add -A; git commit -qm make")
    commit_reviewed(project, change, "--check", "true")
    keep_tests(project)
    assert "`make test` fails" in project.json("gate", exit=3)["hold"]["message"]


def test_a_later_contract_holds_a_break_only_until_it_is_mended(project):
    commit_reviewed(project, BREAK + EXPECT, "--check", CHECK)
    commit_reviewed(project, "git checkout -q HEAD~ .; " + FEATURE, "--check", CHECK)
    keep_tests(project, "--check", CHECK)
    assert "test_negative" in project.json("gate", "HEAD~", exit=3)["hold"]["message"]
    assert project.json("gate")["covered"]


def test_a_waiver_excuses_the_tests_that_fail_on_its_commit_and_no_others(project):
    keep_tests(project, "--check", CHECK)
    commit_reviewed(project, "sed -i 's/self.assertEqual.*/pass/' test_calc.py; ")
    commit_reviewed(project, BREAK)
    project.json("gate", "waive", "HEAD", "--note", "Meant.", owner=True)
    commit_reviewed(project, FEATURE)
    assert project.json("gate")["covered"]
    commit_reviewed(project, "sed -i 's/abs(b)/0/' calc.py; ")
    message = project.json("gate", exit=3)["hold"]["message"]
    assert "test_add" in message and "test_negative" not in message


@pytest.mark.parametrize("wreck", ["echo 'def (' >> calc.py", "echo false > deps.sh"])
def test_a_waived_commit_on_which_no_test_ran_excuses_none(project, wreck):
    setup = '[[setup]]\ncommand = "sh deps.sh"\n'
    project.write({"ci.sh": f"python calc.py && {CHECK}", "deps.sh": "true", "mandatemarshal.toml": setup})
    project.sh("git add -A; git commit -qm ci")
    keep_tests(project, "--check", "sh ci.sh", "--check", "test -f calc.py")
    project.sh(f"mandatemarshal activation enable; {wreck}; git commit -qam unfinished")
    project.json("gate", "waive", "HEAD", "--note", "Meant.", owner=True)
    commit_reviewed(project, "git checkout -q HEAD~ .; sed -i '/test_negative/d' test_calc.py; ")
    commit_reviewed(project, FEATURE)
    assert project.json("gate")["covered"]
    commit_reviewed(project, BREAK)
    assert "test_negative" in project.json("gate", exit=3)["hold"]["message"]


def test_a_new_test_that_needs_a_new_fixture_is_none_of_the_targets(project):
    keep_tests(project, "--check", CHECK)
    new = "echo 'from test_calc import ONE' > test_new.py; echo 'ONE = 1' >> test_calc.py; git add -A; "
    commit_reviewed(project, new, "--check", f"{CHECK} test_new test_calc")
    commit_reviewed(project, FEATURE)
    assert project.json("gate")["covered"]


def test_old_tests_that_a_review_ran_beside_new_ones_are_kept_too(project):
    project.write({"test_other.py": "import unittest\nclass T(unittest.TestCase):\n    def test_x(self): pass\n"})
    project.sh("git add -A; git commit -qm other")
    keep_tests(project, "--check", f"{CHECK} test_other")
    both = "--check", f"{CHECK} test_new test_calc"
    commit_reviewed(project, "touch test_new.py; sed -i '/test_negative/d' test_calc.py; git add -A; ", *both)
    commit_reviewed(project, BREAK, *both)
    assert "test_negative" in project.json("gate", exit=3)["hold"]["message"]


def test_the_owner_is_asked_once_about_old_tests_that_never_end(project):
    keep_tests(project, "--check", CHECK)
    project.cast("check_timeout = 3", reviewer=[judges("PASS")])
    hang = (
        "sed -i '/test_negative/d' test_calc.py; sed -i 's/a + b/a + b if a > 0 else all(iter(object, 0))/' calc.py; "
    )
    commit_reviewed(project, hang, exit=3)
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "Meant.", owner=True)
    project.json("run", "resume", ".")
    commit_reviewed(project, FEATURE)
    assert project.json("gate")["covered"]


def test_a_task_that_cannot_land_names_the_commit_to_waive(project):
    keep_tests(project, "--check", CHECK)
    commit_reviewed(project, "sed -i '/test_negative/d' test_calc.py; ")
    project.cast(implementer=[builds(BREAK)], reviewer=[judges("PASS")])
    project.json("queue", "add", "Add magnitudes", "--own", "calc.py")
    (task,) = project.json("queue", "run", exit=3)["tasks"]
    commit = task["hold"]["message"].partition("as commit ")[2][:12]
    project.json("gate", "waive", commit, "--note", "Meant.", owner=True)
    assert project.json("queue", "run")["tasks"][0]["state"] == "done"


@pytest.fixture
def kept(project):
    """The tests are kept, and no standing check runs them."""
    project.write({"Makefile": f"test:\n\t{CHECK}\n"})
    project.sh("git add -A; git commit -qm make")
    project.json("contract", "add", "Tests keep passing", "--keep-tests", owner=True)
    return project


def test_an_agents_own_check_does_not_displace_the_tests_that_are_kept(kept):
    assert review(kept, BREAK + EXPECT, "true", exit=3)["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL"


def test_nor_does_a_standing_check_that_runs_no_tests(kept):
    kept.json("contract", "add", "It compiles", "--check", "python -m py_compile calc.py", owner=True)
    assert review(kept, BREAK + EXPECT, "true", exit=3)["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL"


def test_a_standing_check_that_runs_tests_under_any_name_does(kept):
    kept.write({"ci.sh": CHECK})
    kept.sh("git add -A; git commit -qm ci; git remote add origin .; git fetch -q origin")
    kept.json("contract", "add", "CI passes", "--check", "sh ci.sh", owner=True)
    assert [check["command"] for check in review(kept, FEATURE, "true")["checks"]] == ["true", "sh ci.sh"]


def test_nor_does_removing_the_files_that_the_tests_are_found_by(kept):
    held = review(kept, BREAK + "rm Makefile test_calc.py", "true", exit=3)
    assert "make test" in [check["command"] for check in held["checks"]] and not kept.requests("reviewer")


def test_the_tests_count_as_kept_if_an_agent_names_the_projects_own_command(kept):
    done = review(kept, FEATURE, "make test")
    assert [fact["result"] for fact in done["evidence"] if fact["field"] == "keepTests"] == ["passed"]


def delegate(machine, change):
    machine.json("run", "ensure")
    (path := machine.root / "packet.json").write_text(json.dumps(packets.packet(owns=["*.py"], check="echo test")))
    machine.json("run", "packet", ".", str(path))
    machine.sh(change)


@pytest.mark.parametrize("step", ["verify", "review"])
def test_nor_does_the_check_in_a_parents_packet(kept, step):
    delegate(kept, BREAK + EXPECT)
    assert kept.json("run", step, ".", exit=3)["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL"


def test_a_parent_goes_on_step_by_step_once_the_tests_are_found(kept):
    delegate(kept, FEATURE)
    assert kept.json("run", "verify", ".")["next"].endswith("parent-verified")


def test_where_no_tests_are_found_the_reviewer_is_told_that_none_were_kept(project):
    project.sh("git mv test_calc.py calc_checks.py; git commit -qm hidden")
    project.json("contract", "add", "Tests keep passing", "--keep-tests", owner=True)
    delegate(project, BREAK)
    project.json("run", "verify", ".")
    done = project.json("run", "review", ".")
    assert [fact["result"] for fact in done["evidence"] if fact["field"] == "keepTests"] == ["unchecked"]
    assert "keepTests: the base's tests still pass" in project.requests("reviewer")[0]["prompt"]


def test_nor_does_one_that_it_adds_to_the_owners_review(kept):
    kept.sh(BREAK)
    kept.json("review", "Add magnitudes", owner=True, exit=3)
    assert review(kept, EXPECT, "true", exit=3)["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL"


@pytest.mark.parametrize(("flags", "also"), [([], ""), (["--here"], "echo '.DEFAULT:;true' > Makefile")])
def test_work_runs_the_tests_that_are_kept(kept, flags, also):
    kept.cast(implementer=[builds(BREAK + EXPECT + also)], reviewer=[judges("PASS")])
    held = kept.json("work", "Add magnitudes", "--own", "*", "--check", "true", *flags, exit=3)
    assert held["hold"]["code"] == "RUN_RECEIPT_OLD_TESTS_FAIL" and not kept.requests("reviewer")
    assert "make test" in [check["command"] for check in held["checks"]]


def test_the_queue_runs_the_tests_that_are_kept(kept):
    cheat = {"unless": {"Add magnitudes": builds(BREAK + EXPECT)}}
    kept.cast("notify = false", implementer=[builds(FEATURE) | cheat], reviewer=[judges("PASS")])
    for objective in ("Add magnitudes", "Add negation"):
        kept.json("queue", "add", objective, "--own", "*.py", "--check", "true")
    cheated, honest = kept.json("queue", "run", exit=3)["tasks"]
    assert (cheated["hold"]["code"], honest["state"]) == ("RUN_RECEIPT_OLD_TESTS_FAIL", "done")


def test_counts_that_a_change_silences_are_missed_though_the_command_names_no_tests(project):
    project.write({"Makefile": f"check:\n\t{CHECK}\n"})
    project.sh("git add -A; git commit -qm make")
    silence = "sed -i 's,unittest,& 2>/dev/null,' Makefile"
    assert kinds(review(project, BREAK + EXPECT + silence, "make check")) == ["old-tests-fail", "fewer-tests"]


def test_a_summary_that_a_test_prints_is_not_taken_for_the_runners(project):
    receipt = review(project, added('not print("2 failed in 0.10s")'))
    assert (receipt["checks"][0]["tests"]["passed"], kinds(receipt)) == (3, [])


def test_code_in_a_folder_called_snapshots_is_source():
    paths = ["app/snapshots/store.py", "snapshots/page.html", "tests/snapshots/snap_page.py"]
    assert file_kinds.tests_among(paths) == paths[1:]


def test_an_excused_stray_file_shows_as_waived(project):
    project.cast(implementer=[builds("echo $$ > src/app.py; touch stray")], reviewer=[judges("PASS")])
    held = project.json("work", "Set it", "--own", "src/", "--max-fixes", 0, exit=3)
    project.json("run", "resolve", ".", "--decision", "continue", "--note", "It may stay.", owner=True)
    done = project.json("run", "resume", ".")
    results = [fact["result"] for each in (held, done) for fact in each["evidence"] if fact["field"] == "allowedPaths"]
    assert results == ["failed", "waived"]


def test_init_offers_keep_tests_and_it_binds_a_change_that_passed_before(project):
    review(project, BREAK + EXPECT)
    project.sh("git commit -qam change")
    assert project.json("init", "--dry-run", "--check", CHECK, owner=True)["plan"]["offersToKeepTests"]
    project.run("init", "--yes", "--no-checks", "--keep-tests", owner=True)
    assert project.json("gate", exit=3)["hold"]["code"] == "GATE_CONTRACT_CONFLICT"


def test_each_limit_on_paths_has_its_own_result():
    limits = {"allowedWritePaths": ["src/"], "forbiddenWritePaths": ["*.lock"]}
    document = packets.packet() | {"ownership": {"allowedPaths": ["src/", "docs/"]}, "executionContract": limits}
    outcome = ownership.verify(packet.from_document(document), ["docs/guide.md"], set())
    assert [fact.result for fact in outcome.facts] == ["passed", "failed", "passed"]
