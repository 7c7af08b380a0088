"""Arranges tokens into blocks with tree-sitter's grammar of bash (M5).

The grammar sees an outline of the script, in which each simple command is one plain word. What it cannot make sense of
is kept as a flat run of commands, so a syntax error hides nothing that a shell would have run before meeting it.
"""

import sys
from functools import cache

from mandatemarshal.actions.limits import COMMAND, Budget
from mandatemarshal.actions.shell.tokens import Command, Token
from mandatemarshal.base.fast_typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_SEPARATORS = frozenset((";", "\n", "&", "&&", "||", "|"))
_OUTLINE = {
    "command": "c",
    "redirects": ">c",
    "for": "for c in c",
    "case": "case c in",
    "function": "function c",
    "pattern)": "c)",
    "|": "||",  # It nests alike, and the grammar reads a list in linear time.
}
_BLOCKS = {
    "subshell": "subshell",
    "compound_statement": "group",
    "function_definition": "function",
    "for_statement": "for",
    "if_statement": "branch",
    "elif_clause": "branch",
    "else_clause": "branch",
    "while_statement": "branch",
    "case_statement": "group",
    "case_item": "branch",
}


class Block:
    """Commands that run together: a `subshell`, `group`, `function`, `for` loop, or `branch` that may not be taken."""

    __slots__ = ("items", "kind", "redirects")

    def __init__(self, kind: str, items: "list[Item]") -> None:
        self.kind = kind
        self.items = items
        self.redirects = Command().redirects


Item = Block | Command | str


def arrange(tokens: list[Token], budget: Budget) -> list[Item]:
    if all(token in _SEPARATORS if isinstance(token, str) else token.role == "command" for token in tokens):
        return list(tokens)  # Nothing nests, as in most lines, which are spared loading the grammar.
    budget.spend(COMMAND // 10 * len(tokens))
    outline, starts = bytearray(), {}
    for token in tokens:
        starts[len(outline)] = token
        name = token if isinstance(token, str) else token.role
        outline += _OUTLINE.get(name, name).encode() + b" "
    return _items(_parser().parse(bytes(outline)).root_node, starts, budget)


def _items(parent: "Node", starts: dict[int, Token], budget: Budget) -> list[Item]:
    items: list[Item] = []
    waiting = parent.children[::-1]
    while waiting:
        node = waiting.pop()
        if kind := _BLOCKS.get(node.type):
            with budget:
                _append(items, Block(kind, _items(node, starts, budget)))
        elif node.child_count:
            waiting += node.children[::-1]
        elif not node.is_missing and (token := starts.pop(node.start_byte, None)):
            if isinstance(token, str):
                items.append(token if token in _SEPARATORS else ";")
            elif token.role == "redirects" and not token.words and items and isinstance(items[-1], Block):
                items[-1].redirects = token.redirects
            else:
                _append(items, token)
    return items


def _append(items: list[Item], statement: Block | Command) -> None:
    if items and not isinstance(items[-1], str):  # A line break has no node.
        items.append(";")
    items.append(statement)


@cache
def _parser() -> "Parser":
    core, bash = _compiled("tree_sitter"), _compiled("tree_sitter_bash")
    parser: Parser = core.Parser(core.Language(bash.language()))
    return parser


def _compiled(package: str) -> Any:
    """A package's extension module alone: its `__init__` imports more than a hook has time for."""
    from importlib.machinery import PathFinder

    name = f"{package}._binding"
    if name not in sys.modules:
        home = PathFinder.find_spec(package)
        spec: Any = home and PathFinder.find_spec(name, home.submodule_search_locations)
        if not spec:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = spec.loader.create_module(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]
