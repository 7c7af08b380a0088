"""Reads a verdict out of a reviewer subagent's last message, which no schema has shaped."""

import re

import msgspec

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs.review import Judgement

_LABEL = r"(?i:(?:final |review )?verdict\W*)"
_VERDICT = r"(PASS|FIX|ESCALATE)[*_`]*\s*(?:$|[:.,(\u2013\u2014-])"
_OBJECTION = r"\b(?:FIX|ESCALATE)\b"


def judgement_in(message: str) -> Judgement | None:
    """Return the judgement in a subagent's answer: a JSON object at its end, or a verdict in words.

    Prose may only be quoting a verdict, so a PASS beside another one is no answer (R7).
    """
    said = message.strip()
    prose, judgement = _closing_json(said)
    if judgement is None and (worded := _verdicts(prose)):
        judgement = msgspec.convert({"verdict": worded[0], "reason": said, "findings": []}, Judgement)
    return None if judgement and judgement.verdict == "PASS" and re.search(_OBJECTION, prose) else judgement


def _closing_json(said: str) -> tuple[str, Judgement | None]:
    """Return the prose, and the judgement in the object that ends it, bare or in a code block."""
    before, brace, rest = re.sub(r"(?m)^```(?:json)?[ \t]*", "", f"\n{said}".removesuffix("```")).rpartition("\n{")
    if not brace:
        return said, None
    try:
        document = documents.parse(f"{{{rest}".encode(errors="replace"), "the answer", "ANSWER_INVALID")
        return before, documents.convert({"reason": "", "findings": []} | document, Judgement, "", "ANSWER_INVALID")
    except Refusal:
        return said, Judgement("FIX", said, []) if re.search(r'"verdict"\s*:\s*"FIX"', rest) else None


def _verdicts(prose: str) -> list[str]:
    """Return the verdicts in prose. A PASS counts only on the first line, or labelled on the last."""
    first, *others = [line[:200].strip() for line in prose.strip().split("\n")]
    found = [re.match(rf"\W*{_LABEL}?{_VERDICT}", first)]
    found += [re.match(rf"[#* ]*{_LABEL}{_VERDICT}", line) for line in others[-1:]]
    found += [re.match(rf"[#* ]*(?:{_LABEL}|(?=\w+\W*$))(?!PASS){_VERDICT}", line) for line in others]
    return [each[1] for each in found if each]
