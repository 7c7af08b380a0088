"""Stands between a client that has no hooks and another stdio server, and asks the guard about each tool call.

Whatever is not a call that the guard stops goes through as the bytes that came. The SDK is not involved, so any
version of the protocol passes.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from mandatemarshal.base import identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.preflight import ProxiedSession

_MODERN = "io.modelcontextprotocol/protocolVersion"
_MESSAGE_LIMIT = 64_000_000

_DRAIN_SECONDS = 1
"""Seconds to go on relaying for a dead server, whose own children may keep its output open."""


def relay(command: Sequence[str], agent: str | None) -> int:
    """Run the server until it ends, and return its exit code."""
    pipe = subprocess.PIPE
    try:
        server = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=identity.child_environment())
    except OSError as error:
        raise Refusal("SERVER_UNAVAILABLE", f"{command[0]} cannot be started: {error.strerror}") from error
    assert server.stdin and server.stdout
    os.environ.setdefault("AI_AGENT", "mcp")
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: server.send_signal(number))
    client = _Client()
    answers = threading.Thread(target=client.copy, args=(server.stdout,), daemon=True)
    answers.start()
    threading.Thread(
        target=_forward, args=(client, server.stdin, ProxiedSession(Caller(agent=agent))), daemon=True
    ).start()
    code = server.wait()
    while answers.is_alive():
        before = client.lines
        answers.join(_DRAIN_SECONDS)
        if client.lines == before and not client.writing.locked():
            break
    return 128 - code if code < 0 else code


class _Client:
    """Writes to the client. Our own answers go between the server's lines, never into one."""

    def __init__(self) -> None:
        self.writing = threading.Lock()
        self.lines = 0
        self.advice: dict[str, str] = {}
        """The words to add to the answer to each public action, by its request's id as JSON."""

    def copy(self, source: IO[bytes]) -> None:
        for line in source:
            self.send(self._with_advice(line) if self.advice else line)

    def _with_advice(self, line: bytes) -> bytes:
        """Add the waiting advice to the results in this line. A line that takes none stays byte for byte."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return line
        added = False
        for each in message if isinstance(message, list) else [message]:
            if isinstance(each, dict) and "method" not in each:
                advice = self.advice.pop(json.dumps(each.get("id")), None)
                match each:
                    case {"result": {"content": list(content)}} if advice:
                        content.append({"type": "text", "text": advice})
                        added = True
        return json.dumps(message).encode() + b"\n" if added else line

    def send(self, line: bytes) -> None:
        with self.writing, suppress(BrokenPipeError):
            unsent = memoryview(line)
            while unsent:
                unsent = unsent[os.write(1, unsent) :]
            self.lines += 1


def _forward(client: _Client, server: IO[bytes], session: ProxiedSession) -> None:
    # Not `sys.stdin`: Python aborts at exit if a thread is still reading that.
    with suppress(BrokenPipeError), server, open(0, "rb", closefd=False) as requests:
        while line := requests.readline(_MESSAGE_LIMIT + 1):
            if len(line) > _MESSAGE_LIMIT:  # It cannot be judged, and no part of it may pass as a message of its own.
                refusal = Refusal("INPUT_TOO_LARGE", f"a message to the server is over {_MESSAGE_LIMIT:,} bytes")
                error = {"code": -32600, "message": str(refusal)}
                client.send(json.dumps({"jsonrpc": "2.0", "id": None, "error": error}).encode() + b"\n")
                return
            passed, answer = _sift(line, session, client)
            if answer:
                client.send(json.dumps(answer).encode() + b"\n")
            server.write(passed)
            server.flush()


def _sift(line: bytes, session: ProxiedSession, client: _Client) -> tuple[bytes, object]:
    """Return what goes on to the server, and what we answer ourselves."""
    source = line.decode(errors="surrogateescape").removeprefix("\ufeff")
    try:
        message = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        if not re.search(r"tools\\?/call", source):
            return line, None
        # A more lenient server might carry it out unjudged.
        error = {"code": -32700, "message": "MandateMarshal cannot read this tool call, so it was not passed on."}
        return b"", {"jsonrpc": "2.0", "id": None, "error": error}
    batch = message if isinstance(message, list) else [message]
    objections = [_objection(each, session, client) for each in batch]
    if not any(objections):
        return line, None
    answers = [_answer(each, words) for each, words in zip(batch, objections, strict=True) if words and "id" in each]
    if not isinstance(message, list):
        return b"", answers[0] if answers else None
    kept = [member for member, words in zip(_members(source, len(batch)), objections, strict=True) if not words]
    return f"[{','.join(kept)}]\n".encode(errors="surrogateescape") if kept else b"", answers


def _objection(message: object, session: ProxiedSession, client: _Client) -> str | None:
    match message:
        case {"method": "tools/call", "params": {"name": str(tool), **rest}, **envelope}:
            arguments = rest.get("arguments")
            try:
                objection, warnings, advice = session.screen(tool, arguments if isinstance(arguments, dict) else {})
            except Exception as error:  # An unjudged call must not go out, and the session must go on.
                _warn(text.excerpt(repr(error), 500))
                return "MandateMarshal could not judge this call, so it was not passed on. Tell the Owner."
            for warning in warnings:
                _warn(warning)
            if advice and "id" in envelope:
                client.advice[json.dumps(envelope["id"])] = advice
            return objection
    return None


def _warn(words: str) -> None:
    print(f"mandatemarshal: {text.one_line(words)}", file=sys.stderr, flush=True)


def _answer(request: dict[str, Any], words: str) -> dict[str, object]:
    """Answer with a tool's error and not the protocol's, since only that is sure to reach the model."""
    result: dict[str, object] = {"content": [{"type": "text", "text": words}], "isError": True}
    meta = request["params"].get("_meta")
    if isinstance(meta, dict) and _MODERN in meta:
        result["resultType"] = "complete"
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def _members(batch: str, count: int) -> list[str]:
    """Return the members of a valid JSON array, as they were written."""
    decoder, separator = json.JSONDecoder(strict=False), re.compile(r"\s*[\[,]\s*")
    members, end = [], 0
    for _ in range(count):
        gap = separator.match(batch, end)
        assert gap
        end = decoder.raw_decode(batch, gap.end())[1]
        members.append(batch[gap.end() : end])
    return members
