"""What has been learnt of one tool call so far."""

import os

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.effects import UNKNOWN, Action, BranchSwitch, Discard, Effects, Loss, worse
from mandatemarshal.actions.limits import Unreadable
from mandatemarshal.base.paths import holds

_NOT_FILES = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/tcp/", "/dev/udp/", "/proc/self/fd/")
_LONGEST_PATH = 4096
_MOST_MOVES = 100
_MOST_DISCARDS = 50
"""The guard asks git about each."""


def absolute(path: str, folder: str | None) -> str | None:
    """A path as an absolute one, or None if even its start is unknown."""
    path = placeholders.without_files(path).replace(placeholders.BRANCH, UNKNOWN)
    if not path.startswith("/"):
        if folder is None or not path or path.startswith(UNKNOWN):
            return None
        path = f"{folder}/{path}"
    return "/" + os.path.normpath(path).lstrip("/") if len(path) <= _LONGEST_PATH else None


def at_home(path: str) -> str:
    """Expand a leading `~/`, as the hosts' file tools do."""
    return os.path.expanduser(path) if path.startswith("~/") else path


def folder_at(path: str, folder: str | None) -> str | None:
    """Where changing to `path` leads, if that can be known."""
    target = absolute(path or ".", folder)
    return None if target is None or UNKNOWN in target or placeholders.is_glob(target) else placeholders.plain(target)


def _spelled(path: str) -> str:
    return placeholders.as_glob(path) if placeholders.is_glob(path) else placeholders.plain(path)


class Findings:
    def __init__(self) -> None:
        self.actions: list[Action] = []
        self.commands: list[tuple[str, ...]] = []
        self.contents = {"/dev/null": ""}
        """What each file that has been written now holds."""
        self.settings: dict[str, str] = {}
        """What `git config` has set."""
        self.asked_for_branch: set[tuple[str | None, str | None]] = set()
        """The repositories whose current branch `placeholders.BRANCH` may stand for."""
        self.unknown_writes = False
        self.checkouts: tuple[BranchSwitch, ...] = ()
        self._discards: dict[Discard, None] = {}
        self.has_staged = False
        """Whether `git add` has run."""
        self._losses: dict[str, Loss] = {}
        self._moved_from: dict[str, str] = {}
        """For each path that `mv` has made, where its content is until the line runs."""
        self._moves: dict[str, None] = {}
        self._writes: dict[str, None] = {}
        self._globs: dict[str, None] = {}
        self._trees: dict[str, None] = {}

    def act(self, action: Action) -> None:
        self.actions.append(action._replace(after=tuple(self._moves), checkouts=self.checkouts))

    def move_refs(self, via: str) -> None:
        self._moves[via] = None

    def doubt(self, before: tuple[BranchSwitch, ...]) -> None:
        """Mark the checkouts made since `before` as uncertain, because they depend on a condition."""
        if self.checkouts is not before:
            self.checkouts = (*before, *(each._replace(certain=False) for each in self.checkouts[len(before) :]))

    def write(
        self,
        path: str,
        folder: str | None,
        *,
        tree: bool = False,
        content: str = UNKNOWN,
        enables: bool = False,
        loss: Loss | None = "replaced",
    ) -> None:
        """Note a write. One that only `enables` a file, as `chmod +x` does, turns no hook off."""
        target = absolute(path, folder)
        if target is None:
            self.unknown_writes |= bool(path)
            if path and loss:
                self.risk_anything()
        elif not target.startswith(_NOT_FILES):
            self.contents[target] = content
            spelled = _spelled(target)
            (self._globs if placeholders.is_glob(target) else self._writes)[spelled] = None
            if loss:
                self._lose(spelled, loss)
            if tree:
                self._trees[spelled] = None
            if "/.git/" in spelled and not enables:
                self._touch_repository(spelled.rpartition("/.git/")[2], folder)

    def discard(self, discard: Discard) -> None:
        self._discards[discard] = None
        if len(self._discards) > _MOST_DISCARDS:
            raise Unreadable(f"it has more than {_MOST_DISCARDS} git commands that discard files")

    def risk_anything(self) -> None:
        """Note that some file may lose its content, and that we cannot tell which."""
        self._losses[UNKNOWN] = "unsure"

    def move(self, source: str, target: str, folder: str | None) -> None:
        """Note that a move loses nothing, unless the line then removes the target."""
        origin, destination = absolute(source, folder), absolute(target, folder)
        if origin and destination and len(self._moved_from) < _MOST_MOVES:
            self._moved_from[_spelled(destination)] = _spelled(origin)

    def _lose(self, path: str, loss: Loss) -> None:
        self._losses[path] = worse(loss, self._losses.get(path))
        for target, source in self._moved_from.items() if loss == "removed" else ():
            if holds(path, target):
                self._losses[source] = worse(loss, self._losses.get(source))

    def _touch_repository(self, inside: str, folder: str | None) -> None:
        name = inside.partition("/")[0]
        if name == "hooks" and not inside.endswith(".sample"):
            self.act(Action("skip-hooks", folder, "a change to .git/hooks"))
        elif name in ("HEAD", "config", "refs", "packed-refs"):
            self.move_refs(f"a change to .git/{name}")

    def remember(self, path: str, folder: str | None, content: str) -> None:
        if (target := absolute(path, folder)) and target != "/dev/null":
            self.contents[target] = content

    def read(self, path: str, folder: str | None) -> str:
        target = absolute(path, folder)
        return UNKNOWN if target is None else self.contents.get(target, placeholders.content_of(target))

    def effects(self, unreadable: str | None = None) -> Effects:
        paths = tuple(self._writes), tuple(self._globs), tuple(self._trees)
        return Effects(
            tuple(self.actions),
            tuple(self.commands),
            *paths,
            self.unknown_writes,
            unreadable,
            self._losses,
            tuple(self._discards),
        )
