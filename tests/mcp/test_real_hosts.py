"""The real Codex CLI and Claude Code as clients, with a scripted model."""

import json

from mandatemarshal import inbox
from mandatemarshal.rules import drafting, issuing
from mandatemarshal.rules import storage as rule_storage
from mandatemarshal.runs import storage as run_storage
from tests.support.machine import PROGRAM
from tests.support.mcp_clients import PACKET
from tests.support.model import answer, call, say, shell


def tool(name, **arguments):
    return call(f"mcp__mandatemarshal__{name}", **arguments)


def attach(host):
    """Give the host our server. Returns the flags for a session."""
    if host.name == "claude":
        servers = {"mcpServers": {"mandatemarshal": {"command": str(PROGRAM), "args": ["mcp"]}}}
        return ["--allowedTools", "mcp__mandatemarshal", "--mcp-config", json.dumps(servers)]
    with (host.folder / "config.toml").open("a") as settings:
        settings.write(
            f'[mcp_servers.mandatemarshal]\ncommand = "{PROGRAM}"\nargs = ["mcp"]\nrequired = true\n'
            'startup_timeout_sec = 60\nenv_vars = ["SCRIPTED_API_KEY", "TMPDIR"]\n'
        )
    return []


def test_a_host_lists_and_calls_the_tools_but_cannot_confirm_for_the_owner(host, ledger):
    rule = issuing.issue(ledger, drafting.draft("mandate", "Rest today", scope=f"AGENT:{host.name}", enforce=True))
    host.play(
        tool("list_active_mandates"), tool("preflight", action="comment"), tool("set_operator_mandate", text="Go wild")
    )
    done = host.session("Look at the rules.", *attach(host))
    assert done.returncode == 0, done
    assert host.name == "codex" or "Rest today" in host.requests[0].text
    listed, asked, refused = host.requests[-1].results
    assert "Rest today" in listed and '"allowed":false' in asked and "OWNER_ONLY: " in refused
    assert rule_storage.mandates(ledger) == [rule] and [item.kind for item in inbox.waiting(ledger)] == ["proposal"]


def test_codex_with_full_access_does_not_confirm_by_itself(codex, ledger):
    codex.play(tool("set_operator_mandate", text="Go wild"))
    attach(codex)
    codex.run("exec", "--sandbox", "danger-full-access", "-c", "approval_policy=never", stdin="Set a rule.")
    assert "OWNER_ONLY: " in codex.requests[-1].results[0] and rule_storage.mandates(ledger) == []


def test_a_parent_in_codexs_sandbox_completes_a_run_through_mcp_alone(codex, machine, ledger):
    steps = [
        shell("mandatemarshal run ensure"),
        tool("run_ensure"),
        tool("run_packet", packet=PACKET),
        shell("echo 'value = 2' > src/app.py"),
        tool("run_verify", wait=5),
        tool("run_review", wait=0),
        tool("run_advance", transition="run-completed"),
        say("Done."),
    ]

    def model(request):
        if "Make the value 2." not in request.text:
            return answer({"verdict": "PASS", "reason": "It is 2.", "findings": []})
        return tool("run_status", wait=5) if '"running":true' in "".join(request.results[-1:]) else steps.pop(0)

    codex.play(model)
    attach(codex)
    # The scratch home lies under temp, which would leave it writable as a real one is not.
    done = codex.session("Make the value 2.", "-c", "sandbox_workspace_write.exclude_slash_tmp=true")
    assert done.returncode == 0, done
    assert "HOME_READ_ONLY" in codex.requests[1].results[0] and "run_ensure" in codex.requests[1].results[0]
    run = run_storage.load(ledger, None)
    assert (run.phase, run.review.trust, run.checks[0].passed) == ("completed", "observed", True), done.stdout
    assert [(launch.role, launch.trust) for launch in run.launches] == [
        ("parent", "witnessed"),
        ("fresh-reviewer", "observed"),
    ]
