"""Verifies, from the repository alone, that implementers wrote only where the packet lets them (R8)."""

from collections.abc import Collection, Sequence

from mandatemarshal.base import text
from mandatemarshal.runs import authorship
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Baseline, Breach, CandidateRef
from mandatemarshal.runs.verify.outcome import Outcome, observed, result_of
from mandatemarshal.worktree import git
from mandatemarshal.worktree.store import Store

NOT_OWNED = "RUN_RECEIPT_PATH_NOT_OWNED"


def verify(packet: Packet | None, written: Sequence[str], waived: Collection[str]) -> Outcome:
    if packet is None:
        return Outcome()
    outcome = Outcome()
    for limit in packet.path_limits(written):
        keys = [waiver_key(text.storable(path)) for path in limit.broken_by]
        outcome.facts.append(observed(limit.field, ", ".join(limit.patterns), result_of(keys, waived)))
    strays = map(text.storable, packet.unowned(written))
    if paths := [path for path in strays if waiver_key(path) not in waived]:
        message = f"The packet does not own {text.listed(paths, 50)}. Undo the implementer's changes there."
        outcome.breaches.append(Breach(NOT_OWNED, paths[0], message, list(map(waiver_key, paths)), strays=paths))
    return outcome


def waiver_key(path: str) -> str:
    """The key under which the Owner excuses a write outside the packet."""
    return f"unowned:{path}"


def written(store: Store, baseline: Baseline | None, candidate: CandidateRef, changed: Sequence[str]) -> list[str]:
    """The paths that implementers changed. `changed` holds every path in which the candidate differs from the base."""
    if baseline is None:
        return []
    paths = authorship.changed_paths(store, baseline.tree, candidate.content)
    if set(paths).issubset(changed) or not candidate.head:
        return paths
    # Leave out paths that match both the base and HEAD: a pull or rebase brought them, not the implementer.
    committed = git.resolve(store.project, f"{candidate.head}^{{tree}}") or candidate.content
    in_the_change = {*changed, *authorship.changed_paths(store, committed, candidate.content)}
    return [path for path in paths if path in in_the_change]


def unattributed(strays: Sequence[str]) -> Breach:
    """The breach for stray changes found after a kill. They may be a person's, so only the Owner settles them."""
    paths = list(map(text.storable, strays))
    message = (
        f"{text.listed(paths)} changed outside the packet while the run was interrupted, by the implementer or not."
    )
    return Breach(NOT_OWNED, paths[0], message, list(map(waiver_key, paths)), for_owner=True)
