"""Result schemas in the dialects of the models' APIs."""

import json
from typing import Annotated, Any, Literal

import jsonschema_rs
import msgspec
import pytest

from mandatemarshal.base.records import Filled, Record
from mandatemarshal.hosts import schemas


class Part(Record):
    title: Filled
    default: bool = False


class Whole(Record):
    word: Literal["yes", "no"]
    main: Annotated[Part, msgspec.Meta(description="The one that matters.")]
    parts: list[Part] = []
    spare: Part | None = None


SCHEMA = msgspec.json.schema(Whole)


def test_inlining_leaves_no_reference_and_changes_no_meaning():
    inlined = schemas.inlined(SCHEMA)
    assert inlined["type"] == "object" and "$" not in json.dumps(inlined)
    assert inlined["properties"]["main"]["description"] == "The one that matters."
    assert jsonschema_rs.is_valid(inlined, {"word": "no", "main": {"title": "a"}})
    assert not jsonschema_rs.is_valid(inlined, {"word": "no", "main": {"title": "a"}, "parts": [{"title": ""}]})


def test_strict_mode_requires_every_key_and_lets_only_optional_ones_be_null():
    strict = schemas.strict(SCHEMA)
    full = {"word": "no", "main": {"title": "a", "default": None}, "parts": None, "spare": None}
    assert jsonschema_rs.is_valid(strict, full)
    for wrong in ({"word": None}, {"extra": 1}, {"main": {"title": "a"}}, {"parts": [{"title": "a"}]}):
        assert not jsonschema_rs.is_valid(strict, full | wrong)
    assert strict["properties"]["word"] == {"enum": ["no", "yes"], "type": "string"}
    assert "minLength" not in json.dumps(strict) and msgspec.json.schema(Whole) == SCHEMA


@pytest.mark.parametrize("free", [dict[str, int], Any, list, tuple[int, str]])
def test_strict_mode_has_no_form_for_a_free_form_part(free):
    assert schemas.strict(msgspec.json.schema(msgspec.defstruct("Loose", [("part", free)]))) is None
