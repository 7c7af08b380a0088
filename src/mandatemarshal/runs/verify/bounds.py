"""The breaches of protected paths, for `jobs`."""

from mandatemarshal.runs.handle import RunHandle
from mandatemarshal.runs.run import Breach
from mandatemarshal.runs.verify import contracts


def conflicts(handle: RunHandle, waived: set[str]) -> list[Breach]:
    return contracts.verify(handle.in_force.rules, handle.changed, [], waived).breaches
