"""Opens a run that works apart from the checkout: in a workspace, or on one commit. Nothing is launched here."""

from collections.abc import Callable, Sequence

import msgspec

from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.ledger.database import Ledger, Transaction
from mandatemarshal.rules import agents, start_commit
from mandatemarshal.runs import authorship, events, storage, table
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Baseline, Breach, CandidateRef, Destination, Origin, Run, Task
from mandatemarshal.worktree import git
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import branch
from mandatemarshal.worktree.store import Store


def at_checkout(store: Store) -> Origin:
    """Return the checkout as it is, uncommitted edits included."""
    found, on_branch = observe(store), text.storable(branch(store.project) or "") or None
    if found.head is None:
        return Origin(CandidateRef.of(found), "the files as they are", on_branch)
    edits = authorship.changed_paths(store, _tree_of(store, found.head), found.content)
    edited = f"uncommitted edits to {text.listed(list(map(text.storable, edits)))}" if edits else "no uncommitted edits"
    return Origin(CandidateRef.of(found), f"{on_branch or 'HEAD'} at {found.head[:10]}, with {edited}", on_branch)


def at_commit(store: Store, revision: str = "HEAD") -> Origin:
    """Return exactly the commit that a revision names."""
    commit = git.resolve(store.project, f"{revision}^{{commit}}")
    if commit is None:
        raise Refusal("ARGUMENT_INVALID", f"{revision} names no commit in {store.project.top}")
    name = "commit" if commit.startswith(revision) else f"{text.storable(revision)} at"
    return Origin(CandidateRef.of_tree(_tree_of(store, commit), commit), f"{name} {commit[:10]}")


def open_apart(
    ledger: Ledger,
    store: Store,
    task: Task,
    origin: Origin,
    destination: Destination | None,
    *,
    packet: Packet | None = None,
    seed: str | None = None,
    mend: Sequence[Breach] = (),
    follows: Run | None = None,
    agent: str | None = None,
    also: Callable[[Transaction, Run], None] | None = None,
) -> Run:
    """Store a new run, for `driver.drive` to take on. With no destination it only reviews its origin.

    `seed` is a tree of work already done on top of the origin. It is verified and reviewed as an implementer's would
    be; if there are faults to `mend`, an implementer goes first. The rounds of the aborted run that it `follows`
    carry over (R5). `also` is called in the same transaction, and may refuse.
    """
    storage.refuse_recursion()
    storage.refuse_workspace(store.project)
    start_commit.remember(ledger, store.project)
    agent = agents.agent_name(ledger, store.project, agent)
    start = origin.candidate
    by: table.Actor = "owner" if task.of_owner else "parent"
    work = CandidateRef.of_tree(seed, start.head) if seed else start
    origin = msgspec.structs.replace(origin, seeded=seed is not None)
    started = msgspec.structs.replace(storage.started_after(follows, by), origin=origin, destination=destination)
    happened: list[events.Event] = [
        events.TaskSet(task, by=by),
        *([events.PacketAttached(packet, by=by)] if packet else []),
        events.CandidateObserved(work, Baseline(start.content, [], left=work.content) if destination else None),
        *([events.FaultsGiven(list(mend))] if mend else []),
    ]
    with store.in_use():
        with ledger.write() as tx:
            run = storage.create(tx, store.project, agent, started)
            for event in happened:
                storage.append(tx, run, event)
            if also:
                also(tx, run)
        authorship.keep_trees(store, run.id, start.tree, start.content, work.content)
    return run


def _tree_of(store: Store, commit: str) -> str:
    return git.resolve(store.project, f"{commit}^{{tree}}") or store.empty_tree
