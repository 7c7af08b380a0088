"""The plugin is accepted by each host's own validator and installer, and works there."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard import heartbeat
from mandatemarshal.hosts.codex.install import listed_hooks
from mandatemarshal.setup import doctor, installer, plugin
from mandatemarshal.worktree.project import locate
from tests.support.model import call


@pytest.fixture
def market(machine):
    return machine.root / "a market"


def succeeds(host, *words):
    done = host.run(*words)
    assert done.returncode == 0, done


def test_claude_code_validates_installs_and_runs_it(claude, market):
    plugin.write(str(market))
    for folder in (market, market / "claude"):
        succeeds(claude, "plugin", "validate", "--strict", folder)
    succeeds(claude, "plugin", "marketplace", "add", market)
    succeeds(claude, "plugin", "install", "mandatemarshal@mandatemarshal")
    claude.play(call("Skill", skill="mandatemarshal:mandatemarshal"))
    claude.session("Use MandateMarshal.", "--allowedTools", "Skill")
    told = claude.requests[-1].text
    assert "## The procedure" in told and "mandatemarshal:mandatemarshal_fresh_reviewer" in told
    assert "mcp__plugin_mandatemarshal_mandatemarshal__run_ensure" in told
    assert "PreToolUse" in heartbeat.last_seen("claude")
    with pytest.raises(Refusal, match="INSTALL_HAS_PLUGIN"):
        installer.install("claude")


def test_codex_installs_it_and_doctor_sees_that_its_hooks_await_trust(ledger, machine, codex, market):
    settings = codex.folder / "config.toml"
    settings.write_text(settings.read_text().replace("\nplugins = false", ""))
    plugin.write(str(market))
    succeeds(codex, "plugin", "marketplace", "add", market)
    succeeds(codex, "plugin", "add", "mandatemarshal@mandatemarshal")
    assert {hook["source"] for hook in listed_hooks([str(codex.program)], str(machine.repo))} == {"plugin"}
    (wrong,) = [it for it in doctor.examine(ledger, locate(".")).findings if it.state == "wrong"]
    assert "untrusted" in wrong.message
    codex.play(call("mcp__mandatemarshal__run_ensure"))
    codex.session("Use $mandatemarshal:mandatemarshal.")
    assert "## The procedure" in codex.requests[0].text and "runId" in codex.requests[1].results[0]


def test_it_can_be_written_again_and_removed(market):
    assert plugin.write(str(market)).changes and not plugin.write(str(market)).changes
    plugin.remove(str(market))
    assert not market.exists()


def test_someone_elses_marketplace_is_not_written_over(market):
    (market / ".claude-plugin").mkdir(parents=True)
    (market / ".claude-plugin/marketplace.json").write_text('{"name": "theirs"}')
    with pytest.raises(Refusal, match="INSTALL_NOT_OURS"):
        plugin.write(str(market))
    assert not plugin.remove(str(market)).changes and len(list(market.rglob("*"))) == 2
