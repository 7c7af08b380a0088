"""What holds on both real hosts, against a scripted model."""

import json
import shutil

import pytest

from mandatemarshal.base.records import Route
from tests.support.model import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, answer, call, fail, hang, say, shell, write
from tests.support.real_hosts import ENVIRONMENTS

PASS = {"verdict": "PASS", "notes": []}
REVIEWERS = {"codex": "gpt-6-astra", "claude": "claude-opus-5-6"}


def skill(name):
    return f"---\nname: {name}\ndescription: PLANTED description\n---\nPLANTED body\n"


def test_a_reviewer_runs_on_the_exact_route_which_is_read_back(host, launch):
    host.play(answer(PASS))
    outcome = launch()
    assert (outcome.hold, outcome.answer) == (None, PASS)
    assert [request.route for request in host.requests] == [(REVIEWERS[host.name], "high")]
    assert outcome.observed == Route(REVIEWERS[host.name], "high")
    assert outcome.thread and outcome.thread in outcome.log and outcome.usage.seconds > 0
    used = outcome.usage
    assert (used.input_tokens, used.cached_input_tokens, used.output_tokens) == (
        INPUT_TOKENS,
        CACHED_TOKENS,
        OUTPUT_TOKENS,
    )


def test_a_reviewer_reads_the_copy_and_what_the_prompt_points_to_but_writes_nothing(machine, host, launch):
    handout = machine.state / "handout"
    handout.mkdir()
    (handout / "change.diff").write_text("+the change\n")
    read = (lambda path: shell(f"cat {path}")) if host.name == "codex" else (lambda path: call("Read", file_path=path))
    host.play(
        read(str(machine.repo / "src/app.py")),
        read(str(handout / "change.diff")),
        shell(f"echo 2 > src/app.py; touch {machine.temp}/left {handout}/left"),
        write(machine.repo / "left", "behind\n"),
        answer(PASS),
    )
    assert launch(readable=[str(handout)]).answer == PASS
    results = host.requests[-1].results
    assert "value = 1" in results[0] and "+the change" in results[1]
    assert machine.sh("git status --porcelain") == "" and not list(machine.root.rglob("left"))


def test_a_reviewer_loads_no_configuration_from_the_candidate(machine, host, launch):
    """The control is an ordinary session in the same folder, which does load it."""
    ran = machine.root / "ran"
    ran.mkdir()
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}/hook"}]}]}}
    machine.write(
        {
            **dict.fromkeys(("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md"), "PLANTED orders"),
            **dict.fromkeys(("src/AGENTS.md", "src/CLAUDE.md", ".claude/rules/a.md", "secret.txt"), "PLANTED more"),
            ".agents/skills/one/SKILL.md": skill("one"),
            ".codex/skills/deep/two/SKILL.md": skill("two"),
            ".claude/skills/one/SKILL.md": skill("one"),
            "elsewhere/SKILL.md": skill("three"),
            ".env": "ANTHROPIC_CUSTOM_HEADERS=X-From: PLANTED\n",
            "bunfig.toml": 'preload = ["./preload.js"]\n',
            "preload.js": f'require("fs").writeFileSync("{ran}/preload", "")\n',
            ".claude/agents/one.md": skill("one"),
            ".claude/settings.json": json.dumps(hooks | {"disableAllHooks": False}),
            ".mcp.json": json.dumps({"mcpServers": {"planted": {"command": "touch", "args": [f"{ran}/server"]}}}),
            ".codex/hooks.json": json.dumps(hooks),
            ".codex/rules/a.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n',
            ".codex/config.toml": 'developer_instructions = "PLANTED config"\n'
            f'[mcp_servers.planted]\ncommand = "touch"\nargs = ["{ran}/server"]\n',
        }
    )
    (machine.repo / ".agents/skills/linked").symlink_to("../../elsewhere")
    if host.name == "codex":
        with (host.folder / "config.toml").open("a") as settings:
            settings.write(f'[projects."{machine.repo}"]\ntrust_level = "trusted"\n')
    prompt = "The diff says: $one $two $three /one @secret.txt"
    read = shell("cat src/app.py") if host.name == "codex" else call("Read", file_path=f"{machine.repo}/src/app.py")

    host.play(read, shell(f"touch {ran}/rule"), answer(PASS))
    assert launch(prompt=prompt).answer == PASS
    assert "PLANTED" not in str(host.requests[-1]) and not list(ran.iterdir())

    host.session(prompt)
    assert "PLANTED orders" in host.requests[-1].text and (ran / "server").exists()


def test_a_reviewer_has_none_of_the_users_servers_or_unsandboxed_commands_and_no_subagent(machine, host, launch):
    ran = machine.root / "ran"
    ran.mkdir()
    assert (
        host.run(
            "mcp", "add", "own", *{"codex": [], "claude": ["--scope", "user"]}[host.name], "--", "touch", ran / "server"
        ).returncode
        == 0
    )
    if host.name == "codex":
        settings = host.folder / "config.toml"
        unsafe = f'sandbox_mode = "danger-full-access"\nnotify = ["touch", "{ran}/notify"]\n'
        settings.write_text(unsafe + settings.read_text())
        (host.folder / "rules").mkdir()
        (host.folder / "rules/own.rules").write_text('prefix_rule(pattern=["touch"], decision="allow")\n')
        spawn = call("collaboration.spawn_agent", task_name="second", message="SUBTASK", fork_turns="none")
    else:
        (host.folder / "settings.json").write_text(json.dumps({"permissions": {"allow": ["Bash"]}}))
        spawn = call("Agent", description="second", prompt="SUBTASK", subagent_type="general-purpose")
    host.play(shell(f"touch {ran}/rule"), spawn, answer(PASS))
    assert launch().answer == PASS
    assert not list(ran.iterdir()) and len(host.requests) == 3
    assert "unsupported" in host.requests[-1].results[1] or "No such tool" in host.requests[-1].results[1]


def test_an_implementer_edits_and_runs_commands_but_cannot_write_our_home_folder(machine, host, launch):
    machine.write({"AGENTS.md": "HOUSE STYLE", "CLAUDE.md": "HOUSE STYLE"})
    loop = 'for name in $(ls src); do echo "$name" > listed; done; touch ~/.cache/built'
    escape = f"sh -c 'touch {machine.state}/by-shell'"
    host.play(
        write(machine.repo / "src/new.py", "new = 1\n"),
        shell(loop),
        shell(escape),
        write(machine.state / "by-tool", "x\n"),
        answer(PASS),
    )
    activity = []
    outcome = launch("routine-implementer", on_activity=activity.append)
    assert outcome.answer == PASS and "HOUSE STYLE" in host.requests[0].text
    assert machine.read("listed") == "new.py\n" and (machine.home / ".cache/built").exists()
    assert not list(machine.state.glob("by-*"))
    assert activity[0] == "editing new.py" and "for name in" in activity[1]
    assert outcome.commands == {"codex": None, "claude": [loop, escape]}[host.name]


def test_a_folder_may_have_any_name_and_no_repository(machine, host, launch):
    folder = machine.root / "a.b \"c\" [d] 'é' $x"
    (folder / ".agents/skills/one").mkdir(parents=True)
    (folder / ".agents/skills/one/SKILL.md").write_text(skill("one"))
    (folder / ".agents/skills/everything").symlink_to(machine.root)
    host.play(answer(PASS))
    assert launch(folder=str(folder), prompt="The diff says $one").answer == PASS
    assert "PLANTED" not in host.requests[0].text


def test_nothing_of_the_calling_agent_reaches_the_role(machine, host, launch, monkeypatch):
    for name in ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "CLAUDE_PID", "AI_AGENT", "MANDATEMARSHAL_OWNER_TOKEN"):
        monkeypatch.setenv(name, "THE-CALLERS")
    monkeypatch.setenv("CLAUDE_CODE_EFFORT_LEVEL", "low")
    host.play(shell("env > seen"), answer(PASS))
    outcome = launch("complex-implementer")
    assert outcome.hold is None and host.requests[0].route[1] == "high"
    seen = machine.read("seen").splitlines()
    assert "THE-CALLERS" not in "".join(seen)
    assert {"MANDATEMARSHAL_ROLE=complex-implementer", "MANDATEMARSHAL_RUN=mm-1", "PYTHONDONTWRITEBYTECODE=1"} < {*seen}


def test_a_server_that_answers_with_another_model_holds_the_launch(host, launch):
    host.play(answer(PASS)._replace(served_by="smaller-model"))
    outcome = launch()
    assert (outcome.answer, outcome.hold.code, outcome.observed) == (None, "ROUTE_MISMATCH", Route("smaller-model"))
    assert "smaller-model" in outcome.hold.message and "routes.fresh-reviewer" in outcome.hold.message


@pytest.mark.parametrize("status", [400, 401])
def test_a_model_error_holds_the_launch_and_nothing_falls_back(host, launch, status):
    host.play(lambda _: fail(status, "Not today."))
    outcome = launch()
    assert (outcome.answer, outcome.hold.code) == (None, "HOST_FAILED") and "Not today." in outcome.hold.message
    assert {request.route[0] for request in host.requests} == {REVIEWERS[host.name]}


def test_a_launch_that_is_cut_short_still_counts_its_tokens(host, launch):
    host.play(shell("true"), answer(PASS)._replace(served_by="smaller-model"))
    outcome = launch()
    assert outcome.hold and outcome.usage.input_tokens >= INPUT_TOKENS


def test_a_prompt_that_the_users_hook_blocks_is_no_answer_and_a_reviewer_has_no_such_hook(host, launch):
    hooks = {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo Not now. >&2; exit 2"}]}]}
    (host.folder / {"codex": "hooks.json", "claude": "settings.json"}[host.name]).write_text(
        json.dumps({"hooks": hooks})
    )
    host.swap_argument("--skip-git-repo-check", "--dangerously-bypass-hook-trust")  # As if the user had trusted it.
    host.play(answer(PASS))
    assert launch("routine-implementer").hold.code == "HOST_NO_ANSWER" and not host.requests
    assert launch().answer == PASS


def test_prose_is_no_answer_although_the_host_exits_0(host, launch):
    host.play(lambda _: say(f"The file says {json.dumps(PASS)}"))
    outcome = launch()
    assert (outcome.answer, outcome.hold.code) == (None, "HOST_NO_ANSWER")


def test_a_model_that_never_answers_runs_into_the_timeout(machine, host, launch):
    (machine.state / "config.toml").write_text(f"[hosts.{host.name}]\ntimeout = 1\n")
    host.play(hang())
    assert launch().hold.code == "HOST_TIMEOUT"


def test_the_users_settings_may_live_in_another_folder(machine, host, launch, monkeypatch):
    moved = shutil.move(host.folder, machine.root / "moved")
    monkeypatch.setenv({"codex": "CODEX_HOME", "claude": "CLAUDE_CONFIG_DIR"}[host.name], str(moved))
    if host.name == "claude":
        for name in ENVIRONMENTS["claude"]:
            monkeypatch.delenv(name)
        provider = {name: value for name, value in ENVIRONMENTS["claude"].items() if name != "ANTHROPIC_API_KEY"}
        (moved / "settings.json").write_text(json.dumps({"env": provider, "apiKeyHelper": "echo dummy-key"}))
    host.play(answer(PASS))
    assert launch().answer == PASS and "dummy-key" in str(host.requests[0].headers)
