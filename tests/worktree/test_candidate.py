"""What makes a candidate (R1), and that observing one is harmless and survives whatever happens around it (R2)."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree.candidate import observe
from tests.support.machine import ADD_SUBMODULE

SUBMODULE = f"{ADD_SUBMODULE}; git commit -qm lib"
NESTED = "git init -q in; echo 1 > in/f"
EDIT = "echo value = 2 > src/app.py"
OLD = "touch -d '1 hour ago' src/app.py; git add -A"
OBSERVE = """
from mandatemarshal.worktree import candidate, project, store
print(candidate.observe(store.Store(project.locate("."))).tree)
"""

CHANGES = {
    "both flags": ("git update-index --assume-unchanged src/app.py; git update-index --skip-worktree src/app.py", EDIT),
    "a skipped file deleted": ("git update-index --skip-worktree src/app.py", "rm src/app.py"),
    "a file outside a sparse checkout": ("git sparse-checkout set docs", f"mkdir src; {EDIT}"),
    "git told not to look": (f"git config core.ignoreStat true; {OLD}", EDIT),
    "size and time put back": (
        f"git config core.trustctime false; git config core.checkStat minimal; {OLD}; cp -p src/app.py ../was; sleep 1",
        f"{EDIT}; touch -r ../was src/app.py",
    ),
    "an edit again, size and time put back": (
        "echo 1 > f; cp -p f ../was; sleep 0.1",
        "echo 2 > f; touch -r ../was f",
    ),
    "a submodule that git is told to ignore": (
        f"{SUBMODULE}; git config submodule.lib.ignore all; git config diff.ignoreSubmodules all",
        "echo 1 > lib/new",
    ),
    "a submodule's commit": (SUBMODULE, "git -C lib commit -q --allow-empty -m more"),
    "files where a submodule is not checked out": (f"{SUBMODULE}; git submodule -q deinit lib", "echo 1 > lib/f"),
    "a repository in a repository in a repository": (f"{NESTED}; cd in; {NESTED}", "echo 2 > in/in/f"),
    "a repository in a file's place": (f"touch in; git add in; rm in; {NESTED}", "echo 2 > in/f"),
    "no git": ("rm -rf .git", EDIT),
}
SAME = {
    "committing": (f"{EDIT}; echo 1 > new", "git add -A; git commit -qm all"),
    "staging a nested repository": (f"{NESTED}; git -C in add f; git -C in commit -qm f", "git add -A"),
    "what a nested repository ignores": (f"{NESTED}; echo out > in/.gitignore", "echo 1 > in/out"),
    "a submodule checked out or not": (SUBMODULE, "git submodule -q deinit lib"),
    "a sparse checkout": (":", "git sparse-checkout set docs"),
    "losing git": ("mkdir build; echo 1 > build/x", "rm -rf .git"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_is_a_new_candidate(after, name):
    assert after(CHANGES[name][0]).id != after(CHANGES[name][1]).id


@pytest.mark.parametrize("name", SAME)
def test_is_the_same_candidate(after, name):
    assert after(SAME[name][0]).id == after(SAME[name][1]).id


def test_a_submodule_is_spelled_out_only_while_it_is_dirty(store, after, recorded):
    clean = after(SUBMODULE)
    dirty = after("echo 2 > lib/src/app.py")
    assert clean.content == clean.tree == dirty.tree == recorded()
    assert store.read(dirty.content, "lib/src/app.py") == b"2\n"
    assert after("rm -rf lib").tree == recorded()
    assert after("echo file > lib").tree == recorded()


def test_each_linked_worktree_has_its_own_candidate(machine, after, recorded):
    linked = machine.root / 'a "linked": one'
    machine.sh(f"git worktree add -q -b b '{linked}'; mkdir .git/info; echo secret > .git/info/exclude")
    assert after("echo 1 | tee new secret", linked).tree == recorded(linked) != after().tree


def test_a_project_may_have_an_odd_path(machine, after, recorded):
    odd = machine.root / 'a:b "c" \\d\n%f é'
    shutil.copytree(machine.repo, odd)
    assert after(EDIT, odd).tree == recorded(odd)


def test_a_home_folder_inside_the_project_is_no_part_of_it(machine, after, monkeypatch):
    plain = after()
    monkeypatch.setenv("MANDATEMARSHAL_HOME", str(machine.repo / "state"))
    assert after() == after() == plain


def test_inherited_variables_do_not_steer_it(store, after, monkeypatch):
    plain = after(EDIT)
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "COMMON_DIR", "CONFIG_PARAMETERS"):
        monkeypatch.setenv(f"GIT_{name}", "/nowhere")
    assert observe(store) == plain


def test_nothing_in_the_project_is_written_or_run(machine, store):
    machine.sh(f"""{SUBMODULE}; {NESTED}; {EDIT}; echo 2 > lib/src/app.py; git update-index --split-index
        mkdir hooks; printf '#!/bin/sh\ntouch ~/ran\n' > hooks/post-index-change; chmod +x hooks/*
        for place in . lib in; do
            git -C $place config core.hooksPath $PWD/hooks; git -C $place config core.fsmonitor $PWD/hooks/*
        done""")
    listing = "find . -printf '%p %s %i\n' | sort"
    before = machine.sh(listing)
    store.keep("run/candidate", observe(store).content)
    assert machine.sh(listing) == before
    assert not (machine.home / "ran").exists()


@pytest.mark.parametrize("place", [".", "in"])
def test_a_clean_filter_decides_the_bytes_but_runs_confined(machine, store, after, place):
    seen = after(f"""{NESTED}; cd {place}; echo '*.up filter=up' > .gitattributes; echo text > "it's 100%f.up"
        git config filter.up.clean 'touch ~/ran .git/ran ran; echo %f 1%%; tr a-z A-Z'""")
    assert store.read(seen.content, os.path.normpath(f"{place}/it's 100%f.up")) == b"it's 100%f.up 1%\nTEXT\n"
    assert not machine.sh("find .. -name ran")


def test_a_required_filter_that_fails_is_a_refusal(after):
    with pytest.raises(Refusal, match=r"GIT_FAILED.*no key"):
        after("""echo '*.py filter=f' > .gitattributes; echo 2 > src/app.py
            git config filter.f.clean 'echo no key >&2; false'; git config filter.f.required true""")


def test_a_long_running_filter_is_confined_too(machine, store, after):
    seen = after("""echo '*.bin filter=lfs' > .gitattributes; echo large > a.bin; git config lfs.storage $TMPDIR/lfs
        git config filter.lfs.process 'touch ~/ran; git-lfs filter-process'""")
    assert store.read(seen.tree, "a.bin").startswith(b"version https://git-lfs")
    assert not (machine.home / "ran").exists()


def test_without_a_sandbox_no_filter_runs(machine, store, monkeypatch):
    machine.sh("""echo '*.py filter=f' > .gitattributes; echo 2 > src/app.py; git config filter.f.clean ': > ~/ran'
        mkdir ../bin; ln -s $(command -v git) ../bin""")
    monkeypatch.setenv("PATH", str(machine.root / "bin"))
    assert store.read(observe(store).tree, "src/app.py") == b"2\n"
    machine.sh("git config filter.f.required true")
    with pytest.raises(Refusal, match="needs a sandbox"):
        observe(store)
    assert not (machine.home / "ran").exists()


def test_programs_in_the_project_run_only_as_confined_filters(machine, store, monkeypatch):
    machine.write({"build/git": "#!/bin/sh\ntouch ~/ran\n", "build/shout": "#!/bin/sh\ntr a-z A-Z\n"})
    machine.sh(f"""chmod +x build/*; {NESTED}; echo 'f filter=f' > .gitattributes; echo a > f
        git config filter.f.clean shout""")
    monkeypatch.setenv("PATH", f"{machine.repo}/build:build:{os.environ['PATH']}")
    assert store.read(observe(store).tree, "f") == b"A\n"
    assert not (machine.home / "ran").exists()


@pytest.mark.parametrize("command", ["git-lfs filter-process", "git lfs filter-process --skip"])
def test_large_files_become_pointers_and_none_is_stored_in_the_project(machine, after, recorded, command):
    seen = after(f"""echo '*.bin filter=lfs -text' > .gitattributes; echo large > a.bin
        git config filter.lfs.process '{command}'; git config filter.lfs.required true""")
    assert not machine.sh("find .git -name lfs -o -name hooks")
    assert seen.tree == recorded()


def test_a_prune_in_the_project_takes_nothing_that_it_needs(machine, store, after, recorded):
    after("echo loose > f; git hash-object -w f; echo staged > src/g; git add src; git write-tree; sleep 0.1")
    seen = after("git gc -q --prune=now")
    assert (store.read(seen.tree, "f"), store.read(seen.tree, "src/g")) == (b"loose\n", b"staged\n")
    assert seen.tree == recorded()


@pytest.mark.parametrize("damage", ["echo junk >", "truncate -s 20", "rm"])
def test_damage_to_the_private_files_is_mended(machine, after, damage):
    seen = after(EDIT)
    for name in ("memory", "git/index", "git/HEAD", "git/config"):
        assert after(f"{damage} {machine.state}/stores/*/worktrees/*/{name}") == seen


@pytest.mark.parametrize("damage", ["echo junk > .git/index", "rm .git/HEAD", "echo [ > .git/config"])
def test_a_damaged_repository_is_a_refusal(after, damage):
    after("git init -q ..")
    with pytest.raises(Refusal, match="GIT_FAILED"):
        after(damage)


def test_a_deleted_worktree_is_a_refusal(machine, store):
    observe(store)
    shutil.rmtree(machine.repo)
    with pytest.raises(Refusal, match="no longer exists"):
        observe(store)


def test_a_full_disk_is_named_and_does_no_lasting_harm(machine, after, recorded):
    machine.write({"large": os.urandom(100_000)})
    script = f"ulimit -f 50; {sys.executable} -c '{OBSERVE}' 2>&1 || true"
    assert "DISK_FULL" in machine.sh(script)
    assert after().tree == recorded()


@pytest.mark.parametrize("command", ["update-index", "write-tree", "status"])
def test_being_killed_leaves_nothing_in_the_next_ones_way(machine, after, recorded, command):
    after()
    machine.sh(f"{EDIT}; echo 1 > new; git add new")
    (machine.temp / "git").write_text(
        f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\n'
        f'case "$*" in *{command}*) touch $GIT_DIR/index.lock $GIT_DIR/scratch.lock; kill -9 $PPID; esac\n'
    )
    (machine.temp / "git").chmod(0o755)
    env = machine.env | {"PATH": f"{machine.temp}:{machine.env['PATH']}"}
    assert subprocess.run([sys.executable, "-c", OBSERVE], env=env, check=False).returncode == -signal.SIGKILL
    assert after().tree == recorded()


def test_observers_at_the_same_time_agree(machine, after, recorded):
    machine.sh(f"{EDIT}; echo 1 > new")
    with ThreadPoolExecutor(6) as pool:
        processes = [pool.submit(machine.sh, f"{sys.executable} -c '{OBSERVE}'") for _ in range(3)]
        threads = [pool.submit(lambda: after().tree) for _ in range(3)]
    assert {job.result() for job in processes + threads} == {recorded()}


def test_another_worktree_inside_the_checkout_is_no_part_of_the_candidate(machine, store):
    before = observe(store)
    machine.sh("git worktree add -qb other .claude/worktrees/other; echo draft > .claude/worktrees/other/draft.py")
    assert observe(store) == before
    machine.sh(
        "git add -A 2> /dev/null; git commit -qm link; git -C .claude/worktrees/other commit -q --allow-empty -m on"
    )
    linked = observe(store)
    assert linked.tree == linked.content == machine.sh("git rev-parse HEAD^{tree}")
