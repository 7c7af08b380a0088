"""What the tools of the common GitHub, GitLab, git and file-system MCP servers do."""

from collections.abc import Mapping

from mandatemarshal.actions.effects import Action, Loss
from mandatemarshal.actions.fields import describe, from_json
from mandatemarshal.actions.findings import Findings, at_home, folder_at

_TOOLS = {
    "push": "push_files create_or_update_file delete_file create_branch create_file update_file update_ref git_push "
    "delete_branch",
    "pr.create": "create_pull_request create_merge_request create_pr create_pull_request_with_copilot",
    "pr.edit": "update_pull_request update_pull_request_branch update_merge_request close_pull_request "
    "mark_pull_request_ready_for_review request_copilot_review manage_pr_reviewers label_pr "
    "request_pull_request_reviewers remove_pull_request_reviewers convert_pull_request_to_draft",
    "pr.merge": "merge_pull_request merge_merge_request accept_merge_request enable_auto_merge",
    "pr.review": "create_pull_request_review pull_request_review_write create_and_submit_pull_request_review "
    "submit_pending_pull_request_review create_pending_pull_request_review add_comment_to_pending_review "
    "add_pull_request_review_comment_to_pending_review approve_merge_request unapprove_merge_request manage_pr_review "
    "add_review_to_pr dismiss_pull_request_review resolve_review_thread unresolve_review_thread "
    "delete_pending_pull_request_review",
    "issue.create": "create_issue",
    "issue.edit": "update_issue close_issue delete_issue issue_write sub_issue_write add_sub_issue remove_sub_issue "
    "assign_copilot_to_issue manage_issue_labels manage_issue_assignees update_issue_relationship add_issue_labels "
    "remove_issue_label add_issue_assignees remove_issue_assignees lock_issue_conversation unlock_issue_conversation "
    "assign_copilot_to_issue_with_intent issue_dependency_write reprioritize_sub_issue set_issue_fields label_write "
    "projects_write",
    "comment": "add_issue_comment manage_issue_comment create_issue_comment update_issue_comment create_comment "
    "update_comment add_comment add_comment_to_issue add_pull_request_review_comment add_reply_to_pull_request_comment "
    "create_note create_issue_note update_issue_note create_merge_request_note update_merge_request_note "
    "create_merge_request_thread create_workitem_note create_discussion manage_discussion_comment "
    "reply_to_review_comment update_review_comment add_reaction_to_pr add_reaction_to_issue_comment "
    "add_reaction_to_pr_review_comment remove_reaction_from_pr remove_reaction_from_issue_comment "
    "remove_reaction_from_pr_review_comment discussion_comment_write add_issue_reaction add_issue_comment_reaction "
    "add_pull_request_review_comment_reaction",
    "release": "create_release update_release delete_release",
    "publish": "create_gist update_gist fork_repository",
    "commit": "git_commit",
}
_KINDS = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_FAMILIES = {"update_pull_request_": "pr.edit", "update_issue_": "issue.edit"}
"""GitHub's server can offer one tool for each field, such as `update_issue_title`."""
_TELLING_FIELD = {"create_branch": "branch", "create_note": "project_id"}
"""Databases and notebooks have tools of these names too. A forge's takes this field."""
_FILE_TOOLS: dict[str, Loss | None] = {
    **dict.fromkeys(("write_file", "create_file", "update_file", "move_file"), "replaced"),
    "edit_file": "part",
    "delete_file": "removed",
    "create_directory": None,
}
_REMOTE_FIELDS = ("owner", "repo", "project_id", "repository", "repository_full_name", "repo_full_name", "branch")


def follow(findings: Findings, tool: str, arguments: Mapping[str, object], folder: str | None) -> None:
    name = tool.rpartition("__")[2].replace("-", "_").lower().removeprefix("github_").removeprefix("gitlab_")
    arguments = from_json(arguments)
    is_forge = name not in _TELLING_FIELD or _TELLING_FIELD[name] in arguments
    operation = str(arguments.get("method") or arguments.get("action"))
    if name in _FILE_TOOLS and not any(field in arguments for field in _REMOTE_FIELDS):
        for field in ("path", "file_path", "source", "destination"):
            if isinstance(path := arguments.get(field), str) and not arguments.get("dryRun"):
                findings.write(
                    at_home(path),
                    folder,
                    tree=name == "move_file",
                    loss=None if field == "source" else _FILE_TOOLS[name],
                )
    elif is_forge and operation not in ("get", "list", "read") and (kind := _kind(name, operation, arguments)):
        if isinstance(repository := arguments.get("repo_path"), str):
            folder = folder_at(repository, folder)
        findings.act(describe(Action(kind, folder, name, ready=name.endswith("ready_for_review")), arguments))


def _kind(name: str, operation: str, arguments: Mapping[str, object]) -> str | None:
    if name == "issue_write" and operation == "create":
        return "issue.create"
    if name == "create_repository":
        return None if arguments.get("private") is True else "publish"
    return _KINDS.get(name) or next((kind for start, kind in _FAMILIES.items() if name.startswith(start)), None)
