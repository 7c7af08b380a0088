"""Tells one session or subagent what it has not been shown, within its host's cap (M2)."""

import contextlib
import json
from collections.abc import Callable

from mandatemarshal.base import identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.guard import wording
from mandatemarshal.guard.decision import Decision
from mandatemarshal.hosts import dialect
from mandatemarshal.hosts.dialect import Payload
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import delivery, notices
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
        """Count nothing as shown: the context is new, or is about to be compacted."""
        if self.shown:
            self._keep({}, None, None)

    def tell(self, decision: Decision, preface: str = "", *, advising: bool = False) -> str:
        """The preface, then what fits of the Owner's answers, the changes to the rules and, if asked, the advice."""
        words = text.printable(preface)
        while not dialect.fits(self._listener.host, words):
            words = words[: len(words) * 3 // 4]
        if decision.warning:
            return words
        words = self._with_notices(words, decision.project.top)
        news = delivery.news(self._ledger, self.shown, decision.rules, decision.project.top, self._fits_after(words))
        if news.words:
            self._keep(news.shown, decision.agent, decision.project.top)
            words = _joined(words, news.words)
        if advising:
            fits = self._fits_after(words)
            advice = text.printable(wording.advice(decision, fits))
            words = _joined(words, advice) if fits(advice) else words
        return words

    def _fits_after(self, words: str) -> Callable[[str], bool]:
        return lambda more: dialect.fits(self._listener.host, _joined(words, more))

    def _with_notices(self, words: str, worktree: str) -> str:
        """Add the Owner's answers. They are for the session itself, not for its subagents or a launched role."""
        if self._listener.subagent or identity.launched_role() is not None:
            return words
        heard = []
        for number, notice in notices.unheard(self._ledger, self._listener.session, worktree).items():
            told = text.printable(f"MandateMarshal: {notice}")
            if not self._fits_after(words)(told):
                break
            words = _joined(words, told)
            heard.append(number)
        if heard:
            with contextlib.suppress(Refusal, OSError):  # Then they are told again.
                notices.mark_heard(self._ledger, self._listener.session, heard)
        return words

    def _keep(self, shown: Shown, agent: str | None, worktree: str | None) -> None:
        self.shown = shown
        try:
            delivery.record(self._ledger, self._listener, shown, agent, worktree)
        except (Refusal, OSError):
            trace.keep(_NOTES, self._name, json.dumps(shown, separators=(",", ":")))
        else:
            if self._note:
                trace.keep(_NOTES, self._name, "")


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
