"""A scripted model that speaks OpenAI's Responses API and Anthropic's Messages API. See `real_hosts.py` for its use."""

import json
import math
import os
import selectors
import socket
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 40, 10
"""What every reply claims to have cost. The input includes the cached."""


class Step(NamedTuple):
    """One reply of the model."""

    kind: str
    value: object
    arguments: object = None
    served_by: str | None = None
    """The model that the server claims to be, if not the one that was asked for."""


def say(text):
    return Step("say", text)


def answer(result):
    """A structured result, given in each host's way."""
    return Step("answer", result)


def shell(command):
    return Step("shell", command)


def write(path, content):
    """Create a file with the host's own editing tool. Claude Code wants the path absolute."""
    return Step("write", str(path), content)


def call(tool, **arguments):
    """Any other tool, by the host's name for it: `mcp__server__tool`, `Read`, `Agent`, `collaboration.spawn_agent`."""
    return Step("call", tool, arguments)


def fail(status, message="The scripted model failed."):
    return Step("fail", status, message)


def limited(seconds):
    """A subscription's usage limit that ends after so long. Claude Code reads its end only after `host.subscribe()`."""
    return Step("limited", seconds)


def overloaded():
    return Step("overloaded", None)


def drop():
    """Close the connection without a reply."""
    return Step("drop", None)


def hang():
    return Step("hang", None)


class Request(NamedTuple):
    host: str
    body: dict
    headers: dict

    @property
    def text(self):
        """Everything that the model was sent, for `in`."""
        return "\n".join(_strings(self.body))

    @property
    def route(self):
        """The model and effort on the wire."""
        options = self.body.get("reasoning" if self.host == "codex" else "output_config") or {}
        return self.body["model"], options.get("effort")

    @property
    def results(self):
        """The text of each tool result so far."""
        if self.host == "codex":
            found = [item["output"] for item in self.body["input"] if item.get("type", "").endswith("call_output")]
        else:
            blocks = [block for m in self.body["messages"] if isinstance(m["content"], list) for block in m["content"]]
            found = [block["content"] for block in blocks if block["type"] == "tool_result"]
        return [it if isinstance(it, str) else "\n".join(part.get("text", "") for part in it) for it in found]


class Model:
    """Serves the listening sockets that `offline.py` hands over from each host's network namespace."""

    def __init__(self, folder):
        self.requests = []
        self.script = []
        """Steps, one for each request, or a function from a `Request` to a step. Past the end it says "Done."."""
        self._closed = threading.Event()
        self._door = socket.socket(socket.AF_UNIX)
        descriptor = os.open(folder, os.O_RDONLY)
        self._door.bind(f"/proc/self/fd/{descriptor}/model.sock")  # The real path may be too long for a socket.
        os.close(descriptor)
        self._door.listen()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closed.set()
        self._thread.join()

    def _serve(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._door, selectors.EVENT_READ)
            while not self._closed.is_set():
                for key, _ in selector.select(0.05):
                    connection, address = key.fileobj.accept()
                    if key.fileobj is self._door:
                        with connection:
                            for listener in socket.recv_fds(connection, 1, 1)[1]:
                                selector.register(socket.socket(fileno=listener), selectors.EVENT_READ)
                    else:
                        threading.Thread(target=self._converse, args=(connection, address), daemon=True).start()
            for key in list(selector.get_map().values()):
                key.fileobj.close()

    def _converse(self, connection, address):
        with connection, suppress(ConnectionError):
            _Handler(connection, address, self)

    def next_step(self, request):
        self.requests.append(request)
        if callable(self.script):
            return self.script(request)
        return self.script.pop(0) if self.script else say("Done.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        host = {"/v1/responses": "codex", "/v1/messages": "claude"}.get(self.path.partition("?")[0])
        if host is None:
            return self.send_error(404)
        request = Request(host, json.loads(body), {name.lower(): value for name, value in self.headers.items()})
        step = self.server.next_step(request)
        if step.kind == "hang":
            return self.rfile.read()
        if step.kind == "drop":
            return None
        if step.kind in ("fail", "limited", "overloaded"):
            status, error, headers = _error(step, host)
            content = json.dumps({"type": "error", "error": error})
            return self.reply(status, content, headers | {"Content-Type": "application/json"})
        model = step.served_by or request.body["model"]
        events = _responses(step) if host == "codex" else _messages(step, model)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return self.reply(200, stream, {"Content-Type": "text/event-stream", "openai-model": model})

    def reply(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


def _error(step, host):
    """The status, the error and the headers with which each host's service fails so."""
    match step.kind, host:
        case "limited", "codex":
            end = math.ceil(time.time() + step.value)
            window = {"used-percent": 100, "window-minutes": 300, "reset-at": end}
            headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
            return 429, {"type": "usage_limit_reached", "resets_at": end}, headers
        case "limited", "claude":
            end = math.ceil(time.time() + step.value)
            window = {"status": "rejected", "representative-claim": "five_hour", "reset": end}
            headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in window.items()}
            return 429, {"type": "rate_limit_error", "message": "Limit reached."}, headers
        case "overloaded", "codex":
            return 503, {"code": "server_is_overloaded", "message": "Overloaded."}, {}
        case "overloaded", "claude":
            return 529, {"type": "overloaded_error", "message": "Overloaded."}, {}
    return step.value, {"type": "invalid_request_error", "message": step.arguments}, {}


def _responses(step):
    def code(tool, argument):
        source = f"text(await tools.{tool}({json.dumps(argument)}))"
        return {"type": "custom_tool_call", "call_id": uuid.uuid4().hex, "name": "exec", "input": source}

    match step.kind:
        case "say" | "answer":
            text = step.value if step.kind == "say" else json.dumps(step.value)
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        case "shell":
            item = code("exec_command", {"cmd": step.value, "yield_time_ms": 30_000})
        case "write":
            lines = "".join(f"+{line}\n" for line in step.arguments.splitlines())
            item = code("apply_patch", f"*** Begin Patch\n*** Add File: {step.value}\n{lines}*** End Patch\n")
        case "call" if "." in step.value:
            namespace, name = step.value.split(".")
            item = {"type": "function_call", "call_id": uuid.uuid4().hex, "namespace": namespace, "name": name}
            item["arguments"] = json.dumps(step.arguments)
        case _:
            item = code(step.value, step.arguments)
    usage = {
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": uuid.uuid4().hex, "usage": usage}}


def _messages(step, model):
    if step.kind == "say":
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.value}, "end_turn"
    else:
        name, arguments = {
            "answer": ("StructuredOutput", step.value),
            "shell": ("Bash", {"command": step.value}),
            "write": ("Write", {"file_path": step.value, "content": step.arguments}),
            "call": (step.value, step.arguments),
        }[step.kind]
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    usage = {"input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
