"""The commands for rules, as a person and a script use them."""

from mandatemarshal.cli import parser
from mandatemarshal.service.caller import Caller


def words(*line):
    given = parser.parse(list(line))
    return given.declared.handler(Caller(owner=True), given).words()


def test_set_echoes_the_end_in_local_time_and_says_when_everything_is_blocked(machine):
    made = machine.json(
        "mandate", "set", "Freeze", "--enforce", "--until", "2099-03-04 17:00", owner=True, env={"TZ": "JST-9"}
    )
    assert (made["expiresAt"], made["expiresAtLocal"]) == ("2099-03-04T08:00:00.000Z", "Wed 2099-03-04 17:00 JST")
    assert "blocks every public action" in made["note"]
    assert "enforced: blocks every public action" in words("mandate", "list")


def test_a_mistyped_project_sets_nothing(machine):
    assert "PROJECT_NOT_FOUND" in machine.refusal("mandate", "set", "x", "--project", "typo", owner=True)
    assert words("mandate", "list", "--all") == "No mandates."


def test_wait_exits_3_when_nothing_changes(machine):
    assert machine.json("mandate", "wait", "--timeout", "0", exit=3)["mandates"] == []


def test_a_contract_is_listed_in_its_project_until_it_is_removed(machine):
    assert "a change must pass `make test`" in words("contract", "add", "Tests pass", "--check", "make test")
    assert words("contract", "list", "--project", str(machine.temp)) == "No contracts."
    words("contract", "remove", "c1")
    assert words("contract", "list") == "No contracts." and "revoked" in words("contract", "list", "--all")


def test_preflight_reads_a_body_from_standard_input(machine):
    words("mandate", "set", "Show tests", "--require-body", "^Tests")
    assert machine.json("preflight", "pr.create", "--body-file", "-", stdin="\ufeffTests: fine")["allowed"]
    assert "ACTION_INVALID" in machine.refusal("preflight", "pr.open")


def test_explain_shows_what_was_read_and_the_rule_that_decided(machine):
    words("mandate", "set", "Freeze", "--deny-action", "push")
    explained = machine.json("explain", "sh -c 'git push' > log", exit=3)
    assert (explained["actions"], explained["writes"]) == (["push"], [f"{machine.repo}/log"])
    assert explained["violations"][0]["text"] == "Freeze" and "Allowed." in words("explain", "echo git push")


def test_a_second_branch_does_not_silently_replace_the_first(machine):
    refusal = machine.refusal("mandate", "set", "Freeze", "--branch", "main", "--branch", "dev", owner=True)
    assert refusal.startswith("PATTERN_INVALID")
