"""`inbox`: what waits for the Owner, answered with one key at a terminal."""

import os
import sys
import termios
import tty
from argparse import Namespace

from mandatemarshal.base import clock, processes, text
from mandatemarshal.cli import main, output
from mandatemarshal.cli.command import DONE, Reply, argument, command
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.inbox import Answer, Item, waiting

_IN_THE_BACKGROUND = "It goes on in the background; `mandatemarshal status` follows it."


@command("inbox", argument("--list", action="store_true", help="only list, even at a terminal"), example="inbox")
def answer(caller: Caller, arguments: Namespace) -> Reply:
    """Answer what waits for the Owner: escalations, held runs, disputes, proposals, waiver requests and conventions.

    At a terminal one key answers an item and resumes its run. Where an answer takes a note, Shift asks for it first.
    """
    items = waiting(caller)
    if arguments.list or not (items and output.for_person(arguments.json) and os.isatty(0) and caller.owner):
        return Reply({"items": items}, lambda: "\n\n".join(map(_words, items)) or "Nothing waits for you.")
    for number, item in enumerate(items, 1):
        if item not in waiting(caller):
            continue
        print(f"\n[{number}/{len(items)}] {output.wrapped(_words(item))}\n")
        choices = {each.key: each for each in item.answers}
        labels = [f"[{each.key}] {text.one_line(each.label)}" for each in item.answers]
        hint = "  (Shift adds a note)" if any(_note_at(each) for each in item.answers) else ""
        key = _read_key("  ".join([*labels, "[s] skip", "[q] quit"]) + hint, {*choices, "s", "q"})
        if key.lower() == "q":
            break
        if chosen := choices.get(key.lower()):
            _carry_out(caller, item, chosen, with_note=key.isupper(), is_last=number == len(items))
    return Reply(None, str)


def _words(item: Item) -> str:
    where = f" in {item.project}" if item.project else ""
    heading = f"{item.kind.capitalize()}{where}" + (f", {clock.local(item.since)}" if item.since else "")
    deadline = [f"Answer by {clock.local(item.until)}"] if item.until else []
    return "\n  ".join(map(text.one_line, [heading, item.summary, *item.details, *deadline]))


def _read_key(question: str, allowed: set[str]) -> str:
    """Ask for one key. Keys typed before the question are thrown away, so that none answers an item unseen."""
    usual = termios.tcgetattr(0)
    try:
        tty.setcbreak(0, termios.TCSAFLUSH)
        print(question, end=" ", flush=True)
        while (key := os.read(0, 16).decode(errors="replace")).lower() not in allowed:
            if key in ("", "\x04"):
                return "q"
        return key
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, usual)
        print()


def _note_at(chosen: Answer) -> int | None:
    """Return where `--note` stands in an answer's command, if it takes one."""
    return next((index for index, word in enumerate(chosen.command) if word.partition("=")[0] == "--note"), None)


def _carry_out(caller: Caller, item: Item, chosen: Answer, *, with_note: bool, is_last: bool) -> None:
    words = list(chosen.command)
    if with_note and (at := _note_at(chosen)):
        print("Note: ", end="", flush=True)
        if note := sys.stdin.readline().strip():
            words[at : at + (1 if "=" in words[at] else 2)] = [f"--note={note}"]
    if item not in waiting(caller):
        print("That item changed while you were reading it, so nothing was done.")
    elif words[:2] in (["run", "resume"], ["queue", "resume"], ["queue", "run"]) and not is_last:
        processes.detach_ourselves(*words)
        print(_IN_THE_BACKGROUND)
    elif main.execute(words, quietly=bool(chosen.then)) == DONE and chosen.then:
        if is_last:
            main.execute(chosen.then)
        else:
            processes.detach_ourselves(*chosen.then)
            print(_IN_THE_BACKGROUND)
