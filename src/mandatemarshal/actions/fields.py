"""An action on a forge, from the named fields of a request. REST, GraphQL and MCP tools name them much alike."""

from collections.abc import Mapping

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.effects import UNKNOWN, Action, Body


def from_json(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: placeholders.unmarked(value) if isinstance(value, str) else value for name, value in fields.items()}


def describe(action: Action, fields: Mapping[str, object], *, complete: bool = True) -> Action:
    """Fill in an action from a request's fields. Unless it is `complete`, it has more fields that cannot be seen."""

    def text(*names: str) -> str | None:
        return next((value for name in names if isinstance(value := fields.get(name), str)), None)

    def name(*names: str) -> str | None:
        return placeholders.plain(text(*names) or "") or None

    given, draft = text("body", "description"), str(fields.get("draft")).lower()
    body: Body | None
    if given is not None or not complete:
        body = placeholders.as_body(UNKNOWN if given is None else given)
    else:
        body = Body() if action.kind == "pr.create" else None
    owner, repo = name("owner"), name("repo")
    return action._replace(
        body=body,
        draft=action.kind == "pr.create" and draft == "true",
        ready=action.ready or (action.kind == "pr.edit" and draft == "false"),
        head=name(
            *(("sha", "expectedHeadSha") if action.kind == "pr.merge" else ()),
            "head",
            "source_branch",
            "headRefName",
            "head_branch",
            "branch",
        ),
        base=name("base", "target_branch", "baseRefName", "base_branch"),
        repository=f"{owner}/{repo}"
        if owner and repo
        else name("repo_full_name", "repository_full_name") or action.repository,
    )
