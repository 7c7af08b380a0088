"""Reviews, verdicts and findings."""

from collections.abc import Sequence
from typing import Literal

from mandatemarshal.base import text
from mandatemarshal.base.records import Record, Trust

Verdict = Literal["PASS", "FIX", "ESCALATE"]
Severity = Literal["blocking", "warning", "info"]

FINDINGS_LIMIT = 100


class Remark(Record):
    """A finding as a reviewer states it."""

    severity: Severity
    reference: str
    message: str


class Finding(Remark):
    id: str
    dispute: str | None = None
    """The evidence against it, from whoever disputed it."""
    overruled: str | None = None
    upheld: str | None = None
    """The Owner's note, one way or the other."""
    settled: bool = False
    """Whether a later reviewer found it put right."""

    @property
    def blocks(self) -> bool:
        return self.severity == "blocking" and self.overruled is None

    @property
    def is_open(self) -> bool:
        return self.overruled is None and not self.settled

    @property
    def awaits_ruling(self) -> bool:
        """Whether it is disputed, and the Owner has not answered."""
        return self.dispute is not None and self.is_open and self.upheld is None


class FollowUp(Record):
    """What a reviewer says of an earlier reviewer's finding."""

    finding_id: str
    settled: bool
    message: str = ""
    """What is still wrong, if it is not settled."""


class Judgement(Record):
    """A reviewer's answer."""

    verdict: Verdict
    reason: str
    findings: list[Remark]
    required_action: str = ""
    residual_risk: str = ""
    earlier: list[FollowUp] = []

    def settled(self, known: Sequence[Finding] = ()) -> "Judgement":
        """Return the answer as it counts and is stored (R5, T5). `known` holds the run's findings so far.

        A PASS with a blocking finding, new or unsettled, is a FIX. A FIX always has a blocking finding, for the Owner
        to overrule.
        """
        standing = {finding.id: finding for finding in known if finding.overruled is None}
        said = {each.finding_id.strip().upper(): each for each in sorted(self.earlier, key=lambda it: not it.settled)}
        earlier = [
            FollowUp(id, each.settled, text.excerpt(each.message, 2000)) for id, each in said.items() if id in standing
        ]
        unsettled = [standing[each.finding_id] for each in earlier if not each.settled]
        remarks = sorted(self.findings, key=lambda remark: remark.severity != "blocking")[:FINDINGS_LIMIT]
        blocked = any(remark.severity == "blocking" for remark in (*remarks, *unsettled))
        if self.verdict == "FIX" and not blocked:
            message = (
                self.required_action or self.reason or "The reviewer asked for a fix; its words were not recorded."
            )
            remarks.insert(0, Remark("blocking", "the whole change", message))
        return Judgement(
            "FIX" if blocked and self.verdict == "PASS" else self.verdict,
            text.excerpt(self.reason, 2000),
            [Remark(r.severity, text.excerpt(r.reference, 300), text.excerpt(r.message, 2000)) for r in remarks],
            text.excerpt(self.required_action, 2000),
            text.excerpt(self.residual_risk, 2000),
            earlier,
        )


class Review(Record):
    """One review, which is opened once, for one candidate, and answered at most once (R3)."""

    thread: str
    trust: Trust
    candidate_id: str
    tree: str
    content: str
    shown: list[str] = []
    """The blobs that exist only in intermediate commits and were put before the reviewer (G3)."""
    verdict: Verdict | None = None
    reason: str = ""
    findings: list[Finding] = []
    """The new ones, and the earlier ones that it found unsettled, which keep their ids."""
    residual_risk: str = ""
    disputed: list[str] = []
    """The ids of the findings that awaited the Owner's ruling when it was answered."""

    @property
    def blocks(self) -> bool:
        return self.verdict == "FIX" and any(finding.blocks for finding in self.findings)
