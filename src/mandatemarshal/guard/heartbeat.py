"""Records when each host's hook last ran, so that `doctor` can tell a working hook from one that is only configured.

The time is that of an empty file, so noting it takes no lock and costs a hook nothing that it could measure.
"""

import contextlib
import os

from mandatemarshal.base import clock, home
from mandatemarshal.base.errors import Refusal


def note(host: str, event: str) -> None:
    if event.isalpha():  # It becomes a file's name.
        with contextlib.suppress(OSError, Refusal):
            descriptor = os.open(os.path.join(home.folder("hooks"), f"{host}.{event}"), os.O_WRONLY | os.O_CREAT, 0o600)
            os.utime(descriptor)
            os.close(descriptor)


def last_seen(host: str) -> dict[str, str]:
    """For each event that has fired on this host, the stamp of the latest."""
    folder = home.path("hooks")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return {
        name.removeprefix(f"{host}."): clock.stamp(os.path.getmtime(os.path.join(folder, name)))
        for name in names
        if name.startswith(f"{host}.")
    }
