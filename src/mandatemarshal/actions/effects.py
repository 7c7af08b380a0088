"""What a tool call would do, as records. This warns early; runs and the gate judge what really happened (M5).

Nothing is guessed (T2). A part of a word that only running the command would tell, such as an unset variable or the
output of a program, is spelled `UNKNOWN`, so `UNKNOWN in refspec` is how a guard learns that it must fail closed.
"""

from collections.abc import Callable, Mapping

from mandatemarshal.base.fast_typing import Literal, NamedTuple

PUBLIC = frozenset(
    (
        "push",
        "pr.create",
        "pr.edit",
        "pr.merge",
        "pr.review",
        "issue.create",
        "issue.edit",
        "comment",
        "release",
        "publish",
    )
)
ACTIONS = PUBLIC | {"commit", "skip-hooks"}
"""The kinds that a rule can name. One more, `tag`, matters only to runs (R8)."""

UNKNOWN = "\ufffd"

Aliases = Callable[[str | None, str], str | None]
"""Given a folder (None if unknown) and a word that is no git subcommand, the configured `alias.WORD`, if any."""


Stack = Literal["below", "whole"]
"""How much of a branch's stack a push takes along: the branches under it, or those on top of it too."""


Loss = Literal["unsure", "part", "replaced", "removed", "cleaned"]
"""What a write does to the content that was there, from the least harm to the most.

`unsure`: it may not be touched at all. `part`: it is edited in place. `cleaned`: `git clean` removes it.
"""
_LOSSES: tuple[Loss, ...] = ("unsure", "part", "replaced", "removed", "cleaned")

Uncommitted = Literal["edited", "staged", "untracked", "ignored"]


def worse(loss: Loss, other: Loss | None) -> Loss:
    return max(loss, other or loss, key=_LOSSES.index)


class Body(NamedTuple):
    """The text of a pull request, issue, comment or release: `text`, and the content of `files`."""

    text: str = ""
    files: tuple[str, ...] = ()
    """Absolute paths, for the caller to read. A file that the same line writes first is in `text` instead."""
    known: bool = True
    """False if there is more that cannot be seen: a variable, a program's output, an editor, `--fill`."""


class Push(NamedTuple):
    """The arguments of a `git push`. Any of these strings may hold `UNKNOWN`."""

    remote: str | None = None
    """A name or a URL. None: git chooses."""
    refspecs: tuple[str, ...] = ()
    """As given, with `tag v1` as `refs/tags/v1` and `$(git branch --show-current)` as `HEAD`. Empty: git chooses."""
    flags: frozenset[str] = frozenset()
    """Long names in full, without dashes or values: `all`, `mirror`, `tags`, `follow-tags`, `delete`, `force`, ..."""
    settings: tuple[str, ...] = ()
    """`key=value`, from `-c`, `--config-env` and the GIT_CONFIG_* variables, in the order in which git applies them."""
    stack: Stack | None = None
    """If set, `refspecs` names one branch, and the tool pushes the branches stacked with it."""
    adds_worktree: bool = False
    """Whether the tool first amends the commit on top of HEAD with the worktree's edits, as jj does."""


class BranchSwitch(NamedTuple):
    """A command that puts a worktree on another branch."""

    folder: str | None
    name: str
    """As given, so it may be `-`, or a path for `git checkout`. Empty: no branch, or one that has no known name yet."""
    certain: bool = True
    """False if it depends on a condition."""


class Action(NamedTuple):
    """One thing that rules can speak of."""

    kind: str
    """One of `ACTIONS`, or `tag`."""
    folder: str | None
    """Where it would really run, after `cd` and `-C`. None if that cannot be known."""
    via: str = ""
    """What does it, for a message: `git push`, `gh pr create`, `push_files`."""
    body: Body | None = None
    """None: no body is sent, so an edit keeps the old one. A `pr.create` always has one, if only an empty one."""
    push: Push | None = None
    """None for a `push` whose content is not local refs named by refspecs (`push_files`, `git subtree push`)."""
    draft: bool = False
    """A pull request is opened as a draft."""
    ready: bool = False
    """A `pr.edit` marks a draft as ready for review."""
    head: str | None = None
    """The branch that a pull request proposes, or that an API call writes to. None: not given."""
    base: str | None = None
    """The branch that a pull request targets. None: not given."""
    deletes_head: bool = False
    """A `pr.merge` or `pr.edit` also deletes the pull request's branch at the remote."""
    repository: str | None = None
    """The repository on the forge, if the call names one (`-R owner/name`)."""
    git_dir: str | None = None
    """From `--git-dir` or GIT_DIR: absolute, or `UNKNOWN`. It, and not `folder`, then says which repository."""
    after: tuple[str, ...] = ()
    """What earlier in the same line moves a ref or changes what a push sends: `git commit`, `git config`, ...

    If there is any, the repository as it is now does not show what this action would send.
    """
    checkouts: tuple[BranchSwitch, ...] = ()
    """Those that come earlier in the same line, in any worktree."""


class Discard(NamedTuple):
    """A git command that throws uncommitted content away. Only the repository can tell which files that means."""

    folder: str | None
    pathspecs: tuple[str, ...] = ()
    """As given. Empty: the whole worktree, or for `git clean` the folder."""
    takes: tuple[Uncommitted, ...] = ()
    revision: str | None = None
    """What it checks out, whose files replace untracked ones of the same name."""
    clean_options: tuple[str, ...] | None = None
    """Set for `git clean`: those of its options that choose the files."""
    loss: Loss = "removed"


class Effects(NamedTuple):
    """Everything that one tool call might do. Both sides of a condition count."""

    actions: tuple[Action, ...] = ()
    """In the order in which they would happen."""
    commands: tuple[tuple[str, ...], ...] = ()
    """Every simple command, its program without a folder. Each layer appears: `sudo rm x`, and then `rm x`."""
    writes: tuple[str, ...] = ()
    """Absolute, normalised paths that are written, moved or removed. Symbolic links are not resolved.

    `rm logs/$name` gives `logs/` and `UNKNOWN`. `cp a b` gives both `b` and `b/a`, since `b` may be a folder.
    """
    globs: tuple[str, ...] = ()
    """Absolute patterns, with `**` for any depth, whose matches are written. Not in `writes`."""
    trees: tuple[str, ...] = ()
    """Those of `writes` and `globs` that take everything below them along: `rm -r`, `mv`, `chmod -R`, `git restore`."""
    unknown_writes: bool = False
    """Something is also written at a place that cannot be known: `rm "$file"`."""
    unreadable: str | None = None
    """Which limit the call is past. The other fields then hold only what was read up to there."""
    losses: Mapping[str, Loss] = {}
    """Those of `writes` and `globs` that lose what is there, unlike `>>` or `chmod`. `UNKNOWN` alone is any file."""
    discards: tuple[Discard, ...] = ()
    unsearched: tuple[str, ...] = ()
    """Once the globs have been replaced by their matches: those that may have more than were looked for."""
