"""Sets up a repository's pre-push hook beside whatever hook it already has.

There are two parts. A launcher inside `.git` knows this machine's Python. A marked block at the top of the hook calls
the launcher if there is one, so the block is harmless in a hook that is committed or shared between repositories.

A hook that cannot take the block moves to a folder beside `.git/hooks`. There it has the same name and depth, and links
stand for its siblings, so it finds by `$0` whatever it found before.
"""

import contextlib
import os
import re
import shlex
import stat
import sys
from typing import NamedTuple

from mandatemarshal.base import home, identity
from mandatemarshal.base.errors import Refusal
from mandatemarshal.hosts.settings import entries
from mandatemarshal.setup import footprint
from mandatemarshal.worktree import files, git
from mandatemarshal.worktree.project import Project, at

_BLOCK = b"""\
# >>> mandatemarshal: does nothing in a clone where `mandatemarshal install git` has not been run
mandatemarshal_hook="$(git rev-parse --git-common-dir)/mandatemarshal-pre-push"
if [ -f "$mandatemarshal_hook" ] && mandatemarshal_refs=$(cat) && [ -n "$mandatemarshal_refs" ]; then
printf '%s\\n' "$mandatemarshal_refs" | sh "$mandatemarshal_hook" "$@" || exit
exec <<MANDATEMARSHAL_REFS
$mandatemarshal_refs
MANDATEMARSHAL_REFS
fi
# <<< mandatemarshal
"""
_ANY_BLOCK = rb"(?ms)^# >>> mandatemarshal.*?^# <<< mandatemarshal\r?\n"
_LAUNCHER = "mandatemarshal-pre-push"
_BY_HAND = f'gate="$(git rev-parse --git-common-dir)/{_LAUNCHER}"; [ ! -f "$gate" ] || sh "$gate" "$@" || exit'
_OWN_HOOK = b"#!/bin/sh\n# Written by `mandatemarshal install git`.\n"
"""Where there is no shell script to put the block in, this takes the hook's place."""
_PRE_PUSH = ("pre-push", "pre-push.legacy")
_CHAIN = b"""\
hooks="$(git rev-parse --git-common-dir)/hooks"
aside="$hooks.before-mandatemarshal"
[ -x "$aside/pre-push" ] || exit 0
for path in "$hooks"/* "$hooks"/.[!.]*; do
  name=${path##*/}
  if [ -e "$path" ] && [ ! -e "$aside/$name" ] && [ "$name" != pre-push.legacy ]; then
    ln -s "../hooks/$name" "$aside/$name" || exit
  fi
done
exec "$aside/pre-push" "$@"
"""
"""Runs the hook that was set aside, after linking any sibling that has come since."""

TO_COVER = (
    "Run `mandatemarshal install git` there. With a relative core.hooksPath each worktree has its own hooks, so you "
    "can instead commit the hook and merge it there. Husky must be installed in each as well."
)


class _Hook(NamedTuple):
    path: str
    by_husky: bool = False
    """Husky runs it with `sh`, whatever its mode and first line."""


def install(project: Project, *, owner_too: bool, dry_run: bool) -> list[str]:
    """Add the hook, and return a line for each file that changed, or would."""
    launcher, hook, aside = _launcher(project), _find(project), _aside(project)
    content, in_git_dir = files.read(hook.path), is_private(project)
    takes_block = _takes_block(hook, content)
    by_hand = _calls_gate(hook) and not (takes_block and re.search(_ANY_BLOCK, content))
    moves = os.path.lexists(hook.path) and not (takes_block or by_hand)
    if moves:
        _require_movable(hook, aside, in_git_dir)
    if not dry_run:
        footprint.note_repository(project.top, has_hook=True)
    changed = []
    if files.read(launcher) != (script := _launcher_script(owner_too)):
        changed.append(f"{launcher}: checks {'every push' if owner_too else 'pushes by agents'}")
        if not dry_run:
            home.replace_file(launcher, script, 0o644)
    if by_hand:
        return changed
    mode = stat.S_IMODE(os.stat(hook.path).st_mode) if takes_block else 0o755
    if not takes_block:
        content = _OWN_HOOK + _CHAIN * (moves or (in_git_dir and os.path.lexists(aside)))
    if moves:
        changed.append(f"{aside}: the hook that was there, which runs after ours")
        if not dry_run:
            _set_aside(hook, aside)
    if (wanted := _with_block(content)) != content:
        in_worktree = hook.path.startswith(f"{project.top}/") and not hook.path.startswith(f"{project.common_dir}/")
        advice = " (safe to commit; a worktree that lacks this change is not covered)" if in_worktree else ""
        changed.append(f"{hook.path}: calls the gate first{advice}")
        if not dry_run:
            os.makedirs(os.path.dirname(hook.path), exist_ok=True)
            _write(hook.path, wanted, mode)
    return changed


def uninstall(project: Project, *, dry_run: bool, shared_too: bool = False) -> list[str]:
    """Put back what was there. A hook that all repositories share keeps the block, unless `shared_too`."""
    launcher, hook = _launcher(project), _find(project)
    if not dry_run:
        footprint.note_repository(project.top, has_hook=False)
    changed = []
    if os.path.lexists(launcher):
        changed.append(f"{launcher}: removed")
        if not dry_run:
            os.unlink(launcher)
    content = files.read(hook.path)
    rest = re.sub(_ANY_BLOCK, b"", content)
    if rest == content or os.path.islink(hook.path) or (not shared_too and _is_shared(project)):
        return changed
    if not dry_run:
        if rest == _OWN_HOOK + _CHAIN and os.path.lexists(aside := _aside(project)):
            _put_back(hook, aside)
        elif rest in (_OWN_HOOK, _OWN_HOOK + _CHAIN):
            os.unlink(hook.path)
        else:
            _write(hook.path, rest, stat.S_IMODE(os.stat(hook.path).st_mode))
    return [*changed, f"{hook.path}: as it was before"]


def is_installed(project: Project) -> bool:
    """Whether a push from this worktree would reach the gate."""
    return _has_launcher(project) and _calls_gate(_found(project))


def uncovered(project: Project, *, once_installed: bool = False) -> list[str]:
    """The worktrees whose pushes miss an installed gate: now, or once `install` has run in this one."""
    if not (once_installed or _has_launcher(project)):
        return []
    hooks = {it.top: _found(it) for it in worktrees(project)}
    ours = [_find(project)] if once_installed else []
    return [top for top, hook in hooks.items() if hook not in ours and not _calls_gate(hook)]


def is_private(project: Project) -> bool:
    """Whether git looks for the hook in `.git/hooks`, which is neither committed nor shared with other repositories."""
    hook = _found(project)
    return hook is not None and os.path.dirname(hook.path) == f"{project.common_dir}/hooks"


def worktrees(project: Project) -> list[Project]:
    """Every worktree of the project's repository that is still there."""
    if project.common_dir is None:
        return []
    records, tops = f"{project.common_dir}/worktrees", {project.top, project.root}
    for name in files.names(records):  # See gitrepository-layout(5).
        dot_git = os.fsdecode(files.read(f"{records}/{name}/gitdir")).rstrip("\n")
        tops.add(os.path.dirname(os.path.realpath(os.path.join(records, name, dot_git))))
    return [it for it in map(at, sorted(tops)) if it.common_dir == project.common_dir]


def _calls_gate(hook: _Hook | None) -> bool:
    if hook is None or not (hook.by_husky or os.access(hook.path, os.X_OK)):
        return False
    content = files.read(hook.path)
    by_hand = re.search(rb"(?m)^[^#\n]*" + _LAUNCHER.encode(), re.sub(_ANY_BLOCK, b"", content))
    return _BLOCK in content or bool(by_hand)


def _aside(project: Project) -> str:
    return f"{project.common_dir}/hooks.before-mandatemarshal/pre-push"


def _require_movable(hook: _Hook, aside: str, in_git_dir: bool) -> None:
    """Refuse to move a hook whose folder is committed or shared, or that another hook links to."""
    folder = os.path.dirname(hook.path)
    links = filter(os.path.islink, (os.path.join(folder, each) for each in files.names(folder)))
    if not in_git_dir or hook.path in (os.path.normpath(os.path.join(folder, os.readlink(link))) for link in links):
        cause = f"{hook.path} is not an executable shell script of its own, and moving it could break it"
        next_step = (
            "Have it run this at a push, with a copy of its arguments and input, and stop if that fails. "
            f"Then install again: {_BY_HAND}"
        )
        raise Refusal("INSTALL_CONFLICT", cause, next_step)
    if os.path.lexists(aside):
        raise Refusal("INSTALL_CONFLICT", f"both {hook.path} and {aside} exist", "Remove the one that is stale.")


def _set_aside(hook: _Hook, aside: str) -> None:
    """Move the hook aside and link its siblings now, since at a push a sandbox may keep `.git` read-only."""
    os.makedirs(folder := os.path.dirname(aside), exist_ok=True)
    for name in set(files.names(os.path.dirname(hook.path))) - {*_PRE_PUSH, *files.names(folder)}:
        os.symlink(f"../hooks/{name}", os.path.join(folder, name))
    os.rename(hook.path, aside)


def _put_back(hook: _Hook, aside: str) -> None:
    """Move the hook back, with any file that it has made beside itself."""
    os.replace(aside, hook.path)
    for name in files.names(folder := os.path.dirname(aside)):
        path, sibling = os.path.join(folder, name), os.path.join(os.path.dirname(hook.path), name)
        if os.path.islink(path) and os.readlink(path) == f"../hooks/{name}":
            os.unlink(path)
        elif not os.path.lexists(sibling):
            os.rename(path, sibling)
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def _has_launcher(project: Project) -> bool:
    return project.common_dir is not None and os.path.isfile(_launcher(project))


def _launcher(project: Project) -> str:
    if project.common_dir is None:
        raise Refusal("GATE_NO_REPOSITORY", f"{project.top} is not a git repository", "Run this inside one.")
    return os.path.join(project.common_dir, _LAUNCHER)


def _launcher_script(owner_too: bool) -> bytes:
    """The launcher's text. It lets the Owner's pushes go before Python starts, so they work even if that has gone."""
    lines = ["# Written by `mandatemarshal install git`."]
    if not owner_too:
        lines.append(f'[ -n "{"".join(f"${{{name}+1}}" for name in identity.MARKERS)}" ] || exit 0')
    lines += [f"export {name}={shlex.quote(value)}" for name, value in entries.pinned().items()]
    # -E and -P: neither the pusher's PYTHONPATH nor the worktree supplies a module.
    command = [sys.executable, "-E", "-P", "-m", "mandatemarshal", "gate", "pre-push", *["--owner-too"] * owner_too]
    return os.fsencode("\n".join([*lines, f'exec {shlex.join(command)} -- "$@"', ""]))


def _find(project: Project) -> _Hook:
    """The script that runs at a push and that its manager will not write over."""
    folder = os.path.realpath(os.path.join(project.top, _ask(project, "rev-parse", "--git-path", "hooks")))
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise Refusal("INSTALL_CONFLICT", f"core.hooksPath is {folder}, so git runs no hooks", "Unset it first.")
    path = os.path.join(folder, "pre-push")
    if os.path.basename(folder) == "_" and os.path.isfile(os.path.join(folder, "h")):
        return _Hook(os.path.realpath(os.path.join(folder, "..", "pre-push")), by_husky=True)
    if b"File generated by pre-commit" in files.read(path):
        return _Hook(f"{path}.legacy")  # pre-commit runs this first, and moves a hook that it finds here too.
    return _Hook(path)


def _found(project: Project) -> _Hook | None:
    try:
        return _find(project)
    except Refusal:
        return None


def _is_shared(project: Project) -> bool:
    return _ask(project, "config", "--show-scope", "core.hooksPath").startswith(("global", "system"))


def _ask(project: Project, *args: str) -> str:
    """What git prints with its hooks left on. `git.git` turns them off, which would hide where they are."""
    env = git.environment(project, {}, {}) | {"GIT_CONFIG_COUNT": "0"}
    return os.fsdecode(git.run(project.top, env, *args, ok=(0, 1))).rstrip("\n")


def _takes_block(hook: _Hook, content: bytes) -> bool:
    """Whether it is a shell script that runs. Editing through a link would change some other file."""
    if hook.by_husky:
        return os.path.isfile(hook.path)
    is_shell = re.match(rb"#![^\n]*[ /](ba|da|k|z)?sh\b", content)
    return bool(is_shell) and os.access(hook.path, os.X_OK) and not os.path.islink(hook.path)


def _with_block(content: bytes) -> bytes:
    rest = re.sub(_ANY_BLOCK, b"", content)
    first_line = re.match(rb"#![^\n]*\n", rest)
    cut = first_line.end() if first_line else 0
    return rest[:cut] + _BLOCK + rest[cut:]


def _write(path: str, content: bytes, mode: int) -> None:
    home.replace_file(path, content)
    os.chmod(path, mode)
