"""Tells tests from source, by the names that each ecosystem uses. Patterns are in gitignore syntax."""

from collections.abc import Sequence

from mandatemarshal.base import patterns

_SCRIPTS = ("js", "jsx", "cjs", "mjs", "ts", "tsx", "cts", "mts")
_DATA = ("txt", "out", "md", "json", "yaml", "yml", "toml", "xml", "csv", "html", "svg", "png")

TEST_CASES = (
    *("test_*.py", "*_test.py", "*_tests.py", "tests.py", "test.py"),
    *(f"{name}.{ending}" for name in ("*.test", "*.spec", "*-test", "*_test", "test-*", "test") for ending in _SCRIPTS),
    *("*_test.go", "**/tests/*.rs", "tests.rs", "*_test.rs", "*_tests.rs"),
    *("*_spec.rb", "*_test.rb", "*_test.exs", "*_test.c", "*_test.cc", "*_test.cpp", "*_test.dart", "*.bats"),
    *(f"*{name}.{ending}" for name in ("Test", "Tests") for ending in ("java", "kt", "cs", "php", "swift")),
    *("test_*.sh", "*_test.sh", "*.test.sh"),
)
"""Files that hold tests."""

TEST_SUPPORT = (
    *("test/", "tests/", "Tests/", "*.Tests/", "/testing/", "/spec/", "/specs/", "/e2e/", "__tests__/"),
    *("testdata/", "test_data/", "test-data/", "fixtures/", "__fixtures__/", "__mocks__/", "golden/", "goldens/"),
    *("__snapshots__/", "*.snap", "*.snapshot", "*.ambr", "*.golden", "*.approved.*", "*.expected"),
    *(f"**/snapshots/**/*.{ending}" for ending in _DATA),  # A product's own code often has a folder of this name.
)
"""Folders of tests, fixtures, mocks, snapshots and golden files."""

TEST_SETTINGS = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *(".coveragerc", "sitecustomize.py", "usercustomize.py", "/pytest.py", "/pytest/", "/unittest.py", "/unittest/"),
    *("jest.config.*", "jest.setup.*", "setupTests.*", "vitest.*", "vite.config.*", ".mocharc*", "ava.config.*"),
    *("karma.conf.*", "playwright.config.*", "node.config.json", ".npmrc", ".rspec", "phpunit.xml*"),
    *("**/.cargo/config", "**/.cargo/config.toml", "nextest.toml"),
    *("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.y*ml", "Rakefile"),
    *("run*tests*", "test.sh", "tests.sh", "/script*/test*", "/bin/test"),
)
"""Files that decide which tests run and what counts as a pass, or that take the runner's place."""

TEST_SECTIONS = {
    "pyproject.toml": (
        ("tool", "pytest"),
        ("tool", "coverage"),
        ("tool", "tox"),
        ("tool", "poe", "tasks"),
        ("tool", "pdm", "scripts"),
        ("tool", "hatch", "envs"),
    ),
    "package.json": (("scripts",), ("jest",), ("mocha",), ("ava",), ("c8",), ("nyc",)),
    "Cargo.toml": (
        ("test",),
        ("lib", "test"),
        ("lib", "doctest"),
        ("lib", "harness"),
        ("package", "autotests"),
        ("profile", "test"),
        ("workspace", "default-members"),
    ),
    "setup.cfg": (("tool:pytest",), ("tox:tox",), ("testenv",)),
}
"""Manifests, and the keys in them that are test settings."""

DOCUMENTS = (
    *("*.md", "*.mdx", "*.rst", "*.adoc", "/docs/", "/doc/", "/changelog.d/", "/.changeset/", "newsfragments/"),
    *("README*", "LICEN[CS]E*", "COPYING*", "NOTICE*", "AUTHORS*", "CONTRIBUTORS*", "CHANGELOG*", "CHANGES*", "NEWS*"),
)

PROJECT_FILES = (
    *TEST_SECTIONS,
    *("setup.py", "MANIFEST.in", "*requirements*.txt", "/requirements/", "constraints*.txt", "go.mod", "go.sum"),
    *("*.lock", "*-lock.json", "*-lock.yaml", "/.*", ".gitignore", "/mkdocs.yml", "/mandatemarshal.toml"),
)
"""Manifests, lock files, and the settings of CI and other tools. No new test is expected to prove a change to them."""


def select(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The paths that these patterns pick."""
    return patterns.select(patterns.compile_patterns(names), paths) if paths else []


def tests_among(paths: Sequence[str], declared: Sequence[str] = ()) -> list[str]:
    """The paths that are tests, their fixtures or their settings. `declared` adds patterns, or removes with `!`."""
    return select((*TEST_CASES, *TEST_SUPPORT, *TEST_SETTINGS, *declared), paths)
