"""Delivering to a checkout or a branch, and the backups that come first (W4, W5)."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.workspaces import backups, commits, delivery, merging
from mandatemarshal.workspaces.staging import staging
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store

LOOK = "find . -name .git -prune -o -printf '%p %m %l\\n' -type f -exec sha1sum {} + | sort"


@pytest.fixture
def store(machine):
    machine.sh("seq 20 > src/long.txt; git add -A; git commit -qm long")
    return Store(locate("."))


@pytest.fixture
def change(machine, store):
    """The trees before and after a script, whose work is then undone."""

    def make(script):
        old = observe(store).content
        machine.sh(script)
        new = observe(store).content
        machine.sh("git reset -q --hard; git clean -qfd")
        return old, new

    return make


def test_a_change_is_merged_with_the_users_and_can_be_undone_exactly(machine, store, change):
    trees = change(
        "sed -i 1s/1/one/ src/long.txt; rm -r docs; echo file > docs; ln -s app.py src/link; chmod +x src/*.py"
    )
    machine.sh(r"git config core.autocrlf input; sed -i 's/$/\r/; s/20/twenty/' src/long.txt; chmod 600 src/*")
    before = machine.sh(LOOK)
    assert not delivery.apply(store, *trees, "the delivery").conflicts
    assert machine.sh("sed -n '1p;$p' src/long.txt; cat docs; stat -c %a src/long.txt src/app.py").split() == [
        *("one", "twenty", "file", "600", "700")
    ]
    assert delivery.apply(store, *trees, "the delivery") == ([], [])
    (backup,) = backups.of_worktree(store.project.top)
    replaced = backups.restore(backup.top, dict.fromkeys(backup.differing(), backup))
    assert machine.sh(LOOK) == before and not backup.differing() and replaced.differing() == backup.paths


@pytest.mark.parametrize(
    "meanwhile",
    [
        "echo 7 > src/app.py",
        "rm src/app.py",
        "echo mine > new",
        "mkdir -p new/file; echo mine > new/file/inside",
        "ln -s docs new",
        "mkdir new .git/info; echo new/ > .git/info/exclude; echo mine > new/file",
    ],
)
def test_a_clash_changes_nothing(machine, store, change, meanwhile):
    trees = change("echo 2 > src/app.py; mkdir new; echo 1 > new/file; echo more >> docs/guide.md")
    machine.sh(meanwhile)
    before = machine.sh(LOOK)
    assert delivery.apply(store, *trees, "the delivery").conflicts and machine.sh(LOOK) == before


def test_a_later_version_replaces_one_that_was_applied(machine, store, change):
    old, first = change("echo 2 > src/app.py; touch src/draft")
    _, second = change("echo 3 > src/app.py")
    delivery.apply(store, old, first, "run apply")
    delivery.apply(store, old, second, "the delivery", earlier=first)
    assert observe(store).content == second


def test_a_full_disk_changes_nothing(machine, store, change):
    trees = change("echo 2 > src/app.py; head -c 900000 /dev/zero > src/large")
    before, limits = machine.sh(LOOK), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
    try:
        with pytest.raises(Refusal, match="DISK_FULL"):
            delivery.apply(store, *trees, "the delivery")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert machine.sh(LOOK) == before


def test_a_failure_halfway_is_undone(machine, store, change):
    trees = change("rm -r docs; mkdir a; touch a/new; echo 2 > src/app.py")
    machine.sh("mkdir -p src/app.py.d; touch src/app.py.d/file")
    before = machine.sh(LOOK)
    paths = ["docs/guide.md", "a/new", "src/app.py", "src/app.py.d"]
    with pytest.raises(Refusal, match="no file was changed"), staging(store.project.top, paths) as staged:
        entries = store.entries(trees[1], ["a/new", "src/app.py"])
        delivery.check_out(store, entries | {"src/app.py.d": entries["a/new"]}, staged.folder())
        staged.swap_in(paths)
    assert machine.sh(LOOK) == before


def test_a_file_that_is_saved_during_the_delivery_stops_it(machine, store):
    with pytest.raises(Refusal, match="saved just now"), staging(store.project.top, ["src/app.py"]) as staged:
        machine.sh("echo mine > src/app.py")
        staged.swap_in(["src/app.py"])
    assert machine.read("src/app.py") == "mine\n"


def test_a_kill_leaves_the_delivery_whole(machine, store, change):
    old, new = change("mkdir many; for n in $(seq 1000 1400); do echo $n > many/$n; done")
    code = "import sys; from tests.workspaces.test_delivery import *; delivery.apply(Store(locate('.')), *sys.argv[1:])"
    root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    argv, env = [sys.executable, "-c", code, old, new, "the delivery"], machine.env | {"PYTHONPATH": root}
    with subprocess.Popen(argv, env=env, start_new_session=True) as process:
        while not os.path.exists("many"):
            assert process.poll() is None or os.path.exists("many")
        os.killpg(process.pid, signal.SIGKILL)
    with staging(store.project.top, []):
        assert observe(store).content == new


def test_a_conflict_is_marked_in_the_merged_tree(store, change):
    (base, ours), (_, theirs) = change("echo 2 > src/app.py"), change("echo 3 > src/app.py; touch new")
    merged = merging.merge(store, base, ours, theirs)
    assert merged.conflicts == ["src/app.py"] and store.read(merged.tree, "new") == b""
    assert store.read(merged.tree, "src/app.py") == b"<<<<<<< ours\n2\n=======\n3\n>>>>>>> theirs\n"


def test_a_commit_is_the_users_signed_and_has_its_lfs_objects(machine, store, change):
    machine.sh(
        "git lfs install --local --skip-repo; git lfs track '*.bin'; git add -A; git commit -qm lfs;"
        "ssh-keygen -qt ed25519 -N '' -f ../key; git config gpg.format ssh; git config user.signingkey $PWD/../key;"
        "git config commit.gpgsign true"
    )
    _, tree = change("echo large > src/data.bin")
    made = commits.commit(store, tree, [machine.sh("git rev-parse HEAD")], commits.message_for("# Add data\n\nWhy."))
    assert commits.move_branch(store.project, "data", made, None)
    assert machine.sh("git log -1 --format='%an|%s|%b' data") == "Test|Add data|Why."
    assert "SSH SIGNATURE" in machine.sh("git cat-file commit data")
    assert machine.sh("git fsck --no-dangling; git switch -q data; cat src/data.bin") == "large"


def test_a_branch_moves_only_from_where_it_was_expected(machine, store):
    old, new = machine.sh("git branch taken HEAD~; git rev-parse HEAD~ HEAD").split()
    assert not any(commits.move_branch(store.project, name, new, None) for name in ("taken", "taken/below"))
    assert machine.sh("git rev-parse taken") == old
    assert commits.move_branch(store.project, "taken", new, old) and commits.move_branch(
        store.project, "taken", new, old
    )


@pytest.mark.parametrize("name", ["main", "main/x", "a..b", "-x", "HEAD", "@", "@{-1}", ""])
def test_a_name_that_no_new_branch_can_have_is_refused(store, name):
    with pytest.raises(Refusal, match="BRANCH_"):
        commits.require_free(store.project, name)


@pytest.mark.parametrize("renames", ["the user", "the implementer"])
def test_an_edit_follows_a_file_that_the_other_side_renamed(machine, store, change, renames):
    edit, rename = "sed -i 1s/1/one/ src/long.txt", "mv src/long.txt docs/moved.txt; echo 21 >> docs/moved.txt"
    theirs, ours = (edit, rename) if renames == "the user" else (rename, edit)
    trees = change(theirs)
    machine.sh(ours)
    assert not delivery.apply(store, *trees, "the delivery").conflicts
    assert machine.sh("sed -n '1p;$p' docs/moved.txt; ls src").split() == ["one", "21", "app.py"]
    assert delivery.apply(store, *trees, "the delivery") == ([], [])


@pytest.mark.parametrize("meanwhile", ["rm src/long.txt", "mv src/long.txt other.txt", "echo mine > moved.txt"])
def test_a_rename_that_the_user_contradicts_is_a_clash(machine, store, change, meanwhile):
    trees = change("mv src/long.txt moved.txt; echo 21 >> moved.txt; echo 2 > src/app.py")
    machine.sh(f"{meanwhile}; echo 7 > src/app.py")
    before = machine.sh(LOOK)
    assert delivery.apply(store, *trees, "the delivery").conflicts and machine.sh(LOOK) == before


def test_a_folder_with_an_ignored_file_does_not_become_a_file(machine, store, change):
    trees = change("rm -r docs; echo file > docs")
    machine.sh("mkdir -p .git/info; echo draft > .git/info/exclude; echo mine > docs/draft")
    assert delivery.apply(store, *trees, "the delivery") == ([], ["docs"]) and machine.read("docs/draft") == "mine\n"


def test_a_private_folder_stays_private_when_its_only_file_is_renamed(machine, store, change):
    trees = change("mv docs/guide.md docs/manual.md")
    machine.sh("chmod 700 docs")
    delivery.apply(store, *trees, "the delivery")
    assert machine.sh("ls docs; stat -c %a docs").split() == ["manual.md", "700"]
