"""The installed hook with 100 mandates, on each event of both hosts, beside cc-safety-net and nah."""

from benchmarks import tools
from benchmarks.bench import SILENCE, Bench, Call
from benchmarks.timing import HALF, HOOK_MB, LINEAR, Rival, cycle, race

PIPELINE = "git diff --stat | tail -1 && grep -rn 'TO DO' docs"
DENIED = '"permissionDecision": ?"deny"'
_LINES = {
    "a pipeline": (PIPELINE, False),
    "a loop": ('for name in src/app.py docs/guide.md; do wc -l "$name"; done', False),
    "a denied line": ("(cd docs; sh -c 'git --no-pager reset --hard HEAD')", True),
}


def measure(folder):
    for host in ("claude", "codex"):
        bench = Bench(folder / host)
        bench.seed("mandates", 100)
        bench.govern(host)
        for name, (line, denied) in _LINES.items():
            ours = bench.hook(DENIED if denied else SILENCE, host=host, line=line)
            rivals = [safety_net(bench, line, host, denied), *([_nah(bench, line, denied)] if host == "claude" else [])]
            yield from race(f"{host}: PreToolUse, {name}", ours, *rivals, rounds=61, memory=HOOK_MB)
        if host == "claude":
            yield from _long_lines(bench)
        yield from cycle({f"{host}: {name}": job for name, job in _events(bench, host).items()}, memory=HOOK_MB)
    yield from _destroying_lines(Bench(folder / "destroying"))


def safety_net(bench, line, host="claude", denied=False):
    words = [*tools.safety_net(), "hook", {"claude": "--coding-cli", "codex": "--codex"}[host]]
    call = Call(bench, words, DENIED if denied else SILENCE, stdin=bench.payload(line=line))
    return Rival("cc-safety-net", call, HALF)


def _nah(bench, line, denied):
    expect = f'"permissionDecision": "{"(ask|deny)" if denied else "allow"}"'
    return Rival("nah", Call(bench, [tools.nah(), "_claude-hook"], expect, stdin=bench.payload(line=line)), HALF)


def _long_lines(bench):
    """Each ends in the forbidden command, so only a reader that gets to the end can name it."""
    shapes = {
        "a here-document": lambda size: (
            "cat <<'END'\n" + "A line of the notes, forty letters long\n" * (size // 40) + "END\n"
        ),
        "2,500 pipelines": lambda size: "".join(
            f"grep -n 'word {n:05}' src/app.py | wc -l\n" for n in range(size // 40)
        ),
    }
    for name, shape in shapes.items():
        line, tenth = (shape(size) + "git reset --hard" for size in (100_000, 10_000))
        ours, smaller = (bench.hook(f"{DENIED}.*git reset --hard", line=each) for each in (line, tenth))
        rivals = safety_net(bench, line, denied=True), _nah(bench, line, True), Rival("10 kB", smaller, LINEAR)
        yield from race(f"claude: PreToolUse, 100 kB, {name}", ours, *rivals, rounds=3, memory=HOOK_MB)


def _destroying_lines(bench):
    """Ours keeps a copy of the uncommitted work first. cc-safety-net keeps none, so the ratio has no budget."""
    bench.seed("mandates", 100)
    bench.govern()
    bench.write({f"notes/{number}.md": "Not committed.\n" for number in range(20)})
    bench.hook("", line="touch notes/new.md")()  # The first write opens a run.
    for line, expect in {"echo done > notes/0.md": SILENCE, "rm -r notes": "first kept"}.items():
        peer = safety_net(bench, line)._replace(ratio=None)
        yield from race(f"claude: PreToolUse, `{line}`", bench.hook(expect, line=line), peer, memory=HOOK_MB)


def _events(bench, host):
    """One session's life. It catches up after each event that starts its rules afresh."""

    def hook(event, expect=SILENCE, **fields):
        return bench.hook(expect, event, host, **fields)

    def write(name):
        if host == "claude":
            return {"tool_name": "Write", "tool_input": {"file_path": str(bench.repo / name), "content": "value = 2\n"}}
        patch = f"*** Begin Patch\n*** Add File: {name}\n+value = 2\n*** End Patch"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    helper = {"agent_id": "a1", "agent_type": "explorer"}
    bench.do("run ensure")
    return {
        "SessionStart": hook("SessionStart", "is active", source="startup"),
        "UserPromptSubmit": hook("UserPromptSubmit", prompt="Go on.", before=lambda: bench.catch_up(host)),
        "PreToolUse, the write that opens a run": hook(
            "PreToolUse", "mm-", before=lambda: bench.do("run abort ."), **write("src/one.py")
        ),
        "PreToolUse, a later write": hook("PreToolUse", **write("src/two.py")),
        "SubagentStart": hook("SubagentStart", "Nobody runs", **helper),
        "SubagentStop": hook("SubagentStop", **helper),
        "Stop, an unreviewed change": hook("Stop", '"block"', before=bench.edit),
        "Stop, a session that wrote nothing": hook("Stop", session="reader"),
        "PreCompact": hook("PreCompact", trigger="auto"),
    } | ({"SessionEnd": hook("SessionEnd", reason="other")} if host == "claude" else {})
