"""Path patterns mean what their author meant."""

import pytest

from mandatemarshal.base import patterns
from mandatemarshal.base.errors import Refusal

PATHS = ["schema/a.sql", "lib/version/v.go", "conf/local.json", "conf/Local.json"]


@pytest.mark.parametrize(
    ("typed", "picked"),
    [
        (["Schema/"], ["schema/a.sql"]),
        (["*.SQL"], ["schema/a.sql"]),
        (["VERSION"], []),
        (["conf/", "!local.json"], ["conf/Local.json"]),
    ],
)
def test_another_letter_case_loses_no_rule_and_widens_no_bare_name(typed, picked):
    assert patterns.select(patterns.forgiving(patterns.compile_patterns(typed)), PATHS) == picked


@pytest.mark.parametrize("typed", ["schema/, docs/", "schema/,docs/", "a.py, b.py"])
def test_a_list_in_one_pattern_is_refused(typed):
    with pytest.raises(Refusal, match="looks like a list"):
        patterns.compile_patterns([typed])


def test_a_comma_may_be_part_of_a_name():
    assert patterns.select(patterns.compile_patterns(["*.c,v"]), ["a.c,v", "a.c"]) == ["a.c,v"]
