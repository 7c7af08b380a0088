"""Splits one shell word into its parts: text, variables and substitutions."""

from collections.abc import Callable

from mandatemarshal.actions.limits import ParseBudget
from mandatemarshal.actions.placeholders import unescape
from mandatemarshal.base.fast_typing import Any

Part = tuple[str, Any, bool]
"""A kind, its value, and whether it is quoted.

text: a string. variable: (name, operator, the Word after the operator). output, process: the tokens of a script.
array: Words. sum: the Word inside `$(( ))`.
"""
Word = list[Part]

_BREAKS = " \t\r\n;&|<>()"
_SPECIAL = "\\'\"$`"
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "-", "=", "?", "+", "#", "%")


class Scanner:
    """A position in a script. `commands` reads a script from a scanner, up to its closing parenthesis if told to."""

    def __init__(self, text: str, budget: ParseBudget, commands: Callable[["Scanner", bool], object]) -> None:
        budget.spend(8 * len(text))
        self.text = text
        self.at = 0
        self.budget = budget
        self._commands = commands

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, *choices: str) -> str:
        """Step over the first of these that comes next."""
        if self.text.startswith(choices, self.at):
            for choice in choices:
                if self.text.startswith(choice, self.at):
                    self.at += len(choice)
                    return choice
        return ""

    def until(self, end: str) -> str:
        """The text up to `end`, which is stepped over, or else all that is left."""
        start, stop = self.at, self.text.find(end, self.at)
        if stop < 0:
            stop = len(self.text)
        self.at = stop + len(end)
        return self.text[start:stop]

    def skip_blanks(self) -> str:
        """Step over blanks and a comment. Gives the character that comes next."""
        while self.take(" ", "\t", "\r", "\\\n", "\\\r\n"):
            pass
        if self.peek() == "#":
            self.until("\n")
            self.at -= 1
        return self.peek()

    def word(self) -> Word:
        parts: Word = []
        if self.take("<(", ">("):
            parts.append(("process", self._commands(self, True), True))
        parts += self._parts(_BREAKS, quoted=False)
        while parts and self.peek() == "(" and self.text[self.at - 1] in "=@!+*?":
            assigned = self.text[self.at - 1] == "="
            self.at += 1
            words = self.words_until(")")
            parts.append(("array", words, True) if assigned else ("text", "*", False))
            parts += self._parts(_BREAKS, quoted=False)
        return parts

    def words_until(self, end: str) -> list[Word]:
        """The words of an array, a pattern or a test, where operators mean nothing."""
        words = []
        with self.budget:
            while self.skip_blanks() and not self.take(end):
                if word := self.word():
                    words.append(word)
                else:
                    self.at += 1
        return words

    def interpolated(self, text: str) -> Word:
        """Other text, read as the body of a here-document."""
        return Scanner(text, self.budget, self._commands)._parts("", quoted=True)

    def arithmetic(self) -> Word | None:
        """Read `(( ... ))` if that is what comes next, rather than two subshells."""
        if not self.text.startswith("((", self.at):
            return None
        depth, end = 1, self.at + 2
        while depth and end < len(self.text):
            depth += (self.text[end] == "(") - (self.text[end] == ")")
            end += 1
        self.budget.spend(8 * (end - self.at))
        if not self.text.startswith(")", end):
            return None
        inner, self.at = self.text[self.at + 2 : end - 1], end + 1
        with self.budget:
            return [("sum", self.interpolated(inner), True)]

    def _parts(self, ends: str, *, quoted: bool) -> Word:
        parts: Word = []
        text, stops = self.text, ends + _SPECIAL
        while (character := self.peek()) and character not in ends:
            start = self.at
            self.at += 1
            if character == "\\":
                parts += self._escaped(ends, quoted)
            elif character == "$":
                parts += self._dollar(quoted)
            elif character == "`":
                script = self._raw("`").replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\")
                parts.append(("output", self._commands(Scanner(script, self.budget, self._commands), False), quoted))
            elif character == "'" and not quoted:
                parts.append(("text", self.until("'"), True))
            elif character == '"' and ends:
                parts += self._parts('"', quoted=True) or [("text", "", True)]
                self.at += 1
            else:
                end = self.at
                while end < len(text) and text[end] not in stops:
                    end += 1
                self.at = end
                parts.append(("text", text[start:end], quoted))
        return parts

    def _escaped(self, ends: str, quoted: bool) -> Word:
        if self.take("\n", "\r\n"):
            return []
        character = self.peek()
        self.at += 1
        return [("text", "\\" + character if quoted and character not in "$`\\" + ends else character, True)]

    def _raw(self, end: str) -> str:
        start = self.at
        while (character := self.peek()) and character != end:
            self.at += 2 if character == "\\" else 1
        self.at += 1
        return self.text[start : self.at - 1]

    def _dollar(self, quoted: bool) -> Word:
        if arithmetic := self.arithmetic():
            return arithmetic
        if self.take("("):
            return [("output", self._commands(self, True), quoted)]
        if self.take("{"):
            name = self._name(braced=True) + self.take("[@]", "[*]")
            operator = self.take(*_OPERATORS) or ("" if self.peek() == "}" else "other")
            with self.budget:
                argument = self._parts("}", quoted=quoted)
            self.at += 1
            return [("variable", (name, operator, argument), quoted)]
        if not quoted and self.take("'"):
            return [("text", unescape(self._raw("'")), True)]
        if not quoted and self.peek() == '"':
            return []
        name = self._name(braced=False)
        return [("variable", (name, "", []), quoted) if name else ("text", "$", quoted)]

    def _name(self, *, braced: bool) -> str:
        start = self.at
        if not self.take(*("@*#?-$!" if braced else "@*#?-$!0123456789")):
            while (character := self.peek()) == "_" or (character.isascii() and character.isalnum()):
                self.at += 1
        return self.text[start : self.at]
