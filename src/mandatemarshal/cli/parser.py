"""Builds the argument parser from the declared commands, importing only the group that was asked for."""

import argparse
import importlib
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, NoReturn

from mandatemarshal import __version__
from mandatemarshal.base import text
from mandatemarshal.cli.command import Argument, Command


class Group(NamedTuple):
    modules: str
    """Where its commands are declared. They are imported in this order, until the one asked for is found."""
    summary: str
    default: str | None = None
    """The subcommand that runs when the next word names none."""


GROUPS = {
    "work": Group("work", "take an objective to a reviewed result"),
    "queue": Group("queue", "leave a list of tasks, and find reviewed branches"),
    "review": Group("review", "verify and review the changes already made"),
    "demo": Group("demo", "watch the whole story, with scripted agents"),
    "init": Group("init", "set up this project and your hosts"),
    "status": Group("status", "see every run, rule and wait at a glance"),
    "inbox": Group("inbox", "answer what waits for the Owner"),
    "mandate": Group("mandate", "give every session a standing order"),
    "contract": Group("contract", "keep a permanent rule for this project"),
    "preflight": Group("preflight", "ask whether a public action may go ahead"),
    "explain": Group("preflight", "see how a shell command would be judged"),
    "gate": Group("gate", "ask whether a commit may leave the machine", default="check"),
    "attest": Group("gate", "sign a commit's review into git notes"),
    "synthesis": Group(
        "synthesis_files synthesis_records synthesis_seats synthesis_owner",
        "settle a design question and keep the dissent",
    ),
    "run": Group("capture run_views run_steps run_owner checkout", "inspect a run, or take it one step at a time"),
    "activation": Group("activation", "turn governed runs on or off for a project", default="status"),
    "install": Group("install", "add the hooks, tools and skills to a host"),
    "uninstall": Group("install", "take them out again", default="all"),
    "doctor": Group("doctor", "find out what is set up and what has been seen working"),
    "team": Group("team", "share mandates between machines through PostgreSQL"),
    "agent": Group("agent", "name the agent in this worktree"),
    "owner": Group("owner", "act as the Owner from a script"),
    "mcp": Group("mcp", "serve the tools over MCP", default="serve"),
    "hook": Group("hook", "answer one hook of a host"),
    "gc": Group("gc", "remove old snapshots and private objects"),
    "completion": Group("completion", "print a shell's completion script"),
}


class _RedactingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Report a usage error with any password blanked. One that was typed unescaped can have any shape (T5)."""
        message = re.sub(r"(?s):(?!//)(?=\S).*@", ":[redacted]@", message)
        message = re.sub(r"(?is)(password\s*=).*?(?= \(choose from |; (see|put) |\Z)", r"\1[redacted]", message)
        super().error(text.redact(message))


def commands(group: str) -> Iterator[Command]:
    for name in GROUPS[group].modules.split():
        members = vars(importlib.import_module(f"mandatemarshal.cli.{name}"))
        declared = [*members.get("COMMANDS", ()), *members.values()]  # The list holds those that are made in a loop.
        yield from (found for found in declared if isinstance(found, Command) and found.name.split()[0] == group)


def parse(words: list[str]) -> argparse.Namespace:
    """Parse a command line. The chosen `Command` is the result's `declared`."""
    if words[:1] == ["--json"] and len(words) > 1:
        arguments = parse(words[1:])
        arguments.json = True
        return arguments
    if words[:1] == ["help"]:
        return parse([*words[1:], "--help"])
    if not words or words[0] not in GROUPS:
        root = build([], listing=GROUPS)
        _suggest(root, words[:1], GROUPS)
        return root.parse_args(words or ["--help"])
    for found in commands(words[0]):
        if found.name in (words[0], " ".join(words[:2])):
            arguments, extra = (root := build([found])).parse_known_args(words)
            if extra:
                hint = "see its --help" if extra[0].startswith("-") else "put text that has spaces in quotes"
                root.error(f"`{found.name}` does not take {text.one_line(' '.join(extra))}; {hint}")
            return arguments
    default = GROUPS[words[0]].default
    if default and words[1:2] not in (["-h"], ["--help"]):
        return parse([words[0], default, *words[1:]])
    root, actions = build(commands(words[0])), [found.name.partition(" ")[2] for found in commands(words[0])]
    _suggest(root, words[1:2], actions)
    if not words[1:]:
        root.error(f"`{words[0]}` needs one of: {', '.join(actions)}")
    return root.parse_args(words)


def _suggest(root: argparse.ArgumentParser, typed: list[str], known: Iterable[str]) -> None:
    import difflib

    if typed and not typed[0].startswith("-") and (near := difflib.get_close_matches(typed[0], list(known), 1)):
        root.error(f"there is no `{text.one_line(typed[0])}`; did you mean `{near[0]}`?")


def build(
    declared: Iterable[Command],
    listing: Iterable[str] = (),
    on_argument: Callable[[Argument, argparse.Action], None] = lambda *_: None,
) -> argparse.ArgumentParser:
    """Build a parser for these commands. The groups in `listing` appear by name alone."""
    root = _RedactingParser(
        prog="mandatemarshal",
        description="Agents work freely. Nothing counts as done until it kept your rules and passed a fresh review.",
        epilog="Try `mandatemarshal demo`. Every command has --help, with an example.",
    )
    root.add_argument("-v", "--version", action="version", version=__version__)
    groups = root.add_subparsers(metavar="COMMAND", required=True)
    for name in listing:
        groups.add_parser(name, help=GROUPS[name].summary)
    branches = {}
    for found in declared:
        name, _, action = found.name.partition(" ")
        if action and name not in branches:
            group = GROUPS[name]
            usual = f"The default action is `{group.default}`. " if group.default else ""
            usual += f"For example: mandatemarshal {found.example}"
            branch = groups.add_parser(name, help=group.summary, description=text.sentence(group.summary), epilog=usual)
            branches[name] = branch.add_subparsers(metavar="ACTION", required=True)
        summary, _, rest = (found.handler.__doc__ or "").partition("\n")
        summary += " (Owner only)" if found.owner else ""
        paragraphs = summary, *rest.split("\n\n")
        parser = (branches[name] if action else groups).add_parser(
            action or name,
            help=summary,
            description="\n\n".join(textwrap.fill(" ".join(part.split()), 78) for part in paragraphs if part),
            epilog=f"example:\n  mandatemarshal {found.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        for argument in found.arguments:
            on_argument(argument, parser.add_argument(*argument.names, **argument.options))
        parser.add_argument("--json", action="store_true", help="print JSON, even at a terminal")
        parser.set_defaults(declared=found)
    return root
