"""What a confined command may write, and where it sees its folder."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mandatemarshal.base import config, home
from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.base.paths import holds

_HOST_SETTINGS = [name for spec in SPECS.values() for name in (spec.folder_name, *spec.other_project_settings)]
"""A host runs what these name outside its sandbox, so it keeps them from its own agent too."""


class Original(NamedTuple):
    """The checkout of which a folder is a copy. A command that runs in the copy cannot write there."""

    top: str
    aside: str | None
    """With bubblewrap: mount the copy at `top`, and the checkout on this empty folder."""


class Access(NamedTuple):
    folder: str
    writable: dict[str, bool]
    """Whether each path and what lies below it can be written. Deeper paths come later and win; the rest cannot."""
    network: bool
    mounts: Sequence[str] = ()
    sockets: Sequence[str] = ()
    """The folders in which Seatbelt lets it use Unix sockets."""

    def may_write(self, path: str) -> bool:
        return next((may for top, may in reversed(self.writable.items()) if holds(top, path)), False)


def in_place(folder: str, network: bool) -> Access:
    return Access(folder, _in_order(_usual(folder)), network)


def read_only(folder: str, network: bool) -> Access:
    """Access that writes neither in `folder` nor in any project around it, even one that lies under temp."""
    writable = {path: may for path, may in _usual(folder).items() if not holds(folder, path)}
    outermost = folder
    while Access(folder, _in_order(writable), network).may_write(parent := os.path.dirname(outermost)):
        if parent in writable:
            break
        outermost = parent
    return Access(folder, _in_order(writable | {outermost: False, folder: False}), network)


def in_copy(copy: str, original: Original, network: bool) -> Access:
    repository = (os.path.realpath(path) for path in _repository(original.top) if os.path.isdir(path))
    writable = _usual(copy) | dict.fromkeys((*repository, original.top), False)
    if not original.aside:
        return Access(copy, _in_order(writable), network)
    mounts = ["--ro-bind", original.top, original.aside]
    moved = {original.top + path.removeprefix(copy): (path, may) for path, may in writable.items() if holds(copy, path)}
    for target, (source, may) in sorted(moved.items()):
        mounts += ["--bind" if may else "--ro-bind", source, target]
    return Access(original.top, _in_order(writable | {original.top: True}), network, mounts)


def cache_folders() -> list[str]:
    """The user's cache folders, without which many build tools do not run. They are made if they are missing.

    A Mac has two: uv and Corepack write `~/.cache` there too.
    """
    folders = [os.environ.get("XDG_CACHE_HOME") or "~/.cache", *(["~/Library/Caches"] * (sys.platform == "darwin"))]
    real = [os.path.realpath(os.path.expanduser(folder)) for folder in folders]
    for folder in real:
        with suppress(OSError):
            os.mkdir(folder, 0o700)
    return real


def _usual(folder: str) -> dict[str, bool]:
    guarded = [home.path(), *_repository(folder), *(os.path.join(folder, name) for name in _HOST_SETTINGS)]
    shared = ["/tmp", tempfile.gettempdir(), *cache_folders(), *config.load().writable_folders()]
    # The user's own folder and the workspaces are named because they, too, may lie under temp.
    access = [(os.path.expanduser("~"), False), (home.workspaces(), False)]
    access += [(path, True) for path in (*shared, folder)]
    access += [(path, False) for path in guarded]
    return {os.path.realpath(path): may for path, may in access if os.path.exists(path)}


def _in_order(writable: dict[str, bool]) -> dict[str, bool]:
    return dict(sorted(writable.items()))


def _repository(folder: str) -> Iterator[str]:
    """`.git`, and the folders that it leads to in a linked worktree or a submodule."""
    path = os.path.join(folder, ".git")
    yield path
    with suppress(OSError):
        with open(path, "rb") as pointer:
            path = os.path.join(folder, os.fsdecode(pointer.readline().removeprefix(b"gitdir:").strip()))
        yield path
        with open(os.path.join(path, "commondir"), "rb") as pointer:
            yield os.path.join(path, os.fsdecode(pointer.readline().strip()))
