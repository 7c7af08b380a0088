"""Nothing is lost, wrongly passed, left running or left in the way, wherever a fault strikes a writing command.

By default a few seeded trials run. The full version takes the number of kills, and adds other faults in proportion:

    PYTEST_KILLS=500 .venv/bin/pytest tests/faults/test_faults.py

A trial's name is its seed, so `-k` with that name repeats it.
"""

import itertools
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.scenes import ENGINE, SCENES, WORK, is_restored, is_reviewed
from tests.faults.world import Said, World

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc and mount namespaces")

KILLS = int(os.environ.get("PYTEST_KILLS", "0"))
DAYS = 86400
ON_A_SMALL_DISK = """cp -a "$0" "$0.disk"; mkdir "$0.real"; mount --bind "$0" "$0.real"
    mount -t tmpfs -o size=4m none "$0"; cp -a "$0.disk/." "$0"; cd "$0/repo"
    "$@" && code=0 || code=$?
    rm -rf "$0/filler" "$0.real"/* "$0.disk"; cp -a "$0/." "$0.real"; exit $code"""
FAULTS = {
    "full-disk": ({"shell": 'cat /dev/zero > "$HOME/../filler" 2> /dev/null'}, ["sh", "-ec", ON_A_SMALL_DISK]),
    "read-only": ({"shell": 'mount --bind -o ro "$HOME" "$HOME"'}, ["sh", "-c", 'exec "$@"']),
    "clock-forward": ({"jump": 400 * DAYS}, []),
    "clock-back": ({"jump": -400 * DAYS}, []),
    "prune": ({"shell": "git gc -q --prune=now"}, []),
}
QUICK = [
    ("restore", "full-disk"),
    ("work", "full-disk"),
    ("delivery", "full-disk"),
    ("mandate", "full-disk"),
    ("review", "read-only"),
    ("review", "clock-forward"),
    ("review", "clock-back"),
    ("review", "prune"),
]


def trials(kinds, full, quick=None):
    chosen = itertools.islice(itertools.cycle(kinds), full) if KILLS else quick or kinds
    return [pytest.param(*kind, id="-".join([*kind, str(number)])) for number, kind in enumerate(chosen)]


def strike(world, scene, plan, under=()):
    """Run the scene's command under a fault. Returns what it said, and how many steps it took."""
    wrapper = ["unshare", "--map-root-user", "--mount", *under, world.root] if under else []
    victim = [sys.executable, Path(__file__).with_name("victim.py"), json.dumps(plan), *shlex.split(scene.line)]
    done = subprocess.run(
        [*wrapper, *victim],
        cwd=world.repo,
        env=world.env,
        input=scene.stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    stderr, *steps = re.split(r"steps (\d+)\n", done.stderr)
    assert "Traceback" not in stderr and "INTERNAL_ERROR" not in stderr, stderr
    return Said(done.returncode, done.stdout, stderr), int(steps[0]) if steps else None


@pytest.fixture(scope="module")
def length(tmp_path_factory, request):
    """The number of steps in a scene that nothing disturbs."""
    known = {}

    def rehearse(name):
        if name not in known:
            SCENES[name].prepare(world := World(tmp_path_factory.mktemp("rehearsal"), request))
            said, known[name] = strike(world, SCENES[name], {"step": -1})
            assert said.exit == 0 and SCENES[name].is_done(world), said
        return known[name]

    return rehearse


@pytest.fixture
def world(tmp_path, request):
    yield World(tmp_path / "machine", request)
    shutil.rmtree(tmp_path)


@pytest.fixture
def dice(request):
    return random.Random(request.node.name)


def named_step(said):
    """The command that a receipt or a refusal tells its reader to run, if it names one."""
    if said.exit == 3:
        return said.json.get("next")
    return next(iter(re.findall(r"`(mandatemarshal [^`]+)`", said.stderr)), None)


def survive(world, name, plan, under=()):
    scene = SCENES[name]
    scene.prepare(world)
    acknowledged = world.events()
    said = struck = strike(world, scene, plan, under)[0]
    print(plan, said.exit, said.stderr, said.stdout[-300:])
    world.assert_no_orphan()
    world.assert_ledger_is_whole(acknowledged)
    assert scene.is_whole(world)
    if said.stdout and said.exit != 3 and name != "hook":  # A hook exits 0 whatever happens.
        assert scene.is_done(world)
    if said.exit == 1:
        assert re.fullmatch(r"[A-Z_]+: .+\. [A-Z].+\.", said.stderr.splitlines()[-1]), "it names no way forward"
    if name in ENGINE:
        world.assert_no_false_pass()
    if name != "restore":
        world.assert_edits_are_kept()

    acknowledged = world.events()
    for _ in range(3):
        if said.exit != 0 or not scene.is_done(world):
            was_done = scene.is_done(world)
            said = world.call(named_step(said) or scene.again(world) or scene.line, scene.stdin)
            print(said.exit, said.stderr, said.stdout[-300:])
            assert "INTERNAL_ERROR" not in said.stderr
            if was_done:  # Then it may well refuse to do it twice.
                break
    assert scene.is_done(world)
    if name == "restore":
        world.do("run resume .")
        assert is_restored(world) and is_reviewed(world)
    world.assert_ledger_is_whole(acknowledged)
    world.assert_edits_are_kept()
    world.assert_nothing_piles_up()
    return struck


@pytest.mark.parametrize("name", trials([(name,) for name in [*SCENES, *ENGINE]], KILLS, [(name,) for name in SCENES]))
def test_a_kill_loses_nothing(world, name, length, dice):
    plan = {"step": dice.randrange(length(name)), "delay": dice.choice([0, dice.uniform(0, 0.003)])}
    assert survive(world, name, plan).exit == -signal.SIGKILL


@pytest.mark.parametrize(("name", "fault"), trials(list(itertools.product(SCENES, FAULTS)), KILLS // 2, QUICK))
def test_a_fault_in_the_middle_loses_nothing(world, name, fault, length, dice):
    plan, under = FAULTS[fault]
    survive(world, name, plan | {"step": dice.randrange(length(name))}, under)


@pytest.mark.parametrize("name", trials([("review",), ("work",), ("resume",)], KILLS // 40, [("review",)]))
def test_a_run_whose_worktree_is_deleted_says_how_to_end_it(world, name, length, dice):
    SCENES[name].prepare(world)
    acknowledged = world.events()
    plan = {"step": dice.randrange(length(name)), "shell": 'rm -rf "$HOME/../repo"'}
    print(plan, strike(world, SCENES[name], plan))
    world.assert_no_orphan()
    world.assert_no_false_pass()
    for run in [run for run, _ in world.runs() if run.live]:
        world.do(named_step(world.call(f"run resume {run.id}")))
    assert not any(run.live for run, _ in world.runs())
    world.assert_ledger_is_whole(acknowledged)
    world.assert_nothing_piles_up()


def test_a_jump_past_its_deadline_blocks_a_convention_and_keeps_its_record(world, length):
    said, _ = strike(world, SCENES["convene"], {"step": length("convene") // 2, "jump": 600 * DAYS})
    assert "deadline" in said.json["blockedBy"]
    assert world.call(named_step(said)).exit == 0
    world.assert_no_orphan()


@pytest.mark.parametrize("part", ["implementer", "reviewer"])
def test_a_hanging_host_is_stopped_and_the_run_goes_on(world, part):
    if part == "reviewer":
        SCENES["review"].prepare(world)
    (world.root / f"hang-{part}").touch()
    world.configure(timeout=0.5)
    said = world.call(WORK if part == "implementer" else "review")
    assert said.json["hold"]["code"] == "HOST_TIMEOUT"
    world.assert_no_orphan()
    world.assert_no_false_pass()
    (world.root / f"hang-{part}").unlink()
    world.configure()
    world.do(named_step(said))
    assert is_reviewed(world)
    world.assert_edits_are_kept()


def test_a_child_dies_with_us_however_soon_after_its_start_we_are_killed(world):
    script = """
import os, subprocess
from mandatemarshal.base import processes
def start(self, argv, real=subprocess.Popen.__init__, **options):
    real(self, argv, **options)
    if argv[0] == "sleep":
        os.kill(os.getpid(), 9)
subprocess.Popen.__init__ = start
processes.run(["sleep", "40"], cwd="/", env=os.environ, timeout=60)
"""
    assert subprocess.run([sys.executable, "-c", script], env=world.env, check=False).returncode == -signal.SIGKILL
    world.assert_no_orphan()


@pytest.mark.parametrize("place", ["", "--here"])
def test_a_held_run_outlasts_further_edits_a_prune_and_our_own_sweep(world, place):
    held = world.do(f"work 'Make it 3' --own src/ --check 'test -e src/ready' --max-fixes 0 {place}", exit=3)
    world.sh("echo 'value = 3' > src/app.py; touch src/ready", cwd=held.get("workspace"))
    world.candidate()
    world.sh("git gc -q --prune=now")
    world.assert_nothing_piles_up()
    world.do("run resolve . --decision continue --note Mended", "run resume .")
    assert is_reviewed(world)
