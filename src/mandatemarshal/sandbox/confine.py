"""Runs a command that an agent may have written with no more privilege than that agent has (T4)."""

import functools
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import NamedTuple

from mandatemarshal.base import config, identity, processes, redaction
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.paths import holds
from mandatemarshal.base.records import Denial
from mandatemarshal.sandbox import access, denials, profiles
from mandatemarshal.sandbox.access import Access, Original


class Confined(NamedTuple):
    exit_code: int | None
    """None if time ran out."""
    output: str
    """With the secrets that it showed blanked."""
    seconds: float
    sandbox: str | None
    denial: Denial | None
    """What the output shows that the sandbox kept from it, whether or not it failed for that."""
    withheld: list[str]
    """The names of the variables that it did not get, because they look secret."""

    @property
    def stopped_by_sandbox(self) -> bool:
        return bool(self.exit_code and self.denial)


def available(outside: str | None = None) -> str | None:
    """The sandbox that really works here. A program in the folder `outside` does not count."""
    found = _find(outside)
    return found[0] if found else None


def run(
    command: str,
    *,
    folder: str,
    timeout: float,
    network: bool = False,
    required: bool = False,
    copy_of: Original | None = None,
    variables: Mapping[str, str] = {},
    inherit: tuple[int, ...] = (),
    read_only: bool = False,
) -> Confined:
    """Run a shell command line in `folder`. With no sandbox here it runs as we do, unless one is `required`.

    With `read_only` nothing is written in `folder`, by the command or by us (R2).
    """
    folder = os.path.realpath(folder)
    project = copy_of.top if copy_of else folder
    sandbox, program = _find(outside=project) or (None, "")
    if required and not sandbox:
        raise Refusal(
            "SANDBOX_UNAVAILABLE",
            "no sandbox works on this machine, and from here a check would run with more privilege than its author",
            "Run it from the command line, or ask the Owner to install bubblewrap.",
        )
    argv = [_installed("bash", outside=project) or "/bin/sh", "-c", command]
    passed_on, withheld = _variables()
    with ExitStack() as stack:
        if read_only:
            allowed = access.read_only(folder, network)
        else:
            if sandbox:
                _reserve_host_folders(folder, stack)
            allowed = access.in_copy(folder, copy_of, network) if copy_of else access.in_place(folder, network)
        if sandbox == "sandbox-exec":
            # Its own Unix sockets go in a temp folder of its own, since the usual one holds other programs' too.
            passed_on["TMPDIR"] = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            allowed = allowed._replace(sockets=(os.path.realpath(passed_on["TMPDIR"]), folder))
            if not network:  # Java would reach 127.0.0.1 as ::ffff:127.0.0.1, which Seatbelt takes for another host.
                own_options = passed_on.get("JAVA_TOOL_OPTIONS", "")
                passed_on["JAVA_TOOL_OPTIONS"] = f"-Djava.net.preferIPv4Stack=true {own_options}".rstrip()
        finished = processes.run(
            [program, *profiles.arguments(sandbox, allowed), *argv] if sandbox else argv,
            cwd=folder,
            env={**passed_on, **variables, "PWD": allowed.folder},
            timeout=timeout,
            inherit=inherit,
            merge_stderr=True,
        )
    output = finished.stdout.decode(errors="replace")
    output = output and redaction.Secrets.around(project).in_output(output)
    denial = denials.find(output, sandbox, allowed) if sandbox else None
    return Confined(finished.exit_code, output, finished.seconds, sandbox, denial, withheld)


def _find(outside: str | None) -> tuple[str, str] | None:
    for sandbox, name in profiles.PROGRAMS.items():
        program = _installed(name, outside)
        if program and _works(sandbox, program):
            return sandbox, program
    return None


def _installed(name: str, outside: str | None) -> str | None:
    """A program on PATH, but not in `outside`: an activated virtual environment there is the agent's to write."""
    folders = [entry for entry in os.get_exec_path() if os.path.isabs(entry)]
    trusted = [entry for entry in folders if not (outside and holds(outside, os.path.realpath(entry)))]
    return shutil.which(name, path=os.pathsep.join([*trusted, os.defpath] if name == "bash" else trusted))


@functools.cache
def _works(sandbox: str, program: str) -> bool:
    """Whether a sandbox starts. Containers and some distributions forbid the namespaces that it needs."""
    argv = [program, *profiles.arguments(sandbox, Access("/", {}, network=False)), "/bin/sh", "-c", "exit 42"]
    try:
        return processes.run(argv, cwd="/", env=_variables()[0], timeout=30).exit_code == 42
    except OSError:
        return False


def _variables() -> tuple[dict[str, str], list[str]]:
    """The environment for a confined command, and the names kept out of it. `check_env` lets any but ours through."""
    ours, wanted = identity.child_environment(), ("PATH", "HOME", *config.load().check_env)
    withheld = sorted(name for name, value in ours.items() if name not in wanted and redaction.is_secret(name, value))
    kept = {name: value for name, value in ours.items() if name not in withheld}
    # Buffered, what a Python test prints would come out after unittest's summary, or be lost at a timeout.
    return kept | {identity.ROLE: "check", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1"}, withheld


def _reserve_host_folders(folder: str, undo: ExitStack) -> None:
    """Make each host's missing settings folder for now, so that it can be read-only and no check puts hooks there."""
    for name in (spec.folder_name for spec in SPECS.values()):
        with suppress(OSError):
            os.mkdir(place := os.path.join(folder, name))
            undo.callback(_remove_if_empty, place)


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)
