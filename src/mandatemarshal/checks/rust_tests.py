"""Separates the tests in a Rust source file from the code that they test."""

import re
from collections.abc import Iterator

_TEST_ATTRIBUTE = r"#\[(?:(?:\w+::)*test\b|cfg\(\s*(?:all\(\s*)?test\b)"
_OPENS_ITEM = ("#[", "///", "/**")
_EXPRESSION_GOES_ON = re.compile(r"\s*[;.]")
_SIZE_LIMIT = 1_000_000
"""A longer file is taken to hold no tests, since it would take many seconds to read."""


def find(source: str) -> list[str]:
    """The top-level items that are compiled only for tests, each with its attributes."""
    return [source[start:end] for start, end in _test_spans(source)]


def replace(source: str, wanted: list[str]) -> str:
    """The file with these test items instead of its own. One that it has already stays where it is."""
    present = []
    for start, end in reversed(list(_test_spans(source))):
        if source[start:end] in wanted:
            present.append(source[start:end])
        else:
            source = source[:start] + source[end:]
    return source + "".join("\n" + item + "\n" for item in wanted if item not in present)


def code_lines(source: str) -> list[str]:
    """The lines that are neither blank nor part of a test item."""
    return [line for line in replace(source, []).splitlines() if line.strip()]


def _test_spans(source: str) -> Iterator[tuple[int, int]]:
    if len(source) > _SIZE_LIMIT or not re.search(_TEST_ATTRIBUTE, source):
        return
    from pygments.lexers.rust import RustLexer
    from pygments.token import Comment, Punctuation, String

    start: int | None = None
    depth, attributes = 0, ""
    for offset, kind, value in RustLexer().get_tokens_unprocessed(source):
        if depth == 0 and kind in (Comment.Preproc, String.Doc):
            if start is None and value.startswith(_OPENS_ITEM):
                start = offset
            if kind is Comment.Preproc:
                attributes += value
        if kind is Comment.Preproc and value.startswith("$("):  # A macro's repetition, which a plain `)` closes.
            depth += 1
        if kind is not Punctuation:
            continue
        if value in ("{", "(", "["):
            depth += 1
        elif value in ("}", ")", "]"):
            depth -= 1
        ends_item = value == ";" or (value == "}" and not _EXPRESSION_GOES_ON.match(source, offset + 1))
        if depth == 0 and ends_item:
            if start is not None and re.search(_TEST_ATTRIBUTE, attributes):
                yield start, offset + 1
            start, attributes = None, ""
