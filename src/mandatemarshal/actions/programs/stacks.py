"""The tools that push a stack of branches: Graphite, git-town, jj, `gh stack` and `glab stack`."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Action, Body, Push, Stack
from mandatemarshal.actions.options import Options, parse

_GRAPHITE = (
    "h|help cwd= d|draft p|publish s|stack branch= target-trunk= comment= m|merge-when-ready r|reviewers? "
    "t|team-reviewers="
)
_GIT_TOWN = "h|help a|all s|stack b|body= f|body-file= t|title= browser= m|message="
_JUJUTSU = (
    "h|help R|repository= at-op|at-operation= color= config= config-file= remote= b|bookmark= c|change= "
    "r|revisions|revision= named= o|option="
)
_FORGE_STACK = "h|help R|repo= remote= b|base= merge-method= m|message="
_LOCAL_MOVES = {
    # Subcommands that commit, rebase or switch branches, so that a push later in the line sends something else.
    "gt": "create c modify m absorb ab restack r sync get checkout co up u down d top t bottom b fold move reorder "
    "split sp squash sq rename rn pop revert undo continue cont",
    "git-town": "hack append prepend switch commit up down",
    "gh": "init add checkout rebase modify up down top bottom trunk switch",
    "glab": "create save amend first last move next prev switch",
}
_JUJUTSU_READS = ("log", "status", "st", "diff", "show", "help", "version", "root", "evolog", "interdiff")
_GIT_TOWN_REWRITES = "compress combine merge swap detach set-parent rename delete kill continue skip undo"
"""These push branches that they have just rewritten, renamed or deleted."""


def follow(call: Call) -> None:
    match call.program:
        case "gt" | "graphite":
            _graphite(call, parse(call.arguments, _GRAPHITE))
        case "git-town":
            _git_town(call, parse(call.arguments, _GIT_TOWN))
        case "jj":
            _jujutsu(call, parse(call.arguments, _JUJUTSU))
        case _:
            _forge_stack(call, parse(call.arguments, _FORGE_STACK))


def _graphite(call: Call, options: Options) -> None:
    if _only_shows(options):
        return
    call.change_folder(options.last("cwd") or ".")
    name = options.operands[0]
    via = f"gt {name}"
    if name in ("s", "ss") or "submit" in options.operands[:2]:  # `gt stack submit` is the older spelling.
        if options.is_on("restack"):
            call.findings.move_refs("gt restack")
        whole = name in ("ss", "stack", "upstack") or options.is_on("stack")
        _push(call, via, options, [options.last("branch") or "HEAD"], "whole" if whole else "below")
        draft = options.is_on("draft") and not options.is_on("publish")
        _propose(call, via, draft=draft, head=options.last("branch"), base=options.last("target-trunk"))
        if comment := options.last("comment"):
            call.findings.act(Action("comment", call.folder, via, body=placeholders.as_body(comment)))
    if name == "merge" or options.is_on("merge-when-ready"):
        call.act("pr.merge", via)
    if name in _LOCAL_MOVES["gt"].split():
        call.findings.move_refs(via)


def _git_town(call: Call, options: Options) -> None:
    if _only_shows(options):
        return
    name = options.operands[0]
    via = f"git town {name}"
    if name == "propose" or (name == "sync" and not options.has("no-push")):
        if options.has("all"):
            _push(call, via, options, ["refs/heads/*"])
        else:
            _push(call, via, options, ["HEAD"], "whole" if options.has("stack") else "below")
    elif name in _GIT_TOWN_REWRITES.split() or options.has("propose", "sync"):
        call.act("push", via)
    if name == "propose" or options.has("propose"):
        text = call.read(path) if (path := options.last("body-file")) else options.last("body")
        _propose(call, via, body=None if text is None else placeholders.as_body(text))
    if name == "ship":  # Some of its strategies merge here and push the result.
        shipped = "".join(options.operands[1:2])
        _push(call, via, options, [shipped or "HEAD"])
        call.findings.act(Action("pr.merge", call.folder, via, head=placeholders.plain(shipped) or None))
    if name in ("sync", "ship", *_LOCAL_MOVES["git-town"].split()):
        call.findings.move_refs(via)


def _jujutsu(call: Call, options: Options) -> None:
    if _only_shows(options):
        return
    call.change_folder(options.last("repository") or ".")
    words = options.operands[:2]
    if words == ["gerrit", "upload"]:
        call.act("push", "jj gerrit upload")
    elif words != ["git", "push"]:
        if words[0] not in _JUJUTSU_READS:
            call.findings.move_refs(f"jj {words[0]}")
    elif options.has("deleted", "revision", "at-operation") or set(options.every("change")) - {"@-"}:
        call.act("push", "jj git push")  # Only jj can tell what these select.
    elif refspecs := _bookmarks(options):
        _push(call, "jj git push", options, refspecs)
    else:
        _push(call, "jj git push", options, ["HEAD"], "whole")


def _bookmarks(options: Options) -> list[str]:
    """The refspecs for what a `jj git push` names. Where git shares the folder, HEAD is `@-`."""
    refspecs = ["refs/heads/*"] if options.has("all", "tracked") else []
    for pattern in map(placeholders.plain, options.every("bookmark")):
        name = pattern.removeprefix("exact:").removeprefix("glob:")
        refspecs.append(UNKNOWN if set(name) & set(':?[{|&~("') else f"refs/heads/{name}")
    for name, _, revision in (each.partition("=") for each in options.every("named")):
        refspecs.append(f"HEAD:{name}" if revision == "@-" else UNKNOWN)
    return refspecs + [f"HEAD:push-{UNKNOWN}" for _ in options.every("change")]


def _forge_stack(call: Call, options: Options) -> None:
    """Follow `gh stack` or `glab stack`."""
    if _only_shows(options) or len(options.operands) < 2:
        return
    name, *members = options.operands[1:]
    via = f"{call.program} stack {name}"
    if name in ("push", "submit", "sync"):
        _push(call, via, options, ["HEAD"], "whole")
    elif name == "link" and (branches := [each for each in members if not each.isdecimal() and "://" not in each]):
        _push(call, via, options, branches)
    if name in ("submit", "link") or (call.program, name) == ("glab", "sync"):
        draft = call.program == "gh" and (name == "link" or options.has("auto")) and not options.is_on("open")
        _propose(call, via, draft=draft, base=options.last("base"))
    if name == "merge":
        call.act("pr.merge", via)
    if name in ("unstack", "reorder") and not options.has("local"):
        call.act("pr.edit", via)
    if name == "sync" or name in _LOCAL_MOVES[call.program].split():
        call.findings.move_refs(via)


def _only_shows(options: Options) -> bool:
    return not options.operands or options.has("help", "version") or options.is_on("dry-run")


def _push(call: Call, via: str, options: Options, refspecs: list[str], stack: Stack | None = None) -> None:
    """Note a push. All of these tools force with a lease, since rewriting branches is what they are for."""
    remote = options.last("remote")
    named = tuple(map(placeholders.plain, refspecs))
    push = Push(remote and placeholders.plain(remote), named, frozenset({"force-with-lease"}))
    push = push._replace(stack=stack, adds_worktree=call.program == "jj")
    call.findings.act(Action("push", call.folder, via, push=push))
    if options.has("no-verify"):
        call.act("skip-hooks", via)


def _propose(
    call: Call,
    via: str,
    *,
    draft: bool = False,
    head: str | None = None,
    base: str | None = None,
    body: Body | None = None,
) -> None:
    head, base = (name and placeholders.plain(name) for name in (head, base))
    action = Action("pr.create", call.folder, via, body or Body(known=False), draft=draft, head=head, base=base)
    call.findings.act(action)
