"""Path patterns in gitignore syntax, from a project's top level.

They are compiled to plain regular expressions, which can be stored, so that a hook matches without importing pathspec.
"""

import re
from collections.abc import Iterable, Sequence

from mandatemarshal.base.errors import Refusal

Compiled = Sequence[tuple[str, bool]]
"""Each pattern's regular expression and whether it selects (or, after `!`, deselects). The last match wins."""

LENGTH_LIMIT = 4096
DOUBLE_STAR_LIMIT = 6
"""Each `**` multiplies the ways in which a match can be tried."""

_STAR = "[^/]*"
_ANY_FOLDER = "^(?:.+/)?"


def compile_patterns(patterns: Iterable[str]) -> list[tuple[str, bool]]:
    """Compile patterns, refusing any that is invalid or that looks like a mistake."""
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    compiled = []
    for pattern in (spelling for typed in patterns for spelling in _spellings(typed)):
        spelled = "**" if pattern in (".", "./") else re.sub(r"^(!?)\./", r"\1/", pattern)
        try:
            expression, selects = GitIgnoreBasicPattern.pattern_to_regex(spelled)
        except ValueError as error:
            raise _invalid(pattern, "is not valid gitignore syntax") from error
        if expression is None or selects is None:
            raise _invalid(pattern, "matches nothing")
        if ".." in spelled.split("/") or spelled.startswith("~/"):
            raise _invalid(pattern, "points outside the project")
        if re.search(r"\\\w|\\$", spelled):
            raise _invalid(pattern, "separates folders with a backslash")
        if braces := re.search(r"(?<!\\)\{([^{},]*,[^{}]*)\}", pattern):
            apart = " ".join(repr(pattern.replace(braces[0], each.strip(), 1)) for each in braces[1].split(",")[:10])
            raise _invalid(pattern, f"has braces, which gitignore syntax lacks: give each pattern apart, as {apart}")
        if re.search(r"(?:/|\.\w+)[,;] \S|/,[^/]+/", spelled) and "{" not in spelled:
            raise _invalid(pattern, "looks like a list: give each pattern apart, or write the comma as \\,")
        compiled.append((_without_backtracking(expression), selects))
    return compiled


def _spellings(pattern: str) -> Iterable[str]:
    """Return the pattern as typed, and trimmed in both encodings of an accent. People see no difference."""
    import unicodedata

    if len(pattern) > LENGTH_LIMIT or pattern.count("**") > DOUBLE_STAR_LIMIT:
        raise _invalid(pattern[:100], f"is over the limit of {LENGTH_LIMIT:,} characters or {DOUBLE_STAR_LIMIT} `**`")
    bare = pattern if pattern.rstrip().endswith("\\") else pattern.strip()
    return dict.fromkeys([pattern, unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare)])


def _without_backtracking(expression: str) -> str:
    """Make each match between two stars of one name final. Trying them all would take years for `*a*a*a...`."""
    first, *rest = expression.split(_STAR)
    for number, part in enumerate(rest, 1):
        is_inner = number < len(rest) and "/" not in part.replace("[^/]", "")
        first += f"(?>{_STAR}?{part})" if is_inner else _STAR + part
    return first


def select(compiled: Compiled, paths: Iterable[str], *, ignore_case: bool = False) -> list[str]:
    """Return the paths that the patterns pick. A path that ends in `/` is a folder."""
    flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    last_first = [(re.compile(expression, flags).search, selects) for expression, selects in reversed(compiled)]
    return [path for path in paths if next((selects for search, selects in last_first if search(path)), False)]


def forgiving(compiled: Compiled) -> Compiled:
    """Return patterns that also match in another letter case, so that `Schema/` picks `schema/`.

    A bare name does so only at the top level, since `VERSION` does not mean `lib/version/`. `!` never does.
    """
    widened = []
    for expression, selects in compiled:
        widened.append((expression, selects))
        if selects:
            widened.append((f"(?i){expression if _STAR in expression else expression.replace(_ANY_FOLDER, '^')}", True))
    return widened


def _invalid(pattern: str, fault: str) -> Refusal:
    return Refusal(
        "PATTERN_INVALID",
        f"the path pattern {pattern!r} {fault}",
        "Write it as in .gitignore, from the project's top level: src/ or docs/*.md.",
    )
