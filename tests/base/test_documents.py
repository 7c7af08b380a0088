"""A document as people really save it means what a clean one does, or is refused by name."""

import json
import unicodedata

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from mandatemarshal.base import documents, patterns
from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import packet
from tests.support import packets

CLEAN = packets.packet(owns=["café/"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("written", [json.dumps(CLEAN, indent=1, ensure_ascii=False), tomlkit.dumps(CLEAN)])
def test_windows_saves_the_same_packet(tmp_path, written, encoding):
    (tmp_path / "packet").write_text(written, encoding, newline="\r\n")
    assert packet.read(str(tmp_path / "packet")) == packet.from_document(CLEAN)


def test_a_whole_number_may_have_a_point():
    assert packet.from_document(CLEAN | {"schemaVersion": 1.0}) == packet.from_document(CLEAN)


@pytest.mark.parametrize("typed", ["caf\xe9/", "cafe\u0301/", " café/", "café/\xa0"])
def test_a_pattern_selects_what_it_looks_like(typed):
    paths = [unicodedata.normalize(form, "café/menu") for form in ("NFC", "NFD")]
    assert patterns.select(patterns.compile_patterns([typed]), [*paths, "cafe/menu"]) == paths


def paths_of(*parts):
    name = st.lists(st.sampled_from(parts), min_size=1, max_size=5).map("".join)
    return st.lists(name, min_size=1, max_size=2).map("/".join)


@given(paths_of("a", "b", "*a", "*b", "a*b", "?", "[ab]"), st.lists(paths_of("a", "b", "ab"), min_size=10))
def test_a_pattern_selects_what_pathspec_does(pattern, paths):
    expected = list(filter(GitIgnoreBasicPattern(pattern).match_file, paths))
    assert patterns.select(patterns.compile_patterns([pattern]), paths) == expected


def test_many_stars_do_not_hang_a_match():
    names = ["a" * 255, "a" * 254 + "b"]
    assert patterns.select(patterns.compile_patterns(["*a" * 30 + "*b"]), names) == names[1:]


def test_a_forbidden_command_that_could_never_match_is_refused():
    with pytest.raises(Refusal, match="plain space"):
        packet.from_document(packets.packet(forbiddenCommands=["git\xa0push"]))


def test_the_deepest_document_is_read():
    assert documents.parse(b'{"a":' * 64 + b"1" + b"}" * 64, "deep", "INVALID")
    assert documents.parse(b"a." * 63 + b"a = 1", "deep", "INVALID")
