"""Which project a path means, and asking its repository."""

import hashlib
import subprocess
import sys

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project, branch, enclosing, locate, project_id


def test_a_path_inside_means_the_top_level(machine):
    machine.sh("ln -s repo/src ../shortcut; mkdir src/.git")
    top = str(machine.repo)
    assert locate("src") == locate("../shortcut") == enclosing("no/such/file") == (top, top, *[f"{top}/.git"] * 2)


def test_an_ignored_folder_or_one_outside_is_a_project_without_git(machine):
    machine.sh("mkdir -p build/scratch")
    for folder in map(str, (machine.repo / "build", machine.repo / "build/scratch", machine.temp)):
        assert locate(folder) == Project(folder, folder, None, None)
    assert enclosing(str(machine.temp)) is None


def test_an_ignored_folder_with_tracked_files_is_still_the_repositorys(machine):
    machine.sh("echo src/ > .gitignore")
    assert locate("src").top == str(machine.repo)


@pytest.mark.parametrize(("path", "code"), [("missing", "NOT_FOUND"), ("src/app.py", "NOT_DIRECTORY")])
def test_only_a_folder_is_a_project(machine, path, code):
    with pytest.raises(Refusal, match=f"RUN_RECEIPT_PROJECT_{code}"):
        locate(path)


def test_linked_worktrees_share_a_root_and_have_their_own_branch(machine):
    machine.sh("git worktree add -q ../linked -b topic/x; git worktree add -q --detach ../detached")
    main, linked, detached = map(locate, (".", "../linked", "../detached"))
    assert main.root == linked.root == detached.root != linked.top
    assert [branch(main), branch(linked), branch(detached)] == ["main", "topic/x", None]


def test_so_do_those_of_a_submodule_and_of_a_bare_repository(machine):
    machine.sh("""git clone -q --bare . ../bare; git -c protocol.file.allow=always submodule -q add ../bare lib
        git -C lib worktree add -q ../../of-lib
        git -C ../bare worktree add -q ../1; git -C ../bare worktree add -q ../2""")
    assert locate("../of-lib").root == locate("lib").root == str(machine.repo / "lib")
    assert locate("../1").root == locate("../2").root == str(machine.root / "bare")


def test_an_id_names_the_real_path(machine):
    assert project_id("src/../") == hashlib.sha256(b"mandatemarshal-project-v1\0" + bytes(machine.repo)).hexdigest()


def test_revisions_and_tags(machine, store):
    head = machine.sh("git tag light; git tag -m note v/1; git rev-parse HEAD")
    assert [git.resolve(store.project, name) for name in ("HEAD", "missing", "--all")] == [head, None, None]
    assert git.tags(store.project) == {"light": head, "v/1": machine.sh("git rev-parse v/1")}


def test_replacements_and_grafts_cannot_rewrite_history(machine, store):
    machine.sh("""git commit -q --allow-empty -m 2; git commit -q --allow-empty -m 3; git replace --graft HEAD
        mkdir .git/info; git rev-parse HEAD > .git/info/grafts""")
    assert git.git(store.project, "rev-list", "--count", "HEAD") == b"3\n"


def test_a_missing_git_is_named(store, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(Refusal, match="GIT_NOT_FOUND"):
        git.resolve(store.project, "HEAD")


@pytest.mark.parametrize(("module", "slow"), [("project", "subprocess hashlib"), ("candidate", "msgspec tempfile")])
def test_the_quick_paths_import_nothing_slow(module, slow):
    script = (
        f"import sys; had = set(sys.modules); import mandatemarshal.worktree.{module}; print(*set(sys.modules) - had)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not set(slow.split()) & set(loaded.split())


def test_the_folder_around_a_bare_repository_is_the_project_of_its_worktrees(machine):
    machine.sh("git clone -q --bare . ../p/.bare; cd ../p; echo 'gitdir: ./.bare' > .git; git worktree add -q f")
    assert locate("../p").root == locate("../p/f").root == locate("../p/.bare").root
