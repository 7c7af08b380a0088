"""Backlogs as people write them."""

import subprocess

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.queue import backlog
from mandatemarshal.queue.backlog import TaskDraft


@pytest.fixture
def read(tmp_path):
    def read(words, name="todo.md"):
        (tmp_path / name).write_bytes(words if isinstance(words, bytes) else words.encode())
        return [entry.draft for entry in backlog.read(str(tmp_path / name)) if not entry.ticked]

    return read


SECTIONS = """\
---
title: Tonight
---
# Tonight

Some words that are no task.

## Parse week dates ##

Accept `2027-W01`.

- **After:** tokens, `docs`
- own: src/ tests/*.py
- Check: `pytest -q`, `ruff check .`

### Notes

```
## not a task
after: not a field
```

---

## [x] Old work

## Done

- [x] One
- [X] Two

## Write the guide
name: guide
depends on: none
own:
  - docs/my guide.md
  - README.md
check:
```sh
make docs
test -e site
```

# Appendix

Not part of the guide.
"""


def test_each_section_is_a_task_and_its_field_lines_are_taken_out(read):
    assert read(SECTIONS) == [
        TaskDraft(
            "Parse week dates\n\nAccept `2027-W01`.\n\n\n### Notes\n\n```\n## not a task\nafter: not a field\n```",
            after=["tokens", "docs"],
            own=["src/", "tests/*.py"],
            check=["pytest -q", "ruff check ."],
        ),
        TaskDraft(
            "Write the guide", "guide", [], ["docs/my guide.md", "README.md"], ["set -e\nmake docs\ntest -e site"]
        ),
    ]


LIST = """\
# Tonight

- [x] Old
- [ ] First
  with a second line
  - a detail
  - check: test -e a, b
* Second
after: first
+ ~~Struck out~~
- [ ]

<!--
- Commented out
-->

1. [Link](https://example.invalid) it
2) Fourth
"""
LISTED = [
    TaskDraft("First\nwith a second line\n- a detail", check=["test -e a, b"]),
    TaskDraft("Second", after=["first"]),
    TaskDraft("[Link](https://example.invalid) it"),
    TaskDraft("Fourth"),
]


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_with_no_section_each_open_item_is_a_task_however_the_file_was_saved(read, encoding, newline):
    assert read(LIST.replace("\n", newline).encode(encoding)) == LISTED


def test_no_break_spaces_are_spaces(read):
    assert read(LIST.replace(" ", "\xa0")) == LISTED


def test_toml_is_known_by_its_tables_whatever_the_file_is_called(read):
    words = '[[task]]\nObjective = "A"\n\n[[task]]\nname = "b"\nobjective = "B"\nafter = ["a"]\n'
    assert read(words, "tasks.toml") == read(words, "tasks") == [TaskDraft("A"), TaskDraft("B", "b", ["a"])]


@pytest.mark.parametrize(
    "name, words, said",
    [
        ("t.toml", '[[task]]\nobjective = "A"\n\n[[task]]\nname = "b"\n', "line 4 lacks objective"),
        ("t.toml", '\n[[task]]\nobjective = "A"\nafer = []\n', "line 2: afer is not a known field"),
        ("t.toml", '[[task]]\nobjective = "A\n', "line 2"),
        ("t.toml", '[[tasks]]\nobjective = "A"\n', "tasks is not a known field"),
        ("t.md", "- A\n-[ ] B\n", "line 2 is not a Markdown list item"),
        ("t.md", "- A\n- after: b\n", "line 2 is a field"),
        ("t.md", "\n## A\nname: a\nname: b\n", "line 2 begins a task with two names"),
        ("t.md", "## A\n\n##B\n", "line 3 is not a Markdown heading"),
        ("t.md", "## A\n\x1b[32m## B\n", "line 2 holds the control character"),
        pytest.param("t.md", "- A\n" * 200_000, "over the limit of 30,000 lines", id="too-long"),
        ("t.md", "Only prose.\n", "holds no task"),
        ("t.md", b"- A\n- caf\xe9\n", "not UTF-8 at line 2"),
    ],
)
def test_a_bad_file_is_refused_naming_the_line(read, name, words, said):
    with pytest.raises(Refusal, match=said):
        read(words, name)


@pytest.mark.parametrize(
    ("script", "exit_code"),
    [
        ("# Run the tests\nfalse", 1),
        ("true # first\nfalse", 1),
        ("false\ntrue || true", 1),
        ("test \\\n x\n\ntrue", 0),
        ("false && true\ntrue", 1),
        ("false &&\n true # both\ntrue", 1),
        ("true && \\\n true\ntrue &&\n true", 0),
        ("true && cmp /dev/null - <<END\nEND\ntrue", 0),
        ("false && cat <<END\nwords\nEND\ntrue", 1),
        ("awk 'BEGIN { if (1 && 1)\n exit 0 }'\ntrue", 0),
        ("case a in\n a) true && true ;;\nesac\ntrue", 0),
        ("! true\ntrue", 1),
        ("! false\ntrue", 0),
        ("false && {\n true\n}\ntrue", 1),
        ("false && for a in b\ndo\n true\ndone\ntrue", 1),
        ("true && for a in b\ndo\n true\ndone\ntrue", 0),
        ("false && exit 1\ntrue", 0),
        ("true && exit 1\ntrue", 1),
        ("false && { echo Found; exit 1; }\ntrue", 0),
        ("for a in b; do\n false && continue\ndone\ntrue", 0),
    ],
)
def test_a_block_of_checks_fails_if_any_command_does(read, script, exit_code):
    (task,) = read(f"## One\ncheck:\n```sh\n{script}\n```\n")
    assert [subprocess.call(["sh", "-c", command]) for command in task.check] == [exit_code]


@pytest.mark.parametrize("words", [".", " must pass", ", should still exit 0.", " — all green", " (Passes)"])
def test_words_that_say_that_a_quoted_check_passes_are_not_run(read, words):
    assert read(f"## One\ncheck: `pytest -q`{words}\n")[0].check == ["pytest -q"]


@pytest.mark.parametrize(
    "line",
    [
        "`which python` -m pytest",
        "`true`; ruff check .",
        "`grep -r old src` must find nothing",
        "`app --version` should print 2",
        "`app --bad` (exits 1)",
    ],
)
def test_anything_else_after_a_quoted_check_is_refused(read, line):
    with pytest.raises(Refusal, match="line 2 has more than a command"):
        read(f"## One\ncheck: {line}\n")


def test_a_rule_under_a_line_makes_no_section(read):
    assert read("## One\n\n## Two\nafter: one\n---\n") == [TaskDraft("One"), TaskDraft("Two", after=["one"])]
    assert read("Tasks\n-----\n- One\n- ~~Old~~ New\n") == [TaskDraft("One"), TaskDraft("~~Old~~ New")]
