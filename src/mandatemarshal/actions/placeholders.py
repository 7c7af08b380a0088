"""Placeholders in an expanded word: for a live wildcard, a file's content and the current branch's name.

They are Unicode noncharacters, so they survive slicing, variables and pipes. None leaves this package.
"""

from mandatemarshal.actions.effects import UNKNOWN, Body

STAR, _ONE, _SET, _FILE, _FILE_END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3", "\ufdd4"
BRANCH = "\ufdd5"
"""The name of the branch that is checked out."""

_WILD = {ord("*"): STAR, ord("?"): _ONE, ord("["): _SET}
_TAME = {ord(STAR): "*", ord(_ONE): "?", ord(_SET): "[", ord(BRANCH): UNKNOWN, ord(_FILE_END): ""}
_PATTERN = _TAME | {ord("*"): "[*]", ord("?"): "[?]", ord("["): "[[]"}
_FOREIGN = dict.fromkeys((0, *range(ord(STAR), ord(BRANCH) + 1)), UNKNOWN)


def unmarked(text: str) -> str:
    """Text from outside, with nothing left that could pass for a placeholder, or that no path or argument can hold."""
    try:
        text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        text = "".join(UNKNOWN if "\ud800" <= character <= "\udfff" else character for character in text)
    return text.translate(_FOREIGN)


def unescape(text: str) -> str:
    """Resolve backslash escapes as `$'...'`, `printf` and `echo -e` read them."""
    if "\\" not in text:
        return text
    import re

    def spell(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "01234567":
            return unmarked(chr(int(code, 8)))
        if len(code) > 1:
            return unmarked(chr(int(code[1:], 16)))
        return dict(zip("abefnrtv\\'\"", "\a\b\x1b\f\n\r\t\v\\'\"", strict=True)).get(code, found[0])

    return re.sub(r"\\([0-7]{1,3}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|.)", spell, text)


def wild(text: str) -> str:
    """Turn the wildcards of unquoted text into placeholders for live ones."""
    return text.translate(_WILD)


def vague(word: str) -> str:
    """Replace live wildcards by `UNKNOWN`, for a name that they will choose in another folder."""
    return word.translate(dict.fromkeys(map(ord, (STAR, _ONE, _SET)), UNKNOWN))


def below(paths: list[str]) -> str:
    """A listing of files that lie somewhere in these paths."""
    return "\n".join(f"{vague(path)}/{UNKNOWN}" for path in paths) or UNKNOWN


def is_listing(text: str) -> bool:
    """Whether it stands for many files, however they are separated."""
    return is_glob(text) or text.endswith(f"/{UNKNOWN}")


def content_of(path: str) -> str:
    return UNKNOWN if UNKNOWN in path or is_glob(path) else f"{_FILE}{path}{_FILE_END}"


def is_glob(word: str) -> bool:
    return STAR in word or _ONE in word or (_SET in word and "]" in word)


def as_glob(word: str) -> str:
    return word.replace(f"{_SET}^", f"{_SET}!").translate(_PATTERN)


def without_files(word: str) -> str:
    first, *rest = word.split(_FILE)
    return UNKNOWN.join([first, *(piece.partition(_FILE_END)[2] for piece in rest)])


def plain(word: str) -> str:
    return word if word.isascii() else without_files(word).translate(_TAME)


def as_body(word: str) -> Body:
    first, *rest = word.split(_FILE)
    pieces = [piece.partition(_FILE_END) for piece in rest]
    text = plain(first + "".join(after for _, _, after in pieces))
    return Body(text.replace(UNKNOWN, " "), tuple(plain(path) for path, _, _ in pieces), UNKNOWN not in text)
