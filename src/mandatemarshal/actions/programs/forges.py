"""The public actions of `gh`, `glab` and `hub`."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Action, Body, Push
from mandatemarshal.actions.findings import folder_at
from mandatemarshal.actions.options import Options, parse

_GH_TEXT = "b|body= F|body-file= t|title= attach= "
_GH_CREATE = _GH_TEXT + (
    "a|assignee= l|label= m|milestone= p|project= T|template= e|editor w|web recover= "
    "blocked-by= blocking= parent= type= "
)
_GH_EDITED = ("label", "assignee", "reviewer", "project", "blocked-by", "blocking", "sub-issue")
_GH_EDIT = _GH_TEXT + "B|base= m|milestone= parent= type= " + " ".join(f"add-{it}= remove-{it}=" for it in _GH_EDITED)
_GH_MERGE = "b|body= F|body-file= t|subject= A|author-email= match-head-commit= d|delete-branch"
_GH_RELEASE = "n|notes|body= F|notes-file|body-file= t|title= target= tag= discussion-category= notes-start-tag="
_GH_CLOSE = "c|comment= r|reason= duplicate-of= d|delete-branch"
_GH_REPOSITORY = "d|description= h|homepage= "
_GLAB_TEXT = "d|description|body= t|title= l|label= a|assignee= m|milestone= reviewer= "
_GLAB_CREATE = _GLAB_TEXT + (
    # Its own `--head` names a repository.
    "b|target-branch|base= s|source-branch|head= H|head|head-repository= i|related-issue= wip|draft f|fill w|web"
)
_GLAB_ISSUE = _GLAB_TEXT + (
    "u|unlabel= due-date= epic= link-type= linked-issues= linked-mr= e|time-estimate= s|time-spent= w|weight="
)
_GLAB_RELEASE = (
    "N|notes|body= F|notes-file|body-file= n|name= r|ref= a|assets-links= m|milestone= package-name= D|released-at= "
    "T|tag-message="
)
_GLAB_MERGE = "m|message= squash-message= sha|match-head-commit= d|remove-source-branch|delete-branch"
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
    | _rows("pr", "ready close reopen lock unlock update-branch", "pr.edit", _GH_CLOSE)
    | _rows("pr", "merge", "pr.merge", _GH_MERGE)
    | _rows("pr", "review", "pr.review", _GH_TEXT + "c|comment|as-comment")
    | _rows("pr", "comment", "comment", _GH_TEXT)
    | _rows("issue", "create new", "issue.create", _GH_CREATE)
    | _rows("issue", "edit", "issue.edit", _GH_EDIT)
    | _rows(
        "issue",
        "close reopen delete lock unlock pin unpin transfer",
        "issue.edit",
        _GH_CLOSE,
    )
    | _rows("issue", "comment", "comment", _GH_TEXT + "e|editor w|web")
    | _rows("discussion", "create edit comment", "comment", _GH_TEXT + "c|category= l|label= add-label= remove-label=")
    | _rows("release", "create new edit upload delete delete-asset", "release", _GH_RELEASE)
    | _rows(
        "repo", "create new", "", _GH_REPOSITORY + "s|source= r|remote= g|gitignore= l|license= t|team= p|template="
    )
    | _rows("repo", "edit", "", _GH_REPOSITORY + "visibility= default-branch= add-topic= remove-topic=")
    | _rows("repo", "sync", "", "b|branch= s|source=")
    | _rows("pr", "checkout co", "", "b|branch|name= worktree=")
    | _rows("issue", "develop", "", "b|base= n|name= branch-repo= worktree= c|checkout l|list")
    | _rows("gist", "create new edit rename delete", "publish", "d|desc= f|filename= a|add= r|remove="),
    "hub": {"pull-request": ("pr.create", _HUB_TEXT + "b|base= h|head= r|reviewer= i|issue= d|draft p|push")}
    | _rows("pr", "merge", "pr.merge", _HUB_TEXT)
    | _rows("issue", "create", "issue.create", _HUB_TEXT)
    | _rows("issue", "update transfer", "issue.edit", _HUB_TEXT)
    | _rows("release", "create edit delete", "release", _HUB_TEXT)
    | _rows("gist", "create", "publish"),
    "glab": _rows("mr", "create new for new-for create-for", "pr.create", _GLAB_CREATE)
    | _rows("mr", "update", "pr.edit", _GLAB_TEXT + "u|unlabel= target-branch|base= r|ready f|fill")
    | _rows("mr", "close reopen delete rebase", "pr.edit")
    | _rows("mr", "merge accept", "pr.merge", _GLAB_MERGE)
    | _rows("mr", "approve revoke unapprove", "pr.review", "s|sha=")
    | _rows("mr", "note comment", "comment", _GLAB_NOTE)
    | _rows("issue", "create new", "issue.create", _GLAB_ISSUE)
    | _rows("issue", "update close reopen delete", "issue.edit", _GLAB_ISSUE)
    | _rows("issue", "note comment", "comment", _GLAB_NOTE)
    | _rows("release", "create upload delete", "release", _GLAB_RELEASE)
    | _rows("incident", "close reopen", "issue.edit")
    | _rows("incident", "note comment", "comment", _GLAB_NOTE)
    | _rows("repo", "create", "", "d|description= g|group= n|name= P|public t|tag= remoteName= defaultBranch=")
    | _rows("repo", "update", "", "d|description= defaultBranch|default-branch=")
    | _rows("repo", "mirror", "push", "url= direction=")
    | _rows("snippet", "create new", "publish", "d|description= f|filename= t|title= v|visibility="),
}
_COMPOSED_ELSEWHERE = ("fill", "fill-first", "fill-verbose", "template", "editor", "web", "recover")


def follow(call: Call) -> None:
    words = parse(call.arguments, "R|repo= hostname=").operands
    if words[:1] == ["api"]:
        from mandatemarshal.actions.programs import forge_api

        return forge_api.follow(call)
    if words[:1] in (["stack"], ["stacks"]) and call.program != "hub":
        from mandatemarshal.actions.programs import stacks

        return stacks.follow(call)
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
    checks_out = subcommand in ("pr checkout", "pr co", "mr checkout") or options.is_on("checkout")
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
        if ready or kind == "pr.merge" or (kind == "pr.edit" and options.has("base", "delete-branch")):
            head = options.last("match-head-commit") or next(iter(options.operands[2:]), None)
        call.findings.act(
            action._replace(
                kind=kind,
                body=_body(call, kind, options),
                draft=kind == "pr.create" and options.is_on("draft"),
                ready=ready,
                head=UNKNOWN if subcommand == "pr revert" else _branch(call, head),
                base=_branch(call, options.last("base")),
                deletes_head=options.is_on("delete-branch"),
            )
        )
    if kind == "pr.create" and options.is_on("auto-merge"):
        head, base = (_branch(call, options.last(name)) for name in ("head", "base"))
        call.findings.act(action._replace(kind="pr.merge", head=head, base=base))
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
    if options.has("default-branch") and action.via in ("gh repo edit", "glab repo update"):
        return action  # Whatever that branch holds becomes what everyone gets.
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
