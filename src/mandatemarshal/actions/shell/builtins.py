"""The commands that change the shell itself: its folder and its variables."""

from collections.abc import Callable

from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.findings import folder_at
from mandatemarshal.actions.options import parse
from mandatemarshal.actions.placeholders import is_listing
from mandatemarshal.actions.shell.scope import Scope


def _change_folder(call: Call, scope: Scope) -> None:
    path = next(iter(parse(call.arguments, "").operands), None)
    if call.program == "popd":
        target = scope.pushed.pop() if scope.pushed and path is None else None
    elif call.program == "pushd" and (path is None or path.startswith("+")):
        target = None
    elif path is None or path == "-":
        target = folder_at("".join(scope.value("OLDPWD" if path else "HOME") or UNKNOWN), scope.folder)
    else:
        target = folder_at(path, scope.folder)
    if call.program == "pushd":
        scope.pushed.append(scope.folder)
    scope.variables["OLDPWD"], scope.folder = [scope.folder or UNKNOWN], target


def _declare(call: Call, scope: Scope) -> None:
    options = parse(call.arguments, "")
    exports = call.program == "export" or options.has("x")
    for operand in options.operands:
        name, equals, value = operand.partition("=")
        if equals:
            scope.variables[name] = [value]
        if exports:
            (scope.exported.discard if options.has("n") else scope.exported.add)(name)
            scope.variables.setdefault(name, [UNKNOWN])
        if call.program == "local":
            scope.local.add(name)


def _unset(call: Call, scope: Scope) -> None:
    options = parse(call.arguments, "")
    for name in options.operands:
        if options.has("f"):
            scope.functions.pop(name, None)
        else:
            scope.variables[name] = []
            scope.exported.discard(name)


def _read(call: Call, scope: Scope) -> None:
    options = parse(call.arguments, "a= d= n= N= p= t= u=")
    scope.variables |= {name: [UNKNOWN] for name in options.operands + options.every("a")}
    is_whole = options.last("d") == ""  # How a here-document is put in a variable.
    if len(options.operands) == 1 and (is_whole or (is_listing(call.stdin) and "\n" not in call.stdin)):
        scope.variables[options.operands[0]] = [call.stdin.strip()]


def _set(call: Call, scope: Scope) -> None:
    options = parse(call.arguments, "o=", leading=True)
    if options.dashes is not None or (options.operands and not options.operands[0].startswith("+")):
        scope.variables["@"] = options.operands


def _shift(call: Call, scope: Scope) -> None:
    arguments, count = scope.variables.get("@", [UNKNOWN]), "".join(call.arguments) or "1"
    call.shell.budget.spend(len(arguments))
    is_known = count.isdecimal() and len(count) < 5 and UNKNOWN not in arguments
    scope.variables["@"] = arguments[int(count) :] if is_known else [UNKNOWN]


def _print(call: Call, scope: Scope) -> str:
    if call.arguments[:1] != ["-v"] or len(call.arguments) < 2:
        from mandatemarshal.actions.programs.output import printf

        return printf(call)
    scope.variables[call.arguments[1]] = [call.start(["printf", *call.arguments[2:]])]
    return ""


BUILTINS: dict[str, Callable[[Call, Scope], str | None]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
    "printf": _print,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
}
