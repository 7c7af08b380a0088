"""A frozen copy holds a tree's real bytes and nothing else, and leads nowhere else (R4)."""

import os
from pathlib import Path

import pytest

from mandatemarshal.worktree import files
from mandatemarshal.worktree.frozen import frozen
from mandatemarshal.worktree.watch import ignored

LISTING = r"find . -printf '%p %y %m %l\n' -type f -exec cat {} \; | sort"


def test_no_attribute_changes_or_hides_a_byte(machine, store, after):
    rules = "* export-ignore export-subst ident text eol=crlf filter=f\nwide working-tree-encoding=UTF-16\n"
    machine.write({".gitattributes": rules, "id": "$Id$ $Format:%H$\n", "wide": "wide\n".encode("utf-16")})
    tree = after("git config --global filter.f.smudge 'echo hidden'; git config --global core.autocrlf true").tree
    with frozen(store, tree) as folder:
        assert Path(folder, "id").read_bytes() == b"$Id$ $Format:%H$\n"
        assert Path(folder, "wide").read_bytes() == b"wide\n"


def test_a_link_that_leads_outside_becomes_a_file_that_names_its_target(store, after):
    tree = after("""ln -s ~/.gitconfig absolute; ln -s ../marked up; ln -s ../nothing dangling; ln -s loop loop
        ln -s .. src/top; ln -s src/top/.. chained; ln -s src/app.py inside""").tree
    for _ in range(2):
        with frozen(store, tree) as folder:
            links = {str(path.relative_to(folder)) for path in Path(folder).glob("**/*") if path.is_symlink()}
            assert links == {"inside", "src/top"}
            assert Path(folder, "up").read_text() == "../marked"


def test_a_link_is_judged_again_when_another_one_changes(store, after):
    for script, is_link in (("ln -s src hop; ln -s hop/.. link", True), ("ln -sfn . hop", False)):
        with frozen(store, after(script).tree) as folder:
            assert os.path.islink(f"{folder}/link") == is_link


def test_git_finds_no_repository_around_a_copy(machine, store, after):
    with frozen(store, after("git init -q ~").tree) as folder:
        assert "not a git repository" in machine.sh("git rev-parse 2>&1 || true", cwd=f"{folder}/src")


@pytest.mark.parametrize(
    "mischief",
    [
        "cp -p src/app.py $TMPDIR/was; echo value = 9 > src/app.py; touch -r $TMPDIR/was src/app.py",
        "rm -r docs; mkdir -p build/deep empty; touch build/deep/x src/new; mkfifo pipe; git init -q src",
        "mv src $TMPDIR/outside; ln -s $TMPDIR/outside src",
        "mv src x; mv docs src; mv x docs",
        "rm src/app.py; mkdir src/app.py; chmod +x docs/guide.md; chmod 500 docs",
        "mv $PWD $TMPDIR/outside; ln -s $TMPDIR/outside $PWD",
        "echo junk > ../marked",
    ],
)
def test_whatever_the_last_user_wrote_is_undone(machine, store, after, monkeypatch, mischief):
    monkeypatch.setattr(files, "has_settled", lambda changed, now: True)  # As if the copy had taken a while to make.
    old, new = after().tree, after("echo 1 > src/b.py").tree
    with frozen(store, old) as folder, frozen(store, new) as other:
        assert folder != other
        expected = machine.sh(LISTING, cwd=other)
        machine.sh(f"sleep 0.02; {mischief}", cwd=folder)
    outside = machine.sh(LISTING, cwd=machine.temp)
    with frozen(store, new) as again:
        assert (again, machine.sh(LISTING, cwd=again)) == (folder, expected)
    assert machine.sh(LISTING, cwd=machine.temp) == outside


def test_only_what_differs_is_written_again(store, after, monkeypatch):
    monkeypatch.setattr(files, "has_settled", lambda changed, now: True)
    with frozen(store, after().tree) as folder:
        written = os.stat(f"{folder}/src/app.py").st_ctime_ns
    with frozen(store, after("rm -r docs; echo file > docs; sleep 0.02").tree) as folder:
        assert os.stat(f"{folder}/src/app.py").st_ctime_ns == written
        assert Path(folder, "docs").read_text() == "file\n"


def test_ignored_entries_are_listed_with_folders_collapsed(machine, store):
    machine.write({".gitignore": "build/\n*.egg-info\n*.log\n", "build/a/b": "", "src/x.egg-info/f": "", "new/f": ""})
    machine.sh(
        "touch new/a.log kept.log; git add -f kept.log; mkdir .venv; echo '*' > .venv/.gitignore; mkdir .venv/bin"
    )
    assert ignored(store) == [".venv", "build", "new/a.log", "src/x.egg-info"]
