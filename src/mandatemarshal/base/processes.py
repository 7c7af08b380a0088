"""Starts child processes. `run` waits for one that cannot outlive us, hang us or fill our memory."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, NamedTuple

from mandatemarshal.base import identity

OUTPUT_LIMIT = 4_000_000
"""Bytes kept of each stream, half from its start and half from its end. Also the longest line that is passed on."""

GRACE = 3
"""Seconds between asking and forcing. A host uses them to stop the commands that it keeps in other process groups."""

_WATCHDOG = f'read group || exit; read done && exit; kill -TERM "-$group" && sleep {GRACE} && kill -KILL "-$group"'
"""A script that ends the child's process group if we are killed, which it tells by its input ending early (R10)."""

_POLL_SECONDS = 0.25
_interrupter: ContextVar[Callable[[], None]] = ContextVar("interrupter", default=lambda: None)


class Finished(NamedTuple):
    exit_code: int | None
    """None if time ran out. Death by a signal is 128 plus its number, as in a shell."""
    stdout: bytes
    stderr: bytes
    seconds: float


def run(
    argv: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    stdin: bytes = b"",
    timeout: float,
    silence: float | None = None,
    inherit: Sequence[int] = (),
    on_line: Callable[[bytes], None] | None = None,
    merge_stderr: bool = False,
) -> Finished:
    """Run a program in a session of its own, and leave nothing of its process group behind.

    `on_line` is given each line of standard output as it comes; if it raises, the child is stopped.
    Time also runs out after `silence` seconds without output.
    `inherit` are descriptors that stay open in the child. A program that cannot be started is an `OSError`.
    """
    started = time.monotonic()
    stdout, stderr = _Stream(on_line), _Stream(None)
    with (
        _watchdog() as watchdog,
        subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
            bufsize=0,
            pass_fds=inherit,
            start_new_session=True,
            # The child reports itself, since we may be killed before we could. This takes no lock, so threads are safe.
            preexec_fn=lambda: os.write(watchdog, b"%d\n" % os.getpid()),  # noqa: PLW1509
        ) as child,
    ):
        try:
            code = _communicate(child, stdin, {child.stdout: stdout, child.stderr: stderr}, started + timeout, silence)
        finally:
            _end(child)
    exit_code = 128 - code if code is not None and code < 0 else code
    return Finished(exit_code, stdout.kept(), stderr.kept(), round(time.monotonic() - started, 3))


@contextmanager
def interruptible(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` a few times a second while this thread is in `run` or `sleep`. It ends the wait by raising."""
    token = _interrupter.set(check)
    try:
        yield
    finally:
        _interrupter.reset(token)


def sleep(seconds: float) -> None:
    """Wait for that long by the clock, which goes on while the machine is suspended."""
    until = time.time() + seconds
    while (left := until - time.time()) > 0:
        time.sleep(min(left, _POLL_SECONDS))
        _interrupter.get()()


def detach(command: Sequence[str]) -> None:
    """Start a program that is meant to outlive us, such as a notifier."""
    quiet, environment = subprocess.DEVNULL, identity.child_environment()
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment, cwd="/", start_new_session=True)


def detach_ourselves(*words: str) -> None:
    """Start one of our own commands detached. `-P` keeps a project's files from standing in for this package."""
    detach([sys.executable, "-P", "-m", "mandatemarshal", *words])


class _Stream:
    def __init__(self, on_line: Callable[[bytes], None] | None) -> None:
        self.on_line = on_line
        self.head, self.tail, self.line = bytearray(), bytearray(), bytearray()
        self.size = 0

    def take(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = OUTPUT_LIMIT // 2 - len(self.head)
        self.head += chunk[:room]
        self.tail += chunk[room:]
        del self.tail[: -OUTPUT_LIMIT // 2]
        if self.on_line:
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                self.on_line(bytes(self.line + end))
                self.line.clear()
            self.line += rest[: OUTPUT_LIMIT - len(self.line)]

    def finish(self) -> None:
        if self.on_line and self.line:
            self.on_line(bytes(self.line))

    def kept(self) -> bytes:
        lost = self.size - len(self.head) - len(self.tail)
        return bytes(self.head + (b"\n[... %d bytes left out ...]\n" % lost if lost else b"") + self.tail)


@contextmanager
def _watchdog() -> Iterator[int]:
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        cwd="/",
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as watchdog:
        orders = watchdog.stdin
        assert orders
        try:
            yield orders.fileno()
        finally:
            with suppress(BrokenPipeError):
                orders.write(b"\n\n")


def _communicate(
    child: subprocess.Popen[bytes],
    stdin: bytes,
    streams: dict[IO[bytes] | None, _Stream],
    end: float,
    silence: float | None,
) -> int | None:
    """Feed and read the child until it exits, which may be long before its own children let go of the pipes."""
    assert child.stdin
    os.set_blocking(child.stdin.fileno(), False)
    unsent = memoryview(stdin)

    def next_deadline() -> float:
        return min(end, time.monotonic() + silence) if silence else end

    deadline = next_deadline()
    next_poll = time.monotonic() + _POLL_SECONDS
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdin, selectors.EVENT_WRITE)
        for pipe, stream in streams.items():
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, stream)
        while selector.get_map() and time.monotonic() < deadline:
            if time.monotonic() > next_poll:
                _interrupter.get()()
                next_poll = time.monotonic() + _POLL_SECONDS
            if exited := child.poll() is not None:
                _signal(child, signal.SIGKILL)
            ready = selector.select(0 if exited else 0.05)
            if exited and not ready:
                break
            for key, _ in ready:
                if key.data is None:
                    unsent = _send(key.fd, unsent)
                    if not unsent:
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif chunk := os.read(key.fd, 1 << 16):
                    key.data.take(chunk)
                    deadline = next_deadline()
                else:
                    selector.unregister(key.fileobj)
    for stream in streams.values():
        stream.finish()
    while child.poll() is None and (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            child.wait(min(left, _POLL_SECONDS))
            break
        _interrupter.get()()
    return child.returncode


def _send(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent) :]
    except BrokenPipeError:
        return unsent[:0]


def _end(child: subprocess.Popen[bytes]) -> None:
    try:
        if child.poll() is None:
            _signal(child, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE)
    finally:
        _signal(child, signal.SIGKILL)


def _signal(child: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS answers the second for a group of zombies.
        os.killpg(child.pid, number)
