"""Edits, patches and MCP calls of both hosts, and what reading a call loads."""

import subprocess
import sys

import pytest

from mandatemarshal.actions.effects import Body, Effects
from mandatemarshal.actions.tools import of_tool_call


@pytest.mark.parametrize(
    ("tool", "field"),
    [
        ("Write", "file_path"),
        ("MultiEdit", "file_path"),
        ("NotebookEdit", "notebook_path"),
        ("mcp__fs__edit_file", "path"),
    ],
)
def test_an_edit_writes_its_file_whatever_the_name_looks_like(tool, field):
    assert of_tool_call(tool, {field: "a/../[id]*.ts"}, "/r")._replace(losses={}) == Effects(writes=("/r/[id]*.ts",))


def test_a_patch_writes_the_files_in_its_headings():
    patch = "*** Begin Patch\r\n*** Update File: a\r\n*** Move to: /b\r\n+*** Add File: c\r\n+git push\r\n*** End Patch"
    assert of_tool_call("apply_patch", {"command": patch}, "/r").writes == ("/r/a", "/b")


def test_a_shell_call_may_be_a_list_with_its_own_folder():
    [push] = of_tool_call("shell", {"command": ["bash", "-lc", "git push"], "workdir": "d"}, "/r").actions
    assert (push.kind, push.folder) == ("push", "/r/d")


@pytest.mark.parametrize(
    ("tool", "arguments", "kind"),
    [
        ("mcp__github__push_files", {}, "push"),
        ("mcp__github__delete_file", {"owner": "o", "path": "a"}, "push"),
        ("manage_issue_comment", {"action": "create"}, "comment"),
        ("mcp__plugin_x_github__issue_write", {"method": "create"}, "issue.create"),
        ("issue_write", {"method": "update"}, "issue.edit"),
        ("mcp__gitlab__create_merge_request", {}, "pr.create"),
        ("mcp__codex_apps__github_merge_pull_request", {}, "pr.merge"),
        ("github_add_review_to_pr", {}, "pr.review"),
        ("github_reply_to_review_comment", {}, "comment"),
        ("github_label_pr", {}, "pr.edit"),
        ("github_add_issue_labels", {}, "issue.edit"),
    ],
)
def test_an_mcp_tool_is_known_with_or_without_its_server(tool, arguments, kind):
    assert [action.kind for action in of_tool_call(tool, arguments, "/r").actions] == [kind]


def test_an_mcp_call_carries_its_body_and_branches():
    arguments = {"owner": "o", "repo": "r", "body": "x", "head": "a", "base": "b", "draft": True}
    [made] = of_tool_call("create_pull_request", arguments, "/r").actions
    assert (made.body, made.head, made.base, made.draft, made.repository) == (Body("x"), "a", "b", True, "o/r")
    [edit] = of_tool_call("update_pull_request", {"draft": False}, "/r").actions
    assert edit.ready and edit.body is None


@pytest.mark.parametrize("tool", ["Read", "mcp__github__get_pull_request", "mcp__database__create_branch", "Write"])
def test_other_calls_have_no_effects(tool):
    assert of_tool_call(tool, {"command": "git push", "file_path": 3}, "/r") == Effects()


def test_a_command_that_is_not_text_is_unreadable():
    assert of_tool_call("Bash", {"command": {"a": 1}}, "/r").unreadable


def test_reading_a_line_loads_only_what_it_needs():
    script = """
import sys
from mandatemarshal.actions.tools import of_command
assert of_command("(cd a; git push)", "/r").actions
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", script], env={}, capture_output=True, text=True, check=True).stdout
    names = {name.removeprefix("mandatemarshal.actions.programs.") for name in loaded.split()}
    assert "git" in names
    assert not names & {"forges", "publishers", "subprocess", "dataclasses"}


@pytest.mark.parametrize("tool", ["Shell", "run_terminal_cmd", "run_shell_command", "mcp__desktop__start_process"])
def test_a_shell_is_known_under_the_names_that_other_editors_give_it(tool):
    (action,) = of_tool_call(tool, {"command": "git push", "cwd": "a"}, "/r").actions
    assert (action.kind, action.folder) == ("push", "/r/a")


@pytest.mark.parametrize(
    ("tool", "kind"),
    [
        ("update_pull_request_draft_state", "pr.edit"),
        ("update_issue_title", "issue.edit"),
        ("update_issue_comment", "comment"),
        ("discussion_comment_write", "comment"),
        ("create_repository", "publish"),
    ],
)
def test_the_write_tools_of_githubs_server_are_public(tool, kind):
    (action,) = of_tool_call(f"mcp__github__{tool}", {"draft": False}, "/r").actions
    assert (action.kind, action.ready) == (kind, kind == "pr.edit")
