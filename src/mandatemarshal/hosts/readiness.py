"""Finds out, before any model is paid, whether a host's program can play a role (E1)."""

import re
from collections.abc import Sequence

from mandatemarshal.base import processes, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import HostSpec
from mandatemarshal.hosts.attempt import QUESTION_TIMEOUT, cannot_start, environment

SANDBOX_TEST = ("/bin/sh", "-c", "exit 42")
"""No sandbox fails with this exit code by itself."""


def ask(spec: HostSpec, argv: Sequence[str]) -> processes.Finished:
    """Run a command that calls no model, outside any project."""
    try:
        return processes.run(argv, cwd="/", env=environment(), timeout=QUESTION_TIMEOUT)
    except OSError as error:
        raise cannot_start(spec.name, f"{argv[0]}: {error.strerror}") from error


def version_in(words: str) -> tuple[int, ...] | None:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", words)
    return tuple(map(int, found.groups())) if found else None


def version_of(spec: HostSpec, program: Sequence[str]) -> tuple[int, ...] | None:
    """The program's version. None if it names none, or only zeros, as one built from source does."""
    version = version_in(ask(spec, [*program, "--version"]).stdout.decode(errors="replace"))
    return version if version and any(version) else None


def require_version(spec: HostSpec, program: Sequence[str]) -> None:
    """Refuse a program that is known to be older than the spec allows."""
    version = version_of(spec, program)
    if version and version < (version_in(spec.least_version) or ()):
        cause = f"{program[0]} is {spec.title} {'.'.join(map(str, version))}, and roles need {spec.least_version}"
        raise Refusal("HOST_TOO_OLD", f"{cause} or later", "The Owner can update it.")


def not_logged_in(spec: HostSpec) -> Refusal:
    return Refusal("HOST_NOT_LOGGED_IN", f"{spec.title} is not logged in", f"The Owner runs `{spec.login_command}`.")


def require_sandbox(spec: HostSpec, sandbox: Sequence[str]) -> None:
    """Refuse unless a command runs behind these words. Where none does, a host's agent fails and the host exits 0."""
    finished = ask(spec, [*sandbox, *SANDBOX_TEST])
    if finished.exit_code != 42:
        raise no_sandbox(spec, finished.stderr.decode(errors="replace").strip() or f"exit {finished.exit_code}")


def no_sandbox(spec: HostSpec, why: str) -> Refusal:
    return Refusal(
        "HOST_NO_SANDBOX",
        f"{spec.title}'s sandbox cannot start, so its agent could run no command: "
        + text.one_line(text.excerpt(why, 300)),
        "The Owner can put that right. On Linux, bubblewrap must be allowed to create user namespaces.",
    )
