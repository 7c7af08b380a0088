"""What a git command would do: push, commit, tag, skip hooks, move a ref, or write to the worktree."""

from collections.abc import Sequence

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Action, Push
from mandatemarshal.actions.findings import folder_at
from mandatemarshal.actions.options import Options, parse
from mandatemarshal.actions.programs import registry

_GLOBAL = "C= c= config-env= git-dir= work-tree= namespace= super-prefix= attr-source= h|help v|version"
_MERGE = "m|message= F|file= s|strategy= X|strategy-option= S|gpg-sign? no-verify verify no-commit squash ff-only"
_PICK = "m|mainline= X|strategy-option= strategy= S|gpg-sign? n|no-commit"
_PUSH = (
    "n|dry-run no-verify verify f|force force-with-lease? force-if-includes d|delete branches|all mirror tags prune "
    "follow-tags u|set-upstream repo= o|push-option= exec|receive-pack= recurse-submodules= signed? atomic thin "
    "porcelain progress q|quiet v|verbose"
)
_OPTIONS = {
    "push": _PUSH,
    "send-pack": _PUSH,
    "commit": "m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= cleanup= fixup= squash= "
    "trailer= pathspec-from-file= S|gpg-sign? u|untracked-files? n|no-verify verify v|verbose dry-run short porcelain",
    "merge": _MERGE,
    "pull": _MERGE,
    "rebase": "onto= x|exec= s|strategy= X|strategy-option= S|gpg-sign? no-verify verify",
    "cherry-pick": _PICK,
    "revert": _PICK,
    "am": "n|no-verify verify S|gpg-sign?",
    "commit-tree": "m= p= F=",
    "tag": "m|message= F|file= u|local-user= l|list n? v|verify sort= format= contains no-contains merged no-merged "
    "points-at",
    "branch": "D|d|delete M|m|move l|list u|set-upstream-to= "
    "sort= format= contains no-contains merged no-merged points-at",
    "config": "f|file= t|type= default= l|list e|edit",
    "checkout": "b= B= orphan= f|force pathspec-from-file= q|quiet t|track? d|detach p|patch",
    "switch": "f|force|discard-changes C|c|create|force-create|b= orphan= q|quiet t|track? d|detach",
    "worktree": "B|b= reason= d|detach",
    "restore": "s|source= S|staged W|worktree",
    "rm": "n|dry-run cached f|force",
    "mv": "n|dry-run f|force",
    "clean": "n|dry-run f|force e|exclude=",
    "fetch": "depth= j|jobs= dry-run",
    "subtree": "P|prefix= m|message= b|branch=",
    "stash": "m|message= u|include-untracked a|all S|staged",
    "reset": "hard merge keep soft mixed",
    "checkout-index": "f|force prefix=",
}
_COMMITS = ("commit", "merge", "cherry-pick", "revert", "am", "rebase", "commit-tree")
_MOVES = (
    *_COMMITS, "pull", "reset", "checkout", "switch", "update-ref", "replace", "filter-branch", "filter-repo",
    "fast-import", "bisect", "init", "clone", "subtree",
)  # fmt: skip
_MOVING_VERBS = {
    "remote": ("rename", "remove", "rm", "set-url", "set-head", "set-branches"),
    "worktree": ("add", "move"),
    "stash": ("branch",),
    "notes": ("add", "append", "copy", "edit", "merge", "remove"),
}
_PUSH_SETTINGS = ("remote.", "push.", "branch.", "url.", "submodule.", "include")
_OTHER_PUSHES = (("svn", "dcommit"), ("p4", "submit"))
_LISTING = ("list", "n", "verify", "contains", "no-contains", "merged", "no-merged", "points-at")
_WRITERS = (
    "rm", "mv", "restore", "checkout", "switch", "checkout-index", "read-tree", "apply", "clean", "reset", "stash",
    "worktree",
)  # fmt: skip
_OTHERS = (
    "add archive blame bundle cat-file check-attr check-ignore cherry count-objects describe diff diff-files "
    "diff-index diff-tree difftool for-each-ref format-patch fsck gc grep hash-object help log ls-files ls-remote "
    "ls-tree maintenance merge-base merge-tree mergetool name-rev prune range-diff reflog repack rerere "
    "rev-list rev-parse shortlog show show-branch show-ref sparse-checkout status submodule symbolic-ref update-index "
    "var verify-commit verify-tag version write-tree"
)
_HOOK_SWITCHES = {
    "HUSKY": ("0",),
    "LEFTHOOK": ("0", "false"),
    # Any value of these turns off some or all.
    **dict.fromkeys(
        ("SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS"), ()
    ),
}
_CURRENT_BRANCH = (
    ["branch", "--show-current"],
    ["rev-parse", "--abbrev-ref", "HEAD"],
    ["symbolic-ref", "--short", "HEAD"],
)


def follow(call: Call) -> str | None:
    leading = parse(call.arguments, _GLOBAL, leading=True)
    if leading.has("help", "version") or not leading.operands:
        return None
    _apply_global_options(call, leading)
    name, *arguments = leading.operands
    name = placeholders.plain(name)
    if UNKNOWN in name and "push" in arguments[:1]:  # `git $OPTIONS push`
        name, *arguments = arguments
    if call.program == "hub" and name in ("pull-request", "pr", "issue", "release", "gist", "api"):
        from mandatemarshal.actions.programs import forges

        call.arguments = [name, *arguments]
        forges.follow(call)
        return None
    if name == "town":
        return call.start(["git-town", *arguments])
    if (name, *arguments[:1]) in _OTHER_PUSHES and not {"--dry-run", "--help"} & set(arguments):
        call.findings.act(Action("push", call.folder, f"git {name} {arguments[0]}"))
        return None
    if UNKNOWN in name:
        call.findings.move_refs(f"git {UNKNOWN}")
        return None
    if not any(name in names for names in (_OPTIONS, _MOVES, _MOVING_VERBS, _WRITERS, _OTHERS.split())):
        return _expand_alias(call, name, arguments)
    options = parse(arguments, _OPTIONS.get(name, ""), abbreviated=True)
    if options.has("help", "h") or options.is_on("dry-run") or (name == "commit" and options.has("short", "porcelain")):
        return None
    for kind in _kinds(call, name, options):
        push = _push(call, options) if kind == "push" and name != "subtree" else None
        call.findings.act(Action(kind, call.folder, f"git {name}", push=push, git_dir=_git_dir(call)))
        if push:
            _merge_request(call, push, options)
    if _moves_refs(name, options):
        call.findings.move_refs(_naming(name, options) or f"git {name}")
        _check_out(call, name, options)
    if name == "config" and len(operands := options.operands[options.operands[:1] == ["set"] :]) == 2:
        call.findings.settings[placeholders.plain(operands[0]).lower()] = placeholders.plain(operands[1])
    call.findings.has_staged |= name == "add"
    if name in _WRITERS or (name in _COMMITS and options.has("abort", "skip")):
        from mandatemarshal.actions.programs import git_files

        git_files.follow(call, name, options)
    for script in options.every("exec") if name == "rebase" else ():
        call.interpret(script)
    if name == "submodule" and "foreach" in arguments:
        call.folder = None
        call.interpret(" ".join(parse(arguments[arguments.index("foreach") + 1 :], "", leading=True).operands))
    if name == "bisect" and arguments[:1] == ["run"]:
        call.start(arguments[1:])
    return _output(call, leading.operands)


def subcommand(arguments: Sequence[str]) -> tuple[str, Options]:
    """Return the subcommand that these arguments of git name, and its own options."""
    name, *rest = parse(arguments, _GLOBAL, leading=True).operands or [""]
    return name, parse(rest, _OPTIONS.get(name, ""), abbreviated=True)


def _apply_global_options(call: Call, leading: Options) -> None:
    """Apply `-C`, `-c` and the like. Like git, keep them in the environment, where a nested command finds them."""
    environment = call.environment = call.environment.copy()
    for name, value in leading.given:
        if name == "C":
            call.change_folder(value)
        elif name in ("git-dir", "work-tree"):
            environment["GIT_DIR" if name == "git-dir" else "GIT_WORK_TREE"] = value
        elif name in ("c", "config-env"):
            key, _, variable = value.rpartition("=")
            setting = value if name == "c" else f"{key}={environment.get(variable, UNKNOWN)}"
            environment["-c"] = f"{environment.get('-c', '')}\0{setting}"
            call.shell.budget.spend(len(environment["-c"]))


def _settings(call: Call) -> list[str]:
    environment, settings = call.environment, list[str]()
    while key := environment.get(f"GIT_CONFIG_KEY_{len(settings)}"):
        settings.append(f"{key}={environment.get(f'GIT_CONFIG_VALUE_{len(settings)}', UNKNOWN)}")
    quoted = environment.get("GIT_CONFIG_PARAMETERS", "")
    settings += quoted.replace("'='", "=").strip("'").split("' '") + environment.get("-c", "").split("\0")
    call.shell.budget.spend(sum(map(len, settings)))
    return [placeholders.plain(setting) for setting in settings if setting]


def _expand_alias(call: Call, name: str, arguments: list[str]) -> str | None:
    key = f"alias.{name.lower()}"
    inline = {key.lower(): value for key, _, value in (setting.partition("=") for setting in _settings(call))}
    alias = inline.get(key) or call.findings.settings.get(key) or call.shell.configured_alias(call.folder, name)
    if not alias or alias.split()[:1] == [name]:
        return None
    return call.interpret(f'{alias[1:]} "$@"' if alias.startswith("!") else f'git {alias} "$@"', arguments)


def _kinds(call: Call, name: str, options: Options) -> list[str]:
    kinds = []
    if name == "push" and _moves_refs(name, options):
        return []
    if name in ("push", "send-pack") or (name == "subtree" and options.operands[:1] == ["push"]):
        kinds.append("push")
    elif name in _COMMITS and not options.has("abort", "quit", "no-commit", "ff-only", "show-current-patch"):
        kinds += [] if name == "merge" and options.has("squash") else ["commit"]
    elif name == "tag" and _moves_refs(name, options):
        return ["tag"]
    elif name == "config" and _sets_config(options):
        return ["skip-hooks"] if any(word.lower() == "core.hookspath" for word in options.operands[:2]) else []
    if (kinds or name == "pull") and _skips_hooks(call, options):
        kinds.append("skip-hooks")
    return kinds


def _skips_hooks(call: Call, options: Options) -> bool:
    switches = ((call.environment.get(name), values) for name, values in _HOOK_SWITCHES.items())
    return (
        options.is_on("no-verify", "verify")
        or any(setting.lower().startswith("core.hookspath=") for setting in _settings(call))
        or any(value and (value in values if values else value != UNKNOWN) for value, values in switches)
    )


def _moves_refs(name: str, options: Options) -> bool:
    operands = options.operands
    match name:
        case "branch" if options.has("delete") and not options.has("r", "remotes"):
            return False
        case "tag" | "branch":
            return bool(operands or options.has("set-upstream-to", "unset-upstream")) and not options.has(*_LISTING)
        case "config":
            keys = [placeholders.plain(word).lower() + "." for word in operands[:2]]
            steers = options.has("edit") or any(key.startswith(_PUSH_SETTINGS) or UNKNOWN in key for key in keys)
            return steers and _sets_config(options)
        case "remote" if operands[:1] == ["add"]:  # Until it is fetched from, a new remote is like any unknown one.
            return bool(options.given)
        case "push":  # To this same repository, so nothing leaves it.
            return operands[:1] == ["."]
        case "fetch":
            return any(":" in refspec for refspec in operands[1:])
        case "symbolic-ref":
            return len(operands) > 1
        case "checkout" | "reset" if options.dashes is not None:
            return options.dashes == len(operands)
    return name in _MOVES or any(verb in _MOVING_VERBS.get(name, ()) for verb in operands[:1])


def _sets_config(options: Options) -> bool:
    reads = options.operands[:1] in (["get"], ["list"]) or any(flag.startswith("get") for flag, _ in options.given)
    return not reads and (len(options.operands) > 1 or options.has("unset", "unset-all", "remove-section", "edit"))


def _naming(name: str, options: Options) -> str | None:
    """Describe a command that only gives HEAD one more name, in the spelling that the gate reads. Else None."""
    flags, names = {flag for flag, _ in options.given} - {"quiet"}, [*options.every("b"), *options.operands]
    if len(names) != 1 or UNKNOWN in (new := placeholders.plain(names[0])):
        return None
    if (name in ("checkout", "switch") and flags == {"b"}) or (name == "branch" and flags == {"move"}):
        return f"git checkout -b {new}"
    is_plain = not flags if name == "branch" else name == "tag" and flags <= {"a", "annotate", "s", "sign", "message"}
    return f"git {name} {new}" if is_plain else None


def _check_out(call: Call, name: str, options: Options) -> None:
    operands, new = options.operands, options.last("b", "B", "orphan")
    known = "" if new == UNKNOWN or options.has("detach") else new
    if name == "worktree" and operands[0] == "add" and operands[1:]:
        call.check_out("".join(operands[2:3]) if known is None else known, operands[1])
    elif name == "branch" and options.has("move") and len(operands) == 1:
        call.check_out(operands[0])
    elif name in ("checkout", "switch") and known is not None:
        call.check_out(known)
    elif name in ("checkout", "switch") and len(operands) == 1 and not options.has("patch"):
        call.check_out(operands[0].partition("/")[2] if options.has("track") else operands[0])


def _merge_request(call: Call, push: Push, options: Options) -> None:
    """Record the merge request that GitLab opens, retargets or merges when a push's options ask it to."""
    given = options.every("push-option")
    given += [word.partition("=")[2] for word in push.settings if word.lower().startswith("push.pushoption=")]
    words = (placeholders.plain(word).partition("=") for word in given)
    asked = {
        name.removeprefix("merge_request."): value for name, _, value in words if name.startswith("merge_request.")
    }
    for refspec in push.refspecs or ("HEAD",):
        name = refspec.lstrip("+").rpartition(":")[2]
        action = Action("pr.edit", call.folder, "git push -o", head=None if name == "HEAD" else name)
        action = action._replace(base=asked.get("target"), git_dir=_git_dir(call))
        if "create" in asked:
            body = placeholders.as_body(asked.get("description", ""))
            call.findings.act(action._replace(kind="pr.create", body=body, draft="draft" in asked))
        elif asked:
            call.findings.act(action)
        if asked.keys() & {"auto_merge", "merge_when_pipeline_succeeds"}:
            call.findings.act(action._replace(kind="pr.merge"))


def _push(call: Call, options: Options) -> Push:
    remote, *rest = options.operands or [options.last("repo") or ""]
    refspecs, words = [], iter(rest)
    for word in words:
        source, colon, destination = word.lstrip("+").rpartition(":")
        is_current = call.is_own_branch(destination) and (not colon or source in ("HEAD", destination))
        spelled = f"refs/tags/{next(words, '')}" if word == "tag" else word
        refspecs.append("+" * word.startswith("+") + "HEAD" if is_current else placeholders.plain(spelled))
    flags: set[str] = set()
    for name, _ in options.given:
        flags.discard(name[3:] if name.startswith("no-") else f"no-{name}")
        flags.add(placeholders.plain(name))
    if any(UNKNOWN in flag for flag in flags):  # It could be `--all`.
        refspecs.append(UNKNOWN)
    return Push(placeholders.plain(remote) or None, tuple(refspecs), frozenset(flags), tuple(_settings(call)))


def _git_dir(call: Call) -> str | None:
    given = call.environment.get("GIT_DIR")
    return (folder_at(given, call.folder) or UNKNOWN) if given else None


def _output(call: Call, words: list[str]) -> str | None:
    if words in _CURRENT_BRANCH:
        call.findings.asked_for_branch.add(call.repository())
        return placeholders.BRANCH
    if words[0] == "ls-files":
        return placeholders.below(parse(words[1:], "x|exclude= X|exclude-from=").operands)
    if words[0] == "grep":
        return registry.files_found(words[1:])
    if words == ["rev-parse", "--show-toplevel"] and call.folder:
        from mandatemarshal.worktree.project import enclosing

        project = enclosing(call.folder)
        return project.top if project else None
    return None
