"""`status` shows the disk that workspaces take, and `gc` reclaims what nobody needs (W5)."""

import os

from mandatemarshal.workspaces import checking, implementer
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store


def test_gc_removes_only_the_workspaces_that_no_run_and_no_check_has(machine):
    machine.write({"build/large": "x" * 1_000_000})
    store = Store(locate("."))
    held, idle = (implementer.lease(store, run_id, observe(store)) for run_id in ("mm-1", "mm-2"))
    idle.release()
    (pool,) = machine.json("status")["workspaces"]
    assert (pool["projectPath"], pool["count"], pool["leased"]) == (str(machine.repo), 2, 1)
    assert 2_000_000 < pool["bytes"] < 3_000_000
    machine.json("gc", "--keep-warm")
    assert os.path.isdir(idle.top)
    with checking.leased(store) as busy:
        os.makedirs(busy.top)
        assert machine.json("gc")["freedBytes"] > 1_000_000
        assert [os.path.isdir(each.top) for each in (held, idle, busy)] == [True, False, True]


def test_the_pool_of_a_checkout_that_is_gone_is_removed(machine):
    store = Store(locate("."))
    implementer.lease(store, "mm-1", observe(store)).release()
    machine.repo.rename(machine.root / "away")
    machine.json("gc", "--keep-warm", cwd=machine.root)
    assert not os.listdir(machine.home / ".mandatemarshal-workspaces")
