"""Edits that were there first are missed when they go, and come back beside the implementer's work (R9)."""

import os

import pytest

from mandatemarshal.workspaces.lost_edits import restore, vanished
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store
from tests.support.machine import ADD_SUBMODULE

START = r"seq 9 > f; printf '\0a' > bin; git add -A; git commit -qm more"


@pytest.fixture
def play(machine):
    """Make the Owner's edit and then the implementer's. Gives what vanished, and a way to restore it."""
    store = Store(locate("."))

    def after(script=":"):
        machine.sh(script)
        return observe(Store(store.project))

    def run(owner, implementer):
        committed, before = after(START).content, after(owner).content
        store.keep("run/before", before)
        gone = vanished(store, committed, before, after(implementer).content)

        def bring_back():
            conflicted = restore(store, committed, before, gone)
            return conflicted, vanished(store, committed, before, after().content)

        return gone, bring_back

    return run


@pytest.mark.parametrize(
    ("owner", "implementer"),
    [
        ("echo mine >> f", "git commit -qam all"),
        ("echo mine >> f; echo too >> f", "sed -i '/too/d; s/mine/  mine/' f"),
        ("sed -i 1d f", "echo theirs >> f"),
        ("rm f", "echo new > f"),
    ],
)
def test_an_edit_that_was_built_on_has_not_vanished(play, owner, implementer):
    assert play(owner, implementer)[0] == []


@pytest.mark.parametrize(
    "owner",
    [
        "echo mine >> f; echo new > docs/new; chmod +x src/app.py; ln -s f link",
        r"rm -r docs; printf '\0b' > bin",
        "rm -r docs f; echo file > docs; mkdir f; echo 1 > f/inner",
        "git init -q in; echo 1 > in/f",
    ],
)
def test_what_was_thrown_away_comes_back_exactly(machine, play, owner):
    listing = r"find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort"
    gone, bring_back = play(
        f"{owner}; {listing} > ../was", "git reset -q --hard; git clean -ffdq; git gc -q --prune=now"
    )
    index = (machine.repo / ".git/index").read_bytes()
    assert gone and bring_back() == ([], [])
    assert machine.sh(listing) == machine.read("../was").strip()
    assert (machine.repo / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("owner", "first"), [("sed -i 1s/1/mine/ f", "mine"), ("sed -i 1d f", "2"), ("sed -i 1i9 f", "9")]
)
def test_both_edits_to_one_file_are_merged(machine, play, owner, first):
    gone, bring_back = play(owner, "git checkout f; echo theirs >> f")
    assert (gone, bring_back()) == (["f"], ([], []))
    assert machine.read("f").startswith(f"{first}\n") and machine.read("f").endswith("9\ntheirs\n")


def test_a_conflict_in_a_text_keeps_both_sides(machine, play):
    assert play("echo mine > new", "echo theirs > new")[1]() == (["new"], [])
    assert machine.read("new") == "<<<<<<< now\ntheirs\n=======\nmine\n>>>>>>> earlier\n"


def test_any_other_conflict_puts_the_earlier_file_beside_it(machine, play):
    assert play(r"printf '\0mine' > bin", r"printf '\0theirs' > bin; echo taken > bin.earlier")[1]() == (["bin"], [])
    assert [machine.read(name) for name in ("bin", "bin.earlier", "bin.earlier2")] == ["\0theirs", "taken\n", "\0mine"]


def test_nothing_is_written_through_a_link_or_over_an_ignored_file(machine, play):
    implementer = "rm -r docs; mkdir ../outside; ln -s ../outside docs; echo new > .gitignore; echo theirs > new"
    assert play("echo mine | tee docs/a new", implementer)[1]() == (["docs/a", "new"], [])
    assert os.listdir(machine.root / "outside") == []
    assert [machine.read(name) for name in ("docs.earlier/a", "new", "new.earlier")] == ["mine\n", "theirs\n", "mine\n"]


def test_an_edit_in_a_submodule_comes_back_alone(machine, play):
    machine.sh(ADD_SUBMODULE)
    gone, bring_back = play("echo mine >> lib/src/app.py", "git -C lib checkout .")
    assert (gone, bring_back()) == (["lib/src/app.py"], ([], []))
    assert machine.sh("git -C lib status --short") == "M src/app.py"


def test_files_come_back_as_git_would_check_them_out(machine, play):
    owner = r"""printf '*.bat text eol=crlf\n*.big filter=lfs\n' > .gitattributes
        git config filter.lfs.process 'git-lfs filter-process'; git config filter.lfs.required true
        printf 'a\r\n' > run.bat; echo staged > a.big; touch -d '1 hour ago' a.big; git add a.big; echo new > b.big"""
    assert play(owner, "rm run.bat *.big")[1]() == ([], [])
    assert machine.sh("cat *.big") == "staged\nnew"
    assert (machine.repo / "run.bat").read_bytes() == b"a\r\n"
