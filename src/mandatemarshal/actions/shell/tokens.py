"""Splits a script into simple commands, operators and reserved words, for `grammar` to arrange.

This is written here because tree-sitter-bash misreads ordinary lines in ways that hide a command: one that follows a
three-stage pipeline or starts with a backslash, `<<EOF;`, two backquoted words, `$a/$b.c`. It also takes quadratic time
over a long pipeline or here-document.
"""

from mandatemarshal.actions.limits import ParseBudget
from mandatemarshal.actions.shell.words import Scanner, Word

_OPERATORS = (";;&", ";;", ";&", ";", "&&", "||", "|&", "|", "&", "\n", "(", ")")
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">")
_RESERVED = frozenset(("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}"))
_PREFIXES = frozenset(("!", "time", "coproc"))


class SimpleCommand:
    """A simple command, or the heading of a `for` or a function, or the redirections after a block."""

    __slots__ = ("redirects", "role", "words")

    def __init__(self, *words: Word, role: str = "command") -> None:
        self.role = role
        self.words = list(words)
        self.redirects: list[tuple[str, str, Word]] = []
        """Descriptor, operator and target. The target of a here-document is its body."""


Token = SimpleCommand | str


def tokenize(script: str, budget: ParseBudget) -> list[Token]:
    return _read(Scanner(script, budget, _read), False)


def literal(word: Word) -> str:
    """The word, if it is nothing but unquoted text."""
    return word[0][1] if len(word) == 1 and word[0][0] == "text" and not word[0][2] else ""


def _read(scanner: Scanner, enclosed: bool) -> list[Token]:
    with scanner.budget:
        return _Tokenizer(scanner, enclosed).read()


class _Tokenizer:
    def __init__(self, scanner: Scanner, enclosed: bool) -> None:
        self.enclosed = enclosed
        self.scanner = scanner
        self.tokens: list[Token] = []
        self.command: SimpleCommand | None = None
        self.documents: list[tuple[Word, bool]] = []
        self.cases = 0

    def read(self) -> list[Token]:
        scanner, parentheses = self.scanner, 0
        while character := scanner.skip_blanks():
            if character not in ";&|\n()<>" or scanner.text.startswith(("<(", ">("), scanner.at):
                self._word()
            elif redirect := scanner.take(*_REDIRECTS):
                self._redirect("", redirect)
            elif arithmetic := scanner.arithmetic():
                self._current().words += [[("text", "((", False)], arithmetic]
            elif character == ")" and self.enclosed and not parentheses:
                scanner.at += 1
                break
            elif character == "(" and self.command and self.command.words:
                scanner.at += 1
                if not scanner.words_until(")") and len(self.command.words) == 1:
                    self.command.role, self.command = "function", None
            else:
                parentheses += (character == "(") - (character == ")")
                self._operator(scanner.take(*_OPERATORS))
        return self.tokens

    def _current(self) -> SimpleCommand:
        if not self.command:
            closes = self.tokens and self.tokens[-1] in (")", "}", "fi", "done", "esac")
            self.command = SimpleCommand(role="redirects" if closes else "command")
            self.tokens.append(self.command)
        return self.command

    def _operator(self, operator: str) -> None:
        self.command = None
        if operator == "\n":
            self._documents()
            last = self.tokens[-1] if self.tokens else "\n"
            if last in ("&&", "||", "|", "\n") or (isinstance(last, SimpleCommand) and last.role == "function"):
                return
        if operator.startswith((";;", ";&")):
            self.tokens.append(";;")
            self._pattern()
        else:
            self.tokens.append("|" if operator == "|&" else operator)

    def _word(self) -> None:
        scanner = self.scanner
        word = scanner.word()
        text = literal(word)
        if text.isdecimal() and scanner.peek() in ("<", ">"):
            self._redirect(text, scanner.take(*_REDIRECTS))
        elif self.command and not (text == "do" and self.command.role == "for" and len(self.command.words) < 3):
            self.command.words.append(word)
        elif text in _RESERVED or text == "esac":
            if self.command:  # `for name do` has no separator of its own.
                self._operator(";")
            self.cases -= text == "esac" and self.cases > 0
            self.tokens.append(text)
        elif text in _PREFIXES and not self._has_options():
            pass
        elif text in ("for", "select"):
            self._current().role = "for"
        elif text == "function":
            scanner.skip_blanks()
            self.tokens.append(SimpleCommand(scanner.word(), role="function"))
            scanner.skip_blanks()
            scanner.take("()", "( )")
        elif text == "case":
            scanner.skip_blanks()
            self.tokens.append(SimpleCommand(scanner.word(), role="case"))
            scanner.words_until("in")
            self.cases += 1
            self._pattern()
        else:
            self._current().words += [word, *(scanner.words_until("]]") if text == "[[" else ())]

    def _has_options(self) -> bool:
        return self.scanner.skip_blanks() == "-"

    def _pattern(self) -> None:
        scanner = self.scanner
        while scanner.skip_blanks() == "\n":
            scanner.at += 1
            self._documents()
        if self.cases and not scanner.text.startswith("esac", scanner.at):
            scanner.words_until(")")
            self.tokens.append("pattern)")

    def _redirect(self, descriptor: str, operator: str) -> None:
        self.scanner.skip_blanks()
        target = self.scanner.word()
        self._current().redirects.append((descriptor, operator, target))
        if operator in ("<<", "<<-"):
            self.documents.append((target, operator == "<<-"))

    def _documents(self) -> None:
        """Read the here-documents that this line announced, each into the place of its delimiter."""
        scanner = self.scanner
        for target, indented in self.documents:
            delimiter = "".join(value if kind == "text" else f"${value[0]}" for kind, value, _ in target if value)
            lines = []
            while scanner.peek():
                start, line = scanner.at, scanner.until("\n")
                bare = line.lstrip("\t") if indented else line
                if bare.removesuffix("\r") == delimiter:
                    break
                if bare.startswith(delimiter + ")") and self.enclosed:  # bash lets `EOF)` end both.
                    scanner.at = start + line.index(delimiter + ")") + len(delimiter)
                    break
                lines.append(bare + "\n")
            body = "".join(lines)
            target[:] = [("text", body, True)] if any(part[2] for part in target) else scanner.interpolated(body)
        self.documents.clear()
