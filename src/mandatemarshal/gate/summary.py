"""The gate's answer as Markdown, for a pull request or a CI job's summary."""

import re

from mandatemarshal.base import text
from mandatemarshal.base.records import Route
from mandatemarshal.gate.decision import Answer
from mandatemarshal.gate.statement import Review, Step

MEANINGS = {
    None: "has no content that {target} lacks",
    "reviewed": "was passed by a fresh reviewer, byte for byte",
    "carried": "was passed by a fresh reviewer on an older base, and none of its files have changed since",
    "waived": "was not reviewed: the Owner waived that",
}

_COLUMNS = ("Run", "How", "Reviewer", "Assurance", "Checks passed", "Rules in force")


def markdown(answer: Answer, steps: list[Step]) -> str:
    commit = f"Commit {_code(answer.commit[:12])} (tree {_code(answer.tree[:12])})"
    if answer.hold:
        why = text.fenced(text.printable(answer.hold.message))
        return f"### MandateMarshal: not covered\n\n{commit} is held:\n\n{why}"
    meaning = MEANINGS[answer.how].format(target=_code(answer.target))
    parts = [f"### MandateMarshal: {answer.how or 'nothing new'}", f"{commit} {meaning}."]
    if rows := [_row(step, review) for step in steps for review in step.reviews]:
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in (_COLUMNS, ["---"] * len(_COLUMNS), *rows)))
    parts += [f"The Owner's note: {_code(step.note)}" for step in steps if step.note]
    parts += [f"Signed by {_codes(answer.signers)}."] if answer.signers else []
    return "\n\n".join(parts)


def _row(step: Step, review: Review) -> list[str]:
    route = review.reviewer
    observed = f"observed {_route(route.observed)}" if route.observed else "model not observed"
    reviewer = f"{_code(route.host)}, requested {_route(route.requested)}, {observed}"
    checks = step.checks if step.how == "carried" else review.checks
    cells = _code(review.run_id), step.how, reviewer, review.assurance, _codes(checks), _codes(review.rules)
    return [cell.replace("|", "\\|") for cell in cells]


def _route(route: Route) -> str:
    return _codes([part for part in (route.model, route.effort) if part])


def _codes(words: list[str]) -> str:
    return " ".join(map(_code, words)) or "none"


def _code(word: str) -> str:
    """A code span, in which nothing becomes a link, a mention or markup."""
    word = text.one_line(word)
    ticks = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{ticks} {word} {ticks}" if "`" in word else f"`{word}`"
