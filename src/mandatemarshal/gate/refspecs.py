"""The refs that a `git push` would send, worked out as git-push(1) describes and without asking the remote.

Where only the remote could narrow the answer, more is listed rather than less.
"""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mandatemarshal.actions.effects import Push
from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import stacks
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.worktree.git import git, resolve
from mandatemarshal.worktree.project import Project, branch

HEADS, TAGS = "refs/heads/", "refs/tags/"
_NAMINGS = {"git checkout -b": HEADS, "git branch": HEADS, "git tag": TAGS}


class RefUpdate(NamedTuple):
    ref: str
    """Its full name at the destination."""
    source: str | None
    """The object that it will name. None deletes it."""
    forced: bool = False
    old: str | None = None
    """What the destination has now, if it has told us: all zeros if it lacks the ref."""

    @property
    def replaces(self) -> str | None:
        """The object that the update replaces. None unless the destination is known to have the ref."""
        return self.old if self.old and self.old.strip("0") else None


class Names(NamedTuple):
    """The names that a line gives HEAD before it pushes, as `git tag v1` and `git checkout -b topic` do."""

    refs: dict[str, str]
    checked_out: str | None = None


def new_names(project: Project, moves: Iterable[str]) -> Names | None:
    """The names that these moves (`Action.after`) give HEAD. None if they do more, or a name is another commit's."""
    refs, checked_out = {}, None
    for move in moves:
        command, _, name = move.rpartition(" ")
        head = resolve(project, "HEAD")
        if command not in _NAMINGS or not head or resolve(project, _NAMINGS[command] + name) not in (None, head):
            return None
        refs[_NAMINGS[command] + name] = head
        checked_out = name if command == "git checkout -b" else checked_out
    return Names(refs, checked_out)


def updates(
    project: Project, settings: Settings, remote: str, push: Push, names: Names | None = None
) -> list[RefUpdate]:
    """List the refs that a push would update, once HEAD has been given these names."""
    local = _LocalRefs(project, names or Names({}))
    if "delete" in push.flags:
        return [RefUpdate(_in_full(name, HEADS), None) for name in push.refspecs]
    if mirrors := "mirror" in push.flags or settings.is_on(f"remote.{remote}.mirror"):
        refspecs = ["+refs/*:refs/*"]
    elif push.stack:
        refspecs = stacks.branches(project, remote, _sides(push.refspecs[0])[0], local.branch, push.stack)
    else:
        refspecs = [_mapped(local, settings, remote, refspec) for refspec in push.refspecs]
        refspecs += [f"{HEADS}*"] if push.flags & {"all", "branches"} else []
        refspecs += [f"{TAGS}*"] if "tags" in push.flags else []
        refspecs = refspecs or settings.all(f"remote.{remote}.push") or _default(settings, local.branch)
    forced = bool(push.flags & {"force", "force-with-lease"})
    found = [update for refspec in refspecs for update in local.expand(refspec, forced)]
    if mirrors or "prune" in push.flags:
        found += _pruned(local, remote, refspecs, found)
    if "follow-tags" in push.flags or (settings.is_on("push.followTags") and "no-follow-tags" not in push.flags):
        found += _following(project, local, remote, found)
    if push.adds_worktree:
        stacks.refuse_working_copy(project, [update.source for update in found if update.source])
    return found


def local_branches(project: Project) -> list[str]:
    return [ref.removeprefix(HEADS) for ref in _LocalRefs(project, Names({})).objects if ref.startswith(HEADS)]


class _LocalRefs:
    def __init__(self, project: Project, names: Names) -> None:
        self.project = project
        self.branch = names.checked_out or branch(project)
        listing = os.fsdecode(git(project, "for-each-ref", "--format=%(refname) %(objectname) %(symref)"))
        rows = [line.split(" ") for line in listing.split("\n")[:-1]]
        self.objects = {ref: object_id for ref, object_id, _ in rows} | names.refs
        self._points_to = {ref: real for ref, _, real in rows if real}

    def named(self, name: str) -> str | None:
        """The ref that a push takes a name to mean. Unlike other commands, it looks at refs before object ids."""
        return next((ref for ref in (name, f"refs/{name}", TAGS + name, HEADS + name) if ref in self.objects), None)

    def expand(self, refspec: str, forced: bool) -> Iterator[RefUpdate]:
        forced = forced or refspec.startswith("+")
        source, destination = _sides(refspec)
        if source.startswith("^"):  # Leaves refs out.
            return
        if not source:
            yield RefUpdate(_in_full(destination, HEADS), None)
        elif "*" in source:
            for ref, object_id in self.objects.items():
                if renamed := _rename(ref, source, destination or source):
                    yield RefUpdate(renamed, object_id, forced)
        else:
            yield self._single(source, destination, forced)

    def _single(self, source: str, destination: str, forced: bool) -> RefUpdate:
        ref = HEADS + self.branch if source in ("HEAD", "@") and self.branch else self.named(source)
        object_id = self.objects.get(ref or "") or resolve(self.project, source)
        if not object_id:
            raise Refusal("GATE_REVISION_NOT_FOUND", f"there is no {source!r} to push", "Name a branch that exists.")
        ref = self._points_to.get(ref or "", ref)
        kind = TAGS if ref and ref.startswith(TAGS) else HEADS
        return RefUpdate(_in_full(destination or ref or source, kind), object_id, forced)


def _sides(refspec: str) -> tuple[str, str]:
    """Split a refspec into its source and its destination, which may be empty. `:` stands for every branch."""
    if (refspec := refspec.removeprefix("+")) == ":":
        return f"{HEADS}*", ""
    source, colon, destination = refspec.rpartition(":")
    return (source, destination) if colon else (refspec, "")


def _rename(ref: str, source: str, destination: str) -> str | None:
    """Where one side of a refspec, with or without a star, sends this ref."""
    start, star, end = source.partition("*")
    if not star:
        return destination if ref == source else None
    matches = ref.startswith(start) and ref[len(start) :].endswith(end)
    return destination.replace("*", ref[len(start) : len(ref) - len(end)]) if matches else None


def _in_full(name: str, kind: str) -> str:
    if name.startswith(("heads/", "tags/", "notes/", "remotes/")):
        return f"refs/{name}"
    return name if name.startswith("refs/") else kind + name


def _mapped(local: _LocalRefs, settings: Settings, remote: str, refspec: str) -> str:
    """Add the destination that `remote.NAME.push` or `push.default = upstream` gives a ref that is named alone."""
    if not (ref := local.named(refspec)):
        return refspec
    for configured in settings.all(f"remote.{remote}.push"):
        source, destination = _sides(configured)
        if destination and (renamed := _rename(ref, source, destination)):
            return f"{'+' if configured.startswith('+') else ''}{ref}:{renamed}"
    upstream = ref.startswith(HEADS) and _upstream(settings, ref.removeprefix(HEADS))
    return f"{ref}:{upstream}" if upstream else refspec


def _default(settings: Settings, current: str | None) -> list[str]:
    mode = settings.get("push.default")
    if mode == "matching":
        return [":"]
    if mode == "nothing":
        return []
    return [f"HEAD:{_upstream(settings, current) or HEADS + current}" if current else "HEAD"]


def _upstream(settings: Settings, name: str) -> str | None:
    return settings.get(f"branch.{name}.merge") if settings.get("push.default") in ("upstream", "tracking") else None


def _pruned(local: _LocalRefs, remote: str, refspecs: list[str], sent: list[RefUpdate]) -> list[RefUpdate]:
    """The remote's branches that a wildcard's destination takes in, and to which nothing is sent."""
    wildcards = [destination or source for source, destination in map(_sides, refspecs) if "*" in source]
    there = filter(None, (_rename(ref, f"refs/remotes/{remote}/*", f"{HEADS}*") for ref in local.objects))
    kept = {f"{HEADS}HEAD", *(update.ref for update in sent)}
    return [RefUpdate(ref, None) for ref in there if ref not in kept and any(_rename(ref, w, "*") for w in wildcards)]


def _following(project: Project, local: _LocalRefs, remote: str, sent: list[RefUpdate]) -> list[RefUpdate]:
    """The tags that `--follow-tags` adds: annotated ones on anything that is sent, or that the remote has."""
    tips = {update.source for update in sent if update.source}
    tips |= {object_id for ref, object_id in local.objects.items() if ref.startswith(f"refs/remotes/{remote}/")}
    if not tips:
        return []
    listing = git(
        project, "for-each-ref", "--format=%(objecttype) %(refname)", *(f"--merged={tip}" for tip in tips), TAGS
    )
    rows = (line.split(" ") for line in os.fsdecode(listing).split("\n")[:-1])
    return [RefUpdate(ref, local.objects[ref]) for kind, ref in rows if kind == "tag"]
