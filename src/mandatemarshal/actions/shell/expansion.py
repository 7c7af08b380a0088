"""Turns words into arguments: braces, `~`, variables, substitutions and splitting."""

from collections.abc import Callable
from itertools import pairwise

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.limits import COMMAND, ParseBudget
from mandatemarshal.actions.shell.scope import Scope
from mandatemarshal.actions.shell.tokens import Token
from mandatemarshal.actions.shell.words import Part, Word

_LONGEST_RANGE = 100
_OPEN, _COMMA, _CLOSE = (("text", character, False) for character in "{,}")


class Expander:
    """Expands words. `substitute` follows a nested script, and returns its output or the path of its pipe."""

    def __init__(self, budget: ParseBudget, substitute: Callable[[list[Token], Scope, bool], str]) -> None:
        self._budget = budget
        self._substitute = substitute

    def arguments(self, word: Word, scope: Scope, *, is_program: bool = False) -> list[str]:
        return [field for choice in self._braces(word) for field in self._fields(choice, scope, is_program)]

    def text(self, word: Word, scope: Scope) -> str:
        """The word in one piece, as in an assignment or a here-document."""
        return "".join(" ".join(self._values(part, scope)) for part in _with_home(word))

    def _fields(self, word: Word, scope: Scope, is_program: bool) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in _with_home(word):
            kind, _, quoted = part
            for index, value in enumerate(self._values(part, scope, is_program)):
                if index:
                    fields.append([])
                if quoted:
                    fields[-1].append(value)
                elif kind == "text":
                    fields[-1].append(placeholders.wild(value))
                else:
                    spaced = placeholders.wild(placeholders.without_files(value)).replace("\n", " ").replace("\t", " ")
                    first, *rest = ([piece] if piece else [] for piece in spaced.split(" "))
                    self._budget.spend(10 * len(rest))
                    fields[-1] += first
                    fields += rest
        return ["".join(field) for field in fields if field]

    def _values(self, part: Part, scope: Scope, is_program: bool = False) -> list[str]:
        kind, value, _ = part
        if kind == "text":
            values = [value]
        elif kind == "variable":
            values = self._variable(*value, scope=scope, is_program=is_program)
        elif kind == "array":
            values = [field for word in value for field in self.arguments(word, scope)]
        elif kind == "sum":
            self.text(value, scope)
            values = [UNKNOWN]
        else:
            values = [self._substitute(value, scope, kind == "process")]
        self._budget.spend(10 * len(values) + sum(map(len, values)))
        return values

    def _variable(self, name: str, operator: str, word: Word, *, scope: Scope, is_program: bool) -> list[str]:
        values = scope.value(name)
        argument = self.text(word, scope) if word else ""
        if values is None:
            # `${GIT:-git} push` says what kind of program it runs. As an argument, a default proves nothing.
            return [argument if is_program and operator in (":-", "-", ":=", "=") else UNKNOWN]
        if operator in ("", "?", ":?"):
            return values
        value = placeholders.plain(" ".join(values))
        is_set = bool(value if operator[0] == ":" else values)
        if operator[-1] in "-=":
            return values if is_set else [argument]
        if UNKNOWN in value or operator == "other":
            return [UNKNOWN]
        if operator[-1] == "+":
            return [argument if is_set else ""]
        if any(wildcard in argument for wildcard in "*?[" + UNKNOWN):
            return [UNKNOWN]
        return [value.removeprefix(argument) if operator[0] == "#" else value.removesuffix(argument)]

    def _braces(self, word: Word) -> list[Word]:
        if not any(kind == "text" and not quoted and "{" in value for kind, value, quoted in word):
            return [word]
        waiting, done = [[piece for part in word for piece in _around_braces(part)]], []
        while waiting:
            parts = waiting.pop()
            self._budget.spend(COMMAND + 10 * len(parts))
            start, end, choices = _first_choice(parts)
            if choices:
                self._budget.spend(len(choices) * len(parts))
                waiting += [parts[:start] + choice + parts[end + 1 :] for choice in reversed(choices)]
            else:
                done.append(parts)
        return done


def _with_home(word: Word) -> Word:
    if not word or word[0][0] != "text" or word[0][2] or not word[0][1].startswith("~"):
        return word
    user, slash, rest = word[0][1][1:].partition("/")
    name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user, "~")
    return [("variable", (name, "", []), True), ("text", slash + rest, False), *word[1:]]


def _around_braces(part: Part) -> Word:
    kind, value, quoted = part
    if kind != "text" or quoted:
        return [part]
    for character in "{,}":
        value = value.replace(character, f"\0{character}\0")
    return [("text", piece, False) for piece in value.split("\0") if piece]


def _first_choice(parts: Word) -> tuple[int, int, list[Word]]:
    """Where the first `{a,b}` or `{1..3}` starts and ends, and what it offers."""
    opened: list[list[int]] = []
    closed: list[list[int]] = []
    for index, part in enumerate(parts):
        if part == _OPEN:
            opened.append([index])
        elif part == _COMMA and opened:
            opened[-1].append(index)
        elif part == _CLOSE and opened:
            cuts = [*opened.pop(), index]
            kind, inner, quoted = parts[index - 1]
            if len(cuts) > 2 or (index == cuts[0] + 2 and kind == "text" and not quoted and ".." in inner):
                closed.append(cuts)
    if not closed:
        return 0, 0, []
    cuts = min(closed)
    if len(cuts) > 2:
        return cuts[0], cuts[-1], [parts[start + 1 : end] for start, end in pairwise(cuts)]
    return cuts[0], cuts[-1], [[("text", step, True)] for step in _steps(parts[cuts[0] + 1][1])]


def _steps(span: str) -> list[str]:
    first, _, last = span.partition("..")
    if not (first.isdecimal() and last.isdecimal() and len(span) < 20 and 0 <= int(last) - int(first) < _LONGEST_RANGE):
        return [UNKNOWN]
    width = len(first) if first[0] == "0" else 0
    return [str(number).zfill(width) for number in range(int(first), int(last) + 1)]
