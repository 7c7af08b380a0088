"""The git commands that write to the worktree."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.options import Options
from mandatemarshal.actions.programs import files


def follow(call: Call, name: str, options: Options) -> None:
    if work_tree := call.environment.get("GIT_WORK_TREE"):
        call.change_folder(work_tree)
    operands = options.operands
    match name:
        case "mv":
            files.copy(call, options, moves=True)
        case "rm":
            _write(call, operands)
        case "restore" if options.has("worktree") or not options.has("staged"):
            _write(call, operands, undoes=not options.has("source"))
        case "checkout" if options.dashes is not None:
            _write(call, operands[options.dashes :], undoes=not options.dashes)
        case "checkout" if not options.has("b", "B", "orphan"):
            # The first operand may be a branch, which rarely ends in an extension and never starts with a dot.
            first = "".join(operands[:1])
            is_path = (
                first.startswith(".") or first.endswith("/") or ("." in first and first.rpartition(".")[2].isalpha())
            )
            _write(call, operands[not is_path :], undoes=is_path)
        case "apply" if not options.has("check", "stat", "numstat", "cached"):
            call.write(*files.patched(call, "".join(operands[:1]) or "-"))
        case "clean":
            call.write_below(*operands)
            call.findings.unknown_writes = True
        case "reset" if options.has("hard", "merge", "keep"):
            call.findings.unknown_writes = True
        case "stash" if operands[:1] not in (["list"], ["show"], ["drop"], ["clear"]):
            call.findings.unknown_writes = True


def _write(call: Call, pathspecs: list[str], *, undoes: bool = False) -> None:
    """A command that only `undoes` edits writes no more of a folder than was edited."""
    for pathspec in pathspecs:
        if pathspec.startswith(":"):
            call.findings.unknown_writes = True
        elif undoes and "*" not in pathspec:
            call.write(pathspec)
            call.write_below(pathspec)
        elif "*" in pathspec:  # Quoted, so it reaches git, whose `*` also matches a slash.
            folder, slash, name = placeholders.wild(pathspec).rpartition("/")
            call.write(f"{folder}{slash}{placeholders.STAR * 2}/{name}", tree=True)
        else:
            call.write(pathspec, tree=True)
