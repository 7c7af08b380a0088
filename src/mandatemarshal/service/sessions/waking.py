"""Wakes an idle, attended Claude Code session when a mandate is set for it.

Every Stop starts another waiter, so a lock leaves one to each session. The locked file lists the mandates that need no
wake. A wake does not count as showing a rule (M3): the hook of the turn that it starts does that.
"""

import contextlib
import fcntl
import os

from mandatemarshal.base import home, identity
from mandatemarshal.hosts import dialect, registry
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import agents, delivery, project_lookup, storage, watch
from mandatemarshal.rules.rule import Rule
from mandatemarshal.service.sessions.briefing import Briefing


def wait(payload: Payload, agent: str | None) -> str:
    """Block until there is something to wake the session with. Empty if there never will be."""
    if not registry.hooks(payload.host).can_wake() or identity.launched_role() is not None:
        return ""
    path, host_process = os.path.join(home.folder("waiters"), payload.file_name), os.getppid()
    with open(path, "a+", encoding="utf-8") as file, Ledger() as ledger:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return ""
        file.seek(0)
        mandates: list[Rule] | None = storage.mandates(ledger)
        if payload.event == "SessionStart":  # The hook beside this one is showing these.
            print(*(rule.id for rule in mandates or ()), file=file, flush=True)
            file.seek(0)
        settled = set(file.read().split())

        def is_over() -> bool:
            return os.getppid() != host_process or not os.path.exists(path)

        while mandates is not None:
            if fresh := [rule for rule in _unseen(ledger, payload, agent, mandates) if rule.id not in settled]:
                print(*(rule.id for rule in fresh), file=file, flush=True)
                return delivery.news(ledger, {}, fresh, "", lambda words: dialect.fits(payload.host, words)).words
            mandates = watch.wait(ledger, dialect.WAKE_TIMEOUT, known=mandates, cancelled=is_over)
    dismiss(payload)
    return ""


def dismiss(payload: Payload) -> None:
    """End the session's waiter, if it has one."""
    with contextlib.suppress(OSError):
        os.unlink(home.path("waiters", payload.file_name))


def _unseen(ledger: Ledger, payload: Payload, given: str | None, mandates: list[Rule]) -> list[Rule]:
    project = project_lookup.around(payload.folder, {rule.project for rule in mandates})
    shown = Briefing(ledger, payload).shown
    binding = storage.binding(mandates, project, agents.agent_name(ledger, project, given, payload.host))
    return [rule for rule in binding if rule.id not in shown]
