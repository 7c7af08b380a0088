"""`doctor`: what is set up, what has been seen working, and what to do about the rest."""

from argparse import Namespace

from mandatemarshal.cli import output
from mandatemarshal.cli.command import DONE, HELD, Reply, command
from mandatemarshal.cli.output import from_home
from mandatemarshal.service import setup
from mandatemarshal.service.caller import Caller

_MARKS = {"ok": "✓", "note": "!", "wrong": "✗"}


@command("doctor", example="doctor")
def examine(caller: Caller, _: Namespace) -> Reply:
    """Find out what is set up, and what has been seen working.

    It looks for untrusted or disabled hooks, a moved interpreter, a missing or opened sandbox, and a model or effort
    that the host lacks. No model is called. Exit 3 if something is wrong.
    """
    diagnosis = setup.examine(caller)
    return Reply(diagnosis, lambda: _words(diagnosis), DONE if diagnosis.healthy else HELD)


def _words(diagnosis: setup.Diagnosis) -> str:
    rows = []
    for found in diagnosis.findings:
        rows.append((f"{_MARKS[found.state]} {found.subject}", found.message))
        rows += [("", found.remedy)] if found.remedy else []
    wrong = sum(found.state == "wrong" for found in diagnosis.findings)
    verdict = f"{wrong} {'thing is' if wrong == 1 else 'things are'} wrong." if wrong else "Nothing is wrong."
    return f"{from_home(output.table(rows))}\n\n{verdict}"
