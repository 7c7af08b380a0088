"""The gate, applied to the pushes and pull requests of a tool call before it runs (G1-G5, M5).

What a call would send is worked out from the repository as it is now. Whatever cannot be known that way is held.
"""

import os

from mandatemarshal.actions.effects import UNKNOWN, Action, Effects, Push
from mandatemarshal.base import text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Hold
from mandatemarshal.gate import exemptions, heads, pushes, refspecs, target
from mandatemarshal.gate.exemptions import Use
from mandatemarshal.gate.git_settings import Settings
from mandatemarshal.gate.pushes import Outcome
from mandatemarshal.gate.refspecs import HEADS, Names, Update
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import activation
from mandatemarshal.worktree.project import Project, branch, enclosing

Pushed = dict[str, str]
"""What earlier pushes in the same line leave on each ref."""


def judge(ledger: Ledger, effects: Effects, *, only_asking: bool = False) -> str | None:
    """Why the gate holds this call, if it does. Unless `only_asking`, the exemptions that it uses go on record (G5)."""
    pushed: dict[str, Pushed] = {}
    uses: dict[Project, list[Use]] = {}
    for action in filter(_is_judged, effects.actions):
        project = repository(action.folder, action.git_dir)
        if project is None:
            return _worded(_unknown(action, "which repository it runs in cannot be told", "Run it from the worktree."))
        if not activation.is_gated(project):
            continue
        try:
            by_kind = _push if action.kind == "push" else _pull_request
            outcome = by_kind(ledger, project, action, pushed.setdefault(project.root, {}))
        except Refusal as refusal:
            outcome = pushes.held(f"`{action.via}`", Hold(refusal.code, refusal.message))
        if isinstance(outcome, Hold):
            return _worded(outcome)
        if not only_asking:
            uses.setdefault(project, []).extend(outcome)
    for project, taken in uses.items():
        exemptions.record_uses(ledger, project, taken)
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
    return action.kind in ("push", "pr.merge") or action.ready or (action.kind == "pr.create" and not action.draft)


def _push(ledger: Ledger, project: Project, action: Action, pushed: Pushed) -> Outcome:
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
    remote = settings.remote_at(project, destination)
    updates = refspecs.updates(project, settings, destination, push, names)
    if names.checked_out:  # That may fail, or happen in another repository.
        updates += refspecs.updates(project, settings, destination, push, Names(names.refs))
    updates = list(dict.fromkeys(updates))
    if "git commit" in moves:
        return _as_work_in_progress(ledger, project, remote, updates) or _two_steps(action)
    pushed |= {update.ref: update.source for update in updates if update.source}
    # A host lets the call go when its hook runs out of time, so no check is started from here.
    outcome = pushes.judge(ledger, project, remote, updates, "deferred")
    return _two_steps(action) if names.refs and isinstance(outcome, Hold) else outcome


def _only_deletes(push: Push) -> bool:
    deletions = (word.startswith(":") and word != ":" for word in push.refspecs)
    return (
        bool(push.refspecs) and not push.flags & {"tags", "follow-tags"} and ("delete" in push.flags or all(deletions))
    )


def _is_covered_whatever(ledger: Ledger, project: Project, settings: Settings, destination: str, push: Push) -> bool:
    """An unknown alone is no reason to deny (M5): whether every remote and ref that it may stand for would pass."""
    widened: list[str] = []
    for refspec in push.refspecs or [UNKNOWN] * (UNKNOWN in destination):  # `git push $ARGUMENTS` may name refs too.
        source = refspec.lstrip("+").partition(":")[0]
        # Sent outside refs/heads/, so that no allowance applies.
        anything = ["HEAD:refs/any/HEAD", f"{HEADS}*:refs/any/*", "refs/tags/*:refs/any/*"]
        widened += anything if UNKNOWN in source else [f"{source}:refs/any/one" if UNKNOWN in refspec else refspec]
    for name in (settings.remotes or ["origin"]) if UNKNOWN in destination else [destination]:
        updates = refspecs.updates(project, settings, name, push._replace(refspecs=tuple(widened)))
        if pushes.judge(ledger, project, settings.remote_at(project, name), updates, "deferred") != []:
            return False
    return True


def _as_work_in_progress(ledger: Ledger, project: Project, remote: str | None, updates: list[Update]) -> list[Use]:
    """Content that cannot be seen yet may go only where anything may. Empty unless all of these refs are such."""
    uses = [
        Use(pushes.describe(update.ref, remote), allowance=pushes.allowance_for(ledger, project, remote, update.ref))
        for update in updates
    ]
    return uses if all(use.allowance for use in uses) else []


def _pushes_submodules(project: Project, settings: Settings, push: Push) -> bool:
    if "no-recurse-submodules" in push.flags or not os.path.exists(os.path.join(project.top, ".gitmodules")):
        return False
    mode = settings.get("push.recurseSubmodules") or ("on-demand" if settings.is_on("submodule.recurse") else "no")
    return "recurse-submodules" in push.flags or mode in ("on-demand", "only")


def _direct_write(ledger: Ledger, project: Project, action: Action) -> Outcome:
    """A tool that writes to the forge sends bytes that are in no commit here. (With a base, it merges into that.)"""
    remote, ref = target.usual_remote(project, branch(project)), HEADS + (action.head or UNKNOWN).removeprefix(HEADS)
    if not action.base and UNKNOWN not in ref and (pattern := pushes.allowance_for(ledger, project, remote, ref)):
        return [Use(f"{action.via} to {action.head}", allowance=pattern)]
    step = "Commit the change here, run `mandatemarshal review`, and use `git push`."
    return _unknown(action, "what it writes to the remote is not a commit that a reviewer could have passed", step)


def _pull_request(ledger: Ledger, project: Project, action: Action, pushed: Pushed) -> Outcome:
    names = refspecs.new_names(project, action.after)
    if names is None:
        return _two_steps(action)
    found = heads.of(ledger, project, action, names.checked_out or branch(project), pushed)
    if not found:
        step = "Check out its branch, or name that branch to `gh` or `glab`."
        return _unknown(action, "which commit is the pull request's head cannot be told", step)
    uses = []
    for head in found:
        what = f"`{action.via}` of {head.name}"
        outcome = pushes.of_commit(ledger, project, head.commit, head.against, what, "deferred")
        if isinstance(outcome, Hold):
            return pushes.held(f"{what} at {head.commit[:12]}", outcome, head.hint)
        uses += outcome
    return uses


def _two_steps(action: Action) -> Hold:
    cause = f"{text.listed(action.after)} comes first in the same line, so what it would send does not exist yet"
    step = f"Do it in two steps: run `{action.via}` by itself, once the rest is done and reviewed."
    return pushes.held(f"`{action.via}`", Hold("GATE_TWO_STEPS", f"{cause}. {step}"))


def _unknown(action: Action, cause: str, next_step: str) -> Hold:
    return pushes.held(f"`{action.via}`", Hold("GATE_UNKNOWN", f"{cause}. {next_step} Or ask the Owner to do it."))


def _worded(hold: Hold) -> str:
    return text.one_line(f"{hold.message} ({hold.code})")
