"""The git commands that write to the worktree."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Discard, Loss, Uncommitted
from mandatemarshal.actions.options import Options
from mandatemarshal.actions.programs import files

_UNCOMMITTED: tuple[Uncommitted, ...] = ("edited", "staged")
_CLEAN_FLAGS = {"d": "-d", "x": "-x", "X": "-X", "force": "-f"}


def follow(call: Call, name: str, options: Options) -> None:
    if work_tree := call.environment.get("GIT_WORK_TREE"):
        call.change_folder(work_tree)
    operands = options.operands
    first = "".join(operands[:1])
    match name:
        case "mv":
            files.copy(call, options, moves=True)
        case "rm":
            _write(call, operands)
            if options.has("force") and not options.has("cached"):  # Otherwise git refuses to lose an edit.
                _discard(call, _UNCOMMITTED, operands)
        case "restore" if options.has("worktree") or not options.has("staged"):
            source = options.last("source") or ("HEAD" if options.has("staged") else None)
            _write(call, operands, undoes=not options.has("source"))
            _discard(call, _UNCOMMITTED if source else ("edited",), operands, source)
        case "checkout":
            _check_out(call, options)
        case "switch" if options.has("discard-changes"):
            _discard(call, _UNCOMMITTED, revision=first)
        case "checkout-index" if options.has("force") and not options.has("prefix"):
            _discard(call, ("edited",), operands or ["."])
        case "read-tree" if options.has("u") and options.has("reset"):
            _discard(call, _UNCOMMITTED, revision=first)
        case "apply" if not options.has("check", "stat", "numstat", "cached"):
            call.write(*files.patched(call, first or "-"), loss="part")
        case "clean":
            _clean(call, options)
        case "reset" if options.has("hard"):
            _discard(call, _UNCOMMITTED, revision=first)
        case "reset" if options.has("merge"):
            _discard(call, ("staged",))
        case "reset" if options.has("keep"):
            call.findings.unknown_writes = True
        case "stash" if first not in ("list", "show", "drop", "clear"):
            _stash(call, options)
        case "worktree" if first == "remove":  # Even without force, the ignored files go.
            call.write(*operands[1:], tree=True, loss="removed")
        case "merge" | "rebase" | "cherry-pick" | "revert" | "am" if options.has("abort", "skip"):
            call.findings.risk_anything()


def _check_out(call: Call, options: Options) -> None:
    operands = options.operands
    first = "".join(operands[:1])
    if options.dashes is not None and (paths := operands[options.dashes :]):
        _write(call, paths, undoes=not options.dashes)
        _discard(call, _UNCOMMITTED if options.dashes else ("edited",), paths, first if options.dashes else None)
        return
    if options.dashes is None and not options.has("b", "B", "orphan"):
        # The first operand may be a branch, which rarely ends in an extension and never starts with a dot.
        is_path = first.startswith(".") or first.endswith("/") or ("." in first and first.rpartition(".")[2].isalpha())
        _write(call, operands[not is_path :], undoes=is_path)
        if is_path:
            _discard(call, ("edited",), operands)
            return
        if operands[1:]:
            _discard(call, _UNCOMMITTED, operands, first)
            return
        if operands:  # If it is a branch after all, it names no file.
            call.findings.discard(Discard(call.folder, _pathspecs(operands), ("edited",), loss=_loss(operands)))
    if options.has("force"):
        _discard(call, _UNCOMMITTED, revision=first)
    elif options.has("patch", "pathspec-from-file"):
        call.findings.risk_anything()


def _clean(call: Call, options: Options) -> None:
    flags = [_CLEAN_FLAGS[name] for name, _ in options.given if name in _CLEAN_FLAGS]
    spared = [f"--exclude={placeholders.plain(pattern)}" for pattern in options.every("exclude")]
    call.write_below(*options.operands, loss=None)
    call.findings.unknown_writes = True
    call.findings.discard(
        Discard(call.folder, _pathspecs(options.operands), clean_options=(*flags, *spared), loss="cleaned")
    )


def _stash(call: Call, options: Options) -> None:
    """Note what `git stash` puts at risk. A stash keeps no modes, and the same line may drop it."""
    call.findings.unknown_writes = True
    operands = options.operands
    verb = "push" if options.dashes == 0 or not operands else operands[0]
    if verb not in ("push", "save"):
        return
    takes: tuple[Uncommitted, ...] = ("staged",) if options.has("staged") else _UNCOMMITTED
    if options.has("include-untracked", "all"):
        takes += ("untracked", "ignored") if options.has("all") else ("untracked",)
    paths = [] if verb == "save" else operands[options.dashes != 0 :]
    call.findings.discard(Discard(call.folder, _pathspecs(paths), takes, loss="unsure"))


def _discard(
    call: Call, takes: tuple[Uncommitted, ...], paths: list[str] | None = None, revision: str | None = None
) -> None:
    """Note that these uncommitted files go: below `paths`, or else in the whole worktree."""
    if not paths:
        call.findings.unknown_writes = True
    if "staged" in takes and call.findings.has_staged:  # What is untracked now may be staged by then.
        takes += ("untracked",)
    known = placeholders.plain(revision) if revision else None
    call.findings.discard(Discard(call.folder, _pathspecs(paths or []), takes, known, loss=_loss(paths or [])))


def _pathspecs(paths: list[str]) -> tuple[str, ...]:
    return tuple(map(placeholders.plain, paths))


def _loss(paths: list[str]) -> Loss:
    return "unsure" if any(UNKNOWN in path for path in _pathspecs(paths)) else "removed"


def _write(call: Call, pathspecs: list[str], *, undoes: bool = False) -> None:
    """Note the paths as written. A command that only `undoes` edits writes no more of a folder than was edited.

    Git leaves untracked files alone here, so what is lost is noted apart, as a `Discard`.
    """
    for pathspec in pathspecs:
        if pathspec.startswith(":"):
            call.findings.unknown_writes = True
        elif undoes and "*" not in pathspec:
            call.write(pathspec, loss=None)
            call.write_below(pathspec, loss=None)
        elif "*" in pathspec:  # Quoted, so it reaches git, whose `*` also matches a slash.
            folder, slash, name = placeholders.wild(pathspec).rpartition("/")
            call.write(f"{folder}{slash}{placeholders.STAR * 2}/{name}", tree=True, loss=None)
        else:
            call.write(pathspec, tree=True, loss=None)
