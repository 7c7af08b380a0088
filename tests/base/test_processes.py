"""A child cannot outlive us, hang us or fill our memory."""

import fcntl
import os
import subprocess
import sys

import pytest

from mandatemarshal.base import processes


def sh(script, **options):
    return processes.run(["sh", "-c", script], **{"cwd": "/", "env": os.environ, "timeout": 60} | options)


@pytest.fixture
def lock(tmp_path):
    """A locked descriptor to pass on, and a function that lets go of it and waits until every heir is gone too."""
    held = os.open(tmp_path / "lock", os.O_CREAT | os.O_RDWR)
    fcntl.flock(held, fcntl.LOCK_EX)

    def outlast():
        os.close(held)
        with (tmp_path / "lock").open() as again:
            fcntl.flock(again, fcntl.LOCK_EX)

    return held, outlast


def test_streams_and_exit_code_come_back():
    assert sh("cat; echo err >&2; exit 3", stdin=b"in")[:3] == (3, b"in", b"err\n")
    assert sh("echo out; echo err >&2", merge_stderr=True)[:3] == (0, b"out\nerr\n", b"")
    assert sh("kill -KILL $$").exit_code == 137


def test_input_larger_than_a_pipe_neither_blocks_nor_needs_reading():
    large = b"x" * 1_000_000
    assert sh("cat", stdin=large).stdout == large
    assert sh("exit 0", stdin=large).exit_code == 0
    assert sh("sleep 600", stdin=large, timeout=0.1).exit_code is None


def test_output_keeps_its_start_and_end_while_every_line_is_passed_on(monkeypatch):
    monkeypatch.setattr(processes, "OUTPUT_LIMIT", 100)
    lines = []
    kept = sh("seq 50000; printf last", on_line=lines.append).stdout
    assert kept.startswith(b"1\n2\n") and kept.endswith(b"50000\nlast") and b"left out" in kept and len(kept) < 200
    assert lines == [b"%d" % number for number in range(1, 50001)] + [b"last"]


@pytest.mark.parametrize(
    ("script", "timeout", "exit_code"),
    [
        ("sleep 600 & exit 0", 60, 0),
        ("trap '' TERM; sleep 600 & wait", 0.2, None),
        ("exec >&- 2>&-; sleep 600", 0.2, None),
        ("yes & wait", 0.2, None),
    ],
)
def test_nothing_of_the_group_is_left(lock, monkeypatch, script, timeout, exit_code):
    monkeypatch.setattr(processes, "GRACE", 0.1)
    held, outlast = lock
    assert sh(script, timeout=timeout, inherit=[held]).exit_code == exit_code
    outlast()


def test_an_interrupt_stops_the_group(lock):
    def interrupt(_):
        raise KeyboardInterrupt

    held, outlast = lock
    with pytest.raises(KeyboardInterrupt):
        sh("sleep 600 & echo started; wait", on_line=interrupt, inherit=[held])
    outlast()


def test_the_group_dies_when_we_are_killed(lock):
    held, outlast = lock
    program = (
        "import os; from mandatemarshal.base import processes\n"
        f"processes.run(['sh', '-c', 'sleep 600 & echo started; wait'], cwd='/', env={{}}, timeout=600,"
        f" inherit=[{held}], on_line=lambda _: os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", program], pass_fds=[held], check=False).returncode == -9
    outlast()


def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        processes.run(["/no/such/program"], cwd="/", env={}, timeout=1)
