"""Requests to GitHub's and GitLab's APIs, through `gh api`, `glab api` or `curl`."""

import json
import re

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Action
from mandatemarshal.actions.fields import describe, from_json
from mandatemarshal.actions.options import parse

_API = "X|method= f|raw-field= F|form|field= H|header= input= q|jq= t|template= p|preview= hostname= cache= h|help"
_CURL = (
    "X|request|method= d|data-raw|data-binary|data-urlencode|json|data= F|form= T|upload-file= H|header= u|user= "
    "o|output= A= b= c= e= m= w= x= url= G|get h|help"
)
_ROUTES = (
    # What a request that changes something does, by the end of its path. The first match wins.
    (r"/(pulls|merge_requests)/[^/]+/merge", "pr.merge"),
    (r"/(pulls|merge_requests)/[^/]+/(reviews(/.*)?|approve|unapprove)", "pr.review"),
    (r"/(contents|repository/files)/.*|/git/refs(/.*)?|/merges|/merge-upstream", "push"),
    (r"/branches/.*/rename", "push"),
    (r"/repository/(commits|(branches|tags)(/.*)?|commits/[^/]+/(cherry_pick|revert))", "push"),
    (r"/(comments|notes|discussions)(/.*)?", "comment"),
    (r"/(pulls|merge_requests)", "pr.create"),
    (r"/(pulls|merge_requests)/.*", "pr.edit"),
    (r"/issues", "issue.create"),
    (r"/issues/.*", "issue.edit"),
    (r"/releases(?!/generate-notes)(/.*)?", "release"),
    (r"^/(gists|snippets)(/.*)?", "publish"),
)
_MUTATIONS = {
    "push": "createCommitOnBranch createRef updateRef updateRefs deleteRef mergeBranch commitCreate",
    "pr.create": "createPullRequest revertPullRequest mergeRequestCreate",
    "pr.edit": "updatePullRequest closePullRequest reopenPullRequest markPullRequestReadyForReview requestReviews "
    "convertPullRequestToDraft updatePullRequestBranch mergeRequestUpdate mergeRequestSetDraft",
    "pr.merge": "mergePullRequest enablePullRequestAutoMerge enqueuePullRequest mergeRequestAccept",
    "pr.review": "addPullRequestReview submitPullRequestReview dismissPullRequestReview resolveReviewThread "
    "addPullRequestReviewThread",
    "issue.create": "createIssue",
    "issue.edit": "updateIssue closeIssue reopenIssue deleteIssue transferIssue addLabelsToLabelable",
    "comment": "addComment updateIssueComment deleteIssueComment addPullRequestReviewComment createDiscussion "
    "addPullRequestReviewThreadReply addDiscussionComment createNote updateNote updateDiscussion "
    "updateDiscussionComment deleteDiscussionComment",
    "release": "releaseCreate releaseUpdate",
}
_STRING = r'"(?:[^"\\]|\\.)*+"?'


def follow(call: Call) -> None:
    if call.program == "curl":
        return _curl(call)
    options = parse(call.arguments, _API)
    if options.has("help") or len(options.operands) < 2:
        return None
    fields: dict[str, object] = {}
    for option, field in options.given:
        name, _, value = field.partition("=")
        if option in ("field", "raw-field"):
            fields[name] = call.read(value[1:]) if option == "field" and value.startswith("@") else value
    payload = options.last("input")
    method = options.last("method") or ("POST" if fields or payload else "GET")
    decoded = _decode(call, call.read(payload)) if payload else {}
    return _request(call, method, options.operands[1], fields | (decoded or {}), complete=decoded is not None)


def _curl(call: Call) -> None:
    options = parse(call.arguments, _CURL)
    if options.has("help"):
        return
    call.write(*(path for path in options.every("output") if path != "-"))
    sends = options.has("data", "form", "upload-file") and not options.has("get")
    method, data = options.last("method") or ("POST" if sends else "GET"), options.last("data")
    for url in options.operands + options.every("url"):
        if found := re.search(r"(?:api|uploads)\.github\.com(/.*)|/api/(?:v[34](/.*)|graphql)", url):
            fields = _decode(call, call.read(data[1:]) if data.startswith("@") else data) if data else None
            path = found[1] or found[2] or "graphql"
            _request(call, method, path, fields or {}, complete=fields is not None or not sends)


def _decode(call: Call, text: str) -> dict[str, object] | None:
    call.shell.budget.spend(len(text))
    try:
        value = json.loads(placeholders.plain(text), strict=False)
    except (ValueError, RecursionError):
        return None
    return from_json(value) if isinstance(value, dict) else None


def _request(call: Call, method: str, endpoint: str, fields: dict[str, object], *, complete: bool) -> None:
    path = (
        "/"
        + re.sub(r"^https?://[^/]*(/api/v\d)?", "", placeholders.plain(endpoint)).partition("?")[0].strip("/")[:2000]
    )
    action = Action("", call.folder, "curl" if call.program == "curl" else f"{call.program} api")
    if path == "/graphql":
        _mutate(call, action, fields)
    elif method.upper() not in ("GET", "HEAD", "OPTIONS"):
        call.shell.budget.spend(100 * len(path))
        if repository := re.match(r"/repos/([^/]+/[^/]+)(?=/)", path):
            action = action._replace(repository=None if "{" in repository[1] else repository[1])
        # An unknown `$REPO` may stand for both the owner and the name.
        route = path[repository.end() :] if repository and UNKNOWN not in repository[1] else path
        if kind := next((kind for pattern, kind in _ROUTES if re.search(f"(?:{pattern})$", route)), None):
            found = describe(action._replace(kind=kind), fields, complete=complete)
            if kind == "push" and not re.search(r"/(contents|repository/files)/|/repository/commits$", route):
                # Only those take their branch from a field. Here the path names it, or a field would mislead.
                ref = re.search(r"/git/refs/heads/(.+)", route)
                found = found._replace(head=ref[1] if ref else None)
            call.findings.act(found)
        elif "default_branch" in fields:
            call.findings.act(action._replace(kind="push"))


def _mutate(call: Call, action: Action, fields: dict[str, object]) -> None:
    query = placeholders.plain(str(fields.get("query", "")))
    call.shell.budget.spend(10 * len(query))
    code = re.sub(f"{_STRING}|#.*", "", query)
    if not re.search(r"\bmutation\b", code):
        return
    variables = from_json(nested) if isinstance(nested := fields.get("variables"), dict) else fields
    values: dict[str, object] = {}
    for name, value in re.findall(rf"\b(\w+)\s*+:\s*+({_STRING}|\$?\w+)", query):
        if value.startswith("$"):
            values[name] = variables.get(value[1:], UNKNOWN)
        else:
            values[name] = (_decode(call, f'{{"": {value}}}') or {}).get("", UNKNOWN)
    called = set(re.findall(r"\b(\w++)\s*+\(", code))
    for kind, names in _MUTATIONS.items():
        if called.intersection(names.split()):
            ready = kind == "pr.edit" and "markPullRequestReadyForReview" in called
            found = action._replace(kind=kind, ready=ready)
            call.findings.act(describe(found, values, complete=not re.search(r"\binput\s*+:\s*+\$", code)))
