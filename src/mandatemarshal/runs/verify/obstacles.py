"""The reasons for a check's failure that no implementer can mend, each as the hold that it leads to (E1)."""

import os
import re

from mandatemarshal.base import patterns, text
from mandatemarshal.base.records import Hold
from mandatemarshal.checks import startup
from mandatemarshal.checks.running import CheckResult, CheckRun
from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.worktree import git
from mandatemarshal.worktree.entries import FOLDER

_OUTPUT_LIMIT = 600
_WORDS_LIMIT = 2000


def cannot_start(handle: RunHandle, ran: CheckRun, *, is_first: bool) -> Hold | None:
    """The hold for a check that lacks something which the task may not create. `is_first`: no check ran before it."""
    lack = startup.missing(ran.result.command, ran.output, handle.run.worktree)
    if lack is None or _may_create(handle, ran, lack, is_first):
        return None
    cause = f"{_named(ran.result)} cannot start, because {lack.name} is missing."
    return Hold("RUN_RECEIPT_CHECK_NOT_FOUND", f"{cause} {lack.remedy}, and resume.")


def stopped_by_sandbox(result: CheckResult) -> Hold:
    cause = f"The sandbox stopped {_named(result)}. {result.denial}".rstrip()
    return Hold("RUN_RECEIPT_CHECK_STOPPED_BY_SANDBOX", cause)


def fails_on_base(handle: RunHandle, ran: CheckRun) -> Hold:
    """The hold for a standing check, given its failure without the change."""
    remedy = "The Owner mends the base or that setting; passing it with --check makes mending it part of the job."
    if handle.run.origin:
        remedy += " This run keeps the tree that it started from, so after an edit abort it and start again."
    if "../" in ran.result.command + ran.output:
        remedy += " If it needs a folder beside the project, use --here."
    return Hold("RUN_RECEIPT_CHECK_FAILS_ON_BASE", f"{already_fails(ran)} {remedy}")


def already_fails(ran: CheckRun) -> str:
    printed = text.one_line(text.excerpt(ran.output, _OUTPUT_LIMIT))
    missed = ran.result.missed(ran.output)
    said = f'It printed: "{printed}"' if printed else "It printed nothing."
    return f"{_named(ran.result)} fails without this change too ({ran.result.ending}). {said} {missed}".rstrip()


def names_owned_file(handle: RunHandle, words: str) -> bool:
    """Whether a check's command or output names a file that the task may edit, so that the task may mend it."""
    spelled = dict.fromkeys(re.findall(r"[\w@.+/-]*[\w@+-]", words))
    top = handle.run.worktree
    paths = [os.path.normpath(word.removeprefix(f"{top}/")) for word in spelled if "." in word or "/" in word]
    entries = handle.store.entries(handle.candidate.content, [path for path in paths if path[0] != "/"][-_WORDS_LIMIT:])
    return _owns_any(handle, [path for path, entry in entries.items() if entry and not entry.startswith(FOLDER)])


def _may_create(handle: RunHandle, ran: CheckRun, lack: startup.Missing, is_first: bool) -> bool:
    if lack.kind == "file":
        # Further on in the line, it may be in another folder, or be made by what comes before it.
        word = next((w for w in ran.result.command.split()[:2] if f"/{lack.name}".endswith(f"/{w}")), None)
        if word is None or os.path.isabs(word):
            return word is None
        return not is_first if _is_ignored(handle, word) else _owns_any(handle, [os.path.normpath(word)])
    if lack.kind == "module":
        path = lack.name.replace(".", "/")
        places = [f"{folder}{path}{ending}" for folder in ("", "src/") for ending in (".py", "/__main__.py")]
        if _owns_any(handle, places):
            return True
    complaining = " ".join(line.partition(":")[0] for line in ran.output.splitlines() if lack.name in line)
    return names_owned_file(handle, complaining) or _owns_setup_input(handle)


def _owns_setup_input(handle: RunHandle) -> bool:
    """Whether the task may change what `[[setup]]` installs."""
    named = [path for step in handle.in_force.policy.setup for path in step.paths]
    if not named:
        return False
    files = git.split(handle.store.git("ls-tree", "-r", "-z", "--name-only", handle.candidate.content))
    return _owns_any(handle, patterns.select(patterns.compile_patterns(named), files))


def _owns_any(handle: RunHandle, paths: list[str]) -> bool:
    """Whether the task may write one of these. With no packet yet, it may write anything."""
    packet = handle.run.packet
    return len(packet.unowned(paths) if packet else []) < len(paths)


def _is_ignored(handle: RunHandle, path: str) -> bool:
    project = handle.store.project
    query = ("check-ignore", "-z", "--stdin")
    return bool(project.git_dir and git.git(project, *query, stdin=os.fsencode(path), ok=(0, 1, 128)))


def _named(result: CheckResult) -> str:
    return f"`{result.command}` (from {result.source})"
