"""A host that could not play its role is found out before any model is paid (E1)."""

from mandatemarshal.base import config
from mandatemarshal.hosts import choice
from tests.support.model import answer, shell

WORK = ("work", "Set the value to 2")
NO_USER_NAMESPACES = "bwrap --unshare-user --disable-userns --dev-bind / /"


def put_first(host, line):
    first, rest = host.program.read_text().split("\n", 1)
    host.program.write_text(f"{first}\n{line}\n{rest}")


def test_a_host_that_is_too_old_is_not_launched(machine, host):
    put_first(host, '[ "$1" = --version ] && exec echo 0.9.1')
    assert machine.json(*WORK, exit=3)["hold"]["code"] == "HOST_TOO_OLD" and not host.requests


def test_a_host_that_is_not_logged_in_is_not_launched(machine, host):
    host.log_out()
    assert machine.json(*WORK, exit=3)["hold"]["code"] == "HOST_NOT_LOGGED_IN" and not host.requests


def test_the_host_that_is_logged_in_is_chosen_unless_the_owner_named_one(codex, claude):
    assert choice.choose(config.load()).name == "codex"
    codex.log_out()
    assert (choice.choose(config.load()).name, choice.choose(config.load(), "codex").name) == ("claude", "codex")


def test_a_reviewer_whose_sandbox_cannot_start_opens_no_gate(machine, codex):
    wrapper = codex.program.read_text()
    codex.program.write_text(wrapper.replace(str(codex.real), f"/usr/bin/env {NO_USER_NAMESPACES} {codex.real}"))
    machine.write({"src/app.py": "value = 2\n"})
    hold = machine.json("review", exit=3)["hold"]
    assert hold["code"] == "HOST_NO_SANDBOX" and "bwrap: " in hold["message"] and not codex.requests


def test_no_planner_is_paid_if_the_implementers_sandbox_cannot_start(machine, claude):
    broken = claude.program.with_name("bwrap")
    broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
    broken.chmod(0o755)
    assert machine.json(*WORK, exit=3)["hold"]["code"] == "HOST_NO_SANDBOX" and not claude.requests


def test_check_writable_opens_a_folder_to_an_implementer_but_never_ours(machine, host, launch):
    (machine.home / ".gradle").mkdir()
    (machine.state / "inner").mkdir()
    (machine.state / "config.toml").write_text('check_writable = ["~/.gradle", "~/.mandatemarshal/inner"]')
    host.play(shell("touch ~/.gradle/made"), shell("touch ~/.mandatemarshal/inner/made"), answer({"verdict": "PASS"}))
    launch("routine-implementer")
    assert list(machine.home.rglob("made")) == [machine.home / ".gradle/made"]
