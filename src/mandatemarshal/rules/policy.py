"""A repository's `mandatemarshal.toml`. Only the base's counts, so editing it gains a change nothing (M6)."""

import functools
import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from mandatemarshal.base import documents, patterns
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Document, Filled
from mandatemarshal.rules import drafting
from mandatemarshal.rules.rule import POLICY_FILE, Rule, encode
from mandatemarshal.workspaces.setup_commands import Setup
from mandatemarshal.worktree.git import git, split
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

_WAY_FORWARD = (
    "No run can mend it, since it judges every run. The Owner commits the corrected file and pushes it to the target "
    "branch, for other branches to merge. With no remote, the Owner commits it and runs `mandatemarshal activation "
    "disable`, then `enable` if it was on."
)


class StandingCheck(Document):
    command: Filled
    paths: list[str] = []
    """Run it only when one of these changed. With none, it always runs."""
    network: bool = False


class _Contract(Document):
    text: Filled
    protect: list[str] = []
    deny_action: list[str] = []
    deny_command: list[str] = []
    require_body: list[str] = []
    check: list[Filled] = []
    keep_tests: bool = False


class _File(Document):
    prepare: list[Filled] = []
    check: list[StandingCheck] = []
    contract: list[_Contract] = []
    setup: list[Setup] = []
    tests: list[str] = []
    here: bool = False
    targets: list[Filled] = []


class Policy(NamedTuple):
    prepare: list[str]
    checks: list[StandingCheck]
    contracts: list[Rule]
    setup: Sequence[Setup] = ()
    here: bool = False
    """Whether implementers and checks run in the checkout, as with `--here`."""
    tests: Sequence[str] = ()
    """Patterns for the test files that the usual names miss."""
    targets: tuple[str, ...] = ()
    """Patterns for the names of more target branches."""


NONE = Policy([], [], [])
"""That of a project without the file."""

_VERSIONS_TRIED = 20


def load(store: Store, tree: str) -> Policy:
    spelled = [name for name in store.top_level(tree) if name.lower() == POLICY_FILE]
    content = store.read(tree, max(spelled)) if spelled else None  # All in lower case sorts last.
    try:
        return NONE if content is None else parse(content)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"the base's {refusal.message}", _WAY_FORWARD) from refusal


@functools.lru_cache(maxsize=32)
def last_valid(project: Project, commit: str) -> Policy:
    """The file as a commit has it or, if that has an error, as it last was without one.

    An error on a target stops the runs that start from it. It must not stop other branches, nor lift their contracts.
    """
    if (found := _in_commit(project, commit)) is not None:
        return found
    changed_in = git(
        project, "rev-list", "--first-parent", f"-n{_VERSIONS_TRIED}", commit, "--", f":(icase){POLICY_FILE}"
    )
    versions = (_in_commit(project, earlier) for earlier in changed_in.decode().split())
    return next((version for version in versions if version is not None), NONE)


def _in_commit(project: Project, commit: str) -> Policy | None:
    """Read the file from the project's own objects, which needs no home folder. None if it has an error."""
    entries = (line.split("\t", 1) for line in split(git(project, "ls-tree", "-z", commit)))
    spelled = {name: facts.split()[2] for facts, name in entries if name.lower() == POLICY_FILE and " blob " in facts}
    if not spelled:
        return NONE
    content = git(project, "cat-file", "blob", spelled[max(spelled)])
    try:
        return parse(content)
    except Refusal:
        return None


def parse(content: bytes) -> Policy:
    """Read the whole file, or refuse it. An unknown key or a bad pattern must not silently drop a rule."""
    if len(content) > documents.SIZE_LIMIT:
        raise Refusal("POLICY_INVALID", f"{POLICY_FILE} is over the limit of {documents.SIZE_LIMIT:,} bytes")
    document = documents.parse(content, POLICY_FILE, "POLICY_INVALID")
    file = documents.convert(document, _File, POLICY_FILE, "POLICY_INVALID")
    try:
        for paths in [check.paths for check in file.check] + [step.paths for step in file.setup] + [file.tests]:
            patterns.compile_patterns(paths)
        contracts = {rule.id: rule for rule in map(_rule, file.contract)}
    except Refusal as refusal:
        raise Refusal("POLICY_INVALID", f"{POLICY_FILE}: {refusal.cause}", refusal.next_step) from refusal
    targets = tuple(pattern.strip().removeprefix("refs/heads/") for pattern in file.targets)
    return Policy(
        file.prepare,
        file.check,
        list(contracts.values()),
        setup=file.setup,
        here=file.here,
        tests=file.tests,
        targets=targets,
    )


def pending(project: Project, in_force: list[Rule]) -> str | None:
    """What its author should know of the file in the worktree, which counts only once the base has it."""
    path = os.path.join(project.top, POLICY_FILE)
    try:
        written = parse(documents.read(path)).contracts if os.path.isfile(path) else []
    except Refusal as refusal:
        return f"In this worktree: {refusal}"
    if written == in_force:
        return None
    return f"This worktree's {POLICY_FILE} has other contracts. They count once it is reviewed or on the target branch."


def _rule(contract: _Contract) -> Rule:
    """The rule for a contract in the file. Its id comes from its content, so reordering does not change it."""
    rule = drafting.draft(
        "contract",
        contract.text,
        deny_actions=contract.deny_action,
        deny_commands=contract.deny_command,
        protect=contract.protect,
        require_body=contract.require_body,
        check_commands=contract.check,
        keep_tests=contract.keep_tests,
        source=POLICY_FILE,
    )
    digest = hashlib.sha256(encode(rule._replace(protect_compiled=())).encode()).hexdigest()
    return rule._replace(id=f"c-{digest[:8]}", author=POLICY_FILE)
