"""Renders Markdown that a model wrote, with raw HTML, images and unsafe links turned off."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdformat.plugins import PARSER_EXTENSIONS
from mdformat.renderer import MDRenderer

_TOP_HEADING = 4
"""Its headings rank below those of the page that quotes it."""


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "breaks": True})
        self.enable("table").disable("image")

    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"(?i)https?://|mailto:", url))


def as_html(source: str) -> str:
    parser = _Parser()
    return str(parser.renderer.render(_tokens(parser, source), parser.options, {}))


def as_markdown(source: str) -> str:
    """The same text written out again, so that no other renderer finds in it what this one has turned off."""
    options = {"mdformat": {"number": True}, "parser_extension": [PARSER_EXTENSIONS["tables"]], "codeformatters": {}}
    return MDRenderer().render(_tokens(_Parser(), source), options, {}).rstrip("\n")


def _tokens(parser: MarkdownIt, source: str) -> list[Token]:
    tokens = parser.parse(f"{source}\n")  # Or a code block that is left open would be written out unclosed.
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = min(int(token.tag[1]) + _TOP_HEADING - 1, 6)
            token.tag, token.markup = f"h{level}", "#" * level
    return tokens
