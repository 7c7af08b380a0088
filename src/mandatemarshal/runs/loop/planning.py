"""The planning step: a read-only launch writes the packet that the caller did not give."""

from typing import get_args

import msgspec

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold, Lane
from mandatemarshal.runs import packet, steps
from mandatemarshal.runs.loop import prompts
from mandatemarshal.runs.loop.launcher import Launcher
from mandatemarshal.worktree.frozen import frozen


def plan(launcher: Launcher) -> None:
    handle = launcher.handle
    if not launcher.admit("packet-planner", *get_args(Lane), "fresh-reviewer"):
        return
    with frozen(handle.store, handle.candidate.content) as copy:
        result = launcher.launch("packet-planner", prompts.for_planner(handle), packet.Packet, copy=copy)
    if result.hold and not result.raw:
        handle.hold(result.hold)
        return
    try:
        planned = packet.from_document(result.raw)
    except Refusal as refusal:
        handle.hold(Hold(refusal.code, f"The planner failed: {refusal.cause}. Try again, or give --own or --packet."))
        return
    # Commits are the caller's to delegate, not another agent's.
    contract = msgspec.structs.replace(planned.execution_contract, delegated_git_operations=[])
    steps.attach(handle, msgspec.structs.replace(planned, execution_contract=contract), "marshal")
    handle.observe()
