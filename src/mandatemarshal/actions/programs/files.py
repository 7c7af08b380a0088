"""The common programs that write, move or remove files."""

import os

from mandatemarshal.actions import patches, placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Loss
from mandatemarshal.actions.options import Options, parse

_COPY = "f|force n|no-clobber t|target-directory= T|no-target-directory S|suffix= r|R|a|archive|recursive"
_OWNERSHIP = "R|recursive reference= from="
_SED = "e|expression= f|file= i|I|in-place? l|line-length="
_COMPRESSORS = ("gzip", "gunzip", "bzip2", "xz")
_LOSSES: dict[str, Loss | None] = {
    **dict.fromkeys(("rm", "unlink", "shred", "trash", "rimraf"), "removed"),
    **dict.fromkeys(("rmdir", "mkdir", "touch", "install", *_COMPRESSORS), None),
}
_QUERIES = ("select", "explain", ".tables", ".schema", ".dump", ".indexes", ".mode", ".headers", "pragma table_")
_FORMATTERS = {
    "prettier": "w|write|in-place config= ignore-path= plugin=",
    "eslint": "fix|in-place c|config= ignore-path= ignore-pattern=",
    "gofmt": "w|in-place r=",
    "shfmt": "w|write|in-place",
    "clang-format": "i|in-place s|style=",
}
_OPTIONS = {
    **_FORMATTERS,
    "yq": "i|inplace|in-place from-file|file= o= p= I=",
    "sd": "p|preview|dry-run f|flags= n|max-replacements=",
    "rm": "r|R|recursive",
    "shred": "n|iterations= s|size=",
    "mv": _COPY,
    "cp": _COPY,
    "ln": _COPY,
    "install": "t|target-directory= T|no-target-directory d|directory m|mode= o|owner= g|group= S|suffix=",
    "rsync": "r|a|archive|recursive n|dry-run e|rsh= f|filter= exclude= include= exclude-from= files-from=",
    "tee": "a|append",
    "sed": _SED,
    "gsed": _SED,
    "perl": "e|E|expression= i|in-place? I= M? m?",
    "ruby": "e|expression= i|in-place? I= r=",
    **dict.fromkeys(("awk", "gawk"), "e|source|expression= f|file= i|include= F= v="),
    **dict.fromkeys(_COMPRESSORS, "c|stdout k|keep l|list t|test r|recursive S|suffix= T|threads="),
    "touch": "d|date= r|reference= t=",
    "mkdir": "m|mode=",
    "truncate": "s|size= r|reference=",
    "chmod": _OWNERSHIP,
    "chown": _OWNERSHIP,
    "chgrp": _OWNERSHIP,
    "chattr": _OWNERSHIP,
    "sort": "o|output= k= t= T= S=",
    "wget": "O|output-document|output= o= P|directory-prefix|directory= U= T= t= e=",
    "patch": "o|output= i|input= p|strip= d|directory= r= dry-run",
    "tar": "c|create x|extract f|file= C|directory= O|to-stdout",
    "unzip": "d|directory=",
    "sqlite3": "",
}


def follow(call: Call) -> str | None:
    arguments = call.arguments
    if call.program == "tar" and arguments and not arguments[0].startswith("-"):
        arguments = ["-" + arguments[0], *arguments[1:]]
    options = parse(arguments, _OPTIONS.get(call.program, ""), abbreviated=True)
    operands = options.operands
    if options.has("help", "version", "dry-run"):
        return None
    match call.program:
        case "apply_patch" | "applypatch":
            for path, loss in patches.paths(operands[0] if operands else call.stdin):
                call.write(path, loss=loss)
        case "mv" | "cp" | "ln" | "install" | "rsync" if not options.has("directory"):
            copy(call, options, moves=call.program == "mv")
        case "tee":
            for path in operands:
                content = (call.read(path) if options.has("append") else "") + call.stdin
                call.shell.budget.spend(len(content) // 100)
                call.write(path, content=content, loss=None if options.has("append") else "replaced")
            return call.stdin
        case "sed" | "gsed" | "perl" | "ruby" | "awk" | "gawk":
            if options.has("in-place") or "inplace" in options.every("include"):
                operands = [operand for operand in operands if operand]  # BSD's `-i ''`
                call.write(*operands[not options.has("expression", "file") :], loss="part")
        case program if program in _FORMATTERS:
            if options.has("in-place"):
                call.write(*operands, loss="part")
                call.write_below(*(path for path in operands if not placeholders.is_glob(path)))
        case "yq":
            operands = operands[operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]) :]
            if options.has("in-place"):
                call.write(*operands[len(operands) > 1 and not options.has("file") :], loss="part")
        case "sd":
            call.write(*operands[2:], loss="part")
        case "dd":
            call.write(*(operand[3:] for operand in operands if operand.startswith("of=")))
        case "chmod" | "chown" | "chgrp" | "chattr":
            mode_was_an_option = options.has("reference", "r", "w", "x", "i")
            mode = "".join(operands[:1]) if call.program == "chmod" and not mode_was_an_option else ""
            enables = mode.lstrip("ugoa") in ("+x", "+rx", "+rwx") or (mode.isdecimal() and mode[-3:-2] in ("5", "7"))
            for path in operands[not mode_was_an_option :]:
                call.write(path, tree=options.has("recursive"), content=call.read(path), enables=enables, loss=None)
        case "sort" | "wget":
            call.write(*(path for path in options.every("output") if path != "-"))
            call.write_below(*options.every("directory"))
        case "patch":
            call.change_folder(options.last("directory") or ".")
            call.write(
                *(options.every("output") or operands[:1] or patched(call, options.last("input") or "-")), loss="part"
            )
        case "tar" | "unzip":
            if options.has("create"):
                call.write(*(path for path in options.every("file") if path != "-"))
            elif options.has("extract") if call.program == "tar" else not options.has("l", "p", "t"):
                call.write_below(*options.every("directory"))
                if not options.has("directory"):
                    call.write(UNKNOWN)
        case "sqlite3":
            statements = ";".join(operands[1:] or [call.stdin]).lower().split(";")
            only_asks = all(each.strip().startswith(_QUERIES) for each in statements if each.strip())
            if not (only_asks or "-readonly" in arguments or "--readonly" in arguments):
                call.write(*(path for path in operands[:1] if path != ":memory:"), loss="unsure")
        case program if program in _COMPRESSORS and options.has("stdout", "keep", "list", "test"):
            pass
        case _:
            is_tree = options.has("recursive") or call.program in ("trash", "rimraf")
            call.write(*operands, tree=is_tree, loss=_LOSSES.get(call.program, "replaced"))
    return None


def patched(call: Call, source: str) -> list[str]:
    """The files that a unified diff changes. They are unknown unless the diff is at hand."""
    paths = patches.diff_paths(call.read(source))
    return paths or [UNKNOWN]


def copy(call: Call, options: Options, *, moves: bool) -> None:
    sources, folder = options.operands, options.last("target-directory")
    if folder is not None:
        target = folder
    elif len(sources) == 1 and call.program == "ln":
        target = "."
    elif len(sources) > 1:
        *sources, target = sources
    else:
        return
    if call.program == "rsync" and ":" in target.partition("/")[0]:
        return
    is_folder = (
        folder is not None or len(sources) > 1 or target.endswith("/") or os.path.basename(target) in (".", "..")
    )
    tree = moves or options.has("recursive")
    spares = options.has("no-clobber") or (call.program in ("ln", "git") and not options.has("force"))
    loss: Loss | None = None if spares else "replaced"
    for source in sources:
        content = call.read(source)
        name = "." if call.program == "rsync" and source.endswith("/") else os.path.basename(source.rstrip("/"))
        if name == "." and not options.has("delete"):  # Its content is added to what the target has.
            call.write_below(target)
            continue
        if not is_folder:
            call.write(target, tree=tree and options.has("no-target-directory"), content=content, loss=loss)
        if not options.has("no-target-directory"):
            call.write(f"{target}/{placeholders.vague(name)}", tree=tree, content=content, loss=loss)
        if moves:
            call.write(source, tree=True, loss=None)
            call.findings.move(source, f"{target}/{name}" if is_folder else target, call.folder)
