"""`doctor`: what is set up, what has been seen working, and what to do about the rest."""

import os
import sys
from argparse import Namespace

from mandatemarshal.base import text
from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Reply, command
from mandatemarshal.cli.init import ADOPT_MODELS, agrees
from mandatemarshal.cli.output import from_home
from mandatemarshal.service import setup
from mandatemarshal.service.caller import Caller

_MARKS = {"ok": "✓", "note": "!", "wrong": "✗"}


@command("doctor", ADOPT_MODELS, example="doctor")
def examine(caller: Caller, arguments: Namespace) -> Reply:
    """Find out what is set up, and what has been seen working.

    It looks for untrusted or disabled hooks, a moved interpreter, a missing or opened sandbox, a host that is too old
    or not logged in, and a model that the host lacks or has replaced. No model is called.
    Exit 3 if something is wrong.
    """
    diagnosis = setup.examine(caller)
    if arguments.adopt_models or _wants_successors(caller, diagnosis, arguments):
        adopted = setup.adopt_models(caller)
        diagnosis = setup.examine(caller)
        diagnosis.findings[:0] = [setup.SetupRemark(it.host, "ok", f"adopted {it}") for it in adopted]
    return Reply(diagnosis, lambda: _words(diagnosis), DONE if diagnosis.healthy else HELD)


def _wants_successors(caller: Caller, diagnosis: setup.Diagnosis, arguments: Namespace) -> bool:
    """Offer an Owner at a terminal the newer models that a host suggests."""
    if not (diagnosis.successors and caller.owner and os.isatty(0) and output.for_person(arguments.json)):
        return False
    for successor in diagnosis.successors:
        print(text.one_line(f"{successor.host} suggests {successor}."), file=sys.stderr)
    return agrees("Adopt the newer models?", by_default=False)


def _words(diagnosis: setup.Diagnosis) -> str:
    rows = []
    for found in diagnosis.findings:
        rows.append((f"{_MARKS[found.state]} {found.subject}", found.message))
        rows += [("", found.remedy)] if found.remedy else []
    wrong = sum(found.state == "wrong" for found in diagnosis.findings)
    verdict = f"{wrong} {'thing is' if wrong == 1 else 'things are'} wrong." if wrong else "Nothing is wrong."
    return f"{from_home(output.table(rows))}\n\n{verdict}"
