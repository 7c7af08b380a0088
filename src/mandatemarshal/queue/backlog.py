"""Reads a backlog: a Markdown or TOML file of tasks."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import msgspec

from mandatemarshal.actions.limits import ParseBudget, Unreadable
from mandatemarshal.actions.shell import tokens as shell
from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document, Filled

if TYPE_CHECKING:
    from markdown_it.token import Token

INVALID = "QUEUE_FILE_INVALID"
LINE_LIMIT = 30_000
"""Lines of Markdown. A megabyte of very short ones would take seconds to parse."""

_TABLE = r"""(?im)^[ \t]*\[\[[ \t]*["']?task["']?[ \t]*\]\]"""
_FRONT_MATTER = r"\A(---|\+\+\+)[ \t]*\n[\w-]+ ?[:=](?s:.*?)\n\1[ \t]*\n"
_BULLET = r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)"
_BOX = r"\[([ xX✓✔-]?)\](?![(\[:])\s*"
_FIELD = rf"(?i)(?:{_BULLET}|\s*)([*_`]{{0,2}})(name|after|depends on|owns?|checks?)(?:\1\s?:|\s?:\1)(?=\s|$|\w)(.*)"
_FIELD_NAMES = {"depends on": "after", "owns": "own", "checks": "check"}
_REMARK = (
    r"(?i:[ ,:(—-]+(?:must|should|(?:has|needs) to|still|all|is|be|stays?"
    r"|pass(?:es)?|succeeds?|works?|green|exits? (?:with )?0))*\)?\.?"
)
"""Words that only say that a quoted check passes. Others could be part of the command, or ask more than it checks."""
_QUOTED = r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|'([^']+)'"
_ENDS_NO_LIST = (";;", "&", "(", "{", "then", "else", "do", "pattern)")
_ENDS_BLOCK = ("}", ")", "fi", "done")
_JUMPS = ("exit", "return", "break", "continue", "false")
_NOTHING = ("none", "nothing", "n/a", "-", "—")


class TaskDraft(Document):
    """A task as someone wrote it."""

    objective: Filled
    name: str | None = None
    after: list[str] = []
    own: list[str] = []
    check: list[str] = []


class BacklogEntry(msgspec.Struct):
    """A draft with its place in a file."""

    draft: TaskDraft
    where: str = ""
    """The file and line, for a refusal."""
    ticked: bool = False
    """Whether the file marks it as done. It is not added, and tasks that follow it need not wait."""

    @contextmanager
    def naming_its_line(self) -> Iterator[None]:
        """Put the file and line in front of any refusal."""
        try:
            yield
        except Refusal as refusal:
            if not self.where:
                raise
            raise Refusal(refusal.code, f"{self.where}: {refusal.cause}", refusal.next_step) from None


class _Tables(Document):
    task: list[dict[str, Any]] = []


def read(source: str) -> list[BacklogEntry]:
    """The tasks of a file, or of standard input for `-`."""
    content, name = documents.read(source), "the backlog" if source == "-" else source
    try:
        words = re.sub(r"\r\n?", "\n", documents.decode(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(INVALID, f"{name} is not UTF-8 at line {line}", "Save it as UTF-8.") from error
    suffix = source.lower().rpartition(".")[2]
    is_toml = suffix in ("toml", "json") or (suffix not in ("md", "markdown") and re.search(_TABLE, words))
    entries = _from_toml(content, words, name) if is_toml else _from_markdown(words, name)
    if not entries:
        shapes = "a [[task]] table" if is_toml else "a `## ` section, or a list item such as `- [ ] Fix the parser`"
        raise Refusal(INVALID, f"{name} holds no task", f"Write each as {shapes}.")
    return entries


def _from_toml(content: bytes, words: str, name: str) -> list[BacklogEntry]:
    tables = documents.convert(documents.parse(content, name, INVALID), _Tables, name, INVALID).task
    lines = [number for number, line in enumerate(words.split("\n"), 1) if re.match(_TABLE, line)]
    if len(lines) == len(tables):
        places = [f"{name}, line {line}" for line in lines]
    else:  # The tables are inline, or a string quotes a header.
        places = [f"{name}, task {number}" for number in range(1, len(tables) + 1)]
    return [
        BacklogEntry(documents.convert(table, TaskDraft, where, INVALID), where)
        for table, where in zip(tables, places, strict=True)
    ]


def _from_markdown(words: str, name: str) -> list[BacklogEntry]:
    from markdown_it import MarkdownIt

    if words.count("\n") > LINE_LIMIT:
        raise Refusal("INPUT_TOO_LARGE", f"{name} is over the limit of {LINE_LIMIT:,} lines", "Split the list.")
    words = re.sub(_FRONT_MATTER, lambda found: "\n" * found[0].count("\n"), words)
    words = words.replace("\xa0", " ")  # Text from a web page has these in place of spaces.
    if control := re.search(r"[\0-\x08\x0e-\x1f]", words):  # In front of a heading, it would hide that task.
        line = words.count("\n", 0, control.start()) + 1
        raise Refusal(INVALID, f"{name}, line {line} holds the control character {control[0]!a}", "Take it out.")
    # Without "lheading", a rule straight under a line of text does not turn that line into a section.
    tokens = MarkdownIt("commonmark").disable(["inline", "reference", "lheading"]).parse(words)
    page = _Page(name, words.split("\n"), tokens)
    return list(page.sections()) or list(page.items())


class _Page:
    """A Markdown file's lines, and what the parser made of them."""

    def __init__(self, name: str, lines: list[str], tokens: Sequence["Token"]) -> None:
        self.name, self.lines, self.tokens = name, lines, tokens
        self.prose = {number for token in tokens if token.type == "inline" for number in _span(token)}
        self.fences = {_span(token).start: token for token in tokens if token.type == "fence"}

    def sections(self) -> Iterator[BacklogEntry]:
        for number in sorted(self.prose):
            if re.match(r"##[^#\s]", self.lines[number]):
                raise self._invalid(number, "is not a Markdown heading", "Put a space after the ##.")
        headings = [
            (token, self.tokens[index + 1].content)
            for index, token in enumerate(self.tokens)
            if token.type == "heading_open" and token.level == 0 and token.tag in ("h1", "h2")
        ]
        ends = [_span(token).start for token, _ in headings[1:]] + [len(self.lines)]
        for (token, title), end in zip(headings, ends, strict=False):
            if token.tag == "h2":
                body = range(_span(token).stop, end)
                entry = self._entry(_span(token).start, title, body, gap="\n\n")
                written = [self.lines[number] for number in body if self.lines[number].strip()]
                if written and all(re.match(rf"{_BULLET}\[[xX]\]", line) for line in written):
                    entry.ticked = True  # A section such as "Done".
                yield entry

    def items(self) -> Iterator[BacklogEntry]:
        for number in sorted(self.prose):
            if re.match(r"[-*+]\[[ xX]?\]|[•\u2013—] ", self.lines[number]):
                raise self._invalid(number, "is not a Markdown list item", "Begin it with a hyphen and a space.")
        for token in self.tokens:
            if token.type == "list_item_open" and token.level == 1:
                first, *body = _span(token)
                title = re.sub(f"^{_BULLET}", "", self.lines[first])
                if re.fullmatch(f"(?:{_BOX})?", title.strip()) and not any(self.lines[each].strip() for each in body):
                    continue
                if re.fullmatch(_FIELD, title) and title.lower().startswith(("after", "own", "check:")):
                    raise self._invalid(first, "is a field, and not a task", "Indent it under its task.")
                yield self._entry(first, title, body, gap="\n")

    def _entry(self, first: int, title: str, body: Sequence[int], gap: str) -> BacklogEntry:
        box = re.match(_BOX, title)
        title = title[box.end() if box else 0 :].strip()
        struck = re.fullmatch(r"~~(.+)~~", title)
        ticked = bool(struck or (box and box[1].strip()))
        fields: dict[str, list[str]] = {"name": [], "after": [], "own": [], "check": []}
        kept, taken_until = [], 0
        for number in body:
            if number < taken_until:
                continue
            found = re.fullmatch(_FIELD, self.lines[number]) if number in self.prose else None
            if found is None:
                kept.append(self.lines[number])
                continue
            field = _FIELD_NAMES.get(found[2].lower(), found[2].lower())
            values = [found[3]]
            if not found[3].strip():
                values, taken_until = self._values_below(field, number, body[-1])
            parts = [part for value in values for part in _parts(field, value.strip())]
            if field == "check" and any(re.match("`[^`]", part) for part in parts):
                next_step = "Put all of it between backticks, and nothing after them. Only its exit code counts."
                raise self._invalid(number, "has more than a command in a check", next_step)
            fields[field] += parts
        if len(fields["name"]) > 1:
            raise self._invalid(first, "begins a task with two names", "Keep one `name:` line.")
        rest = textwrap.dedent("\n".join(line.rstrip() for line in kept)).strip("\n")
        rest = re.sub(r"(?:\A|\n+)(?:-{3,}|\*{3,}|_{3,})\Z", "", rest)  # A rule between two sections.
        objective = f"{struck[1] if struck else title}{gap}{rest}".strip()
        draft = TaskDraft(objective, next(iter(fields["name"]), None), fields["after"], fields["own"], fields["check"])
        return BacklogEntry(draft, f"{self.name}, line {first + 1}", ticked)

    def _values_below(self, field: str, at: int, last: int) -> tuple[list[str], int]:
        """The list or code block under a field that has no value on its own line, and the line after it."""
        number = next((each for each in range(at + 1, last + 1) if self.lines[each].strip()), last + 1)
        if number <= last and (fence := self.fences.get(number)):
            lines = fence.content.strip().split("\n")
            try:
                return [_strict_script(lines)] if field == "check" and len(lines) > 1 else lines, _span(fence).stop
            except Unreadable:
                raise self._invalid(number, "has too large a block of checks", "Put it in a script.") from None
        depth = _indent(self.lines[at]) + bool(re.match(_BULLET, self.lines[at]))
        values = []
        while number <= last and (bullet := re.match(_BULLET, line := self.lines[number])) and _indent(line) >= depth:
            if re.fullmatch(_FIELD, line):
                break
            values.append(line[bullet.end() :])
            number += 1
        return values, number

    def _invalid(self, number: int, fault: str, next_step: str) -> Refusal:
        return Refusal(INVALID, f"{self.name}, line {number + 1} {fault}", next_step)


def _strict_script(lines: list[str]) -> str:
    """Join commands into a script that fails with the first that does. `set -e` misses `! a`, and `a` in `a && b`."""
    script, statement, budget = ["set -e"], "", ParseBudget(sum(map(len, lines)))
    last = shell.SimpleCommand()
    for line in lines[:-1]:
        script.append(line)
        statement += line + "\n"
        if (tokens := _tokens_if_whole(statement, budget)) is None:
            continue
        last = next((each for each in reversed(tokens) if isinstance(each, shell.SimpleCommand) and each.words), last)
        may_hide = "&&" in tokens or re.match(r"\s*!\s", statement) or (tokens and tokens[0] in _ENDS_BLOCK)
        if may_hide and tokens[-1] not in _ENDS_NO_LIST and last.role != "for" and not _is_guard(tokens, last):
            script.append("test $? = 0")
        statement = ""
    return "\n".join([*script, lines[-1]])


def _is_guard(tokens: list[shell.Token], last: shell.SimpleCommand) -> bool:
    """Whether a list is like `grep TODO src && exit 1`, whose first half is meant to fail."""
    return "||" not in tokens and any(shell.literal(word) in _JUMPS for word in last.words[:1])


def _tokens_if_whole(statement: str, budget: ParseBudget) -> list[shell.Token] | None:
    """The tokens of these lines. None if the next would go on with them, as in a quotation or a here-document."""
    budget.spend(len(statement))
    match shell.tokenize(f"{statement}done", budget):  # A reserved word is one only where a command starts.
        case ["done"]:
            return []
        case [*tokens, "\n", "done"]:
            return tokens
    return None


def _parts(field: str, value: str) -> list[str]:
    """The values on one field's line. A command is never split, unless each is in backticks."""
    if not value or value.lower() in _NOTHING:
        return []
    if field == "check":
        is_quoted = re.fullmatch(rf"`[^`]+`(?:(?:[,; ]|and)+`[^`]+`)*{_REMARK}", value)
        return re.findall(r"`([^`]+)`", value) if is_quoted else [value]
    if re.fullmatch(rf"\[?(?:(?:{_QUOTED})(?:[,;. ]|and)*)+\]?", value):
        return ["".join(groups) for groups in re.findall(_QUOTED, value)]
    if field == "name":
        return [value]
    if field == "own":  # A space also separates paths, where the one before it is plainly complete.
        value = re.sub(r"([/*]|\.\w+) +(?:and +)?", r"\1,", value)
    return [part.strip().strip("`") for part in re.split(r"[,;]", value) if part.strip()]


def _span(token: "Token") -> range:
    return range(*(token.map or (0, 0)))


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())
