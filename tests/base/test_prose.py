"""A model's Markdown keeps its form, and can bring in no markup of its own."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mandatemarshal.base import prose

PIECES = [
    *("<script>", "<img src=x>", "&lt;b&gt;", "<!--", "![a](https://example.invalid/a)", "[a](javascript:b)", "[a]"),
    *("[a]: javascript:b", "<javascript:b>", "!", "[", "]", "(", ")", "`", "```", "|", "\\", "\n", "\n\n", "|-|-|"),
    *("# ", "> ", "- ", "    ", "*", "a", "==="),
]


def through_markdown(source):
    """As a forge would show the Markdown report: with raw HTML on, and no link refused."""
    forge = MarkdownIt().enable("table")
    forge.validateLink = lambda _: True
    return forge.render(prose.as_markdown(source))


RENDERERS = pytest.mark.parametrize("render", [prose.as_html, through_markdown])


@RENDERERS
def test_lists_code_tables_and_web_links_are_rendered(render):
    page = render("## Plan\n\n1. **One** `a<b`\n2. [two](https://example.invalid)\n\n| a | b |\n|-|-|\n| c | d |")
    for part in ("<h5>Plan", "<ol>", "<strong>One", "<code>a&lt;b", 'href="https://example.invalid"', "<td>d"):
        assert part in page


@RENDERERS
@settings(max_examples=300)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=14))
def test_no_text_brings_in_html_an_image_an_unsafe_link_or_a_top_heading(render, pieces):
    assert not re.search(r'<(script|img|b>|!--|h[123])|href="(?!https://)', render("".join(pieces)))


def test_a_code_block_that_is_left_open_ends_with_the_text():
    assert prose.as_markdown("```\nopen") == "```\nopen\n```"
