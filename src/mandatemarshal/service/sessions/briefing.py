"""Tells one session or subagent what it has not been shown, within its host's cap (M2)."""

import contextlib
import json

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts import dialect
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import delivery
from mandatemarshal.rules.delivery import Listener, Shown

_NOTES = "deliveries"
"""Where a delivery is noted while the ledger cannot be written, or a bounced action would bounce for ever (M3).

Losing such a note only means that the rules are shown again.
"""


class Briefing:
    def __init__(self, ledger: Ledger, payload: Payload) -> None:
        self._ledger = ledger
        self._listener = Listener(payload.session, payload.subagent, payload.host)
        self._name = payload.file_name
        self._note = trace.recall(_NOTES, self._name)
        self.shown: Shown = {}
        with contextlib.suppress(Refusal, ValueError):  # The decision reports a ledger that cannot be read.
            self.shown = dict(json.loads(self._note)) if self._note else delivery.shown_to(ledger, self._listener)

    def forget(self) -> None:
        """The context is new, or is about to be compacted."""
        if self.shown:
            self._keep({}, None, None)

    def tell(self, decision: Decision, preface: str = "") -> str:
        """The preface, and after it as much news as fits."""
        host = self._listener.host
        preface = text.printable(preface)
        while not dialect.fits(host, preface):
            preface = preface[: len(preface) * 3 // 4]
        if decision.warning:
            return preface
        lead = f"{preface}\n\n" if preface else ""
        top = decision.project.top
        news = delivery.news(
            self._ledger, self.shown, decision.rules, top, lambda words: dialect.fits(host, lead + words)
        )
        if not news.words:
            return preface
        self._keep(news.shown, decision.agent, top)
        return lead + news.words

    def _keep(self, shown: Shown, agent: str | None, worktree: str | None) -> None:
        self.shown = shown
        try:
            delivery.record(self._ledger, self._listener, shown, agent, worktree)
        except (Refusal, OSError):
            trace.keep(_NOTES, self._name, json.dumps(shown, separators=(",", ":")))
        else:
            if self._note:
                trace.keep(_NOTES, self._name, "")
