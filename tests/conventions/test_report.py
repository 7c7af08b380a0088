"""A convention's report shows every dissent, and keeps what participants wrote as text."""

from html import unescape

import pytest
from markdown_it import MarkdownIt

from mandatemarshal.conventions import moves, table
from mandatemarshal.conventions import report as reports
from tests.support.panel import NOW, reach, take_turn

LINES = ["<script>alert(1)</script> ![x](https://example.invalid/x) a|b &amp; _c_ `d`", "# Accepted", "1. one", "==="]


def as_html(convention):
    return MarkdownIt().enable("table").render(reports.markdown(convention))


@pytest.mark.parametrize("render", [reports.html, as_html])
def test_dissent_keeps_its_markdown_and_brings_in_no_markup_of_its_own(render):
    convention = reach("decision")
    moves.raise_dissent(convention, "a2", "\n".join(LINES))
    page = render(convention)
    assert "<script>alert(1)</script>" in unescape(page) and all(tag in page for tag in ("<em>c", "<code>d", "<ol>"))
    assert page.count("<h1") == 1 and not any(tag in page for tag in ("<script", "<img"))


@pytest.mark.parametrize("render", [reports.html, as_html])
def test_each_claim_has_its_author_and_each_dissent_what_it_opposes(render):
    page = unescape(render(reach("decision")))
    assert "<td>m (S1)</td>" in page and "against a1's position P1" in page


@pytest.mark.parametrize("phase", table.LIVE)
def test_only_a_submission_is_shown_as_a_candidate(phase):
    for render in (reports.html, reports.markdown):
        assert ("None was submitted." in render(reach(phase))) == (phase != "decision")


def test_earlier_rounds_are_reported_once_the_work_has_ended():
    convention = reach("submission")
    response = {"dissentId": "D1", "status": "RETAINED", "reason": "It stands."}
    take_turn(convention, "m", candidate="The first candidate.", responses=[response])
    moves.decide(convention, moves.OWNER, "revise", NOW)
    assert "in round 1\n" not in reports.markdown(convention)
    moves.decide(convention, moves.OWNER, "block", NOW)
    for page in (reports.html(convention), reports.markdown(convention)):
        assert "P1: position, by a1 in round 1" in page and "The first candidate." in page


def test_an_unsealed_position_is_in_no_report():
    convention = reach("positions")
    take_turn(convention, "a1", proposal="A secret plan.")
    assert "secret" not in reports.html(convention) + reports.markdown(convention)
