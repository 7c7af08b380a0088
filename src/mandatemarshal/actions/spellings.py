"""Whether a command is the one that a rule or a packet names: as written, or in another spelling."""

from collections.abc import Sequence

from mandatemarshal.actions.effects import UNKNOWN

_INTERPRETERS = ("sh", "bash", "zsh", "dash", "ksh", "source", "python", "node", "ruby", "perl")
_SPELLINGS = {
    # Commands whose options may be clustered and come in any order, described as for `options.parse`.
    "rm": "r|R|recursive f|force",
    "chmod": "R|recursive",
    "chown": "R|recursive",
    "rsync": "n|dry-run e|rsh= f|filter=",
    "git push": "f|force d|delete n|dry-run u|set-upstream o|push-option=",
    "git commit": "a|all n|no-verify m|message= F|file= S|gpg-sign? u|untracked-files? dry-run",
    "git add": "A|all f|force u|update n|dry-run",
    "git clean": "f|force n|dry-run e|exclude=",
    "git rm": "f|force n|dry-run",
    "git branch": "d|delete f|force",
    "git tag": "d|delete f|force m|message=",
    "docker compose": "v|volumes f|file= p|project-name=",
    "docker-compose": "v|volumes f|file= p|project-name=",
    **dict.fromkeys(("kubectl apply", "kubectl delete"), "n|namespace= f|filename= A|all-namespaces dry-run"),
    **dict.fromkeys(("npm install", "npm publish"), "g|global dry-run"),
    "pip install": "U|upgrade e|editable= r|requirement= dry-run",
    "cargo publish": "n|dry-run p|package= F|features=",
}
_SUBCOMMANDS = {
    # The subcommands that are told from an option's value or an operand. Any other word may stand anywhere.
    "git": "add am apply bisect blame branch checkout cherry-pick clean clone commit config diff fetch filter-branch "
    "filter-repo gc grep init log merge mv notes prune pull push rebase reflog remote reset restore revert rm show "
    "stash status submodule switch tag update-ref worktree",
    **dict.fromkeys(
        ("gh", "glab"),
        "api auth gist issue mr pr release repo run secret workflow approve checkout close comment create delete edit "
        "merge ready reopen review upload",
    ),
    **dict.fromkeys(("docker", "podman"), "build compose down exec kill login prune pull push rm rmi run stop up"),
    "kubectl": "apply create delete drain edit exec patch replace rollout scale",
    "helm": "delete install push rollback uninstall upgrade",
    "cargo": "add build clean install publish remove run test update yank",
    "npm": "ci install link publish uninstall update version",
    "pip": "download install uninstall",
    "terraform": "apply destroy import init plan",
}
_GROUPS = {
    # The subcommands that have subcommands of their own.
    **dict.fromkeys(("gh", "glab"), "auth gist issue label mr pr release repo run secret stack workflow"),
    **dict.fromkeys(("docker", "podman"), "builder buildx compose container image manifest network system volume"),
    "helm": "plugin repo dependency",
    "npm": "run run-script",
}
_SWITCHES = ("--no-pager", "-P", "-p", "--paginate", "--bare", "--no-optional-locks", "--literal-pathspecs")
"""Git's options that are known to take no value. Any other option before a subcommand may take one."""


def matches(words: Sequence[str], argv: Sequence[str]) -> bool:
    """Whether `argv` runs the program `words[0]`, with the other words among its arguments in that order.

    A program's folder is ignored, and `--name=value` is the same as `--name value`. A subcommand that we know must be
    given as one, and not for its help: `git log --grep stash` and `git stash --help` are not `git stash`.
    """
    if not words or not argv or words[0].rpartition("/")[2] != argv[0].rpartition("/")[2]:
        return False
    arguments = iter(_apart(argv[1:]))
    return all(word in arguments for word in _apart(words[1:])) and _has_subcommand(words, argv)


def _has_subcommand(words: Sequence[str], argv: Sequence[str]) -> bool:
    program = argv[0].rpartition("/")[2]
    known, groups = _SUBCOMMANDS.get(program, "").split(), _GROUPS.get(program, "").split()
    wanted = [word for word in words[1 : 3 if "".join(words[1:2]) in groups else 2] if word in known]
    if not wanted:
        return True
    possible, may_be_a_value = [], False
    rest = iter(argv[1:])
    for word in rest:
        if word.startswith("-"):
            may_be_a_value = "=" not in word and not (program == "git" and word in _SWITCHES)
            continue
        possible.append(word)
        if not (may_be_a_value or word in groups or word.startswith("+") or UNKNOWN in word):
            break
        may_be_a_value = False
    asks_for_help = next(rest, "") == "--help" and "--help" not in words
    return set(wanted) <= set(possible) and not asks_for_help


def is_among(words: Sequence[str], commands: Sequence[Sequence[str]]) -> bool:
    """Whether any of these amounts to `words`. Nearly all are told apart by their program alone."""
    programs, renamed = ("".join(words[:1]).rpartition("/")[2], _usual(words)[0]), (*_INTERPRETERS, ".", "pip3")
    return any(amounts_to(words, argv) for argv in commands if argv[0] in programs or argv[0].startswith(renamed))


def amounts_to(words: Sequence[str], argv: Sequence[str]) -> bool:
    """Whether `argv` is `words` in any spelling, and no dry run. It errs towards yes, so it must never vouch."""
    wanted, given = _usual(words), _usual(argv)
    if wanted[:1] != given[:1]:
        return matches(words, argv)
    if not (described := _SPELLINGS.get(" ".join(wanted[:2])) or _SPELLINGS.get("".join(wanted[:1]))):
        return matches(words, argv) or matches(wanted, given)
    (asked, named), (options, operands) = _sorted_out(wanted, described), _sorted_out(given, described)
    if "dry-run" in options and "dry-run" not in asked and "dry-run" in described:
        return False
    if "help" in options and "help" not in asked:
        return matches(words, argv)
    return matches(words, argv) or (asked <= options and matches(named, operands))


def _usual(argv: Sequence[str]) -> Sequence[str]:
    """A command in its usual spelling: a script in place of its interpreter, `pip` for `pip3`, `install` for `i`."""
    program, *rest = argv or [""]
    program = program.rpartition("/")[2]
    if program.rstrip("0123456789.") in _INTERPRETERS or program == ".":
        start = next((at for at, word in enumerate(rest) if word[:1] != "-" or word[1:].strip("euvxl")), len(rest))
        if rest[start:] and not rest[start].startswith("-"):
            program, rest = rest[start].rpartition("/")[2], rest[start + 1 :]
    if program in ("npm", "pnpm", "bun") and rest[:1] == ["i"]:
        rest[0] = "install"
    return ["pip" if program.partition(".")[0] == "pip3" else program, *rest]


def _sorted_out(argv: Sequence[str], described: str) -> tuple[set[str], list[str]]:
    """A command's options, each by name and again with any value, and its other words."""
    from mandatemarshal.actions.options import parse

    parsed = parse(argv[1:], f"{described} C= c=" if argv[0] == "git" else described)
    options = {spelled for name, value in parsed.given for spelled in (name, f"{name}={value}" if value else name)}
    if not parsed.is_on("dry-run") or parsed.last("dry-run") in ("none", UNKNOWN):
        options.discard("dry-run")
    operands = parsed.operands
    if argv[0] == "git" and operands[:1] == ["push"]:
        operands = [word.removeprefix("+") for word in operands]
        options |= {"force"} if "force-with-lease" in options or operands != parsed.operands else set()
    return options, [argv[0], *operands]


def _apart(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in (word.split("=", 1) if word.startswith("-") else (word,))]
