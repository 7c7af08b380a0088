"""The gate, applied to the pushes and pull requests of a tool call before it runs (G1-G5, M5).

What a call would send is worked out from the repository as it is now. Whatever cannot be known that way is held.
"""

import fnmatch
import os

from mandatemarshal.actions.effects import UNKNOWN, Action, Effects, Push
from mandatemarshal.base import procedure, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate import exemptions, pushes, refspecs, requests
from mandatemarshal.gate.exemptions import Outcome, Use
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.refspecs import HEADS, Names, RefUpdate
from mandatemarshal.gate.target import Targets
from mandatemarshal.guard.targets import checked_out
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation
from mandatemarshal.worktree.project import Project, branch, enclosing


class _Line:
    """What the earlier actions of one command line would have done in one project."""

    def __init__(self, effects: Effects) -> None:
        self.pushed: dict[str, str] = {}
        self.proposed: list[requests.Proposal] = []
        self.uses: list[Use] = []
        commands = [set(argv) for argv in effects.commands if argv[0] in ("git", "gh", "glab")]
        self.adds_remote = any(words & {"remote", "repo"} and words & {"add", "create", "fork"} for words in commands)


def judge(ledger: Ledger, effects: Effects, *, only_asking: bool = False) -> str | None:
    """Why the gate holds this call, if it does. Unless `only_asking`, its exemptions and bases go on record (G5)."""
    lines: dict[str, tuple[Project, _Line]] = {}
    for action in filter(_is_judged, effects.actions):
        project = repository(action.folder, action.git_dir)
        if project is None and action.draft:
            continue
        if project is None:
            return _worded(_unknown(action, "which repository it runs in cannot be told", "Run it from the worktree."))
        if not activation.is_gated(project):
            continue
        _, line = lines.setdefault(project.root, (project, _Line(effects)))
        try:
            by_kind = _push if action.kind == "push" else _pull_request
            outcome = by_kind(ledger, project, action, line)
        except Refusal as refusal:
            outcome = pushes.held(f"`{action.via}`", Hold(refusal.code, refusal.message))
        if isinstance(outcome, Hold):
            return _worded(outcome)
        line.uses += outcome
    if not only_asking:
        for project, line in lines.values():
            requests.remember(ledger, project, line.proposed)
            exemptions.record_uses(ledger, project, line.uses)
    return None


def repository(folder: str | None, git_dir: str | None) -> Project | None:
    """The worktree whose refs git uses, when it runs in `folder` with this GIT_DIR."""
    around = enclosing(folder) if folder else None
    if not git_dir or (around and around.git_dir == os.path.realpath(git_dir)):
        return around
    link = os.path.join(git_dir, "gitdir")  # A linked worktree's own folder says where that worktree is.
    if os.path.isfile(link):
        with open(link, "rb") as file:
            owner = enclosing(os.path.dirname(os.path.join(git_dir, os.fsdecode(file.read().strip()))))
    else:
        owner = enclosing(os.path.dirname(os.path.realpath(git_dir)))
    return owner if owner and owner.git_dir == os.path.realpath(git_dir) else None


def _is_judged(action: Action) -> bool:
    return (
        action.kind in ("push", "pr.create", "pr.merge") or action.ready or action.deletes_head or _changes_base(action)
    )


def _changes_base(action: Action) -> bool:
    return action.kind == "pr.edit" and action.base is not None


def _push(ledger: Ledger, project: Project, action: Action, line: _Line) -> Outcome:
    push = action.push
    if push is None:
        return _direct_write(ledger, project, action)
    settings = Settings(project, push.settings)
    destination = settings.destination(push.remote, branch(project))
    if destination == ".":
        return []
    if _pushes_submodules(project, settings, push):
        step = "Push from inside each submodule first, then push here with --no-recurse-submodules."
        return _unknown(action, "it would push submodules too", step)
    moves = [move for move in action.after if move in ("git config", "git remote") or not _only_deletes(push)]
    steering = [word for word in push.settings if word.lower().startswith(("remote.", "push.", "branch.", UNKNOWN))]
    if UNKNOWN in "".join((destination, *push.refspecs, *steering)):
        if moves or steering or not _is_covered_whatever(ledger, project, settings, destination, push):
            return _unknown(action, "what it sends depends on a variable or a command", "Name the remote and branch.")
        return []
    names = refspecs.new_names(project, (move for move in moves if move != "git commit"))
    if names is None:
        return _two_steps(action)
    # A remote that the same line adds is like an address of which nothing is known.
    is_new = line.adds_remote and settings.remote_at(project, destination) is None
    targets = Targets(ledger, project, None) if is_new else pushes.targets_at(ledger, project, destination)
    updates = refspecs.updates(project, settings, destination, push, names)
    if names.checked_out:  # That may fail, or happen in another repository.
        updates += refspecs.updates(project, settings, destination, push, Names(names.refs))
    updates = list(dict.fromkeys(updates))
    if "git commit" in moves:
        return _as_work_in_progress(targets, updates) or _two_steps(action)
    line.pushed |= {update.ref: update.source for update in updates if update.source}
    # A host lets the call go when its hook runs out of time, so no check is started from here.
    outcome = pushes.judge(targets, updates, "deferred")
    if names.refs and isinstance(outcome, Hold) and outcome.code != "GATE_TARGET_UNKNOWN":
        return _two_steps(action)
    return outcome


def _only_deletes(push: Push) -> bool:
    deletions = (word.startswith(":") and word != ":" for word in push.refspecs)
    return (
        bool(push.refspecs) and not push.flags & {"tags", "follow-tags"} and ("delete" in push.flags or all(deletions))
    )


def _is_covered_whatever(ledger: Ledger, project: Project, settings: Settings, destination: str, push: Push) -> bool:
    """Whether every remote and ref that the unknown words may stand for would pass. Then they are no reason to deny."""
    for name in (settings.remotes or ["origin"]) if UNKNOWN in destination else [destination]:
        targets = pushes.targets_at(ledger, project, name)
        given = push.refspecs or [UNKNOWN] * (UNKNOWN in destination)  # `git push $ARGUMENTS` may name refs too.
        if "delete" in push.flags:
            given = [f":{refspec}" for refspec in given]
        widened = tuple(each for refspec in given for each in _widened(refspec, targets))
        anything = push._replace(refspecs=widened, flags=push.flags - {"delete"})
        if pushes.judge(targets, refspecs.updates(project, settings, name, anything), "deferred") != []:
            return False
    return True


def _widened(refspec: str, targets: Targets) -> list[str]:
    """Refspecs that send all that this one may send: to each target that it may name, and to where no allowance is."""
    if UNKNOWN not in refspec:
        return [refspec]
    force = "+" if refspec.startswith("+") else ""
    source, colon, name = refspec.lstrip("+").partition(":")
    pattern = (name if colon else source).removeprefix(HEADS).replace(UNKNOWN, "*")
    may_name = [target for target in targets.names if fnmatch.fnmatchcase(target, pattern)]
    if UNKNOWN not in source:
        return [f"{source}:refs/any/one", *(f"{force}{source}:{HEADS}{target}" for target in may_name)]
    anywhere = ["HEAD:refs/any/HEAD", f"{HEADS}*:refs/any/*", "refs/tags/*:refs/any/*"]
    if not colon:  # Each branch goes to its own name.
        local = [each for each in refspecs.local_branches(targets.project) if fnmatch.fnmatchcase(each, pattern)]
        return anywhere + [f"{force}{HEADS}{each}:{HEADS}{each}" for each in local if targets.includes(each)]
    sources = ["HEAD", *(HEADS + each for each in refspecs.local_branches(targets.project))]
    named = [pattern] if UNKNOWN not in name and targets.includes(pattern) else may_name
    return anywhere + [f"{force}{each}:{HEADS}{target}" for each in sources for target in named]


def _as_work_in_progress(targets: Targets, updates: list[RefUpdate]) -> list[Use]:
    """The allowances that let a commit go before it exists. Empty unless all of these refs have one."""
    uses = [
        Use(pushes.describe(update.ref, targets.remote), allowance=pushes.allowance_for(targets, update.ref))
        for update in updates
    ]
    return uses if all(use.allowance for use in uses) else []


def _pushes_submodules(project: Project, settings: Settings, push: Push) -> bool:
    if "no-recurse-submodules" in push.flags or not os.path.exists(os.path.join(project.top, ".gitmodules")):
        return False
    mode = settings.get("push.recurseSubmodules") or ("on-demand" if settings.is_on("submodule.recurse") else "no")
    return "recurse-submodules" in push.flags or mode in ("on-demand", "only")


def _direct_write(ledger: Ledger, project: Project, action: Action) -> Outcome:
    """Judge a tool that changes a branch on the forge itself. With a base, it merges into that."""
    targets = Targets.usual(ledger, project, branch(project))
    ref = HEADS + (action.head or UNKNOWN).removeprefix(HEADS)
    if not action.base and UNKNOWN not in ref and (pattern := pushes.allowance_for(targets, ref)):
        return [Use(f"{action.via} to {action.head}", allowance=pattern)]
    step = f"Commit the change here, run {procedure.review_command()}, and use `git push`."
    return _unknown(action, "what it writes to the remote is not a commit that a reviewer could have passed", step)


def _pull_request(ledger: Ledger, project: Project, action: Action, line: _Line) -> Outcome:
    if action.draft:  # It needs no review yet, but its base is judged when it is marked ready or merged.
        for current in checked_out(action, project) or [""]:
            line.proposed += requests.Request(ledger, project, action, current, line.pushed, []).proposals([])
        return []
    if action.deletes_head:
        for current in checked_out(action, project) or [""]:
            if name := requests.Request(ledger, project, action, current, {}, []).head_target():
                cause = f"it would delete {name}, which is a target branch. Leave the branch in place."
                return pushes.held(f"`{action.via}`", Hold("GATE_TARGET_REWOUND", cause))
        if action.kind == "pr.edit" and not (action.ready or _changes_base(action)):
            return []
    names = refspecs.new_names(project, action.after)
    if names is None:
        return _two_steps(action)
    current_branch = names.checked_out or branch(project)
    request = requests.Request(ledger, project, action, current_branch, line.pushed, line.proposed)
    if not (heads := request.heads()):
        step = "Check out its branch, or name that branch to `gh` or `glab`."
        return _unknown(action, "which commit is the pull request's head cannot be told", step)
    uses = []
    for head in heads:
        what = f"`{action.via}` of {head.name}"
        for decided in request.decisions(head):
            if isinstance(outcome := decided.outcome(what), Hold):
                return pushes.held(f"{what} at {head.commit[:12]}", outcome, head.hint)
            uses += [use for use in outcome if use not in uses]
    line.proposed += request.proposals(heads)
    return uses


def _two_steps(action: Action) -> Hold:
    cause = f"{text.listed(action.after)} comes first in the same line, so what it would send does not exist yet"
    step = f"Do it in two steps: run `{action.via}` by itself, once the rest is done and reviewed."
    return pushes.held(f"`{action.via}`", Hold("GATE_TWO_STEPS", f"{cause}. {step}"))


def _unknown(action: Action, cause: str, next_step: str) -> Hold:
    return pushes.held(f"`{action.via}`", Hold("GATE_UNKNOWN", f"{cause}. {next_step} Or ask the Owner to do it."))


def _worded(hold: Hold) -> str:
    return text.one_line(f"{hold.message} ({hold.code})")
