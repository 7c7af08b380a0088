"""The programs whose output can be told without running them."""

import os
import re

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.findings import absolute
from mandatemarshal.actions.options import parse
from mandatemarshal.actions.placeholders import unescape


def follow(call: Call) -> str:
    if call.program == "echo":
        return _echo(call.arguments)
    if call.program == "printf":
        return printf(call)
    options = parse(call.arguments, "p|tmpdir?")
    only = options.operands[0] if len(options.operands) == 1 else UNKNOWN
    match call.program:
        case "cat":
            contents = [call.read(path) for path in options.operands or ["-"]]
            call.shell.budget.spend(sum(map(len, contents)))
            return "".join(contents)
        case "pwd":
            return call.folder or UNKNOWN
        case "which":
            return only
        case "realpath":
            return absolute(only, call.folder) or UNKNOWN
        case "dirname" | "basename" if UNKNOWN not in (path := placeholders.plain(only).rstrip("/")):
            return (os.path.dirname(path) or ".") if call.program == "dirname" else os.path.basename(path)
        case "mktemp" if not options.operands and not options.has("tmpdir"):  # Numbered, to tell two of them apart.
            return f"{call.environment.get('TMPDIR', '/tmp')}/tmp.{UNKNOWN}{len(call.findings.commands)}"
        case "true" | ":":
            return ""
    return UNKNOWN


def _echo(arguments: list[str]) -> str:
    first = "".join(arguments[:1])
    flags = first if first.startswith("-") and first[1:] and not first[1:].strip("neE") else ""
    text = " ".join(arguments[bool(flags) :])
    return (unescape(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def printf(call: Call) -> str:
    template, *values = call.arguments[call.arguments[:1] == ["--"] :] or [""]
    template = unescape(template)
    values.reverse()

    def fill(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        value = values.pop() if values else ""
        return unescape(value) if found[0] == "%b" else value if found[0] in ("%s", "%d") else UNKNOWN

    rounds = []
    while True:  # The template is used again for as long as it takes up values.
        call.shell.budget.spend(10 * len(template))
        left = len(values)
        rounds.append(re.sub(r"%[-+ #.\d]{0,9}[%a-zA-Z]", fill, template))
        if len(values) in (0, left):
            return "".join(rounds)
