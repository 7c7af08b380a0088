"""Reads one hook payload and prints the answer. A failure exits 0 too: both hosts run the tool after any other exit."""

import json
import sys

from mandatemarshal.service.sessions import hook_call

WAKE = 2
"""The exit code with which an `asyncRewake` hook starts a turn."""


def serve(host: str, agent: str | None = None, *, wake: bool = False) -> int:
    """Answer the payload on standard input, and return the exit code."""
    response = hook_call.respond(host, sys.stdin.buffer.read(hook_call.SIZE_LIMIT + 1), agent, wake=wake)
    if response.answer:
        print(json.dumps(response.answer), flush=True)
    if not response.wake_with:
        return 0
    sys.stderr.buffer.write(response.wake_with.encode(errors="replace") + b"\n")
    sys.stderr.flush()
    return WAKE
