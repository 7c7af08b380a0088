"""Reads a program's arguments against a one-line description of its options.

`m|message= n|no-verify S|gpg-sign?` gives each option's spellings, its name last. `=` takes a value, and `?` takes one
only when it is attached. An option that is not described takes none.
"""

from collections.abc import Sequence
from functools import cache


class Options:
    __slots__ = ("dashes", "given", "operands")

    def __init__(self) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.dashes: int | None = None
        """How many operands came before `--`."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.given)

    def every(self, *names: str) -> list[str]:
        return [value for name, value in self.given if name in names]

    def last(self, *names: str) -> str | None:
        return next((value for name, value in reversed(self.given) if name in names), None)

    def is_on(self, switch: str, opposite: str = "") -> bool:
        """Whether the last word on a switch turns it on, given `--no-switch` and `--switch=false`."""
        for name, value in reversed(self.given):
            if name in (switch, opposite or f"no-{switch}"):
                return name == switch and value.lower() not in ("false", "f", "0", "no")
        return False


def parse(arguments: Sequence[str], described: str, *, leading: bool = False, abbreviated: bool = False) -> Options:
    """Split arguments into options and operands.

    With `leading`, options end at the first operand. With `abbreviated`, any unambiguous start of a long name will do.
    """
    known, options, rest = _spellings(described), Options(), iter(arguments)
    for argument in rest:
        if argument == "--":
            options.dashes = len(options.operands)
            options.operands += rest
        elif argument.startswith("--"):
            spelling, equals, value = argument[2:].partition("=")
            if abbreviated and spelling not in known:
                spelling = _completed(spelling, known)
            name, takes = known.get(spelling, (spelling, ""))
            options.given.append((name, next(rest, "") if takes == "=" and not equals else value))
        elif argument.startswith("-") and argument != "-":
            for end, letter in enumerate(argument[1:], 2):
                name, takes = known.get(letter, (letter, ""))
                if takes or argument.startswith("=", end):
                    attached = argument[end:]
                    value = next(rest, "") if takes == "=" and not attached else attached.removeprefix("=")
                    options.given.append((name, value))
                    break
                options.given.append((name, ""))
        else:
            options.operands += [argument, *rest] if leading else [argument]
    return options


def _completed(start: str, known: dict[str, tuple[str, str]]) -> str:
    candidates = [spelling for spelling in known if spelling.startswith(start)]
    if len(candidates) == 1:
        return candidates[0]
    negated = [spelling for spelling in known if f"no-{spelling}".startswith(start)]
    return f"no-{negated[0]}" if len(negated) == 1 else start


@cache
def _spellings(described: str) -> dict[str, tuple[str, str]]:
    known: dict[str, tuple[str, str]] = {}
    for option in described.split():
        spellings = option.rstrip("=?").split("|")
        known |= dict.fromkeys(spellings, (spellings[-1], option[-1] if option[-1] in "=?" else ""))
    return known
