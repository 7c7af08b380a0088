"""The queue's next steps, from its state alone (Q1)."""

from mandatemarshal.base.records import Hold
from mandatemarshal.queue.records import Queue, QueuedTask, StartPoint, TaskCommit
from mandatemarshal.queue.schedule import QueueState, QueueStep, next_steps

COMMIT, TARGET = TaskCommit("base", "commit"), StartPoint("target")
DONE = {"change": COMMIT, "placed": COMMIT}


def state(queue=None, **tasks):
    return QueueState(queue or Queue(), [QueuedTask(name, name, **fields) for name, fields in tasks.items()], {})


def steps(now, *at_work, **options):
    return [
        " ".join(step).strip() for step in next_steps(now, [QueueStep(*each.split()) for each in at_work], **options)
    ]


def test_work_nearest_to_its_end_goes_first_up_to_the_number_of_jobs():
    now = state(a={}, b={}, c={"open_run": "run"}, d={"change": COMMIT}, e={"after": ["a"]})
    assert steps(now) == ["land d", "build c", "build a"]
    assert steps(now, "build a", "build b") == ["land d"]
    assert steps(now, may_start=False) == ["land d", "build c"]


def test_a_held_or_dropped_task_blocks_only_what_follows_it():
    now = state(
        a={"hold": Hold("X", "Held.")}, b={"after": ["a"]}, c={"after": ["b"]}, d={"dropped": True, **DONE},
        e={"after": ["d"]}, f=DONE, g={"after": ["f"]},
    )  # fmt: skip
    assert [now.states[name] for name in "abcdefg"] == [
        *("held", "blocked", "blocked", "dropped", "blocked", "done", "waiting")
    ]
    assert steps(now) == ["build g"]


def test_tasks_land_on_one_branch_one_at_a_time():
    tasks = {"a": {"change": COMMIT}, "b": {"change": COMMIT}}
    assert steps(state(**tasks)) == ["land a", "land b"]
    assert steps(state(Queue(into="night"), **tasks)) == ["land a"]


def test_tasks_that_own_the_same_file_take_turns_when_they_land_together():
    tasks = {"a": {"files": ["x"]}, "b": {"files": ["x", "y"]}, "c": {"files": ["z"]}}
    assert steps(state(**tasks)) == ["build a", "build b", "build c"]
    assert steps(state(Queue(into="night"), **tasks)) == ["build a", "build c"]


def test_no_task_starts_from_a_commit_that_awaits_its_review():
    assert steps(state(Queue(unreviewed=["head"]), a={})) == ["review-start"]
    failed = state(Queue(unreviewed=["head"], hold=Hold("X", "FIX.")), a={}, b={"after": ["a"]})
    assert steps(failed) == [] and failed.states == {"a": "held", "b": "blocked"}


def test_a_stack_is_rebased_from_the_bottom_and_nothing_starts_on_it_meanwhile():
    rebasing = DONE | {"sync_to": TARGET}
    assert steps(state(a=rebasing, b=rebasing | {"after": ["a"]}, c={"after": ["a"]})) == ["sync a"]
    assert steps(state(a=rebasing | {"into": "night"}, b=rebasing | {"into": "night"})) == ["sync a"]
