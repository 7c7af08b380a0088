"""The files in `output/` were printed by the real runners, less their stack traces."""

from pathlib import Path

import pytest

from mandatemarshal.checks.summaries import Counts, Summary, read

PYTEST = ["test_calc.py::test_negative", "test_calc.py::test_each[a - b]", "test_calc.py::test_setup"]
UNITTEST = [f"{name} (test_calc.Calc.{name})" for name in ("test_raises", "test_each", "test_negative")]
GO = ["TestSign", "TestSign/negative", "example.com/calc/d"]
EXPECTED = {
    "pytest": Summary(Counts(2, 3, 2), PYTEST),
    "pytest-q": Summary(Counts(2, 3, 2), PYTEST),
    "unittest": Summary(Counts(0, 4, 2), UNITTEST),  # It counts each failed subtest.
    "node-tap": Summary(Counts(1, 1, 2), ["keeps the sign", "calc"]),
    "node-spec": Summary(Counts(1, 1, 2), ["keeps the sign", "calc"]),
    "tape": Summary(Counts(2, 2, 1), ["keeps the sign"]),  # It counts assertions.
    "mocha": Summary(Counts(1, 2, 1), ["stands alone", "calc minus keeps the sign"]),
    "jest": Summary(Counts(1, 1, 2), ["calc \u203a keeps the sign", "./broken.test.js"]),
    "vitest": Summary(Counts(1, 1, 2), ["broken.test.js", "calc.test.js > calc > keeps the sign"]),
    "cargo": Summary(Counts(2, 2, 1), ["negative", "src/lib.rs - add"]),
    "go-v": Summary(Counts(3, 2, 1), GO, packages=1),
    "go": Summary(None, GO, packages=1),
}


def printed(runner):
    return (Path(__file__).with_name("output") / f"{runner}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("runner", EXPECTED)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_runner_is_read(runner, line_end):
    assert read(printed(runner).replace("\n", line_end)) == EXPECTED[runner]


@pytest.mark.parametrize("runner", EXPECTED)
def test_look_alikes_that_a_test_printed_do_not_count(runner):
    fakes = "7 passed in 0.01s\nRan 7 tests in 0.001s\n\nOK\nTests:       7 passed, 7 total\n# tests 7\n# pass 7\n"
    assert read(f"{fakes}\n{printed(runner)}make: *** [Makefile:2: test] Error 1\n") == EXPECTED[runner]


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("=== 1991 passed, 3 warnings, 40 subtests passed in 75.02s (0:01:15) ===", Counts(1991, 0, 0)),
        ("no tests ran in 0.01s", Counts(0, 0, 0)),
        ("4 deselected in 0.01s", Counts(0, 0, 0)),
        ("Ran 1 test in 0.000s\n\nOK (skipped=1)", Counts(0, 0, 1)),
        ("All checks passed!", None),
        ("", None),
    ],
)
def test_other_endings(output, counts):
    assert read(output).counts == counts
