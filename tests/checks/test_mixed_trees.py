"""Which files of a change go back to the base, for a trial of the old tests or of the new ones."""

import json
import tomllib

import pytest

from mandatemarshal.checks.mixed_trees import Split
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store


@pytest.fixture
def store(machine):
    return Store(locate(str(machine.repo)))


@pytest.fixture
def split(machine, store):
    def make(before, after, command="pytest", declared=()):
        machine.write(before)
        base = observe(store).content
        machine.write(after)
        return Split(store, base, observe(store).content, command, declared)

    return make


def test_each_ecosystems_tests_go_back_and_its_source_stays(split, store):
    tests = ["pkg/conftest.py", "lib/a.test.ts", "lib/__snapshots__/a.snap", "a_test.go", "x/testdata/out.md"]
    tests += ["crate/tests/a.rs", ".cargo/config.toml", "vitest.config.mts", "Makefile", "ci/all.sh", "cases/1.in"]
    source = ["pkg/contest.py", "lib/latest.ts", "a.go", "crate/src/lib.rs", "app/fixtures/users.json"]
    paths = [*tests, *source, "README.md"]
    made = split(dict.fromkeys(paths, "old"), dict.fromkeys(paths, "new"), "sh ci/all.sh", ["cases/", "!app/**"])
    for tree, old in ((made.with_old_tests(), tests), (made.with_old_source(), source)):
        assert [path for path in paths if store.read(tree, path) == b"old"] == old


@pytest.mark.parametrize("named", ["./tests/new/test_b.py::test_x", "tests.new.test_b", "tests/new/"])
def test_added_tests_are_removed_unless_the_command_names_them(split, store, named):
    added = ["tests/new/test_b.py", "tests/test_c.py", "conftest.py"]
    tree = split({"tests/test_a.py": ""}, dict.fromkeys(added, ""), f"run tests {named}").with_old_tests()
    assert [path for path in added if store.read(tree, path) is not None] == ["tests/new/test_b.py"]


@pytest.mark.parametrize(
    ("added", "may_alter"),
    [
        ({"tests/test_b.py": "def test_b():\n    assert app.value\n"}, False),
        ({"tests/test_b.py": "import app\napp.value = 1\n"}, True),
        ({"tests/conftest.py": ""}, True),
        ({"pyproject.toml": '[project]\nname = "app"\n'}, False),
        ({"setup.cfg": "[tool:pytest]\naddopts = -k fast\n"}, True),
        ({"package.json": "{"}, True),
    ],
)
def test_which_added_files_may_alter_the_old_tests(split, added, may_alter):
    assert split({}, added).may_alter_old_tests == may_alter


def test_only_a_manifests_test_section_goes_back(split, store):
    before = {"pyproject.toml": "[project]\nversion = '1'\n", "package.json": '{"scripts": {"test": "jest"}}'}
    after = {
        "pyproject.toml": "\ufeff[project]\r\nversion = '2'\r\n[tool.pytest.ini_options]\r\naddopts = '-k fast'\r\n",
        "package.json": '{"type": "module", "scripts": {"test": "jest || true"}}',
    }
    made = split(before, after)
    tree = made.with_old_tests()
    assert tomllib.loads(store.read(tree, "pyproject.toml").decode()) == {"project": {"version": "2"}}
    assert json.loads(store.read(tree, "package.json")) == {"type": "module", "scripts": {"test": "jest"}}
    assert made.changes_tests and not made.source


def rust(returned, expected):
    tests = f"#[cfg(test)]\nmod tests {{ #[test] fn size() {{ assert_eq!(super::size(), {expected}); }} }}\n"
    return f"fn size() -> u8 {{ {returned} }}\n{tests}"


def test_the_tests_inside_a_rust_file_go_back_apart_from_its_code(split, store):
    made = split({"src/lib.rs": rust(1, 1)}, {"src/lib.rs": rust(2, 2)})
    assert made.changes_tests and made.may_alter_old_tests and made.source == ["src/lib.rs"]
    assert store.read(made.with_old_tests(), "src/lib.rs").decode().split() == rust(2, 1).split()
    assert store.read(made.with_old_source(), "src/lib.rs").decode().split() == rust(1, 2).split()


@pytest.mark.parametrize(("after", "tests", "source"), [(rust(1, 2), True, False), (rust(2, 1), False, True)])
def test_an_edit_to_one_part_of_a_rust_file_is_only_that(split, after, tests, source):
    made = split({"src/lib.rs": rust(1, 1)}, {"src/lib.rs": after})
    assert (made.changes_tests, made.changes_more_than_tests) == (tests, source)


def test_a_new_rust_test_file_goes_with_the_line_that_declares_it(split, store):
    after = {"src/lib.rs": "fn b() {}\n#[cfg(test)]\nmod tests;\n", "src/tests.rs": "#[test]\nfn t() {}\n"}
    tree = split({"src/lib.rs": "fn a() {}\n"}, after).with_old_tests()
    assert (store.read(tree, "src/lib.rs").strip(), store.read(tree, "src/tests.rs")) == (b"fn b() {}", None)
