"""The public actions of `gh`, `glab` and `hub`."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Action, Body, Push
from mandatemarshal.actions.findings import folder_at
from mandatemarshal.actions.options import Options, parse

_GH_TEXT = "b|body= F|body-file= t|title= "
_GH_CREATE = _GH_TEXT + "a|assignee= l|label= m|milestone= p|project= T|template= e|editor w|web recover= "
_GH_EDIT = (
    _GH_TEXT
    + "B|base= m|milestone= "
    + " ".join(f"add-{each}= remove-{each}=" for each in ("label", "assignee", "reviewer", "project"))
)
_GH_RELEASE = "n|notes|body= F|notes-file|body-file= t|title= target= d|draft"
_GLAB_TEXT = "d|description|body= t|title= l|label= a|assignee= m|milestone= reviewer= "
_GLAB_NOTE = "m|message|body="
_HUB_TEXT = "m|message|body= F|file|body-file= e|edit|editor a|assign= l|labels= M|milestone= "

_Rows = dict[str, tuple[str, str]]
"""For each subcommand, its kind and its options. All programs' options go by `gh`'s names."""


def _rows(noun: str, verbs: str, kind: str, options: str = "") -> _Rows:
    return {f"{noun} {verb}": (kind, options) for verb in verbs.split()}


_TABLES = {
    "gh": _rows("pr", "create new", "pr.create", _GH_CREATE + "B|base= H|head= r|reviewer= d|draft f|fill")
    | _rows("pr", "revert", "pr.create", _GH_TEXT + "d|draft")
    | _rows("pr", "edit", "pr.edit", _GH_EDIT)
    | _rows("pr", "ready close reopen lock unlock update-branch", "pr.edit", "c|comment=")
    | _rows("pr", "merge", "pr.merge", _GH_TEXT + "A|author-email= match-head-commit=")
    | _rows("pr", "review", "pr.review", _GH_TEXT)
    | _rows("pr", "comment", "comment", _GH_TEXT)
    | _rows("issue", "create new", "issue.create", _GH_CREATE)
    | _rows("issue", "edit", "issue.edit", _GH_EDIT)
    | _rows("issue", "close reopen delete lock unlock pin unpin transfer", "issue.edit", "c|comment= r|reason=")
    | _rows("issue", "comment", "comment", _GH_TEXT)
    | _rows("release", "create new edit upload delete delete-asset", "release", _GH_RELEASE)
    | _rows("repo", "create new", "", "s|source= d|description= r|remote=")
    | _rows("repo", "edit", "", "visibility= d|description= h|homepage=")
    | _rows("issue", "develop", "", "b|base= n|name= branch-repo= c|checkout l|list")
    | _rows("gist", "create new edit", "publish"),
    "hub": {"pull-request": ("pr.create", _HUB_TEXT + "b|base= h|head= r|reviewer= i|issue= d|draft p|push")}
    | _rows("pr", "merge", "pr.merge", _HUB_TEXT)
    | _rows("issue", "create", "issue.create", _HUB_TEXT)
    | _rows("issue", "update transfer", "issue.edit", _HUB_TEXT)
    | _rows("release", "create edit delete", "release", _HUB_TEXT)
    | _rows("gist", "create", "publish"),
    "glab": _rows(
        "mr", "create new", "pr.create", _GLAB_TEXT + "b|target-branch|base= s|source-branch|head= wip|draft f|fill"
    )
    | _rows("mr", "update", "pr.edit", _GLAB_TEXT + "u|unlabel= target-branch|base= r|ready")
    | _rows("mr", "close reopen delete rebase", "pr.edit")
    | _rows("mr", "merge accept", "pr.merge", "m|message= squash-message= sha|match-head-commit=")
    | _rows("mr", "approve revoke", "pr.review")
    | _rows("mr", "note comment", "comment", _GLAB_NOTE)
    | _rows("issue", "create new", "issue.create", _GLAB_TEXT)
    | _rows("issue", "update close reopen delete", "issue.edit", _GLAB_TEXT)
    | _rows("issue", "note comment", "comment", _GLAB_NOTE)
    | _rows("release", "create upload delete", "release", "N|notes|body= F|notes-file|body-file= n|name= r|ref=")
    | _rows("snippet", "create new", "publish"),
}
_COMPOSED_ELSEWHERE = ("fill", "fill-first", "fill-verbose", "template", "editor", "web", "recover")


def follow(call: Call) -> None:
    words = parse(call.arguments, "R|repo= hostname=").operands
    if words[:1] == ["api"]:
        from mandatemarshal.actions.programs import forge_api

        return forge_api.follow(call)
    subcommand = " ".join(words[: 1 if words[:1] == ["pull-request"] else 2])
    via = f"{call.program} {subcommand}"
    kind, described = _TABLES[call.program].get(subcommand, ("", ""))
    options = parse(call.arguments, f"R|repo= h|help {described}")
    if options.is_on("help") or options.is_on("dry-run"):
        return None
    repository = _in_url("".join(options.operands[2:3])) or options.last("repo") or call.environment.get("GH_REPO")
    action = Action(kind, call.folder, via, repository=repository and placeholders.plain(repository))
    if pushing := _pushing(call, action._replace(kind="push"), options):
        call.findings.act(pushing)
    checks_out = subcommand in ("pr checkout", "mr checkout") or options.is_on("checkout")
    if checks_out or subcommand in ("repo sync", "repo clone"):
        call.findings.move_refs(via)
    if checks_out:
        call.check_out(options.last("name") or "")
    is_public = options.is_on("public") or options.last("visibility") == "public"
    if is_public and subcommand in ("repo create", "repo new", "repo edit"):
        kind = "publish"
    if comment := options.last("comment"):
        call.findings.act(action._replace(kind="comment", body=placeholders.as_body(comment)))
    if kind == "pr.merge" and options.is_on("disable-auto"):
        kind = "pr.edit"
    if kind:
        ready = options.is_on("ready") or (subcommand == "pr ready" and not options.is_on("undo"))
        head = options.last("head")
        if ready or kind == "pr.merge":
            head = options.last("match-head-commit") or next(iter(options.operands[2:]), None)
        call.findings.act(
            action._replace(
                kind=kind,
                body=_body(call, kind, options),
                draft=kind == "pr.create" and options.is_on("draft"),
                ready=ready,
                head=UNKNOWN if subcommand == "pr revert" else _branch(call, head),
                base=_branch(call, options.last("base")),
            )
        )
    return None


def _in_url(word: str) -> str | None:
    """The repository of a pull request or issue that is named by its URL."""
    parts = word.split("/")
    end = next((at for at in range(5, len(parts)) if parts[at] in ("-", "pull", "issues", "merge_requests")), None)
    return "/".join(parts[:end]) if end and parts[0] in ("http:", "https:") else None


def _pushing(call: Call, action: Action, options: Options) -> Action | None:
    """The push that some subcommands make on the way."""
    if action.via == "gh issue develop" and not options.is_on("list"):  # It makes the branch on the forge.
        return action._replace(head=_branch(call, options.last("name")))
    if action.via in ("glab mr create", "glab mr new", "hub pull-request") and (
        options.is_on("push") or options.is_on("fill")
    ):
        return action._replace(push=Push(refspecs=(_branch(call, options.last("head")) or "HEAD",)))
    if action.via in ("gh repo create", "gh repo new") and options.is_on("push"):
        source = folder_at(options.last("source") or ".", call.folder)
        return action._replace(folder=source, push=Push("a new repository", ("HEAD",)))
    return action if action.via == "gh repo sync" and len(options.operands) > 2 else None


def _branch(call: Call, word: str | None) -> str | None:
    return None if word is None or call.is_own_branch(word) else placeholders.plain(word)


def _body(call: Call, kind: str, options: Options) -> Body | None:
    if (path := options.last("body-file")) is not None:
        return placeholders.as_body(call.read(path))
    if call.program == "hub" and options.has("body"):
        return placeholders.as_body("\n\n".join(options.every("body")))
    if (text := options.last("body")) is not None:
        return placeholders.as_body(UNKNOWN if call.program == "glab" and text == "-" else text)
    could_be_an_option = any(
        placeholders.plain(word) == UNKNOWN for word in options.operands[2 + (kind != "pr.create") :]
    )
    if options.has(*_COMPOSED_ELSEWHERE) or could_be_an_option:
        return Body(known=False)
    return Body() if kind == "pr.create" else None
