"""Installing keeps all that is not ours, can be repeated, and is undone exactly."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts import registry
from mandatemarshal.hosts.settings import entries
from mandatemarshal.setup import installer

both = pytest.mark.parametrize("host", ["claude", "codex"])

OTHER = {"hooks": [{"type": "command", "command": "other-tool"}]}
HOOKS = '{\n    "hooks": {\n        "Stop": [{"hooks": [{"type": "command", "command": "other-tool"}]}]\n    }\n}\n'
SERVERS = {
    "claude": '{\n  "userID": "é",\n  "mcpServers": {\n    "other": {"command": "other"}\n  }\n}',
    "codex": '# My settings.\nmodel = "m"  # The best.\n\n[mcp_servers.other]\ncommand = "other"\n\n# Quiet.\n[tui]\n',
}
SAVED_AS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: f"\ufeff{text}",
    "no final newline": str.rstrip,
    "blank": lambda text: "",
    "empty tables": lambda text: (
        '{"hooks": {"Stop": [ ]}, "mcpServers": {\n}}' if text[0] == "{" else "[hooks.state]\n"
    ),
}


def settings_of(host):
    paths = Path(registry.install(host).hooks_file()), Path(registry.install(host).servers_file())
    paths[0].parent.mkdir(exist_ok=True)
    return paths


def everything(machine):
    paths = (path for path in machine.home.rglob("*") if machine.state not in path.parents)
    return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths}


def handlers(path, event):
    return [handler for group in json.loads(path.read_bytes())["hooks"][event] for handler in group["hooks"]]


def trust(settings):
    return tomllib.loads(settings.read_text())["hooks"]["state"]


@both
@pytest.mark.parametrize("form", SAVED_AS)
def test_install_is_repeatable_and_uninstall_gives_back_the_same_bytes(machine, host, form):
    for path, text in zip(settings_of(host), (HOOKS, SERVERS[host]), strict=True):
        path.write_bytes(SAVED_AS[form](text).encode())
        path.chmod(0o664)
    before = everything(machine)
    assert installer.install(host).changes
    installed = everything(machine)
    assert all(installed[path][0] == before[path][0] for path in settings_of(host))
    assert installer.install(host).changes == [] and everything(machine) == installed
    installer.uninstall(host)
    assert everything(machine) == before
    assert installer.uninstall(host).changes == []


@both
def test_on_a_bare_machine_nothing_is_left_behind(machine, host):
    before = everything(machine)
    planned = installer.install(host, dry_run=True).changes
    assert everything(machine) == before
    assert installer.install(host).changes == planned
    installer.uninstall(host)
    assert everything(machine) == before and os.listdir(machine.state) == ["owner-token.sha256"]


@both
def test_every_event_gets_an_absolute_hook_after_those_of_other_tools(machine, host):
    hooks, _ = settings_of(host)
    hooks.write_text(HOOKS)
    installer.install(host)
    assert set(json.loads(hooks.read_text())["hooks"]) == {
        wanted.event for wanted in registry.install(host).REGISTRATIONS
    }
    assert handlers(hooks, "Stop")[0] == OTHER["hooks"][0]
    assert not any("onFailure" in handler for handler in handlers(hooks, "Stop"))
    (guard,) = handlers(hooks, "PreToolUse")
    assert entries.hook_command(guard) == [sys.executable, "-I", "-S", entries.ENTRY, host]
    assert registry.install(host).blocks_on_failure(guard)


def test_no_permission_is_granted_and_no_sandbox_setting_is_written(machine):
    for host in SPECS:
        installer.install(host)
    assert set(json.loads(settings_of("claude")[0].read_text())) == {"hooks"}
    settings = tomllib.loads(settings_of("codex")[1].read_text())
    assert set(settings) == {"hooks", "mcp_servers"} and not (machine.home / ".codex/rules").exists()
    assert "MANDATEMARSHAL_OWNER_TOKEN" not in settings["mcp_servers"]["mandatemarshal"]["env_vars"]


@both
def test_line_ends_stay_of_one_kind(machine, host):
    for path, text in zip(settings_of(host), (HOOKS, SERVERS[host]), strict=True):
        path.write_bytes(SAVED_AS["crlf"](text).encode())
    installer.install(host)
    assert all(b"\n" not in path.read_bytes().replace(b"\r\n", b"") for path in settings_of(host))


def test_codex_gets_hooks_without_the_byte_order_mark_that_it_cannot_read(machine):
    hooks, _ = settings_of("codex")
    hooks.write_text(f"\ufeff{HOOKS}")
    installer.install("codex")
    assert hooks.read_bytes().startswith(b"{")


@both
def test_a_dotfile_managers_links_stay_links(machine, host):
    (machine.home / "dotfiles").mkdir()
    for path, text in zip(settings_of(host), (HOOKS, SERVERS[host]), strict=True):
        (machine.home / "dotfiles" / path.name).write_text(text)
        path.symlink_to(machine.home / "dotfiles" / path.name)
    before = everything(machine)
    installer.install(host)
    assert all(path.is_symlink() and "mandatemarshal" in path.read_text() for path in settings_of(host))
    installer.uninstall(host)
    assert everything(machine) == before


@both
def test_what_others_add_later_survives_uninstall(machine, host):
    hooks, _ = settings_of(host)
    installer.install(host)
    document = json.loads(hooks.read_text())
    document["hooks"]["PreToolUse"][0]["hooks"] += OTHER["hooks"]
    hooks.write_text(json.dumps(document))
    installer.uninstall(host)
    assert json.loads(hooks.read_text()) == {"hooks": {"PreToolUse": [OTHER]}}


@both
@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize(
    "content", [b"{broken", b"// A comment.\n{}", b"[]", b'{"a": 1, "a": 2}', "{}".encode("utf-16"), b"a = '\xe9'"]
)
def test_one_unusable_file_stops_everything(machine, host, which, content):
    path = settings_of(host)[which]
    path.write_bytes(content)
    before = everything(machine)
    for job in (installer.install, installer.uninstall):
        with pytest.raises(Refusal, match=f"INSTALL_FILE_INVALID: {path}"):
            job(host)
    assert everything(machine) == before


@both
@pytest.mark.parametrize("hooks", [[], {"Stop": {}}, {"Stop": [{"command": "x"}]}, {"Stop": [{"hooks": [{}]}]}])
def test_a_malformed_hook_that_would_disable_ours_is_refused(machine, host, hooks):
    settings_of(host)[0].write_text(json.dumps({"hooks": hooks}))
    with pytest.raises(Refusal, match=r"INSTALL_FILE_INVALID.* hooks"):
        installer.install(host)


@both
def test_a_read_only_file_is_left_so(machine, host):
    settings_of(host)[1].touch(0o444)
    before = everything(machine)
    with pytest.raises(Refusal, match="read-only"):
        installer.install(host)
    assert everything(machine) == before


@both
def test_a_write_that_fails_halfway_is_rolled_back(machine, host, monkeypatch):
    hooks, servers = settings_of(host)
    hooks.write_text(HOOKS)
    before, replace_file = everything(machine), home.replace_file

    def until_the_last(target, *rest):
        if target == str(servers):
            raise OSError(28, "No space left on device")
        replace_file(target, *rest)

    monkeypatch.setattr(home, "replace_file", until_the_last)
    with pytest.raises(OSError, match="No space"):
        installer.install(host)
    assert everything(machine) == before


@both
def test_a_skill_that_someone_else_wrote_or_edited_is_never_replaced_or_removed(machine, host):
    installer.install(host)
    skill = machine.home / f".{host}/skills/mandatemarshal/SKILL.md"
    for content in ("Mine.\n", skill.read_text().replace("Parent", "Boss")):
        skill.write_text(content)
        with pytest.raises(Refusal, match=f"INSTALL_NOT_OURS.*{skill}"):
            installer.install(host)
    assert str(skill) in installer.uninstall(host).todo[0]
    assert list(skill.parents[2].rglob("*.md")) == [skill]


def test_another_server_of_our_name_is_never_replaced_or_removed(machine):
    state = settings_of("claude")[1]
    state.write_text(theirs := '{"mcpServers": {"mandatemarshal": {"command": "theirs"}}}')
    with pytest.raises(Refusal, match="INSTALL_NOT_OURS"):
        installer.install("claude")
    assert installer.uninstall("claude").changes == [] and state.read_text() == theirs


@both
def test_installing_again_follows_a_moved_interpreter_and_a_new_effort(machine, host, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/old place/python")
        installer.install(host)
    (machine.state / "config.toml").write_text('effort = "xhigh"')
    installer.install(host)
    assert not any("old place" in path.read_text() for path in settings_of(host))
    assert len(handlers(settings_of(host)[0], "PreToolUse")) == 1
    assert '"xhigh"' in next((machine.home / f".{host}/agents").glob("mandatemarshal_fresh_reviewer.*")).read_text()


@pytest.mark.parametrize(("host", "variable"), [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")])
def test_folders_chosen_by_the_environment_are_honoured_and_ours_is_written_down(machine, host, variable, monkeypatch):
    monkeypatch.setenv(variable, str(machine.root / "host"))
    monkeypatch.setenv("MANDATEMARSHAL_HOME", str(machine.root / "our state"))
    before = everything(machine)
    installer.install(host)
    hooks, servers = settings_of(host)
    assert everything(machine) == before and hooks.parent == servers.parent == machine.root / "host"
    assert entries.command_of(handlers(hooks, "Stop")[0])[1] == f"MANDATEMARSHAL_HOME={machine.root}/our state"
    assert f"{machine.root}/our state" in servers.read_text()


def test_an_agents_name_that_the_owner_added_survives_installing_again(machine):
    hooks, settings = settings_of("codex")
    installer.install("codex")
    hooks.write_text(hooks.read_text().replace('entry.py codex"', 'entry.py codex --agent neo"', 1))
    settings.write_text(settings.read_text().replace('"mcp"]', '"mcp", "--agent", "neo"]'))
    installer.install("codex")
    assert handlers(hooks, "PreToolUse")[0]["command"].endswith("codex --agent neo")
    assert '"mcp", "--agent", "neo"]' in settings.read_text()


def test_only_our_hooks_are_trusted_and_another_tools_trust_follows_its_hook(machine):
    hooks, settings = settings_of("codex")
    hooks.write_text(HOOKS)
    installer.install("codex")
    assert f"{hooks}:stop:0:0" not in trust(settings) and f"{hooks}:stop:1:0" in trust(settings)
    document = json.loads(hooks.read_text())
    document["hooks"]["Stop"].append(OTHER)
    hooks.write_text(json.dumps(document))
    settings.write_text(f'{settings.read_text()}\n[hooks.state."{hooks}:stop:2:0"]\ntrusted_hash = "theirs"\n')
    installer.uninstall("codex")
    assert trust(settings) == {f"{hooks}:stop:1:0": {"trusted_hash": "theirs"}}


def test_trust_is_mended_after_another_tool_takes_our_hooks_place(machine):
    hooks, settings = settings_of("codex")
    installer.install("codex")
    ours, document = trust(settings)[f"{hooks}:stop:0:0"], json.loads(hooks.read_text())
    document["hooks"]["Stop"].insert(0, OTHER)
    hooks.write_text(json.dumps(document))
    installer.install("codex")
    assert {key: it for key, it in trust(settings).items() if ":stop:" in key} == {f"{hooks}:stop:1:0": ours}


@pytest.mark.parametrize("form", ["plain", "crlf"])
def test_what_the_user_appends_to_a_table_of_ours_is_kept(machine, monkeypatch, form):
    hooks, settings = settings_of("codex")
    settings.write_bytes(SAVED_AS[form](SERVERS["codex"]).encode())
    installer.install("codex")
    theirs = SAVED_AS[form]('approval_policy = "on-request"  # Mine.\n').encode()
    settings.write_bytes(settings.read_bytes() + theirs)
    assert installer.install("codex").changes == []
    monkeypatch.setattr(sys, "executable", "/new/python")
    for job in (installer.install, installer.uninstall, installer.install):
        job("codex")
        assert settings.read_bytes().count(theirs) == 1
        assert ("trusted_hash" in trust(settings)[f"{hooks}:stop:0:0"]) == (job is installer.install)
    assert list(registry.install("codex").obstacles(".")) == []


def test_what_the_user_added_to_our_server_outlasts_it_as_a_comment(machine):
    _, settings = settings_of("codex")
    installer.install("codex")
    settings.write_text(settings.read_text().replace("required", 'model = "m"\nenv.MINE = "1"\nrequired'))
    installer.uninstall("codex")
    left = settings.read_text()
    assert tomllib.loads(left) == {} and '# model = "m"' in left and '# MINE = "1"' in left


def test_no_key_from_a_hosts_settings_is_copied_into_our_folder(machine):
    settings_of("claude")[0].write_text('{"hooks": { }, "env": {"KEY": "hunter2"}, "more": [ ]}')
    installer.install("claude")
    assert "hunter2" not in (machine.state / "installed.json").read_text()


@both
def test_uninstall_needs_no_record_of_the_install(machine, host):
    installer.install(host)
    shutil.rmtree(machine.state)
    installer.uninstall(host)
    assert not any("mandatemarshal" in path.read_text() for path in machine.home.rglob("*") if path.is_file())


def test_only_the_owner_installs_and_hears_what_is_left_to_do(machine):
    assert machine.refusal("install", "codex").startswith("OWNER_ONLY")
    assert "codex is not on PATH" in machine.json("install", "codex", owner=True)["todo"][0]
    assert machine.refusal("uninstall", "codex").startswith("OWNER_ONLY")
