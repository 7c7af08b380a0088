"""The queue's fixtures."""

import pytest

from tests.support.mcp_clients import connect  # noqa: F401
from tests.support.queues import Night
from tests.support.real_hosts import claude, codex, host  # noqa: F401


@pytest.fixture
def night(machine):
    return Night(machine)
