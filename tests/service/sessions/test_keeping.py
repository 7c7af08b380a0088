"""Nothing that a session destroys is lost: it is kept first and `run restore` brings it back, or the call is denied."""

import os
import subprocess

import pytest

from mandatemarshal.guard import losses
from mandatemarshal.rules import activating
from mandatemarshal.service import checkout
from mandatemarshal.service.caller import Caller
from mandatemarshal.workspaces import backups
from mandatemarshal.worktree.project import locate
from tests.support.machine import ADD_SUBMODULE
from tests.support.sessions import Session

LOOK = "cksum src/app.py src/mine.py; stat -c %a src/mine.py; readlink src/link"


@pytest.fixture
def session(machine, ledger):
    activating.enable(ledger, locate("."))
    machine.write({"src/app.py": "two days of work\n", "src/mine.py": b"new\r\n", ".git/info/exclude": ".env\ndata/\n"})
    machine.sh("git config core.autocrlf input; chmod 600 src/mine.py; ln -s app.py src/link")
    return Session(machine)


def does(session, line):
    assert session.denial(line) == ""
    session.machine.sh(line)


def restore(*paths, **options):
    return checkout.restore(Caller(), ".", paths, **options).paths


def kept(machine):
    copies = (each for backup in backups.of_worktree(str(machine.repo)) for each in backup.copies().items())
    return {path for path, copy in copies if os.path.lexists(copy)}


@pytest.mark.parametrize(
    "line",
    [
        "git reset --hard",
        "git add -A && git reset --hard",
        "git checkout -- .",
        "git checkout src",
        "git checkout -f",
        "git checkout HEAD src",
        "git switch -f main",
        "cd src; git restore .",
        "git rm -rf src",
        "git stash -u && git stash drop",
        "git clean -fd",
        "rm -rf src/*",
        "rm -rf $(basename $(realpath src) | cat -v)",
        "find src -name '*.py' -delete",
        "find src -iname 'MINE.*' -delete",
        "rm src/[^a]*",
        "find src -type f -mmin -99 -delete",
        "mv src old && rm -r old",
        "echo x > src/link",
        "cp docs/guide.md src/mine.py",
        "sed -i d src/mine.py src/app.py",
    ],
)
def test_what_a_line_destroys_comes_back_exactly(machine, session, line):
    before = machine.sh(LOOK)
    does(session, line)
    assert restore() and machine.sh(LOOK) == before


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Write", {"file_path": "src/mine.py"}),
        ("Edit", {"file_path": "src/mine.py"}),
        ("apply_patch", {"command": "*** Begin Patch\n*** Delete File: src/mine.py\n*** End Patch"}),
        ("mcp__files__write_file", {"path": "src/mine.py"}),
    ],
)
def test_what_a_file_tool_overwrites_comes_back_without_starting_git(machine, session, monkeypatch, tool, arguments):
    session.write("src/first.py")
    before = machine.sh(LOOK)
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "run", None)
        assert session.denial(tool=tool, **arguments) == ""
    machine.sh("echo other > src/mine.py; chmod 644 src/mine.py")
    assert restore() == ["src/mine.py"] and machine.sh(LOOK) == before


def test_one_restore_covers_many_calls_and_leaves_the_sessions_own_work(machine, session):
    before = machine.sh(LOOK)
    for draft in ("one\n", "two\n", "three\n"):
        for name in ("src/app.py", "src/new.py", "docs/guide.md"):
            session.write(name, draft)
    does(session, "rm src/mine.py")
    listed = [each for each in checkout.kept_files(Caller(), ".") if each.paths == ["docs/guide.md"]]
    assert restore() == ["src/app.py", "src/mine.py"] and machine.sh(LOOK) == before
    assert machine.read("src/new.py") == machine.read("docs/guide.md") == "three\n"
    assert len(listed) == 2, "the drafts are listed, and the version that git has is not"
    assert restore(backup=listed[0].id) and machine.read("docs/guide.md") == "one\n"
    assert restore("src/new.py") and machine.read("src/new.py") == "two\n"


def test_a_sessions_own_work_comes_back_once_it_is_wiped(machine, session):
    session.write("docs/guide.md", "one\n"), session.write("docs/guide.md", "two\n")
    does(session, "git checkout docs")
    assert restore() == ["docs/guide.md"] and machine.read("docs/guide.md") == "two\n"


def test_only_the_files_that_a_call_touches_and_git_lacks_are_kept(machine, session):
    machine.write({"build/out.js": "", "docs/__pycache__/a.pyc": "", ".gitignore": "build/\n*.pyc\n"})
    for line in ("rm -rf docs build", "echo >> src/mine.py; chmod -R u+w src; mv src lib", "git checkout main"):
        assert session.denial(line) == ""
    assert kept(machine) == set()


@pytest.mark.parametrize("line", ["rm -rf out data/site", "git clean -fdx -e src", "rm -r out/* data/site/*.csv"])
def test_a_persons_files_among_a_builds_output_are_kept(machine, session, line):
    own = ["data/site/rows.csv", "out/notes.md"]
    machine.write({".git/info/exclude": "out/\ndata/\n", "out/app.js": "", "out/CMakeFiles/a.txt": ""})
    machine.write(dict.fromkeys(own, "mine"))
    does(session, line)
    assert set(own) <= set(restore()) and machine.read("out/notes.md") == "mine"
    assert "out/CMakeFiles/a.txt" not in kept(machine) and ("*" in line or "out/app.js" not in kept(machine))


def test_an_ignored_file_that_is_overwritten_by_name_is_kept_wherever_it_lies(machine, session):
    machine.write({".git/info/exclude": "bin/\n", "bin/deploy": "mine"})
    does(session, "echo > bin/deploy")
    assert restore() == ["bin/deploy"] and machine.read("bin/deploy") == "mine"


@pytest.mark.parametrize(
    "line", ["npx rimraf src", "python3 -c 'import shutil; shutil.rmtree(\"src\")'", "python - <<E\np.unlink()\nE"]
)
def test_other_ways_to_wipe_files_are_seen(machine, session, line):
    assert session.denial(line) == "" and "src/mine.py" in kept(machine)


def test_a_removed_worktrees_files_come_back_as_the_session_is_told(machine, session):
    machine.sh("git worktree add -q ../linked; echo mine > ../linked/new.py")
    linked = machine.root / "linked"
    assert f"in {linked} (make" in session.told_at("git worktree remove --force ../linked")
    machine.sh("git worktree remove --force ../linked; mkdir ../linked")
    assert checkout.restore(Caller(str(linked)), ".").paths == ["new.py"]


def test_ignored_work_and_hidden_edits_are_kept(machine, session):
    machine.write({"data/a b\n.csv": "rows", "docs/guide.md": "local\n"})
    machine.sh("git update-index --assume-unchanged docs/guide.md")
    does(session, "rm -r data docs")
    assert restore() == ["data/a b\n.csv", "docs/guide.md"] and machine.read("docs/guide.md") == "local\n"


def test_edits_in_a_submodule_and_a_nested_repository_are_kept(machine, session):
    machine.sh(f"{ADD_SUBMODULE}; echo mine > lib/src/app.py; git clone -q --template= . inner")
    machine.sh("git -C inner commit -q --allow-empty -m unpushed")
    does(session, "rm -rf lib inner")
    restore()
    assert machine.read("lib/src/app.py") == "mine\n" and "unpushed" in machine.sh("git -C inner log --oneline")


def test_an_untracked_file_that_another_commit_replaces_is_kept(machine, session):
    machine.sh("git checkout -qb other; touch notes; git add notes; git commit -qm notes; git checkout -q main")
    machine.write({"notes": "mine"})
    does(session, "git reset --hard other")
    assert "notes" in restore() and machine.read("notes") == "mine"


def test_what_cannot_be_kept_is_denied(machine, session, monkeypatch):
    machine.write({".env": "KEY=1\n", "data/rows.csv": "1,2\n" * 100})
    assert ".env" in session.denial("git clean -fdx") and "data/rows.csv" in session.denial("git clean -fdX -e '!.env'")
    assert "secrets" in session.denial("cp docs/guide.md .env") and "secrets" in session.denial("rm -f .env")
    for line in ("git clean -fdx -e .env -e data", "sed -i s/1/2/ .env", "cp -n docs/guide.md .env", "rm -f $x"):
        assert session.denial(line) == ""
    assert ".env" not in kept(machine)
    for line in ("rm -rf .git", "rm -rf .[^.]*", "cd .. && rm -rf repo", f"rm -rf {machine.root}/re*"):
        assert "the repository" in session.denial(line)
    monkeypatch.setattr(losses, "MOST_BYTES", 100)
    assert "more than can be kept" in session.denial("rm -r data")


def test_no_copy_is_kept_of_a_dotenv_file_by_another_name(machine, session):
    machine.write(dict.fromkeys((".env-prod", ".env_local", ".dev.vars"), "KEY=1\n"))
    assert session.denial("sed -i s/1/2/ .env-prod .env_local .dev.vars") == "" and kept(machine) == set()


def test_a_failed_copy_stops_only_what_would_be_lost(machine, session):
    (machine.state / "backups").write_text("in the way")
    assert "no copy could be kept" in session.write("src/mine.py")
    assert session.write("docs/guide.md") == session.write("src/new.py") == ""


def test_files_are_kept_while_the_ledger_is_damaged(machine, session):
    (machine.state / "ledger.sqlite3").write_bytes(b"damaged" * 900)
    session.told_at("git reset --hard")
    assert kept(machine) == {"src/app.py"}


def test_a_project_without_git_is_kept_too_and_one_that_is_not_activated_is_not(machine, ledger):
    machine.sh(
        "mkdir -p ../plain/src/bin; echo mine | tee ../plain/src/a > ../plain/src/bin/b; echo mine > src/mine.py"
    )
    plain = machine.root / "plain"
    activating.enable(ledger, locate(str(plain)))
    does(Session(machine), "rm -r src ../plain/src")
    assert checkout.restore(Caller(str(plain)), ".").paths == ["src/a", "src/bin/b"] and kept(machine) == set()


def test_no_filter_of_the_project_runs(machine, session):
    machine.write({".gitattributes": "* filter=spy\n"})
    machine.sh(f"git config filter.spy.clean 'touch {machine.root}/ran; cat'; git config filter.spy.required true")
    machine.sh("touch docs/guide.md")
    assert session.denial("git reset --hard; rm -r docs") == "" and not (machine.root / "ran").exists()


def test_a_file_that_a_call_only_might_have_touched_keeps_its_later_edits(machine, session):
    does(session, "cp -r docs/. src; rm -f $unknown")
    machine.sh("echo copied > src/app.py; echo later >> src/mine.py; touch -d tomorrow src/mine.py")
    assert restore() == ["src/app.py"] and "later" in machine.read("src/mine.py")


def test_a_session_is_told_what_a_sweeping_command_took(session):
    assert "first kept src/app.py" in session.told_at("git reset --hard")
    assert session.told_at("rm src/mine.py") == session.told_at("rm -r docs") == ""


def test_a_folder_that_is_emptied_through_a_link_is_kept(machine, session):
    before = machine.sh(f"ln -s src shortcut; {LOOK}")
    does(session, "rm -rf shortcut/ || true")
    assert restore() and machine.sh(LOOK) == before
