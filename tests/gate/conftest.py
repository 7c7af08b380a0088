"""The gate's tests start in an activated project whose `main` is on its remote."""

import pytest

from tests.support.gate import Gated


@pytest.fixture
def gated(machine, ledger):
    return Gated(machine, ledger)
