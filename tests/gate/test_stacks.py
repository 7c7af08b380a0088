"""Reviewed work goes out through the stacking tools, and no unreviewed layer goes along."""

import json

import pytest

from mandatemarshal.worktree.project import locate

UNREVIEWED = "GATE_NOT_REVIEWED"


@pytest.fixture
def stacked(gated):
    """`lower` and `upper` are reviewed, `top` and `aside` are not. `upper` is checked out."""
    gated.sh("git checkout -qb aside")
    gated.commit(content="aside")
    gated.sh("git checkout -qb lower main")
    gated.reviewed_commit(content="lower")
    gated.sh("git checkout -qb upper")
    gated.reviewed_commit(content="upper")
    gated.sh("git checkout -qb top")
    gated.commit(content="top")
    gated.sh("git checkout -q upper")
    return gated


WHOLE = ["gt ss", "gh stack submit --auto", "glab stack sync", "git town sync --stack", "jj git push"]


def test_only_the_layers_that_a_tool_would_push_are_judged(stacked):
    assert [line for line in ("gt submit", "git town propose", "gh stack link lower upper") if stacked.held(line)] == []
    assert UNREVIEWED in stacked.held("gt submit --branch top")
    assert [line for line in WHOLE if not stacked.held(line)] == []
    stacked.sh("git branch -qD top")
    assert [line for line in WHOLE if stacked.held(line)] == []


def test_a_layer_that_history_no_longer_shows_is_found_in_the_tools_record(stacked):
    stacked.sh("git branch -qD top")
    layers = [{"branch": name} for name in ("lower", "upper", "aside")]
    with open(f"{locate('.').git_dir}/gh-stack", "w") as file:
        json.dump({"schemaVersion": 1, "stacks": [{"trunk": {"branch": "main"}, "branches": layers}]}, file)
    assert "aside" in stacked.held("gh stack push")


def test_jj_pushes_a_bookmark_unless_the_worktree_would_be_added_to_it(stacked):
    assert not stacked.held("jj git push -b upper") and UNREVIEWED in stacked.held("jj git push -b aside")
    stacked.sh("git checkout -q --detach lower")
    assert "jj new" in stacked.held("jj git push -b upper")


def test_a_restack_in_the_same_line_comes_first(stacked):
    assert "GATE_TWO_STEPS" in stacked.held("gt modify -a && gt submit")
