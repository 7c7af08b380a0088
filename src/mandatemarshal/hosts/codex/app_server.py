"""Asks `codex app-server` one question. No model is called."""

import json
import os
from typing import Any

from mandatemarshal import __version__
from mandatemarshal.base import processes
from mandatemarshal.hosts.attempt import QUESTION_TIMEOUT, environment, json_object


class _Answered(Exception):
    """Stops the server, which would wait for another request."""


def ask(program: list[str], method: str, **parameters: object) -> Any:
    """The result of one request, or None if the server gives none."""
    requests = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "mandatemarshal", "version": __version__}}},
        {"method": "initialized"},
        {"id": 2, "method": method, "params": parameters},
    )

    def listen(line: bytes) -> None:
        if (answer := json_object(line)) and answer.get("id") == 2:
            raise _Answered(answer.get("result"))

    # The server leaves without answering once its input ends, so it reads from a pipe that we hold open.
    reading, writing = os.pipe()
    try:
        os.write(writing, "".join(f"{json.dumps(request)}\n" for request in requests).encode())
        argv = ["/bin/sh", "-c", f'exec "$@" </dev/fd/{reading}', "sh", *program, "app-server"]
        processes.run(argv, cwd="/", env=environment(), timeout=QUESTION_TIMEOUT, inherit=[reading], on_line=listen)
    except _Answered as answered:
        return answered.args[0]
    finally:
        os.close(reading)
        os.close(writing)
    return None
