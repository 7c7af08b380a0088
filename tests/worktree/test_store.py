"""Reading, combining, keeping and sweeping trees."""

import os
import shutil

from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.frozen import frozen
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store
from mandatemarshal.worktree.sweep import sweep

AGE = "find ~/.mandatemarshal -type f -exec touch -d '2 days ago' {} +"


def everything(store, tree):
    return {change.path: store.read(tree, change.path) for change in store.changes(store.empty_tree, tree)}


def test_changes_and_reading(store, after):
    old, new = after().tree, after("git mv docs/guide.md moved; chmod +x src/app.py; ln -s moved link").tree
    modes = [(path, *(side and side[:6] for side in sides)) for path, *sides in store.changes(old, new)]
    assert modes == [
        ("docs/guide.md", "100644", None),
        ("link", None, "120000"),
        ("moved", None, "100644"),
        ("src/app.py", "100644", "100755"),
    ]
    assert [store.read(new, path) for path in ("link", "src", "missing", "moved/x")] == [b"moved", None, None, None]


def test_an_overlay_takes_only_the_named_paths(store, after):
    old = after().tree
    new = after("rm -r docs src; echo file > src; echo 1 > other").tree
    laid = store.overlay(old, new, ["docs/guide.md", "src", "src/app.py", "never/there"])
    assert everything(store, laid) == {".gitignore": b"build/\n", "src": b"file\n"}
    assert store.overlay(new, old, [change.path for change in store.changes(old, new)]) == old


def test_kept_trees_outlive_the_projects_objects(machine, store, after):
    expected = {}
    for name, script in enumerate(("git gc -q", "echo 2 > src/b; git add -A", "git init -q in; echo 3 > in/f")):
        tree = after(script).content
        store.keep(f"run/{name}", tree)
        expected[tree] = everything(store, tree)
    machine.sh("rm -rf in .git/objects/*")
    assert {tree: everything(store, tree) for tree in expected} == expected


def test_a_partial_clone_is_observed_kept_and_copied_without_fetching(machine, after, recorded):
    machine.sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse file://$PWD ../part")
    part = machine.root / "part"
    store, seen = Store(locate(str(part))), after("echo 1 > new", part)
    store.keep("run/candidate", seen.tree)
    with frozen(store, seen.tree) as folder:
        assert sorted(os.listdir(folder)) == [".gitignore", "new"]
    assert seen.tree == recorded(part)


def test_a_sweep_frees_what_is_dropped_and_spares_the_rest(machine, store, after, recorded):
    trees = {}
    for name in ("kept/1", "dropped/1", "now"):
        machine.write({"large": os.urandom(200_000)})
        trees[name] = after().tree
        if name != "now":
            store.keep(name, trees[name])
    expected = everything(store, trees["kept/1"])
    machine.sh(AGE)
    assert 190_000 < sweep(lambda name: name == "kept/1") < 220_000
    assert not store.sizes([trees["dropped/1"]])
    assert store.read(after().tree, "large") == (machine.repo / "large").read_bytes()
    assert after().tree == recorded()
    shutil.rmtree(machine.repo)
    sweep(lambda name: True)
    assert everything(store, trees["kept/1"]) == expected


def test_a_tree_can_be_kept_again_after_it_was_swept(machine, store, after):
    tree = after().tree
    store.keep("first", tree)
    after("echo 2 > src/app.py")
    sweep(lambda name: False)
    store.keep("second", tree)
    machine.sh("rm -rf .git/objects/*")
    assert store.read(tree, "src/app.py") == b"value = 1\n"


def test_a_sweep_spares_a_recent_tree_a_copy_on_loan_and_a_store_in_use(machine, store, after):
    recent = after("echo 1 > f").tree
    after("echo 2 > f")
    sweep(lambda name: False)
    store.keep("run", recent)
    with frozen(store, recent) as folder:
        machine.sh(AGE)
        sweep(lambda name: True)
        with store.in_use():
            assert sweep(lambda name: False) == 0
        assert os.path.exists(f"{folder}/f")
    assert sweep(lambda name: True) > 0
    assert not os.path.exists(folder)


def test_what_belonged_to_deleted_worktrees_goes(machine, store, after):
    machine.sh("git worktree add -q ../linked")
    observe(store), after(folder=machine.root / "linked")
    machine.sh("git worktree remove ../linked")
    sweep(lambda name: True)
    assert len(os.listdir(f"{store.folder}/worktrees")) == 1
    shutil.rmtree(machine.repo)
    sweep(lambda name: True)
    assert not os.path.exists(store.folder)


def test_large_files_go_when_no_tree_points_at_them(machine, store, after):
    machine.sh("git config filter.lfs.process 'git-lfs filter-process'; echo '*.bin filter=lfs' > .gitattributes")
    after("echo first > a.bin"), after("echo second > a.bin")
    machine.sh(AGE)
    sweep(lambda name: True)
    assert machine.sh(f"cat {store.folder}/lfs/objects/*/*/*") == "second"


def test_keeping_a_base_and_its_branch_in_turn_stores_a_large_file_once(machine, store, after):
    base = after().tree
    machine.write({"large": os.urandom(300_000)})
    machine.sh("git add -A; git commit -qm large")
    for number in range(3):
        machine.sh(f"echo {number} > src/app.py; git commit -qam more")
        store.keep("base", base)
        store.keep("branch", machine.sh("git rev-parse HEAD^{tree}"))
    assert int(machine.sh(f"cat {store.folder}/objects/*/* | wc -c")) < 400_000
