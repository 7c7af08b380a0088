"""`init`: shows what a project needs, asks, and does it."""

import os
import sys
from argparse import BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mandatemarshal.base import text
from mandatemarshal.cli import output, progress
from mandatemarshal.cli.command import HELD, Reply, argument, command
from mandatemarshal.cli.install import change_rows
from mandatemarshal.cli.output import from_home
from mandatemarshal.service import setup
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.narrative import Line, Tone
from mandatemarshal.service.setup import POLICY_FILE, Plan, SetupRemark

_TONES: dict[str, Tone] = {"ok": "good", "note": "held", "wrong": "bad"}
_NEXT = """
New sessions here are governed, on each host that has the hooks. Try:
  mandatemarshal work "what should be true when it is done"
  mandatemarshal mandate set "No pushes today" --deny-action push --ttl 8h"""

_NOT_YET = "\nBefore you start `work`, see to the notes above."
ADOPT_MODELS = argument("--adopt-models", action="store_true", help="use the newer models that a host suggests")


@command(
    "init",
    argument("path", nargs="?", default=".", help="a path in the project; default: here"),
    argument("-y", "--yes", action="store_true", help="do not ask"),
    argument("--dry-run", action="store_true", help="show what would change, and stop"),
    argument("--check", action="append", metavar="CMD", help="try this in place of the checks found; repeatable"),
    argument("--no-checks", action="store_const", const=[], dest="check", help="try and keep no checks"),
    argument("--write", action="store_true", help=f"keep the checks in the repository's {POLICY_FILE}"),
    argument(
        "--pre-push", action=BooleanOptionalAction, help="add git's pre-push hook; default: if it is in .git/hooks"
    ),
    argument("--keep-tests", action="store_true", help="a change that breaks an existing test waits for you"),
    ADOPT_MODELS,
    example="init --yes",
    owner=True,
)
def init(caller: Caller, arguments: Namespace) -> Reply:
    """Set up this project and your hosts.

    It installs in each host that it finds, activates the project, tries its checks confined and keeps those that
    pass, and has each host fire a hook. No model is called, and no file of the worktree is written unless you ask.
    Exit 3: it was not agreed to, or a step needs you.
    """
    caller = caller.at(arguments.path)
    plan = setup.plan(
        caller,
        arguments.check,
        in_file=arguments.write,
        pre_push=arguments.pre_push,
        adopt_models=arguments.adopt_models,
        keep_tests=arguments.keep_tests,
    )
    unapplied = {"applied": False, "plan": plan}
    if arguments.dry_run:
        return Reply(unapplied, lambda: _plan_words(plan))
    changes = any((*plan.hosts.values(), plan.activates, plan.checks, plan.pre_push, plan.successors, plan.keeps_tests))
    asks = not arguments.yes and os.isatty(0) and (changes or plan.pre_push_if_agreed or plan.successors_if_agreed)
    if changes and not arguments.yes and not os.isatty(0):
        hold = {"code": "CONFIRMATION_REQUIRED", "message": "There is no terminal to ask at. Add --yes to agree."}
        return Reply(unapplied | {"hold": hold}, lambda: f"{_plan_words(plan)}\n\n{hold['message']}", HELD)
    watched = output.for_person(arguments.json)
    if asks or (changes and watched):
        print(text.printable(_plan_words(plan)), end="\n\n", file=sys.stderr)
    if asks:
        if not agrees("Go ahead?"):
            return Reply(unapplied, lambda: "Nothing was changed.", HELD)
        if plan.pre_push_if_agreed and agrees("Add the pre-push hook? It stops an agent's push from inside a script."):
            plan.pre_push, plan.pre_push_if_agreed = plan.pre_push_if_agreed, []
        if plan.successors_if_agreed and agrees("Adopt the newer models?", by_default=False):
            plan.successors, plan.successors_if_agreed = plan.successors_if_agreed, []
        if plan.offers_to_keep_tests:
            plan.keeps_tests = agrees("Should a change that breaks an existing test wait for you?", by_default=False)
            plan.offers_to_keep_tests = False
        print(file=sys.stderr)
    with _shown(watched) as on_step:
        steps = setup.carry_out(caller, plan, on_step)
    data = {"applied": True, "ready": all(step.state != "wrong" for step in steps), "plan": plan, "steps": steps}
    advice = _NEXT if setup.can_start_work(steps) else _NOT_YET
    if data["ready"]:
        return Reply(data, lambda: advice)
    return Reply(data, lambda: f"\nAll but what is marked ✗ is set up.\n{advice}", HELD)


def _plan_words(plan: Plan) -> str:
    rows: list[tuple[str, str]] = []
    for host, changes in plan.hosts.items():
        lines = [f"{action} {what}" for action, what in change_rows(changes)] or ["already installed"]
        rows += [("" if number else host, line) for number, line in enumerate(lines)]
    rows += [("hosts", "found none")] if not plan.hosts else []
    rows.append(("project", "activate: agents' pushes will need a review" if plan.activates else "already active"))
    rows += [("git", change) for change in plan.pre_push]
    rows += [("git", f"if you agree to it: {change}") for change in plan.pre_push_if_agreed]
    rows += [("models", f"use {successor}") for successor in plan.successors]
    rows += [("models", f"if you agree to it: use {successor}") for successor in plan.successors_if_agreed]
    rows += [(remark.subject, remark.message) for remark in plan.left_out]
    where = POLICY_FILE if plan.keeps_checks_in == "file" else "a contract"
    rows += [("check", f"try `{line}`, and keep it in {where} if it passes") for line in plan.checks]
    rows += [("check", f"try `{line}`") for line in plan.standing_checks]
    rows += [("checks", "none; name one with --check CMD")] if not (plan.checks or plan.standing_checks) else []
    keeping = "leave a change that breaks an existing test to you"
    rows += [("tests", keeping)] if plan.keeps_tests else []
    rows += [("tests", f"if you agree to it, or with --keep-tests: {keeping}")] if plan.offers_to_keep_tests else []
    rows += [("proof", "start each host, without calling a model, to see a hook fire")] if plan.hosts else []
    return from_home(f"For {plan.project}:\n" + "\n".join(f"  {line}" for line in output.table(rows).split("\n")))


def agrees(question: str, *, by_default: bool = True) -> bool:
    """Ask a question. Enter gives the default, and the end of the input is a no."""
    while True:
        print(f"{question} [{'Y/n' if by_default else 'y/N'}] ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        answer = line.strip().lower()
        if not answer:
            return by_default and bool(line)
        if answer in ("y", "yes", "n", "no"):
            return answer.startswith("y")


@contextmanager
def _shown(watched: bool) -> Iterator[Callable[[SetupRemark | str], None]]:
    if not watched:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    console = Console()
    with console.status("") as status:

        def on_step(step: SetupRemark | str) -> None:
            status.update(Text(text.one_line(step) if isinstance(step, str) else "", style="dim"))
            if isinstance(step, SetupRemark):
                words = from_home("\n".join(filter(None, (step.message, step.remedy))))
                progress.show(Line(words, _TONES[step.state]), console)

        yield on_step
