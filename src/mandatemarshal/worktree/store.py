"""A project's private object store, in the home folder. It reads the project's objects too, and never writes there."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import NamedTuple

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import files, git, trees
from mandatemarshal.worktree.entries import FOLDER, GITLINK, RAW, Change, read_raw
from mandatemarshal.worktree.project import Project, format_setting, project_id

_PRIVATE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SETTINGS = {
    "core.loosecompression": "0",
    "pack.compression": "1",
    "core.commitgraph": "false",
    # By default git maps whole packs, and copying a large tree would take hundreds of megabytes.
    "core.packedgitwindowsize": "4m",
    "core.packedgitlimit": "32m",
    "core.deltabasecachelimit": "24m",
}


class Candidate(NamedTuple):
    id: str  # Of the content alone (R1).
    tree: str  # What `git add -A && git commit` would record.
    content: str  # `tree`, with dirty submodules and nested repositories spelled out as folders.
    head: str | None


class Store:
    """The store of a project and its linked worktrees. It is created when first used. It has no refs: pass ids."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # Trees never change, and a run asks the same of them again and again.
        self._compared = lru_cache(maxsize=16)(self._compare)
        self.top_level = lru_cache(maxsize=16)(lambda tree: trees.top_level(self, tree))
        self._lenders = [f"{project.common_dir}/objects"] if project.common_dir else []
        self._variables: dict[str, str] = {}

    @cached_property
    def algorithm(self) -> str:
        common_dir = self.project.common_dir
        return "sha256" if common_dir and format_setting(common_dir, "objectformat") == "sha256" else "sha1"

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self.algorithm, b"tree 0\0").hexdigest()

    @cached_property
    def folder(self) -> str:
        folder = home.path("stores", self._name)
        if not os.path.exists(f"{folder}/HEAD"):
            with self.in_use():
                self._create(folder)
        return folder

    @cached_property
    def _name(self) -> str:
        return f"{project_id(self.project.root)[:24]}-{self.algorithm}"

    def for_copy(self, copy: Project) -> "Store":
        """This same store, for observing a copy of the project that has a repository of its own."""
        store = self._with_lenders(copy, [f"{copy.common_dir}/objects", *self._lenders])
        store._variables = {git.FILTER_FOLDER: self.project.top}
        return store

    def borrowing(self, other: "Store") -> "Store":
        """This same store, which also reads all that another can."""
        return self._with_lenders(self.project, [*self._lenders, f"{other.folder}/objects", *other._lenders])

    def _with_lenders(self, project: Project, lenders: list[str]) -> "Store":
        store = Store(project)
        store.folder, store._name, store.algorithm, store._lenders = self.folder, self._name, self.algorithm, lenders
        return store

    def _create(self, folder: str) -> None:
        for part in ("objects/pack", "kept"):
            os.makedirs(f"{folder}/{part}", exist_ok=True)
        files.write(f"{folder}/project", os.fsencode(self.project.root))
        self.make_git_dir(folder)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hold a shared lock, during which `gc` leaves the store alone."""
        with files.locked(f"{home.folder('stores')}/{self._name}.lock", shared=True):
            yield

    def make_git_dir(self, folder: str) -> None:
        """Make a folder fit to be the GIT_DIR of a command that uses this store."""
        os.makedirs(f"{folder}/refs", exist_ok=True)
        config = f"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {self.algorithm}\n"
        home.replace_file(f"{folder}/config", config.encode())
        home.replace_file(f"{folder}/HEAD", b"ref: refs/heads/none\n")

    def environment(self, variables: Mapping[str, str], settings: Mapping[str, str]) -> dict[str, str]:
        """An environment in which git sees this store's objects and the project's, and nobody's settings."""
        places = {"GIT_DIR": self.folder, "GIT_OBJECT_DIRECTORY": f"{self.folder}/objects"}
        escaped = (path.replace("\\", "\\\\").replace('"', '\\"') for path in self._lenders)
        places["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = ":".join(f'"{path}"' for path in escaped)
        if common_dir := self.project.common_dir:
            places["GIT_SHALLOW_FILE"] = f"{common_dir}/shallow"
        return git.environment(
            self.project, {**_PRIVATE, **places, **self._variables, **variables}, {**_SETTINGS, **settings}
        )

    def git(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        env = self.environment({"GIT_ATTR_NOSYSTEM": "1"}, {"core.attributesfile": os.devnull})
        return git.run(self.folder, env, "--bare", *args, stdin=stdin, ok=ok)

    def changes(self, old: str, new: str) -> list[Change]:
        """The files that differ between two trees, in git's order. A rename is a removal and an addition."""
        return list(self._compared(old, new))

    def _compare(self, old: str, new: str, *options: str) -> list[Change]:
        if old == new:
            return []
        return [change for _, change in read_raw(self.git("diff-tree", *RAW, *options, old, new, "--"))]

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's bytes, or a link's target. None if the tree has no file there."""
        found = self.entries(tree, [path])[path] if "/" in path else self.top_level(tree).get(path)
        mode, _, oid = (found or GITLINK).partition(" ")
        return None if mode in (FOLDER, GITLINK) else self.contents([oid])[0]

    def entries(self, tree: str, paths: Sequence[str]) -> dict[str, str | None]:
        """What a tree has at each of these paths."""
        return trees.look_up(self, tree, paths)

    def overlay(self, tree: str, source: str, paths: Sequence[str]) -> str:
        """Return `tree` with these paths as `source` has them. One that `source` lacks is removed."""
        return trees.edit(self, tree, self.entries(source, paths))

    def sizes(self, oids: Iterable[str]) -> dict[str, int]:
        """The size of each of these objects that exists."""
        asked = git.joined(set(oids), "\n")
        answers = self.git("cat-file", "--batch-check", "--buffer", stdin=asked).decode() if asked else ""
        return {words[0]: int(words[2]) for words in map(str.split, answers.splitlines()) if len(words) == 3}

    def contents(self, oids: Sequence[str]) -> list[bytes]:
        output = self.git("cat-file", "--batch", "--buffer", stdin=git.joined(oids, "\n")) if oids else b""
        found, position = [], 0
        for oid in oids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise Refusal("GIT_FAILED", f"object {oid} is missing from {self.project.root}", "Run `git fsck`.")
            position = start + int(size) + 1
            found.append(output[start : position - 1])
        return found

    def add(self, kind: str, content: bytes) -> str:
        """Write one loose object. A process for each would cost more than the rest of a small observation."""
        stored = b"%b %d\0%b" % (kind.encode(), len(content), content)
        oid = hashlib.new(self.algorithm, stored).hexdigest()
        os.makedirs(os.path.dirname(self._loose(oid)), exist_ok=True)
        files.write(self._loose(oid), zlib.compress(stored, 0))
        return oid

    def _loose(self, oid: str) -> str:
        return f"{self.folder}/objects/{oid[:2]}/{oid[2:]}"

    def keep(self, name: str, tree: str) -> None:
        """Keep a tree readable under a name, whatever the project prunes, until a sweep drops that name."""
        with self.in_use():
            self.take(self, tree)
            place = f"{self.folder}/kept/{hashlib.sha256(os.fsencode(name)).hexdigest()}"
            if files.read(place) != (record := os.fsencode(f"{name}\n{tree}")):
                home.replace_file(place, record)

    def take(self, source: "Store", tree: str) -> None:
        """Copy all of a tree's objects from `source`. Only what differs from the last tree copied is looked at."""
        marker = f"{self.folder}/whole" if source is self else f"{self.folder}/whole-{source._name}"
        whole = files.read(marker).decode() or self.empty_tree
        if whole == tree:
            return
        both = self.borrowing(source)
        added = (change.after.split() for change in both._compare(whole, tree, "-t") if change.after)
        oids = {tree, *(oid for mode, oid in added if mode != GITLINK)}
        borrowed = {oid for oid in oids if not os.path.exists(self._loose(oid))}
        borrowed -= set(self._with_lenders(self.project, []).sizes(borrowed))  # An earlier call packed these.
        if source.is_partial():
            borrowed = set(both.sizes(borrowed))
        if borrowed:
            pack = f"{self.folder}/objects/pack/pack"
            both.git("pack-objects", "-q", "--window=0", pack, stdin=git.joined(borrowed, "\n"))
        home.replace_file(marker, tree.encode())

    def is_partial(self) -> bool:
        """Whether the project is a partial clone, which lacks the files that it never checked out."""
        common_dir = self.project.common_dir
        return bool(common_dir) and any(n.endswith(".promisor") for n in files.names(f"{common_dir}/objects/pack"))
