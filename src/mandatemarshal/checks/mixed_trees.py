"""Splits a change into tests and source, and builds trees with one from the base and one from the candidate."""

import configparser
import json
import re
from collections.abc import Sequence
from functools import cached_property
from io import StringIO
from posixpath import basename
from typing import Any

from mandatemarshal.base import documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.checks import file_kinds, rust_tests
from mandatemarshal.worktree import trees
from mandatemarshal.worktree.entries import GITLINK, Change
from mandatemarshal.worktree.store import Store

_SCRIPT = r"(?:^|[;&|(]|\b(?:sh|bash|python[\d.]*|node|ruby|perl)(?: -[a-ln-z]+)*\s)\s*(?=(?:\./)?([\w./-]+))"
"""Finds the files that a command line runs as programs."""
_REACHES_OTHER_TESTS = rb"(?im)mock|patch|setattr|sys\.modules|TestMain|func init\(|exit\b|^\w+(?:\.\w+)+ *="


class Split:
    """A change as one test command sees it. Documents are neither tests nor source."""

    def __init__(self, store: Store, base: str, candidate: str, command: str, declared: Sequence[str] = ()) -> None:
        self._store, self.base, self.candidate = store, base, candidate
        self._words = {word.removeprefix("./").rstrip("/") for word in re.split(r"""[\s;&|()<>='":]+""", command)}
        changes = {change.path: change for change in store.changes(base, candidate)}
        paths = list(changes)
        self._scripts = set(re.findall(_SCRIPT, command))
        tests = {*file_kinds.tests_among(paths, declared), *self._scripts}
        rust = [changes[path] for path in paths if path.endswith(".rs") and path not in tests]
        tests |= {change.path for change in rust if self._edits_only_rust_tests(change)}
        self._tests = [changes[path] for path in paths if path in tests]
        documents = set(file_kinds.select(file_kinds.DOCUMENTS, paths))
        self._others = [changes[path] for path in paths if path not in tests and path not in documents]

    @property
    def changes_tests(self) -> bool:
        """Whether any test, fixture or test setting was added, edited or removed."""
        return bool(self._tests or self._old_manifests or self._old_rust_tests)

    @property
    def changes_test_settings(self) -> bool:
        """Whether a runner's settings changed, or a script that the command runs."""
        paths = [change.path for change in self._tests]
        settings = file_kinds.select(file_kinds.TEST_SETTINGS, paths)
        return bool(settings or self._scripts.intersection(paths) or self._old_manifests)

    @property
    def changes_more_than_tests(self) -> bool:
        return bool(self._others)

    @cached_property
    def source(self) -> list[str]:
        """The changed paths that a new test could be expected to prove. A file that only moved is not one."""
        removed = {change.before for change in self._others if change.after is None}
        added = {change.after for change in self._others if change.before is None}
        moved = {pair for entry in removed & added for pair in ((entry, None), (None, entry))}
        paths = [change.path for change in self._others if (change.before, change.after) not in moved]
        return sorted(set(paths) - set(file_kinds.select(file_kinds.PROJECT_FILES, paths)))

    @cached_property
    def named_new_tests(self) -> list[str]:
        """The added test files that the command names, as a file, as a Python module or by a new folder."""
        added = [change.path for change in self._tests if change.before is None]
        folders = self._store.entries(self.base, sorted(trees.above(added) & self._words - {""}))
        new_folders = tuple(f"{folder}/" for folder, entry in folders.items() if entry is None)
        return [
            path
            for path in added
            if {path, path.removesuffix(".py").replace("/", ".")} & self._words or path.startswith(new_folders)
        ]

    @property
    def may_alter_old_tests(self) -> bool:
        """Whether the existing tests may now run differently. A new file of plain tests leaves them as they were."""
        if self._old_manifests or any(change.before for change in self._tests):
            return True
        if any(change.before and change.path in self._old_rust_tests for change in self._others):
            return True
        paths = [change.path for change in self._tests]
        if file_kinds.select(file_kinds.TEST_CASES, paths) != paths:
            return True
        return any(re.search(_REACHES_OTHER_TESTS, self._content(change.after)) for change in self._tests)

    def with_old_tests(self) -> str:
        """The candidate with the base's tests, fixtures and test settings. Added ones stay only if they are named."""
        old = {change.path: change.before for change in self._tests if change.path not in self.named_new_tests}
        return trees.edit(self._store, self.candidate, old | self._old_manifests | self._old_rust_tests)

    def with_named_tests_emptied(self, tree: str) -> str:
        """A tree in which each of `named_new_tests` is an empty file, so that the command runs only its old tests."""
        empty = self._store.add("blob", b"")
        return trees.edit(self._store, tree, dict.fromkeys(self.named_new_tests, f"100755 {empty}"))

    def with_old_source(self) -> str:
        """The candidate with everything but its tests and documents as the base has it."""
        kept = self._old_manifests  # Their test settings belong to the new tests.
        old = {change.path: change.before for change in self._others if change.path not in kept}
        for change in self._others:
            if change.path in self._old_rust_tests:
                old[change.path] = self._with_rust_tests(change.before, tests_from=change.after)
        return trees.edit(self._store, self.candidate, old)

    @cached_property
    def _old_rust_tests(self) -> dict[str, str | None]:
        """A tree entry for each Rust source file whose own tests changed, with those tests as the base has them."""
        rust = [change for change in self._others if change.path.endswith(".rs")]
        entries = {change.path: self._with_rust_tests(change.after, tests_from=change.before) for change in rust}
        return {change.path: entries[change.path] for change in rust if entries[change.path] != change.after}

    def _with_rust_tests(self, entry: str | None, *, tests_from: str | None) -> str | None:
        if entry is None or not entry.startswith("100"):  # Only a regular file holds code.
            return entry
        source = self._text(entry)
        mixed = rust_tests.replace(source, rust_tests.find(self._text(tests_from)))
        if mixed == source:
            return entry
        return f"100644 {self._store.add('blob', mixed.encode(errors='surrogateescape'))}"

    def _edits_only_rust_tests(self, change: Change) -> bool:
        if not (change.before and change.after):
            return False
        before, after = self._text(change.before), self._text(change.after)
        if rust_tests.find(before) == rust_tests.find(after):
            return False
        return rust_tests.code_lines(before) == rust_tests.code_lines(after)

    @cached_property
    def _old_manifests(self) -> dict[str, str | None]:
        """A tree entry for each manifest whose test section changed, with that section as the base has it."""
        manifests = [change for change in self._others if basename(change.path) in file_kinds.TEST_SECTIONS]
        entries = {change.path: self._with_old_section(change) for change in manifests}
        return {change.path: entries[change.path] for change in manifests if entries[change.path] != change.after}

    def _with_old_section(self, change: Change) -> str | None:
        name = basename(change.path)
        try:
            old, new = (_parse(name, self._content(entry)) for entry in (change.before, change.after))
        except (Refusal, configparser.Error):
            return change.before
        differed = [_copy_key(old, new, key) for key in file_kinds.TEST_SECTIONS[name]]
        if not any(differed):
            return change.after
        if old == new or change.after is None:
            return change.before
        return f"100644 {self._store.add('blob', _serialise(name, new).encode())}"

    def _text(self, entry: str | None) -> str:
        return self._content(entry).decode(errors="surrogateescape")

    def _content(self, entry: str | None) -> bytes:
        mode, _, oid = (entry or GITLINK).partition(" ")
        return b"" if mode == GITLINK else self._store.contents([oid])[0]


def _copy_key(old: dict[str, Any], new: dict[str, Any], key: Sequence[str]) -> bool:
    """Make `new` hold what `old` holds under a nested key. Returns whether they differed."""
    first, *rest = key
    if old.get(first) == new.get(first):
        return False
    if rest and isinstance(old.get(first, {}), dict) and isinstance(inner := new.get(first, {}), dict):
        differed = _copy_key(old.get(first, {}), inner, rest)
        wanted = inner or None
    else:
        differed, wanted = True, old.get(first)
    if wanted is None:
        new.pop(first, None)
    else:
        new[first] = wanted
    return differed


def _parse(name: str, content: bytes) -> dict[str, Any]:
    if not name.endswith(".cfg"):
        return documents.parse(content, name, "") if content.strip() else {}
    parser = configparser.RawConfigParser()
    parser.read_file(StringIO(documents.decode(content, errors="replace"), newline=None))
    return {section: dict(parser[section]) for section in parser.sections()}


def _serialise(name: str, document: dict[str, Any]) -> str:
    import tomlkit

    if name.endswith(".json"):
        return json.dumps(document, indent=2)
    if name.endswith(".toml"):
        return tomlkit.dumps(document)
    parser, written = configparser.RawConfigParser(), StringIO()
    parser.read_dict(document)
    parser.write(written)
    return written.getvalue()
