"""The workspace that a run leases for its implementers (W1, W5)."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.workspaces import implementer, location
from mandatemarshal.worktree.candidate import observe, of_commit
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store
from tests.support.machine import ADD_SUBMODULE


def store_of(machine):
    return Store(locate(str(machine.repo)))


def lease(machine, run_id="mm-1", **options):
    store = store_of(machine)
    return implementer.lease(store, run_id, observe(store), **options)


def test_it_starts_as_the_checkout_is_and_no_git_command_wipes_or_shares_anything(machine):
    machine.sh("git tag v1; echo mine >> docs/guide.md; echo mine > draft; mkdir build; echo tool > build/tool")
    workspace = lease(machine, branch="main")
    assert workspace.observe() == observe(store_of(machine))
    script = "git reset -q --hard; git tag v2; git status --porcelain; git describe --tags v1; cat draft build/tool"
    assert machine.sh(script, cwd=workspace.top) == "v1\nmine\ntool"
    assert machine.sh("git tag; git log --format=%s") == "v1\nstart"


def test_what_is_observed_outlives_the_workspace_even_if_it_was_committed_there(machine):
    workspace = lease(machine)
    machine.sh("echo 'value = 2' > src/app.py; git commit -qam two", cwd=workspace.top)
    found = workspace.observe()
    shutil.rmtree(workspace.top)
    assert store_of(machine).read(found.content, "src/app.py") == b"value = 2\n"
    assert found.head == machine.sh("git rev-parse HEAD")
    with pytest.raises(Refusal, match="WORKSPACE_DAMAGED"):
        workspace.observe()
    rebuilt = lease(machine, work=found)
    assert rebuilt.rebuilt and rebuilt.observe() == found
    assert machine.sh("git status --porcelain", cwd=rebuilt.top) == "M src/app.py"


@pytest.mark.parametrize("damage", ["rm -rf .git", "echo junk > .git/index", "echo junk > .git/HEAD"])
def test_mending_its_repository_keeps_work_that_was_never_observed(machine, damage):
    machine.sh(f"echo new > src/new.py; {damage}", cwd=lease(machine).top)
    mended = lease(machine)
    assert mended.rebuilt and store_of(machine).read(mended.observe().content, "src/new.py") == b"new\n"


@pytest.mark.parametrize("damage", ["rm -rf .git", "rm -rf $PWD"])
def test_ignored_files_that_were_added_by_force_or_untracked_stay_so_after_a_rebuild(machine, damage):
    workspace = lease(machine)
    machine.sh("mkdir build; echo new > build/new; git add -f build/new", cwd=workspace.top)
    machine.sh("echo docs >> .gitignore; git rm -q --cached docs/guide.md", cwd=workspace.top)
    found = workspace.observe()
    machine.sh(damage, cwd=workspace.top)
    assert lease(machine, work=found).observe() == found


def test_a_run_keeps_its_workspace_until_it_is_released_and_the_next_finds_nothing_of_it(machine):
    machine.write({"build/tool": "tool\n"})
    first = lease(machine)
    machine.sh(
        "echo x > src/app.py; echo x > stray; echo x > build/tool; echo x > build/more; git tag t", cwd=first.top
    )
    assert lease(machine).top == first.top and lease(machine, "mm-2").top != first.top
    assert first.written_ignored() == ["build/more", "build/tool"]
    assert location.containing(f"{first.top}/src/none.py") == (first.top, str(machine.repo), "mm-1")
    first.release()
    assert implementer.find(store_of(machine), "mm-1") is None
    assert lease(machine, "mm-3").top == first.top
    assert machine.sh("git status --porcelain; git tag; cat src/app.py build/*", cwd=first.top) == "value = 1\ntool"
    assert location.containing(str(machine.repo)) is None


def test_runs_that_lease_at_once_get_one_each(machine):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda number: lease(machine, f"mm-{number}").top, range(4)))) == 4


def test_the_environment_stays_ignored_on_a_commit_that_ignores_other_things(machine):
    machine.sh("mkdir build; echo tracked > build/kept; git add -f build; git rm -q .gitignore; git commit -qm old")
    old = machine.sh("git rev-parse HEAD")
    machine.sh("git rm -qr build; printf 'build/\n*.env\n' > .gitignore; git add -A; git commit -qm new")
    machine.write({"a [b].env": "S=1\n", "build/kept": "stale\n", "build/tool": "tool\n"})
    store = store_of(machine)
    workspace = implementer.lease(store, "mm-1", of_commit(store, old))
    assert workspace.observe() == of_commit(store, old)
    assert machine.sh("cat *.env build/*", cwd=workspace.top) == "S=1\ntracked\ntool"


@pytest.mark.parametrize("edit", [":", "echo mine > lib/src/app.py"], ids=["clean", "dirty"])
def test_a_submodule_is_there_with_its_own_environment(machine, edit):
    machine.sh(f"{ADD_SUBMODULE}; git commit -qm lib; mkdir lib/build; echo built > lib/build/out; {edit}")
    workspace = lease(machine)
    assert workspace.observe() == observe(store_of(machine))
    machine.sh("cat lib/build/out; echo theirs > lib/docs/guide.md", cwd=workspace.top)
    assert store_of(machine).read(workspace.observe().content, "lib/docs/guide.md") == b"theirs\n"
    workspace.release()
    assert lease(machine, "mm-2").observe() == observe(store_of(machine))


def test_large_files_and_line_endings_are_as_in_a_checkout(machine):
    machine.write({".gitattributes": "*.bin filter=lfs -text\n*.bat eol=crlf\n", "a.bin": "big\n", "a.bat": "x\r\n"})
    machine.sh("git lfs install --local --skip-repo; git add -A; git commit -qm lfs; echo new > b.bin")
    workspace = lease(machine)
    assert machine.sh("cat a.bin b.bin; wc -c < a.bat; git status --porcelain", cwd=workspace.top) == "big\nnew\n3"
    assert workspace.observe() == observe(store_of(machine))


def test_a_folder_without_git_gets_one_too(machine):
    machine.sh("rm -rf .git; mkdir build; echo tool > build/tool")
    workspace = lease(machine)
    assert workspace.observe() == observe(store_of(machine)) and os.path.exists(f"{workspace.top}/build/tool")
