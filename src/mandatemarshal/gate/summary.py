"""The gate's answer as Markdown, for a pull request or a CI job's summary."""

import re

from markupsafe import Markup

from mandatemarshal.base import pages, text
from mandatemarshal.base.records import Route
from mandatemarshal.gate import coverage
from mandatemarshal.gate.decision import Coverage, GateDecision
from mandatemarshal.gate.statement import Review, Step
from mandatemarshal.worktree.diff import diff

_COLUMNS = ("Run", "How", "Reviewer", "Assurance", "Checks passed", "Rules in force")


_FILE_LIMIT = 30


def pull_request(decided: GateDecision) -> str:
    """Tell a colleague what the change is for, what it touches, and what checks, reviewers and the Owner found.

    Empty where the ledger has no account of a PASS.
    """
    span = decided.span
    passes = coverage.passes(span.ledger, [number for link in decided.links for number in link.passes])
    accounts = [passed.account for passed in passes if passed.account]
    if not accounts:
        return ""
    return pages.render(
        "mandatemarshal.gate",
        "pull_request.md",
        accounts=accounts,
        files=diff(span.store, span.root.tree, span.tree),
        file_limit=_FILE_LIMIT,
        code=lambda word: Markup(_code(word)),
        cell=lambda word: Markup(_code(text.redact(word)).replace("|", "\\|")),
        words=_words,
    )


def markdown(answer: Coverage, steps: list[Step]) -> str:
    """Say whether the commit is covered, and by which reviews. This much is known from attestations too."""
    commit = f"Commit {_code(answer.commit[:12])} (tree {_code(answer.tree[:12])})"
    if answer.hold:
        why = text.fenced(text.printable(answer.hold.message))
        return f"### MandateMarshal: not covered\n\n{commit} is held:\n\n{why}"
    meaning = answer.meaning(_code(answer.target))
    parts = [f"### MandateMarshal: {answer.how or 'nothing new'}", f"{commit} {meaning}."]
    if kinds := sorted({kind for step in steps for review in step.reviews for kind in review.signals}):
        parts.append(f"Signals: {_codes(kinds)}")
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


def _words(said: str) -> Markup:
    """Escape a model's or a runner's words. Their code spans stay, and a mention becomes one, so it notifies nobody."""
    parts = re.split(r"(`[^`]+`|(?<!\w)@[\w/-]+)", text.one_line(text.redact(said)))
    shown = (_code(part.strip("`")) if number % 2 else _escaped(part) for number, part in enumerate(parts))
    return Markup("".join(shown))


def _escaped(part: str) -> str:
    """Escape plain words, and keep the spaces around them."""
    return part.replace(part.strip(), pages.as_markdown_text(part), 1)


def _route(route: Route) -> str:
    return _codes([part for part in (route.model, route.effort) if part])


def _codes(words: list[str]) -> str:
    return " ".join(map(_code, words)) or "none"


def _code(word: str) -> str:
    """A code span, in which nothing becomes a link, a mention or markup."""
    word = text.one_line(word)
    ticks = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{ticks} {word} {ticks}" if "`" in word else f"`{word}`"
