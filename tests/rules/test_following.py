"""A repository keeps its records wherever it goes. One that only may be it gets the restrictions, and no exemption."""

import pytest

from mandatemarshal.actions.tools import of_command
from mandatemarshal.guard import decision, wording
from mandatemarshal.ledger.database import Ledger
from tests.support.gate import Gated
from tests.support.machine import builds, judges
from tests.support.sessions import Session


@pytest.fixture
def governed(machine, ledger):
    """An activated project with a contract, an allowance, a reviewed commit and an open run."""
    gated = Gated(machine, ledger)
    gated.sh(f"git remote set-url origin {machine.root}/remote.git")
    machine.json("contract", "add", "The guide is frozen", "--protect", "docs/", owner=True)
    gated.allow()
    gated.reviewed_commit()
    machine.json("run", "ensure")
    return machine


def facts(machine, folder, **options):
    """What is in force in a folder, as the command line tells it."""
    options["cwd"] = machine.root / folder
    return {
        "contracts": len(machine.json("contract", "list", **options)["contracts"]),
        "activation": machine.json("activation", "status", **options)["status"],
        "allowances": len(machine.json("gate", "list", **options)["allowances"]),
        "covered": machine.run("gate", **options).returncode == 0,
        "run": machine.run("run", "show", ".", **options).returncode == 0,
    }


ALL = {"contracts": 1, "activation": "enabled", "allowances": 1, "covered": True, "run": True}
RESTRICTIONS = ALL | {"allowances": 0, "covered": False, "run": False}


@pytest.mark.parametrize("move", ["mv repo moved", "mv repo moved; ln -s moved repo"])
def test_a_moved_repository_keeps_everything(governed, move):
    governed.sh(move, cwd=governed.root)
    assert facts(governed, "moved") == ALL
    assert [rule["id"] for rule in governed.json("contract", "list", cwd=governed.root / "moved")["contracts"]] == [
        "c1"
    ]
    governed.cast(reviewer=[judges("PASS")])
    governed.sh("echo 3 > src/app.py", cwd=governed.root / "moved")
    assert governed.json("review", cwd=governed.root / "moved")["status"] == "completed"


def test_the_first_hook_after_a_move_already_holds(governed):
    governed.sh("echo 3 > src/app.py; git commit -qam more; mv ../repo ../moved")
    for line, why in ("echo > moved/docs/guide.md", "The guide is frozen"), ("git -C moved push", "GATE_NOT_REVIEWED"):
        with Ledger() as ledger:
            decided = decision.decide(ledger, of_command(line, str(governed.root)), str(governed.root))
        assert why in wording.reason(decided)


@pytest.mark.parametrize(
    ("script", "folder"),
    [("cp -a repo copy; rm -rf repo", "copy"), ("mv repo old; cp -r old repo; rm -rf old", "repo")],
)
def test_a_repository_that_only_may_be_the_same_gets_only_restrictions(governed, script, folder):
    governed.sh(script, cwd=governed.root)
    assert facts(governed, folder) == RESTRICTIONS


def test_a_moved_repository_is_found_after_another_has_taken_its_place(governed):
    governed.sh("mv repo moved; cp -r moved repo", cwd=governed.root)
    assert facts(governed, "repo") == RESTRICTIONS
    assert facts(governed, "moved") == ALL
    assert facts(governed, "repo") == RESTRICTIONS


def test_an_unrelated_repository_inherits_nothing_even_with_the_same_inodes(governed):
    governed.sh("cd ..; rm -rf repo; git init -q other; cd other; touch new; git add new; git commit -qm other")
    assert facts(governed, "other") == RESTRICTIONS | {"contracts": 0, "activation": "disabled"}


def test_changing_every_files_mode_loses_nothing(governed):
    governed.sh("chmod -R g+w .")
    assert facts(governed, "repo") == ALL


def test_another_spelling_of_the_path_is_the_same_project(governed):
    (governed.root / "alias").mkdir()
    mounted = ["bwrap", "--dev-bind", "/", "/", "--bind", str(governed.repo), str(governed.root / "alias")]
    assert facts(governed, "alias", under=mounted) == ALL | {"run": False}
    assert facts(governed, "repo") == ALL


def test_a_repository_from_before_they_were_recorded_is_recorded_when_next_seen(governed):
    with Ledger() as ledger, ledger.write() as tx:
        tx.execute("DELETE FROM repositories")
    governed.json("activation", "status")
    governed.sh("mv repo moved", cwd=governed.root)
    assert facts(governed, "moved") == ALL


def test_a_linked_worktrees_run_goes_with_it_and_not_with_its_path(governed):
    def run_in(folder):
        return governed.json("run", "ensure", cwd=governed.root / folder)["receipt"]["runId"]

    governed.sh("git worktree add -q ../linked")
    first = run_in("linked")
    governed.sh("git worktree move ../linked ../moved")
    assert run_in("moved") == first
    governed.sh("git worktree remove ../moved; git worktree add -q ../moved")
    assert run_in("moved") != first
    governed.json("run", "abort", first, owner=True)


def test_work_that_was_held_goes_on_after_a_move(machine):
    machine.cast(implementer=[builds("echo value = 2 > src/app.py")], reviewer=[judges("PASS", exit=1)])
    held = machine.json("work", "Set the value", "--own", "src/", exit=3)
    moved = machine.repo.rename(machine.root / "moved")
    machine.cast(reviewer=[judges("PASS")])
    assert machine.json("run", "resume", held["runId"], cwd=moved)["status"] == "completed"
    assert (moved / "src/app.py").read_text() == "value = 2\n"


@pytest.mark.parametrize("move", ["mv repo moved", "mv repo moved; ln -s moved repo"])
def test_a_repository_that_moved_before_it_was_ever_recorded_keeps_its_restrictions(governed, ledger, move):
    with ledger.write() as tx:
        tx.execute("DELETE FROM repositories")
    governed.sh(f"{move}; git init -q other; cd other; touch a; git add a; git commit -qm a", cwd=governed.root)
    assert facts(governed, "other") == RESTRICTIONS | {"contracts": 0, "activation": "disabled"}
    assert facts(governed, "moved") == RESTRICTIONS


def test_a_folder_without_git_is_followed_and_a_new_one_is_not_taken_for_it(machine):
    def denial(folder):
        with Ledger() as ledger:
            docs = str(machine.root / folder / "docs")
            return decision.decide(ledger, of_command("echo > guide.md", docs), docs).violations

    make = "mkdir -p {0}/docs; touch {0}/notes".format
    machine.sh(make("plain"), cwd=machine.root)
    machine.json("activation", "enable", cwd=machine.root / "plain")
    machine.json("contract", "add", "The guide is frozen", "--protect", "docs/", owner=True, cwd=machine.root / "plain")
    machine.sh("mv plain moved", cwd=machine.root)
    assert denial("moved")
    assert machine.json("activation", "status", cwd=machine.root / "moved")["status"] == "enabled"
    machine.sh(f"rm -r moved; {make('other')}", cwd=machine.root)
    assert not denial("other")


@pytest.fixture
def plain(machine):
    """An activated folder without git, with a contract."""
    folder = machine.root / "plain"
    machine.sh("mkdir -p plain/docs; touch plain/notes", cwd=machine.root)
    machine.json("activation", "enable", cwd=folder)
    machine.json("contract", "add", "The guide is frozen", "--protect", "docs/", owner=True, cwd=folder)
    return machine


def test_a_moved_folder_takes_nothing_from_the_repository_that_has_its_old_path(plain):
    path = plain.root / "plain"
    plain.sh("mv plain moved; git init -q plain; git -C plain commit -q --allow-empty -m first", cwd=plain.root)
    plain.json("run", "ensure", cwd=path)
    plain.sh("touch unreviewed; git add -A; git commit -qm second", cwd=path)
    assert plain.json("activation", "status", cwd=plain.root / "moved")["status"] == "enabled"
    assert len(plain.json("contract", "list", cwd=plain.root / "moved")["contracts"]) == 1
    plain.json("activation", "enable", cwd=path)
    assert plain.run("gate", cwd=path).returncode == 3
    assert plain.run("run", "show", ".", cwd=path).returncode == 0


def test_a_folder_that_is_moved_and_then_given_git_keeps_its_rules(plain):
    plain.sh("mv plain moved; git init -q moved", cwd=plain.root)
    assert len(plain.json("contract", "list", cwd=plain.root / "moved")["contracts"]) == 1
    assert plain.json("activation", "status", cwd=plain.root / "moved")["status"] == "enabled"


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_moved_folder_is_noticed_from_a_repository_inside_it(plain, is_recorded):
    plain.sh("git init -q plain/docs", cwd=plain.root)
    if is_recorded:
        plain.json("activation", "enable", cwd=plain.root / "plain/docs")
    plain.sh("mv plain moved", cwd=plain.root)
    assert "The guide is frozen" in Session(plain, cwd=str(plain.root / "moved/docs")).denial("echo more > guide.md")
