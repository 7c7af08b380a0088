"""Reviews, verdicts and findings."""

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

    @property
    def blocks(self) -> bool:
        return self.severity == "blocking" and self.overruled is None


class Judgement(Record):
    """A reviewer's answer."""

    verdict: Verdict
    reason: str
    findings: list[Remark]
    required_action: str = ""
    residual_risk: str = ""

    def settled(self) -> "Judgement":
        """As it counts and is stored (R5, T5).

        A PASS with a blocking finding is a FIX. A FIX always has a blocking finding, for the Owner to overrule.
        """
        remarks = sorted(self.findings, key=lambda remark: remark.severity != "blocking")[:FINDINGS_LIMIT]
        blocked = any(remark.severity == "blocking" for remark in remarks)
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
        )


class Review(Record):
    """Opened once, for one candidate, and answered at most once (R3)."""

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
    residual_risk: str = ""

    @property
    def blocks(self) -> bool:
        return self.verdict == "FIX" and any(finding.blocks for finding in self.findings)
