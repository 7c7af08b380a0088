"""Stores a ledger of the present format, with something of every kind, as a fixture for all later versions.

Run it once, when a new format is released: python -m tests.ledger.formats.make
"""

import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from mandatemarshal.base.identity import owner_name
from mandatemarshal.ledger.database import FILE_NAME, VERSION
from mandatemarshal.setup import demo_convention
from tests.support import packets, postgres
from tests.support.machine import Machine, builds, judges

QUESTIONS = [
    *("run list", "mandate list --all", "inbox", "mcp token list"),
    *("run history {run}", "synthesis export {convention}", "synthesis report {convention} --json"),
]
"""Commands that need nothing but the ledger. Their answers are stored beside it."""


def live_a_day(machine):
    def owner(line, *more, exit=0):
        return machine.json(*line.split(), *more, owner=True, exit=exit)

    machine.write(demo_convention.EVIDENCE | {"mandatemarshal.toml": '[[contract]]\ntext = "Keep it small"\n'})
    machine.sh("git add -A; git commit -qm more; git init -q --bare ../remote; git remote add origin ../remote")
    machine.sh("git push -q origin main; git switch -qc topic")
    edit = builds("echo more >> src/app.py", summary="Added a line.")
    seats = {f'"task": "{task}"': {"answer": answer} for task, answer in demo_convention.SCRIPT.items()}
    verdicts = [judges("FIX"), judges("PASS"), judges("FIX"), judges("ESCALATE")]
    machine.cast(
        implementer=[builds("touch stray"), builds("rm stray"), edit], reviewer=verdicts, seat=[{"unless": seats}]
    )
    for line in ("activation enable", "agent name ada", "gate allow wip/*", "mcp token add ada"):
        owner(line)
    owner("contract add Frozen --protect schema/ --check true")
    owner("mandate set 請求は停止 --scope AGENT:ada --branch topic --deny-action release --require-body Tests")
    owner("mandate revoke", owner("mandate set Brief --ttl 1h")["id"])
    owner("mandate waive m2")
    machine.json("mandate", "request-waiver", "c1", "--reason", "A column is needed.")
    write = {"tool_name": "Write", "tool_input": {"file_path": str(machine.repo / "src/app.py")}}
    call = {"session_id": "s1", "cwd": str(machine.repo), "hook_event_name": "PreToolUse", **write}
    machine.run("hook", "claude", stdin=json.dumps(call))
    (machine.root / "packet.json").write_text(json.dumps(packets.packet(forbiddenCommands=["curl"])))
    run = owner("work --packet ../packet.json")["runId"]
    machine.sh("git commit -qam mine; git switch -q main; echo 2 > docs/guide.md; git commit -qam theirs")
    machine.sh("git push -q origin main; git rebase -q main topic")
    owner("gate")
    machine.sh("echo last >> src/app.py; git commit -qam last")
    owner("gate waive --note Urgent")
    machine.sh("echo again >> src/app.py")
    disputed = owner("review", exit=3)["runId"]
    owner(f"run dispute {disputed} F1 --evidence Checked")
    owner(f"run overrule {disputed} F1 --note Agreed")
    owner("review", exit=3)
    owner("synthesis convene Which? load.md")
    owner("synthesis admit . judge gate")
    owner("synthesis decide . accept")
    owner("contract adopt .")
    machine.sh("git stash -q; git switch -q main")
    tasks = {"Write a": builds("touch a"), "Write b": builds("touch b")}
    machine.cast(implementer=[{"unless": tasks}], reviewer=[judges("PASS", unless={"Write b": judges("ESCALATE")})])
    for name, options in {"a": "", "b": "--after a", "c": "--after b", "d": ""}.items():
        owner(f"queue add --name {name} --own {name} --check true {options}", f"Write {name}")
    owner("queue drop d")
    owner("queue run --into night", exit=3)
    with postgres.Postgres() as server:
        postgres.give_password(machine)
        url = server.url(postgres.ADMIN, "postgres")
        owner("team create", url)
        owner("team join", url)
        owner("mandate set Freeze --team --deny-action push")
    return run


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "then")
        run = live_a_day(machine)
        with closing(sqlite3.connect(machine.state / FILE_NAME)) as stored:
            dump = "\n".join([*stored.iterdump(), f"PRAGMA user_version = {VERSION};\n"])
            (convention,) = stored.execute("SELECT id FROM conventions").fetchone()
        dump = re.sub(rf'"{owner_name()}"', '"owner"', dump.replace(str(machine.root), "/example"))
        dump = dump.replace("127.0.0.1", "/example/sockets")  # So that no test ever calls a port that is another's.
        machine = Machine(Path(folder) / "later")  # The answers must not depend on any file but the ledger.
        with closing(sqlite3.connect(machine.state / FILE_NAME)) as stored:
            stored.executescript(dump)
        lines = [line.format(run=run, convention=convention) for line in QUESTIONS]
        answers = {line: machine.json(*line.split(), owner=True) for line in lines}
    here = Path(__file__).parent
    (here / f"{VERSION}.sql").write_text(dump, encoding="utf-8")
    (here / f"{VERSION}.json").write_text(json.dumps(answers) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
