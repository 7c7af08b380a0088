"""`doctor` tells configured from seen running, and finds what would leave a session ungoverned."""

import json
import sys
from pathlib import Path

import pytest

from mandatemarshal.base import config
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.codex.install import listed_hooks
from mandatemarshal.rules import team
from mandatemarshal.sandbox import confine
from mandatemarshal.setup import doctor, git_hook, installer, probes
from mandatemarshal.worktree.project import locate


@pytest.fixture
def findings(ledger, machine):
    """On a machine with neither program, where the Owner's own plays the roles."""
    machine.cast()

    def examine(state="wrong"):
        found = [it for it in doctor.examine(ledger, locate(".")).findings if it.state == state]
        assert state == "ok" or all(it.remedy for it in found)
        return "\n".join(it.message for it in found)

    return examine


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("facts", "state"),
    [({}, "ok"), ({"problem": "It is down."}, "note"), ({"problem": "It is down.", "hold": "Stale."}, "wrong")],
)
def test_the_teams_standing_is_a_finding(findings, monkeypatch, facts, state):
    assert "db.example" not in findings(state)
    monkeypatch.setattr(team, "status", lambda _: team.Membership(True, "db.example", **facts))
    assert "db.example" in findings(state)


def test_configured_is_not_seen_running_until_the_host_has_run_a_hook(machine, host):
    assert machine.json("doctor", exit=3)["hosts"][host.name] == {"program": str(host.program), "configured": False}
    installer.install(host.name)
    assert machine.json("doctor")["hosts"][host.name] == {"program": str(host.program), "configured": True}
    probes.start_session(host.name, [str(host.program)])
    assert "seenAt" in machine.json("doctor")["hosts"][host.name] and host.requests == []


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (".codex/hooks.json", '"timeout": 600', '"timeout": 601', "SubagentStart are untrusted"),
        (".codex/config.toml", 'start:0:0"]', 'start:0:0"]\nenabled = false', "SessionStart are disabled"),
        (".codex/config.toml", "required", "enabled = false\nrequired", "MCP server is disabled"),
        (".codex/config.toml", "[", "features.hooks = false\n[", "turns every hook off"),
        (".codex/config.toml", "[", 'sandbox_workspace_write.writable_roots = ["~"]\n[', "lets commands write ~"),
        (".codex/config.toml", "[", 'default_permissions = "p"\npermissions.p.filesystem."~" = "write"\n[', "write ~"),
        (".claude/settings.json", "{", '{"disableAllHooks": true,', "turns every hook off"),
        (".claude/settings.json", '"PreToolUse"', '"PostToolUse"', "no hook of ours for PreToolUse"),
        (".claude/settings.json", '"onFailure"', '"if": "Bash(ls)", "onFailure"', "PreToolUse hook has `if` set"),
        (".claude/settings.json", '"onFailure"', '"async": true, "onFailure"', "PreToolUse hook has `async` set"),
        (".claude/settings.json", '"block"', '"ignore"', "nothing that blocks a call when it fails"),
        (".claude/settings.json", '"timeout": 600', '"timeout": 1', "a shorter timeout"),
        (".claude/settings.json", "{", "{,", "settings.json cannot be read"),
        (".claude/settings.json", "{", '{"sandbox": {"filesystem": {"allowWrite": ["~/.mandatemarshal"]}},', "lets"),
        (".claude.json", '"mandatemarshal": {', '"renamed": {', "MCP server is not in"),
    ],
)
def test_a_setting_that_defeats_the_hooks_is_found(machine, findings, file, old, new, expected):
    installer.install("codex" if "codex" in file else "claude")
    replace(machine.home / file, old, new)
    assert expected in findings()


@pytest.mark.parametrize("name", SPECS)
@pytest.mark.parametrize(("matcher", "narrows"), [("Edit", True), ("*", False)])
def test_a_matcher_on_our_hook_is_found_and_install_mends_it(findings, name, matcher, narrows):
    installer.install(name)
    path = Path(registry.install(name).hooks_file())
    document = json.loads(path.read_text())
    document["hooks"]["PreToolUse"][0]["matcher"] = matcher
    path.write_text(json.dumps(document))
    assert ("PreToolUse hook has a matcher" in findings()) == narrows
    installer.install(name)
    assert findings() == ""


def test_a_worktree_that_the_pre_push_hook_misses_is_found(machine, findings):
    machine.sh("git config core.hooksPath .githooks; git worktree add -q ../linked")
    assert "linked" not in findings()
    git_hook.install(locate("."), owner_too=False, dry_run=False)
    assert f"does not see a push from {machine.root}/linked" in findings()


def test_a_project_can_switch_claude_codes_hooks_off(machine, findings):
    installer.install("claude")
    assert findings() == ""
    machine.write({".claude/settings.local.json": json.dumps({"disableAllHooks": True})})
    assert "settings.local.json turns every hook off" in findings()


@pytest.mark.parametrize(("python", "expected"), [("/gone/python", "/gone/python is gone"), ("/bin/false", "fails")])
def test_a_moved_or_broken_interpreter_is_found_and_install_mends_it(findings, monkeypatch, python, expected):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", python)
        installer.install("codex")
    assert expected in findings()
    installer.install("codex")
    assert findings() == ""


def test_hooks_that_read_another_home_folder_are_found(machine, findings, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("MANDATEMARSHAL_HOME", str(machine.root / "elsewhere"))
        installer.install("claude")
    assert f"keep their rules in {machine.root}/elsewhere" in findings()


def test_a_missing_sandbox_and_a_damaged_ledger_are_both_found(machine, findings, monkeypatch):
    monkeypatch.setattr(confine, "available", lambda: None)
    (machine.state / "ledger.sqlite3").write_text("not a ledger" * 100)
    found = findings()
    assert "no sandbox works here" in found and "ledger.sqlite3 cannot be read" in found


def test_stale_profiles_and_a_parent_on_another_route_are_notes(machine, findings):
    installer.install("codex")
    replace(machine.home / ".codex/config.toml", "[", 'model_reasoning_effort = "low"\n[')
    machine.cast('effort = "high"')
    notes = findings("note")
    assert findings() == "" and "out of date" in notes and "sessions start on low" in notes


@pytest.mark.parametrize("route", ['model = "gpt-2"', 'model = "gpt-5.5", effort = "max"'])
def test_a_model_or_effort_that_codex_lacks_is_found(machine, findings, codex, route):
    (machine.state / "config.toml").write_text(f"hosts.codex.routes.routine-implementer = {{{route}}}")
    assert "for the routine-implementer" in findings()


def test_codex_itself_agrees_on_trust_through_a_linked_home_with_an_odd_name(machine, codex, monkeypatch):
    (machine.home / "link").symlink_to(codex.folder)
    monkeypatch.setenv("CODEX_HOME", str(machine.home / "link"))
    monkeypatch.setenv("MANDATEMARSHAL_HOME", str(machine.root / 'l\'état "1"'))
    installer.install("codex")
    assert {hook["trustStatus"] for hook in listed_hooks([str(codex.program)], str(machine.repo))} == {"trusted"}


def test_newer_models_are_suggested_and_adopted_only_by_the_owner(machine, codex):
    installer.install("codex")
    settings = machine.state / "config.toml"
    settings.write_text('# Mine.\n[hosts.codex.routes]\ncomplex-implementer = { model = "gpt-5.6-terra" }\n')
    suggested = {it["role"]: it["new"] for it in machine.json("doctor")["successors"]}
    assert suggested == {"parent": "gpt-6.3-astra", "routine-implementer": "gpt-6-luna"}
    assert machine.refusal("doctor", "--adopt-models").startswith("OWNER_ONLY")
    assert "successors" not in machine.json("doctor", "--adopt-models", owner=True)
    routes = {role: route.model for role, route in config.load().of("codex").routes.items()}
    assert routes == suggested | {"complex-implementer": "gpt-5.6-terra"} and settings.read_text().startswith("# Mine.")
    assert "gpt-6-luna" in (codex.folder / "agents/mandatemarshal_routine_implementer.toml").read_text()
