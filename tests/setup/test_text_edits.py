"""Editing JSON and TOML changes what was asked for, and not a byte besides."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mandatemarshal.hosts.settings import json_text, toml_text

WORDS = st.text('ab,:{}[]"\\\n é\ufeff', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers(2, 9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(WORDS, VALUES, min_size=1, max_size=4)
STYLES = st.sampled_from(
    [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}, {"separators": (" , ", " : ")}]
)
OURS = ("mcp_servers", "ours")


@given(DOCUMENTS, DOCUMENTS, STYLES)
def test_rewritten_json_says_the_new_document(old, new, style):
    assert json.loads(json_text.rewrite(json.dumps(old, **style), new)) == new


@given(DOCUMENTS, VALUES, STYLES, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_adding_to_json_and_taking_it_out_again_gives_the_same_bytes(old, added, style, newline, mark):
    text = mark + json.dumps(old, **style).replace("\n", newline) + newline
    assert json_text.rewrite(json_text.rewrite(text, old | {"ours": added}), old) == text


def test_added_json_follows_the_indentation_and_leaves_its_neighbours_alone():
    text = '{\r\n\t"allow": ["a", "\\u00e9"],\r\n\t"size": 1.50\r\n}'
    assert json_text.rewrite(text, json.loads(text) | {"hooks": {"Stop": []}}) == (
        '{\r\n\t"allow": ["a", "\\u00e9"],\r\n\t"size": 1.50,\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}'
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Only a comment.\n",
        '[mcp_servers.a]\ncommand = "a"\n\n# About the next table.\n[tui]\nanimations = false\n',
        'mcp_servers.a.command = "a"\n',
        'mcp_servers = { a = { command = "a" } }\n',
        'note = """\n[mcp_servers.ours]\nis only text\n"""\n',
        "roots = [\n  [1],\n  [2],\n]\n[[profiles]]\nname = 'x'\r\n",
    ],
)
def test_a_toml_table_is_set_and_removed_however_the_file_is_spelled(text):
    table = {"command": "x", "env": {"A": "1"}}
    added = toml_text.rewrite(text, {OURS: table})
    assert toml_text.lookup(tomllib.loads(added), OURS) == table
    assert tomllib.loads(toml_text.rewrite(added, {OURS: None})) == tomllib.loads(text)


def test_comments_in_and_after_a_removed_table_stay():
    text = '[mcp_servers.ours]\n# Mine.\ncommand = "x"\n\n# About the next table.\n[tui]\n'
    assert toml_text.rewrite(text, {OURS: None}) == "# Mine.\n\n# About the next table.\n[tui]\n"
