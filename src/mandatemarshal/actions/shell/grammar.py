"""Arranges tokens into nested blocks, by the reserved words and brackets that open and close them.

A word that closes nothing is dropped, and a block that is never closed runs to the end of the script. So a syntax error
hides nothing that a shell would have run before meeting it.
"""

from mandatemarshal.actions.limits import COMMAND, MAX_DEPTH, ParseBudget, Unreadable
from mandatemarshal.actions.shell.tokens import SimpleCommand, Token

_SEPARATORS = frozenset((";", "\n", "&", "&&", "||", "|"))
_OPENERS = {
    # The kind of block that each word opens, and the word that closes it.
    "(": ("subshell", ")"),
    "{": ("group", "}"),
    "if": ("branch", "fi"),
    "while": ("branch", "done"),
    "until": ("branch", "done"),
    "for": ("for", "done"),
    "case": ("group", "esac"),
    "pattern)": ("branch", ";;"),
    "elif": ("branch", "the next clause"),
    "else": ("branch", "the next clause"),
    "function": ("function", "its body's end"),
}


class Block:
    """Commands that run together: a `subshell`, `group`, `function`, `for` loop, or `branch` that may not be taken."""

    __slots__ = ("closer", "items", "kind", "redirects")

    def __init__(self, kind: str, closer: str) -> None:
        self.kind = kind
        self.closer = closer
        self.items: list[Item] = []
        self.redirects = SimpleCommand().redirects

    def add(self, statement: "Block | SimpleCommand") -> None:
        if self.items and not isinstance(self.items[-1], str):
            self.items.append(";")
        self.items.append(statement)


Item = Block | SimpleCommand | str


def arrange(tokens: list[Token], budget: ParseBudget) -> list[Item]:
    """The script's top-level statements, with the separators between them."""
    budget.spend(COMMAND // 10 * len(tokens))
    stack = [Block("group", "")]
    for token in tokens:
        word = token if isinstance(token, str) else token.role
        if word in ("elif", "else") and stack[-1].closer == "the next clause":
            stack.pop()
        if word in _OPENERS:
            stack[-1].add(block := Block(*_OPENERS[word]))
            stack.append(block)
            if len(stack) > MAX_DEPTH:
                raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")
        if isinstance(token, SimpleCommand):
            _add_command(stack[-1], token)
            if stack[-1].kind == "function" and word == "command":  # A body with no braces: `f() [[ -e x ]]`.
                stack.pop()
        elif word in _SEPARATORS:
            stack[-1].items.append(word)
        elif word not in _OPENERS:
            _close(stack, word)
    for block in stack:
        if block.kind == "function":  # Its end was not found, so what follows its start may not be part of it.
            block.kind = "branch"
    return stack[0].items


def _add_command(block: Block, command: SimpleCommand) -> None:
    last = block.items[-1] if block.items else None
    if command.role == "redirects" and not command.words and isinstance(last, Block):
        last.redirects = command.redirects
    else:
        block.add(command)


def _close(stack: list[Block], word: str) -> None:
    """End the innermost block that this word closes, with all inside it, and the function whose body it is."""
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].closer == word:
            del stack[depth - 1 if stack[depth - 1].kind == "function" else depth :]
            return
