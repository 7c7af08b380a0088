"""Which host plays the roles."""

import pytest

from mandatemarshal.base.config import Config, HostSettings
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hosts import choice


@pytest.fixture
def programs(tmp_path, monkeypatch):
    def put(*names):
        for name in names:
            (tmp_path / name).touch(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return put


def test_the_flag_wins_over_the_settings_which_win_over_path(programs):
    programs("claude")
    assert choice.choose(Config()).name == "claude"
    programs("codex")
    assert choice.choose(Config()).name == "codex" and list(choice.installed()) == ["codex", "claude"]
    assert choice.choose(Config(host="claude")).name == "claude"
    assert choice.choose(Config(host="claude"), "codex").name == "codex"


def test_a_named_program_replaces_the_search_on_path(programs, tmp_path):
    programs("my-claude")
    chosen = choice.choose(Config(hosts={"claude": HostSettings(command=["my-claude", "--flag"])}))
    assert (chosen.name, chosen.adapter.settings.command) == ("claude", [str(tmp_path / "my-claude"), "--flag"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Config(host="codex"), "codex is not on PATH"),
        (Config(host="command"), "it has no program"),
        (Config(host="command", hosts={"command": HostSettings(command=["./claude"])}), "a relative path"),
    ],
)
def test_a_host_that_cannot_be_started_is_not_replaced_by_another(programs, settings, cause):
    programs("claude")
    with pytest.raises(Refusal, match=f"HOST_UNAVAILABLE: .*{cause}"):
        choice.choose(settings)


def test_a_host_is_never_taken_from_the_current_folder(programs, monkeypatch):
    programs("codex")
    monkeypatch.setenv("PATH", ".:")
    with pytest.raises(Refusal, match="neither codex nor claude"):
        choice.choose(Config())
