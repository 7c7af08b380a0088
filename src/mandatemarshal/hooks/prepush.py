"""Reads what git gives its pre-push hook, and prints any caution. A push that may not go out raises a `Refusal`."""

import sys

from mandatemarshal.base import text
from mandatemarshal.service.sessions import pushing


def answer(destination: str, *, owner_too: bool) -> None:
    if caution := pushing.judge(destination, sys.stdin.buffer.read(), owner_too=owner_too):
        print(text.one_line(caution), file=sys.stderr)
