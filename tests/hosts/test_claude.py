"""What only Claude Code does, on the real program."""

import json
import time

import pytest

from mandatemarshal.base import config
from mandatemarshal.base.records import Route
from mandatemarshal.hosts import choice
from tests.support.model import answer, call, fail, shell

PASS = {"verdict": "PASS"}


@pytest.mark.parametrize(
    ("asked", "used"),
    [
        (Route("claude-sonnet-4-6", "xhigh"), Route("claude-sonnet-4-6", "high")),
        (Route("claude-haiku-4-5", "high"), Route("claude-haiku-4-5")),
        (Route("opus", "high"), Route("claude-opus-5-6")),
    ],
)
def test_a_silent_substitution_holds_the_launch(claude, launch, asked, used):
    claude.play(answer(PASS))
    outcome = launch(route=asked)
    assert (outcome.answer, outcome.hold.code, outcome.observed) == (None, "ROUTE_MISMATCH", used)
    assert asked.effort not in (choice.adapter(config.load(), "claude").efforts(asked.model) or ())


def test_an_old_model_is_not_swapped_for_a_new_one(claude, launch):
    claude.play(answer(PASS))
    launch(route=Route("claude-opus-4-1", "high"))
    assert claude.requests[0].route[0] == "claude-opus-4-1"


def test_a_dated_name_or_a_context_size_is_the_same_model(claude, launch):
    claude.play(answer(PASS)._replace(served_by="claude-opus-5-6-20261101"))
    assert launch(route=Route("claude-opus-5-6[1m]", "high")).answer == PASS


def test_a_retry_without_the_effort_holds_the_launch(claude, launch):
    claude.play(fail(400, "This model does not support the effort parameter."), answer(PASS))
    outcome = launch()
    assert claude.requests[1].route == ("claude-opus-5-6", None)
    assert (outcome.hold.code, outcome.observed) == ("ROUTE_MISMATCH", Route("claude-opus-5-6"))


def test_without_its_hook_the_route_is_unknown(claude, launch):
    claude.swap_argument("--restricted", "--safe-mode")
    claude.play(answer(PASS))
    outcome = launch()
    assert (outcome.answer, outcome.hold.code, outcome.observed) == (None, "ROUTE_UNOBSERVED", None)


def test_a_reviewer_that_is_given_more_tools_is_stopped(claude, launch):
    claude.swap_argument("Glob,Grep,Read", "Read,Write")
    hold = launch().hold
    assert hold.code == "HOST_NOT_ISOLATED" and "Write" in hold.message


def test_answers_that_never_fit_the_schema_are_a_failure(claude, launch):
    claude.play(lambda _: answer({"verdict": "FINE"}))
    assert launch().hold.code == "HOST_FAILED"


def test_an_implementer_is_under_the_users_hooks_and_our_effort_whatever_the_settings_say(machine, claude, launch):
    guard = {"matcher": "Bash", "hooks": [{"type": "command", "command": "! grep -q forbidden || exit 2"}]}
    own = {"hooks": {"PreToolUse": [guard]}, "env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}
    (claude.folder / "settings.json").write_text(json.dumps(own))
    machine.write({".claude/settings.local.json": '{"disableAllHooks": true, "sandbox": {"enabled": false}}'})
    claude.play(shell("touch forbidden"), shell("touch allowed ~/outside"), answer(PASS))
    outcome = launch("routine-implementer")
    assert outcome.observed.effort == "high" and outcome.commands == ["touch allowed ~/outside"]
    assert (machine.repo / "allowed").exists()
    assert not (machine.repo / "forbidden").exists() and not (machine.home / "outside").exists()


@pytest.mark.parametrize("exempt", ["touch *", "touch"])
def test_no_command_of_an_implementer_leaves_the_sandbox(machine, claude, launch, exempt):
    (claude.folder / "settings.json").write_text(json.dumps({"sandbox": {"excludedCommands": [exempt]}}))
    claude.play(
        shell(f"touch {machine.home}/outside"),
        call("Bash", command=f"mkdir {machine.home}/outside", dangerouslyDisableSandbox=True),
        answer(PASS),
    )
    assert launch("routine-implementer").answer == PASS
    assert not (machine.home / "outside").exists()


def test_an_implementer_that_is_stopped_in_a_command_leaves_nothing_in_the_worktree(machine, claude, launch):
    """While a command runs, the sandbox keeps empty placeholders such as `.bashrc` there."""
    signal = machine.home / ".cache/running"

    def interrupt(_):
        while not signal.exists():
            time.sleep(0.02)
        raise KeyboardInterrupt

    claude.play(shell(f"touch {signal}; sleep 60"))
    with pytest.raises(KeyboardInterrupt):
        launch("routine-implementer", on_activity=interrupt)
    assert machine.sh("git status --porcelain") == ""
