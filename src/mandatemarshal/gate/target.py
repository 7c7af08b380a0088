"""A remote's target branches, whose history needs no review (G1).

They are its default branch, the usual names, and those that `targets` in `mandatemarshal.toml` matches.
"""

import fnmatch
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from mandatemarshal.base.records import Hold
from mandatemarshal.gate import exemptions, history, tracking
from mandatemarshal.gate.exemptions import USUAL_TARGETS
from mandatemarshal.gate.git_settings import UPSTREAM, Settings
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import start_commit
from mandatemarshal.worktree.git import resolve
from mandatemarshal.worktree.project import Project, branch


class Target(NamedTuple):
    """What a change is measured against."""

    commit: str | None
    """None if nothing is trusted."""
    name: str
    branch: str | None = None
    """Its name at the destination."""
    defaults: tuple[str, ...] = ()
    """The tip of the default branch, whose contracts bind on every target. Two, if either may be the default."""
    hold: Hold | None = None
    """Set if this clone lacks the real target. A review can still start from `commit`, but nothing is covered."""
    is_nearest: bool = False
    """Set where it is known that no target of its remote is nearer to the commit that is judged."""


class Targets:
    """The target branches of one destination, as this clone last saw them."""

    def __init__(
        self,
        ledger: Ledger,
        project: Project,
        remote: str | None,
        told: Mapping[str, str | None] | None = None,
        *,
        exists: bool = True,
    ) -> None:
        """`remote` is None for an address that is none of the project's remotes.

        `told` is what the destination has just said of some branches: each one's tip, or None if it lacks the branch.
        Without `exists` there is no destination at all, and so no branch of it to be unsure about.
        """
        self.ledger, self.project, self.remote = ledger, project, remote
        self._exists = exists
        self._tips: dict[str, str | None] = dict(told or {})

    @classmethod
    def usual(cls, ledger: Ledger, project: Project, local_branch: str | None) -> Self:
        """Those of the remote that a branch would go to."""
        remote = Settings(project).usual_remote(project, local_branch) if project.git_dir else None
        return cls(ledger, project, remote, exists=remote is not None)

    @cached_property
    def branches(self) -> tracking.Branches:
        """Every branch that this clone has seen there, target or not."""
        return tracking.branches(self.project, self.remote) if self.remote else tracking.Branches({}, None)

    def includes(self, name: str) -> bool:
        """Whether a branch of this name is a target, or would be one if it existed."""
        if name.lower() in USUAL_TARGETS or name == self.branches.head:
            return True
        if self._elsewhere and self._elsewhere.includes(name):  # It may be another address of the same repository.
            return True
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self._patterns)

    @cached_property
    def names(self) -> list[str]:
        """The targets that this clone has seen, the default branch first."""
        others = [name for name in self.branches.tips if name != self.branches.head and self.includes(name)]
        return list(dict.fromkeys([*self._default_names, *others]))

    def named(self, name: str) -> Target:
        """One target. If this clone lacks it, the result holds and says what to fetch."""
        label = f"{self.remote}/{name}" if self.remote else name
        if tip := self._tip(name):
            return Target(tip, label, name, self._default_tips)
        if not self._exists:
            return self._first_seen()
        cause = f"{label} is a target branch, and this clone has not seen it"
        return self._first_seen(
            f"{cause}. {self._how_to_fetch()} If there is no such branch, only the Owner creates it."
        )

    def default(self) -> Target:
        """The branch that a pull request goes to if it names none."""
        if not self._default_names:
            return self._without_any()
        name = self._default_names[0] if self._default_names[0] in USUAL_TARGETS else self._default_names[-1]
        is_guess = self.branches.head is None and name not in ("main", "master")
        return self._without_any() if is_guess and not self._fetches_all() else self.named(name)

    def nearest(self, *heads: str) -> Target:
        """The target that lacks the fewest of these commits' history. In a tie, the default branch."""
        return self.by_distance(*heads)[0]

    def by_distance(self, *heads: str) -> list[Target]:
        """The default branch and the targets that may be nearer than it, nearest first. Never empty."""
        if not self._default_names:
            return [self._without_any()]
        found = [self.named(self._default_names[0])]
        if not heads or not self.remote:
            return found
        if len(self.names) > 1:
            oldest = history.oldest_outside(self.project, heads, found[0].commit)
            sharing = tracking.branches(self.project, self.remote, oldest).tips if oldest else {}
            found += [self.named(name) for name in self.names[1:] if name in sharing and self._tip(name)]
        found += self._at_upstream(self.remote, heads)
        if len(found) > 1:
            found.sort(key=lambda target: history.distance(self.project, heads, target.commit))
        return found

    def _at_upstream(self, remote: str, heads: Sequence[str]) -> list[Target]:
        """If `remote` is a fork, the nearest target of its upstream. A fork's own targets usually lag behind."""
        if remote == UPSTREAM or not tracking.branches(self.project, UPSTREAM).tips:
            return []
        if not Settings(self.project).is_fork(self.project, remote):
            return []
        nearest = Targets(self.ledger, self.project, UPSTREAM).nearest(*heads)
        return [] if nearest.hold else [nearest._replace(defaults=(*self._default_tips, *nearest.defaults))]

    def _tip(self, name: str) -> str | None:
        if name not in self._tips:
            seen = self.branches.tips.get(name)
            self._tips[name] = seen and tracking.last_known(self.project, str(self.remote), name, seen)
        return self._tips[name]

    @cached_property
    def _usual_names(self) -> list[str]:
        return [name for name in USUAL_TARGETS if self._tip(name)]

    @cached_property
    def _default_names(self) -> list[str]:
        """The branch that HEAD names, and the first of the usual names unless the remote itself named that one."""
        head, usual = self.branches.head, self._usual_names[:1]
        if not head or [head] == usual or not self._tip(head):
            return usual
        if tracking.head_is_confirmed(self.project, str(self.remote)):
            return [head]
        return usual if exemptions.allowance_for(self.ledger, self.project, head) else [head, *usual]

    @cached_property
    def _default_tips(self) -> tuple[str, ...]:
        return tuple(tip for name in self._default_names if (tip := self._tip(name)))

    @cached_property
    def _patterns(self) -> list[str]:
        """`targets`, as it has landed on a branch that is a target without it. A work branch cannot add or drop one."""
        from mandatemarshal.rules import policy

        tips = [*self._default_tips, *filter(None, map(self._tip, self._usual_names))]
        return [pattern for tip in dict.fromkeys(tips) for pattern in policy.last_valid(self.project, tip).targets]

    @cached_property
    def _elsewhere(self) -> "Targets | None":
        """For an address that is no remote: the targets of the project's usual remote."""
        is_address = self._exists and self.remote is None
        return Targets.usual(self.ledger, self.project, branch(self.project)) if is_address else None

    def _without_any(self) -> Target:
        if self.remote is None:
            return self._first_seen()
        return self._first_seen(
            f"this clone does not know the default branch of {self.remote}, so it cannot tell what is new. "
            f"{self._how_to_fetch()} Then run `git remote set-head {self.remote} --auto`. If the remote is empty, "
            "the first push is the Owner's."
        )

    def _first_seen(self, unknown: str | None = None) -> Target:
        """The commit at which the project was first seen, less what the project's own targets show to be unmerged."""
        hold = Hold("GATE_TARGET_UNKNOWN", unknown) if unknown else None
        start = start_commit.commit(self.ledger, self.project)
        start = start and resolve(self.project, f"{start}^{{commit}}")
        defaults = self._default_tips
        if self._elsewhere and self._elsewhere.remote:
            usual = self._elsewhere.nearest(*filter(None, [start]))
            shared = history.fork(self.project, start, usual.commit)
            start = shared.commit if shared else None
            defaults, hold = usual.defaults, hold or usual.hold
        name = "the commit at which this project was first seen" if start else "the start of history"
        return Target(start or None, name, None, defaults, hold)

    def _fetches_all(self) -> bool:
        """False in a clone that was made with --single-branch or --depth."""
        refspecs = Settings(self.project).all(f"remote.{self.remote}.fetch")
        return any(refspec.lstrip("+").startswith("refs/heads/*:") for refspec in refspecs)

    def _how_to_fetch(self) -> str:
        if self.remote is None:
            return "Add the destination as a remote, and fetch from it."
        widen = "" if self._fetches_all() else f"git remote set-branches {self.remote} '*' && "
        return f"Run `{widen}git fetch {self.remote}`."
