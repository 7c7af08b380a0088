"""What a display is told about a run while it goes on: each event as a line, and the state of the run's row."""

from collections.abc import Callable

from mandatemarshal.base import text
from mandatemarshal.base.records import Record
from mandatemarshal.hosts.retrying import Wait
from mandatemarshal.runs import events, narrative
from mandatemarshal.runs.loop import driver
from mandatemarshal.runs.run import Run

_STEPS = {"plan": "planning", "implement": "implementing", "verify": "verifying", "review": "in review"}


class Update(Record):
    """A field that is unset leaves the row as it was."""

    task: str = ""
    """The name of the queue's task, if the run is for one."""
    line: str | None = None
    """Something that happened."""
    tone: narrative.Tone = "plain"
    step: str | None = None
    activity: str | None = None
    tokens: int | None = None
    waits_until: str | None = None
    """Set while a launch waits for the host. Any later update ends the wait."""
    ended: bool = False
    only_logged: bool = False
    """Whether the line is only for a log, since a terminal shows the same in a row or a receipt."""


class Reporter:
    """Turns the callbacks of a run into updates."""

    def __init__(self, send: Callable[[Update], None], task: str = "") -> None:
        self._send, self._task = send, task

    def on_event(self, run: Run, event: events.Event) -> None:
        told = narrative.tell(event, run)
        # A log must show that a long launch has begun. At its start an event is otherwise only bookkeeping.
        starts = {events.ImplementerStarted: "An implementer started", events.ReviewerStarted: "A reviewer started"}
        # How a run ends is in its receipt, which a log lacks. For a task, the runner says it.
        is_ending = isinstance(event, events.RunHeld | events.RunCompleted) and not self._task
        line = starts.get(type(event)) or (told.words if is_ending or not told.routine else None)
        if self._task and isinstance(event, events.Escalated):
            line = None  # The runner says it, as the reason why the task is held.
        due = "implement" if run.implementer_is_at_work else driver.next_step(run, builds=run.builds)
        step = _STEPS.get(due or "")
        self._send(Update(self._task, line, told.tone, step, "", run.usage.tokens, only_logged=told.routine))

    def on_activity(self, words: str) -> None:
        self._send(Update(self._task, activity=text.one_line(text.redact(words))[:300]))

    def on_wait(self, wait: Wait | None) -> None:
        if wait is None:
            self._send(Update(self._task, activity=""))
        else:
            self._send(Update(self._task, text.sentence(str(wait)), "held", None, wait.reason, waits_until=wait.until))

    def on_step(self, step: str, line: str | None = None) -> None:
        self._send(Update(self._task, line, step=step, activity=""))
