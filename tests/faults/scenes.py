"""Each writing command, with what leads up to it and how to tell that it has taken effect."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mandatemarshal.setup.demo_convention import SCRIPT
from tests.faults.world import EDITS, World
from tests.support import packets

WORK = "work 'Make it 3' --own src/ --check 'test -s src/app.py'"
QUEUE = "queue add 'Make it 3' --name three --own src/"
CHANGE = {"src/app.py": "value = 3\n", "src/new/one.py": "one = 1\n", "src/two.py": "two = 2\n"}
FREEZE = "mandate set Freeze --deny-action push"
OPEN = "synthesis open Which? load.md --ttl 500d"  # Longer than a jump of the clock, which would close it (S3).
CONVENE = OPEN.replace("open", "convene")
SERVER = "postgresql://admin@127.0.0.1"  # The port and the database are in the environment.


class Scene(NamedTuple):
    line: str
    is_done: Callable[[World], object]
    before: tuple[str | Callable[[World], object], ...] = ()
    stdin: str = ""
    again: Callable[[World], str | None] = lambda world: None
    """What a person runs after a kill, if not the same line."""
    is_whole: Callable[[World], object] = lambda world: True
    """What must hold wherever the fault strikes."""

    def prepare(self, world):
        for step in self.before:
            world.do(step) if isinstance(step, str) else step(world)


def has(kind):
    return lambda world: any(kind in event[3] for event in world.events())


def is_reviewed(world):
    return [run.phase for run, _ in world.runs()] == ["completed"] and world.gate() == "reviewed"


def is_on_its_branch(world):
    is_completed = [run.phase for run, _ in world.runs()] == ["completed"]
    return is_completed and world.do("gate fix")["how"] == "reviewed" and world.read("src/app.py") == "value = 1\n"


def is_restored(world):
    return all((world.repo / name).exists() and world.read(name) == content for name, content in EDITS.items())


def is_installed(host):
    return lambda world: world.do(f"install {host} --dry-run")["changes"] == []


def resume(world):
    return "run resume ." if any(run.packet for run, _ in world.runs()) else None


def edit(world):
    world.write({"src/app.py": "value = 3\n"})


def stop_at_the_fix(world):
    world.do(f"{WORK} --max-fixes 0", exit=3)
    world.do("run resolve . --decision continue --note 'Once more'")


def change_in_a_workspace(world):
    """Leave a held run whose workspace has a change to several files that nobody has observed."""
    workspace = Path(world.do(f"{WORK} --max-fixes 0", exit=3)["workspace"])
    for name, content in CHANGE.items():
        (workspace / name).parent.mkdir(exist_ok=True)
        (workspace / name).write_text(content)


def stop_before_the_delivery(world):
    change_in_a_workspace(world)
    world.do("run resolve . --decision continue --note Mended")
    (world.state / "backups").touch()
    assert "not delivered" in world.do("run resume .", exit=3)["hold"]["message"]
    (world.state / "backups").unlink()


def is_applied(world):
    return all((world.repo / name).exists() and world.read(name) == content for name, content in CHANGE.items())


def is_all_or_nothing(world):
    return is_applied(world) or not world.sh("git status --porcelain src")


def keeps_the_work(world):
    """Whether the whole change can still be had, whatever has become of its workspace."""
    return "src/two.py" in str(world.do("run diff ."))


def has_no_workspace(world):
    return not list(world.home.glob(".mandatemarshal-workspaces/*/*/repo"))


def is_aborted(world):
    """Whether the run has ended with its work kept. `gc` frees the workspace if the abort could not."""
    return not world.runs()[0][0].live and world.do("gc") and has_no_workspace(world) and keeps_the_work(world)


def wipe(world):
    (world.root / "wipe").touch()
    assert world.do(f"{WORK} --here", exit=3)["hold"]["code"] == "RUN_RECEIPT_EARLIER_EDITS_LOST"
    (world.root / "wipe").unlink()


def escalate(world):
    assert world.call("run escalate . -", json.dumps(packets.escalation())).exit == 0


def convention(world):
    return world.call("synthesis status").json


def hook(event, **fields):
    return json.dumps({"session_id": "s1", "hook_event_name": event, **fields})


def mandates(world):
    return world.do("mandate list")["mandates"]


def contracts(world):
    return world.do("contract list")["contracts"]


def waiting(world):
    return world.do("inbox")["items"]


def is_active(world):
    return world.do("activation status")["status"] == "enabled"


def has_pre_push(world):
    return (world.repo / ".git/hooks/pre-push").exists()


def earn_a_fix(world):
    world.do("review", exit=3)
    assert world.runs()[0][0].standing_fix


def commit_with_a_key(world):
    world.sh("""git add -A; git commit -qm all
                ssh-keygen -qt ed25519 -N '' -f ../key; echo "owner $(cat ../key.pub)" > ../signers""")


def take_a_seat(world):
    world.do("synthesis admit . bea manager")
    world.env["MANDATEMARSHAL_CREDENTIAL"] = world.do("synthesis admit . ada author")["credential"]


def is_joined(world):
    return world.do("team status")["joined"]


def tasks(world):
    return {task["name"]: task["state"] for task in world.do("queue list")["tasks"]}


def strike_the_worker(world):
    """Have the victim take the queue's steps itself, so that the fault strikes one of them and not the runner."""
    world.env["VICTIM_IS_THE_WORKER"] = "1"


def move_the_target(world):
    world.sh("git commit -q --allow-empty -m moved --only; git push -q")


def is_task_on(branch):
    """Whether the task is done, as the one commit that this branch has over the target."""

    def is_done(world):
        parent = world.sh(f"git rev-parse -q --verify {branch}~ || :")
        if tasks(world) != {"three": "done"} or parent != world.sh("git rev-parse main"):
            return False
        return world.sh(f"git show {branch}:src/app.py") == "value = 3" and world.do(f"gate {branch}")["covered"]

    return is_done


def hold_the_task(world):
    world.sh("git config commit.gpgsign true; git config gpg.program false")
    world.do("queue run", exit=3)
    world.sh("git config commit.gpgsign false")


ENGINE = {
    "queue-runner": Scene("queue run", is_task_on("task/three"), (QUEUE,)),
    "queue-landing": Scene("queue run --into night", is_task_on("night"), (QUEUE, "queue run", strike_the_worker)),
    "queue-resume": Scene("queue resume three", is_task_on("task/three"), (QUEUE, hold_the_task, strike_the_worker)),
    "queue-sync": Scene(
        "queue sync", is_task_on("night"), (QUEUE, "queue run --into night", move_the_target, strike_the_worker)
    ),
    "work": Scene(WORK, is_reviewed, again=resume),
    "work-here": Scene(f"{WORK} --here", is_reviewed, again=resume),
    "work-branch": Scene(f"{WORK} --branch fix", is_on_its_branch, again=resume),
    "delivery": Scene(
        "run resume .",
        lambda world: is_applied(world) and is_reviewed(world),
        (stop_before_the_delivery,),
        is_whole=is_all_or_nothing,
    ),
    "apply": Scene("run apply .", is_applied, (change_in_a_workspace,), is_whole=is_all_or_nothing),
    "review": Scene("review --check true", is_reviewed, (edit,)),
    "resume": Scene("run resume .", is_reviewed, (stop_at_the_fix,)),
    "restore": Scene("run restore .", is_restored, (wipe,)),
    "convene": Scene(
        CONVENE,
        lambda world: convention(world).get("phase") == "decision",
        again=lambda world: "synthesis convene --resume ." if convention(world) else None,
    ),
}
COMMANDS = {
    "queue-add": Scene(QUEUE, tasks),
    "queue-drop": Scene("queue drop three", lambda world: tasks(world) == {"three": "dropped"}, (QUEUE,)),
    "queue-retry": Scene(
        "queue retry three", lambda world: tasks(world) == {"three": "waiting"}, (QUEUE, "queue drop three")
    ),
    "queue-clear": Scene("queue clear", lambda world: not tasks(world), (QUEUE, "queue drop three")),
    "ensure": Scene("run ensure", World.runs),
    "packet": Scene("run packet . -", has("packet"), ("run ensure",), json.dumps(packets.packet())),
    "advance": Scene("run advance . parent-verified", has("parent-verified"), ("run ensure", edit)),
    "verify": Scene("run verify .", has("check-ran"), ("contract add Tested --check true", "run ensure", edit)),
    "abort": Scene("run abort .", has("run-aborted"), ("run ensure",)),
    "escalate": Scene("run escalate . -", waiting, ("run ensure",), json.dumps(packets.escalation())),
    "dispute": Scene("run dispute . F1 --evidence Wrong", waiting, (earn_a_fix,)),
    "overrule": Scene("run overrule . F1 --note Wrong", has("finding-ruled-on"), (earn_a_fix,)),
    "resolve": Scene(
        "run resolve . --decision abort --note No",
        lambda world: not world.runs()[0][0].live and not waiting(world),
        ("run ensure", escalate),
    ),
    "mandate": Scene(
        "mandate set Freeze --deny-action push --ttl 2h", lambda world: world.do("mandate list --all")["mandates"]
    ),
    "revoke": Scene("mandate revoke m1", lambda world: not mandates(world), ("mandate set Freeze",)),
    "contract": Scene("contract add Frozen --protect schema/", contracts),
    "remove": Scene("contract remove c1", lambda world: not contracts(world), ("contract add Frozen",)),
    "request": Scene("mandate request-waiver m1 --reason Urgent", waiting, (FREEZE,)),
    "waiver": Scene("mandate waive m1 --ttl 500d", lambda world: world.call("preflight push").exit == 0, (FREEZE,)),
    "name": Scene("agent name ada", lambda world: "ada" in world.do("agent show").values()),
    "token": Scene("mcp token add ada", lambda world: world.do("mcp token list")["tokens"]),
    "activation": Scene("activation enable", is_active),
    "disable": Scene("activation disable", lambda world: not is_active(world), ("activation enable",)),
    "allow": Scene("gate allow wip/*", lambda world: world.do("gate list")["allowances"]),
    "attest": Scene(
        "attest --key ../key",
        lambda world: world.call("gate --signers ../signers").exit == 0,
        (edit, "review", commit_with_a_key),
    ),
    "waive": Scene(
        "gate waive --note Down",
        lambda world: world.call("gate").json.get("how") == "waived",
        ("activation enable", lambda world: world.sh("git commit -qam more")),
    ),
    "open": Scene(OPEN, convention),
    "admit": Scene("synthesis admit . ada author", lambda world: "ada" in str(convention(world)["members"]), (OPEN,)),
    "submit": Scene(
        "synthesis submit -",
        lambda world: "P1" not in [owed["task"] for owed in convention(world)["awaited"]],
        (OPEN, take_a_seat, "synthesis brief"),
        json.dumps(SCRIPT["P1"]),
    ),
    "dissent": Scene("synthesis dissent No", has("dissent"), (OPEN, take_a_seat)),
    "reseal": Scene("synthesis reseal . docs/", lambda world: convention(world)["fileCount"] == 2, (OPEN,)),
    "decide": Scene("synthesis decide . accept", lambda world: convention(world).get("decision"), (CONVENE,)),
    "adopt": Scene("contract adopt .", contracts, (CONVENE, "synthesis decide . accept")),
    "install": Scene("install claude", is_installed("claude")),
    "install-codex": Scene("install codex", is_installed("codex")),
    "init": Scene(
        "init --yes --check true --pre-push",
        lambda world: is_installed("claude")(world) and is_active(world) and has_pre_push(world) and contracts(world),
    ),
    "uninstall": Scene(
        "uninstall claude",
        lambda world: (
            [path.name for path in (world.home / ".claude").rglob("*") if path.is_file()] == ["settings.json"]
            and "mandatemarshal" not in (world.home / ".claude/settings.json").read_text()
        ),
        ("install claude",),
    ),
    "install-git": Scene("install git", has_pre_push),
    "uninstall-git": Scene("uninstall git", lambda world: not has_pre_push(world), ("install git",)),
    "hook": Scene(
        "hook claude",
        World.runs,
        ("activation enable",),
        hook("PreToolUse", tool_name="Write", tool_input={"file_path": "src/app.py", "content": ""}),
    ),
    "abort-workspace": Scene("run abort .", is_aborted, (change_in_a_workspace,)),
    "gc-workspaces": Scene("gc", has_no_workspace, (change_in_a_workspace, "run abort ."), is_whole=keeps_the_work),
    "gc": Scene("gc", lambda world: world.do("run diff .") and is_reviewed(world), (edit, "review")),
}
_CREATED = (World.add_database, f"team create {SERVER}")
_JOINED = (*_CREATED, f"team join {SERVER}")
TEAM = {
    "join": Scene(f"team join {SERVER}", is_joined, _CREATED),
    "team-mandate": Scene(f"{FREEZE} --team", mandates, _JOINED),
    "leave": Scene("team leave", lambda world: not is_joined(world), _JOINED),
}
SCENES = ENGINE | COMMANDS | TEAM
