"""A check sees its tree and the environment, and nothing else (W2, W3)."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.checks.runner import IgnoredFiles, Runner
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.sandbox import confine
from mandatemarshal.workspaces import copying
from mandatemarshal.workspaces.setup_commands import Setup, SetupFailed
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store


@pytest.fixture(params=["bubblewrap", None])
def sandbox(request, machine, monkeypatch):
    if request.param is None:
        tools = machine.root / "tools"
        tools.mkdir()
        for name in ("git", "cat", "cp", "ls", "make", "mkdir", "rm", "sh"):
            (tools / name).symlink_to(shutil.which(name))
        monkeypatch.setenv("PATH", str(tools))
    assert confine.available() == request.param


def runner(folder=".", **options):
    store = Store(locate(str(folder)))
    return Runner(store, observe(store).head, trace_stream="test", **options)


def tree_after(machine, script, folder=None):
    """The tree that a script would make of the checkout, which is put back as it was."""
    machine.sh(script, cwd=folder)
    tree = observe(Store(locate(str(folder or machine.repo)))).content
    machine.sh("git checkout -q .; git clean -fdq", cwd=folder)
    return tree


def prints(command, tree, folder=".", setup=(), **options):
    with runner(folder, setup=setup) as checks:
        return checks.run(CheckSpec(command, "test"), tree, **options).output.strip()


def test_checks_share_a_tree_and_nothing_of_theirs_reaches_the_next_or_the_checkout(machine, sandbox):
    machine.sh("git tag v1; mkdir build; echo tool > build/tool")
    one, two = tree_after(machine, ":"), tree_after(machine, "echo 'value = 2' > src/app.py")
    look = CheckSpec("git describe --tags --abbrev=0 --dirty; cat src/app.py build/*; ls", "test")
    with runner() as checks:
        checks.run(CheckSpec(f"echo out > {machine.repo}/build/tool; echo more > build/z; : > stray", "test"), one)
        assert checks.run(look, one).output.split("\n")[:4] == ["v1", "value = 1", "out", "more"]
        assert checks.written_ignored() == ["build/tool", "build/z", "stray"]
        assert checks.run(look, two).output == "v1\nvalue = 2\ntool\nbuild\ndocs\nsrc\n"
    assert machine.sh("git status --porcelain; cat build/*") == "tool"


def test_a_check_that_edits_what_it_checks_is_noticed_and_undone(machine, sandbox):
    tree, formatted = tree_after(machine, ":"), tree_after(machine, "echo 'value = 3' > src/app.py; : > new")
    edit = CheckSpec("echo 'value = 3' > src/app.py; : > new; mkdir build; : > build/out", "test")
    with runner() as checks:
        assert checks.run(edit, tree).tree not in (tree, formatted)
        assert checks.run(CheckSpec("cat src/app.py", "test"), tree).output == "value = 1\n"
        assert checks.run(edit, tree, new_files=True).tree == formatted


def test_only_what_changed_is_copied_again(machine):
    machine.write({"build/same": "1", "build/edited": "1", "build/gone/file": "1"})
    machine.sh("sleep 0.06")
    tree = tree_after(machine, ":")
    before = prints("stat -c %z build/same src/app.py", tree)
    machine.sh("echo 2 > build/edited; rm -r build/gone")
    assert prints("stat -c %z build/same src/app.py; ls build; cat build/edited", tree) == f"{before}\nedited\nsame\n2"


def test_ignored_files_can_be_left_out_and_added_for_one_run(machine):
    machine.write({"build/tool": "tool\n", "../theirs/build/extra": "extra\n"})
    tree, theirs = tree_after(machine, ":"), IgnoredFiles(str(machine.root / "theirs"), ["build/extra"])
    assert prints("cat build/*", tree, without=["build/tool"], added=theirs) == "extra"
    assert prints("cat build/*", tree) == "tool"


def test_a_huge_file_is_not_copied(machine, sandbox, monkeypatch):
    monkeypatch.setattr(copying, "HUGE", 100_000)
    machine.write({"build/data": "x" * 200_000})
    assert len(prints("cat build/data", tree_after(machine, ":"))) == 200_000
    (copy,) = machine.home.glob(".mandatemarshal-workspaces/*/check-1/repo/build")
    assert (copy / "data").is_symlink() or not copying._without_cloning


def install(machine, venv):
    machine.write({".gitignore": ".venv\n", "src/gone.py": ""})
    machine.sh(f"git add -A; git commit -qm more; {sys.executable} -m venv --without-pip {venv}")
    machine.sh(f"echo $PWD/src > $(echo {venv}/lib/python3*/site-packages)/app.pth")


IMPORT = "bin/python -c 'import app, importlib.util as u; print(app.value, u.find_spec(\"gone\"))'"
CHANGE = "echo 'value = 2' > src/app.py; rm src/gone.py"


@pytest.mark.parametrize("place", ["repo/.venv", "elsewhere"])
def test_an_editable_install_finds_the_candidate_and_not_what_it_deleted(machine, sandbox, place):
    install(machine, machine.root / place)
    tree, command = tree_after(machine, CHANGE), f"{machine.root / place}/{IMPORT}"
    assert prints(command, tree) == prints(f"PYTHONPATH=docs {command}", tree) == "2 None"


@pytest.mark.parametrize("start", ["", "{venv}/bin/", "~/venv/bin/", ". $HOME/venv/bin/activate; "])
def test_an_outside_environment_finds_the_candidate_without_pythonpath(machine, sandbox, start, monkeypatch):
    install(machine, venv := machine.home / "venv")
    (packages,) = venv.glob("lib/python3*/site-packages")
    script = f"#!{venv}/bin/python\nimport app, library\nprint(app.value)\n"
    machine.write({venv / "bin/tool": script, packages / "library/__init__.py": ""})
    (venv / "bin/tool").chmod(0o755)
    if not start:
        monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    tree, start = tree_after(machine, CHANGE), start.format(venv=venv)
    assert prints(start + IMPORT.replace("bin/python", "python -I"), tree) == "2 None"
    assert prints(f"unset PYTHONPATH; {start}tool", tree) == "2"


def test_a_conda_environment_does_not_find_what_the_candidate_deleted(machine, sandbox):
    install(machine, prefix := machine.home / "conda")
    (prefix / "pyvenv.cfg").unlink()
    (prefix / "conda-meta").mkdir()
    (python := prefix / "bin/python").unlink()
    shutil.copy(sys.executable, python)
    (library,) = prefix.glob("lib/python3*")
    for entry in Path(sysconfig.get_path("stdlib")).iterdir():
        if entry.name != "site-packages":
            (library / entry.name).symlink_to(entry)
    assert prints(f"{prefix}/{IMPORT.replace('python', 'python -I')}", tree_after(machine, CHANGE)) == "2 None"


def test_a_checkout_inside_its_environment_is_not_reached_through_the_stand_in(machine, sandbox):
    install(machine, machine.root)
    command = f"{machine.root}/bin/python -V > /dev/null; cat {machine.repo}/src/app.py"
    assert prints(command, tree_after(machine, CHANGE)) == "value = 2"


def install_copy(machine, venv, *modules):
    """Leave what `pip install .` does: a copy of each module, and a record of where they came from."""
    machine.write({".gitignore": ".venv\n"})
    machine.sh(f"git commit -qam more; {sys.executable} -m venv --without-pip {venv}")
    (packages,) = venv.glob("lib/python3*/site-packages")
    origin = json.dumps({"url": machine.repo.as_uri(), "dir_info": {}})
    record = "".join(f"{name},,\n" for name in (*modules, "../../../bin/app.py"))
    machine.write({packages / name: "value = 1\n" for name in modules})
    machine.write({packages / "app-1.dist-info/direct_url.json": origin, packages / "app-1.dist-info/RECORD": record})


@pytest.mark.parametrize("place", ["repo/.venv", "elsewhere"])
def test_an_installed_copy_of_the_project_does_not_stand_in_for_the_candidate(machine, sandbox, place, monkeypatch):
    venv = machine.root / place
    install_copy(machine, venv, "app.py")
    if place == "elsewhere":
        monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    tree = tree_after(machine, "echo 'value = 2' > src/app.py")
    command = f"{venv}/bin/python -c 'import app; print(app.value)'"
    assert prints(command, tree) == prints(f"PYTHONPATH=docs {command}", tree) == "2"
    assert prints(command.replace(" -c ", " -Ic "), tree) == "2"


def test_an_installed_copy_does_not_stand_in_once_one_of_its_modules_is_deleted(machine):
    machine.sh("touch src/old.py; git add -A")
    install_copy(machine, machine.repo / ".venv", "app.py", "old.py")
    machine.sh("git rm -q src/old.py; git commit -qm gone")
    tree = tree_after(machine, "echo 'value = 2' > src/app.py")
    assert prints(".venv/bin/python -c 'import app; print(app.value)'", tree) == "2"


def test_nor_for_a_module_that_the_candidate_deletes(machine, sandbox):
    machine.sh("touch src/old.py src/moved.py; git add -A")
    install_copy(machine, machine.repo / ".venv", "app.py", "old.py", "moved.py")
    tree = tree_after(machine, "rm src/old.py; mv src/moved.py .")
    assert prints(".venv/bin/python -c 'import app, moved; print(1); import old' 2>&- || echo gone", tree) == "1\ngone"


def test_an_installed_build_is_not_hidden_by_sources_that_lack_its_generated_modules(machine):
    install_copy(machine, machine.repo / ".venv", "app.py", "generated.py")
    assert "site-packages" in prints(".venv/bin/python -c 'import app; print(app)'", tree_after(machine, ":"))


@pytest.mark.parametrize(
    ("make", "venv"),
    [
        ("git worktree add -q ../other; ln -s $PWD/.venv ../other/.venv", ".venv"),
        ("git worktree add -q ../other", "{repo}/.venv"),
        ("git clone -q . ../other; ln -s ../repo/.venv ../other/.venv", ".venv"),
        ("cp -a . ../other", ".venv"),
    ],
)
def test_an_environment_of_another_checkout_finds_the_candidate(machine, sandbox, make, venv):
    install(machine, ".venv")
    machine.sh(make)
    other = machine.root / "other"
    assert prints(f"{venv.format(repo=machine.repo)}/{IMPORT}", tree_after(machine, CHANGE, other), other) == "2 None"


def test_links_to_the_projects_packages_lead_to_the_candidates(machine, sandbox):
    machine.write({"../sibling/file": "sibling\n"})
    machine.sh("mkdir build; ln -s ../src build/a; ln -s $PWD/src build/b; ln -s ../../sibling build/c")
    tree = tree_after(machine, "echo two > src/app.py")
    assert prints("cat build/[ab]/app.py build/c/file", tree) == "two\ntwo\nsibling"


def test_a_worktree_inside_the_checkout_does_not_find_its_packages_there(machine, sandbox):
    machine.write({".gitignore": "node_modules\ninner\n"})
    machine.sh("git commit -qam node; mkdir node_modules; ln -s ../src node_modules/app; git worktree add -q inner")
    tree = tree_after(machine, "echo two > src/app.py", inner := machine.repo / "inner")
    assert prints("cat node_modules/app/app.py", tree, inner) == "two"
    assert prints("ls", tree_after(machine, ":")) == "docs\nnode_modules\nsrc"


def test_an_environment_that_would_not_fit_is_refused_before_it_fills_the_disk(machine, monkeypatch):
    machine.write({"build/data": "x" * 5000})
    monkeypatch.setattr(copying, "_without_cloning", {os.stat(".").st_dev})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(Refusal, match=r"DISK_FULL: there is no space for a workspace .* --here"):
        prints(":", tree_after(machine, ":"))
    assert not list(machine.home.glob(".mandatemarshal-workspaces/*/check-1"))


def test_make_never_takes_the_checkouts_output_for_the_candidates(machine, sandbox):
    machine.write({"Makefile": "build/out: src/app.py\n\tcp src/app.py build/out\n"})
    machine.sh("git add -A; git commit -qm make; mkdir build")
    tree = tree_after(machine, "echo two > src/app.py")
    for _ in ("cold", "warm, and built in the checkout since"):
        machine.sh("make -sB; touch -d tomorrow build/out")
        assert prints("make -s; cat build/out", tree) == "two"


def test_setup_runs_again_only_for_other_inputs_or_if_its_output_was_touched(machine, sandbox):
    log = machine.temp / "log"
    setup = [Setup(f"echo >> {log}; mkdir deps; cp docs/guide.md deps/", ["docs/"])]
    same, other = tree_after(machine, "echo 2 > src/app.py"), tree_after(machine, "echo new > docs/guide.md")
    steps = [(tree_after(machine, ":"), ":"), (same, "echo bad > deps/guide.md"), (same, ":"), (other, ":")]
    seen = [(prints(f"cat deps/*; {then}", tree, setup=setup), len(log.read_text())) for tree, then in steps]
    assert seen == [("A guide.", 1), ("A guide.", 1), ("A guide.", 2), ("new", 3)]
    with pytest.raises(SetupFailed, match="exited 3: no such package"):
        prints(":", same, setup=[Setup("echo no such package; exit 3")])


def test_setup_that_names_no_paths_runs_again_after_any_change(machine):
    setup = [Setup("mkdir build; cp src/app.py build/")]
    trees = [tree_after(machine, ":"), tree_after(machine, "echo two > src/app.py")]
    assert [prints("cat build/app.py", tree, setup=setup) for tree in trees] == ["value = 1", "two"]


@pytest.mark.parametrize("damage", ["rm -rf check-1", "echo x > check-1.state/git/index", "rm check-1.state/manifest"])
def test_a_damaged_workspace_is_made_again(machine, damage):
    tree = tree_after(machine, ":")
    prints("mv src ../away; ln -s ../away src", tree)
    assert prints("ls -d src/*; test -L src || echo folder", tree) == "src/app.py\nfolder"
    machine.sh(f"cd ~/.mandatemarshal-workspaces/*; {damage}")
    assert prints("cat src/app.py", tree) == "value = 1"


def test_a_result_is_remembered_until_the_environment_changes(machine):
    machine.write({"build/tool": "one"})
    tree, spec = tree_after(machine, ":"), CheckSpec("cat build/tool", "test")
    with runner() as checks:
        assert checks.recall(spec, tree) is None
        done = checks.run(spec, tree)
    assert runner().recall(spec, tree) == done
    machine.write({"build/tool": "other"})
    assert runner().recall(spec, tree) is None


def test_here_runs_in_the_checkout_only_while_that_holds_the_tree(machine):
    other, spec = tree_after(machine, "echo 2 > src/app.py"), CheckSpec("mkdir build; cp src/app.py build", "test")
    with runner(here=True) as checks:
        assert checks.run(spec, other).result.passed and not os.path.exists("build")
        assert checks.run(spec, tree_after(machine, ":")).result.passed and os.path.exists("build")
