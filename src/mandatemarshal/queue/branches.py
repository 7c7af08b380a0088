"""What the queue asks of git: where branches are, whether they may be moved, and what a change is on a new base."""

import os
from collections.abc import Collection, Sequence

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import history
from mandatemarshal.queue.records import ChangeSize, Queue, TaskCommit
from mandatemarshal.workspaces import commits, merging
from mandatemarshal.workspaces.merging import Merged
from mandatemarshal.worktree import files
from mandatemarshal.worktree.git import git, joined, resolve, split
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

_KEPT = "refs/mandatemarshal/queue"
_SQUASH_CANDIDATES = 30
"""How many of a target's commits to a change's files are tried as its squash. Missing it costs a conflict."""


def tip(project: Project, branch: str) -> str | None:
    return resolve(project, f"refs/heads/{branch}")


def task_names(project: Project) -> set[str]:
    """The names, in lower case, that an existing branch rules out for a task."""
    branches = _refs(project, "refs/heads/task")
    if "refs/heads/task" in branches:
        cause = "the branch `task` is in the way of the tasks' branches, which are called task/NAME"
        raise Refusal("BRANCH_EXISTS", cause, "Rename it with `git branch -m`.")
    return {ref.split("/")[3].casefold() for ref in branches}


def new_kept_ref(task: str) -> str:
    """A ref for the commit that a task's run delivers. It keeps the reviewed commit and its base from `git gc`."""
    return f"{_KEPT}/{task}/{os.urandom(4).hex()}"


def keep_latest(project: Project, task: str, commit: str) -> None:
    """Keep a commit from `git gc` while no branch has it yet."""
    git(project, "update-ref", "--no-deref", f"{_KEPT}/{task}/latest", commit)


def forget(project: Project, task: str) -> None:
    """Delete the refs that keep a task's reviewed commits."""
    git(
        project, "update-ref", "--stdin", stdin=joined((f"delete {r}" for r in _refs(project, f"{_KEPT}/{task}")), "\n")
    )


def checked_out(project: Project, branch: str) -> bool:
    """Whether any worktree has the branch checked out, or is rebasing or bisecting it."""
    ref = os.fsencode(f"refs/heads/{branch}")
    if b"branch " + ref in git(project, "worktree", "list", "--porcelain").split(b"\n"):
        return True
    linked = f"{project.common_dir}/worktrees"
    folders = [str(project.common_dir), *(f"{linked}/{name}" for name in files.names(linked))]
    marks = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
    named = {files.read(f"{folder}/{mark}").strip() for folder in folders for mark in marks}
    return bool(named & {ref, os.fsencode(branch)})


def why_not_movable(project: Project, branch: str, commit: str) -> str | None:
    """Why a branch that we left at `commit` must not be rebased now, as a sentence for its task."""
    if (present := tip(project, branch)) != commit:
        return f"Left as it is: {branch} was {'moved' if present else 'deleted'} by someone else"
    if _refs(project, f"refs/remotes/*/{branch}") or _refs(project, "--contains", commit, "refs/remotes"):
        return f"Left as it is: {branch} has been pushed"
    if checked_out(project, branch):
        return f"Left as it is: {branch} is checked out"
    return None


def require_ours(project: Project, queue: Queue, branch: str) -> str | None:
    """Return the tip of an `--into` branch, or None if it is yet to be made. Refuse one that we may not move (W5)."""
    present = tip(project, branch)
    if present is None:
        commits.require_free(project, branch)
    else:
        ours = queue.branches.get(branch, [])
        if not ours or _was_made_by_hand(project, branch):
            cause = f"the branch {branch} was not made by this queue"
            raise Refusal("QUEUE_BRANCH_NOT_OURS", cause, "Give --into a new name.")
        if present not in ours and not any(history.contains(project, present, c) for c in history.peel(project, ours)):
            cause = f"the branch {branch} was rewritten since the queue last moved it"
            raise Refusal("QUEUE_BRANCH_NOT_OURS", cause, "Give --into a new name.")
    if checked_out(project, branch):
        cause = f"the branch {branch} is checked out, so moving it would disturb that worktree"
        raise Refusal("QUEUE_BRANCH_CHECKED_OUT", cause, "Switch to another branch, or use `git switch --detach`.")
    return present


def _was_made_by_hand(project: Project, branch: str) -> bool:
    """Whether its reflog says so. Once ours was merged and deleted, a new branch of that name has our commits too."""
    log = git(project, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", f"refs/heads/{branch}", "--")
    return any(line.startswith(b"branch: Created from ") for line in log.splitlines())


def replay(store: Store, change: TaskCommit, onto: str) -> Merged:
    """Apply a change to another commit's tree."""
    base, ours, theirs = _trees(store.project, [change.base, onto, change.commit])
    return merging.merge(store, base, ours, theirs, ("already on the branch", "base", "this task"))


def tree_of(project: Project, commit: str) -> str:
    return _trees(project, [commit])[0]


def size(project: Project, change: TaskCommit) -> ChangeSize:
    counts = [
        line.split("\t", 2)
        for line in split(git(project, "diff-tree", "-r", "-z", "--numstat", change.base, change.commit))
    ]
    texts = [(int(added), int(removed)) for added, removed, _ in counts if added != "-"]
    return ChangeSize(len(counts), sum(added for added, _ in texts), sum(removed for _, removed in texts))


def parents(project: Project, commit: str) -> list[str]:
    return history.commit(project, commit).parents


def combine(store: Store, heads: Sequence[str]) -> Merged:
    """Merge the trees of several commits, one after the other."""
    project = store.project
    tree = tree_of(project, heads[0])
    for number, head in enumerate(heads[1:], 1):
        shared = git(project, "merge-base", head, *heads[:number], ok=(0, 1)).decode().strip()
        base = tree_of(project, shared) if shared else store.empty_tree
        tree, conflicts = merging.merge(store, base, tree, tree_of(project, head))
        if conflicts:
            return Merged(tree, conflicts)
    return Merged(tree, [])


def independent(project: Project, heads: Sequence[str]) -> list[str]:
    """Those of these commits that no other one contains."""
    kept = git(project, "merge-base", "--independent", *heads).decode().split() if len(heads) > 1 else heads
    return [head for head in dict.fromkeys(heads) if head in kept]


def has_taken_in(store: Store, target: str, commit: str) -> bool:
    """Whether the target has all of a commit's work: by a merge, a rebase or a squash, even if edited since."""
    project = store.project
    fork = history.fork(project, commit, target)
    if fork is None or fork.commit in (commit, target):
        return fork is not None and fork.commit == commit
    tree = tree_of(project, commit)
    paths = [change.path for change in store.changes(fork.tree, tree)]
    if not paths:
        return False
    request = joined([target, f"^{fork.commit}", "--", *(path for path in paths[:500] if "\n" not in path)], "\n")
    listing = git(project, "--literal-pathspecs", "rev-list", "--reverse", "--stdin", stdin=request)
    touching = listing.decode().split()
    candidates = _trees(project, [target, *touching[:_SQUASH_CANDIDATES]]) if touching else []
    return any(merging.merge(store, fork.tree, candidate, tree) == (candidate, []) for candidate in candidates)


def left_behind(store: Store, old: str, onto: str, below: Sequence[str], replayed: Collection[str]) -> str | None:
    """A commit whose work a branch would lose, if it went from `old` to only the `replayed` commits on `onto`.

    What is in the commits `below` does not count.
    """
    request = joined([old, *(f"^{commit}" for commit in (onto, *history.peel(store.project, below)))], "\n")
    found = git(store.project, "rev-list", "--topo-order", "--parents", "--stdin", stdin=request).decode()
    parents_of = {commit: rest for commit, *rest in map(str.split, found.splitlines())}
    others = (each for each in parents_of if each not in replayed and not _only_merges(store, each, parents_of[each]))
    newest = next(others, None)
    if not (newest and has_taken_in(store, onto, newest)):
        return newest
    tasks = [commit for commit in parents_of if commit in replayed]
    if set(tasks) - set(history.outside(store.project, tasks, newest)):  # It undoes a task that would be replayed.
        return newest
    return next(iter(history.outside(store.project, list(others), newest)), None)


def _only_merges(store: Store, commit: str, heads: Sequence[str]) -> bool:
    """Whether a commit is a merge that nobody has edited, or resolved by hand."""
    return len(heads) > 1 and combine(store, heads) == (tree_of(store.project, commit), [])


def _trees(project: Project, commit_ids: Sequence[str]) -> list[str]:
    return git(project, "rev-parse", *(f"{commit}^{{tree}}" for commit in commit_ids)).decode().split()


def _refs(project: Project, *selection: str) -> list[str]:
    return os.fsdecode(git(project, "for-each-ref", "--format=%(refname)", *selection)).split("\n")[:-1]
