"""Programs whose subcommand alone says what they do: publish, release, or take a repository's hooks away."""

from collections.abc import Mapping

from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import Action
from mandatemarshal.actions.options import Options, parse
from mandatemarshal.actions.placeholders import plain

_PUBLISH = {
    **dict.fromkeys(("uv", "poetry", "pdm", "hatch", "rye", "flit", "bun", "deno", "jsr"), ("publish",)),
    **dict.fromkeys(("npm", "pnpm"), ("publish", "unpublish", "deprecate", "dist-tag add", "dist-tag rm")),
    **dict.fromkeys(("vsce", "ovsx", "lerna", "changeset"), ("publish",)),
    **dict.fromkeys(("docker", "podman", "buildah"), ("push", "image push", "manifest push", "compose push")),
    **dict.fromkeys(("dart", "flutter"), ("pub publish",)),
    "yarn": ("publish", "npm publish"),
    "docker-compose": ("push",),
    "twine": ("upload",),
    "maturin": ("publish", "upload"),
    "cargo": ("publish", "yank"),
    "gem": ("push", "yank"),
    "helm": ("push",),
    "dotnet": ("nuget push",),
    "nuget": ("push",),
    "pod": ("trunk push",),
    "mix": ("hex.publish",),
}
_SUBCOMMANDS: dict[str, Mapping[str, tuple[str, ...]]] = {
    "publish": _PUBLISH,
    "release": {
        "goreleaser": ("", "release"),
        "semantic-release": ("", "publish", "version"),
        "release-it": ("", "major", "minor", "patch"),
    },
    "skip-hooks": dict.fromkeys(("pre-commit", "lefthook", "husky"), ("uninstall",)),
}
_GOALS = {
    # Build tools take several, in any order.
    **dict.fromkeys(("mvn", "mvnw"), ("deploy", "deploy-file", "perform")),
    **dict.fromkeys(("gradle", "gradlew"), ("publish", "publishPlugins", "publishToSonatype", "publishToMavenCentral")),
    "setup.py": ("upload",),
}
_OPTIONS = (
    "h|help C|directory|dir|cwd= prefix= project= workspace= F|filter= registry= loglevel= config= context= "
    "H|host= color= tag= access= otp= skip= Z="
)
_OWN_OPTIONS = {
    **dict.fromkeys(("dart", "flutter"), "n|dry-run"),
    **dict.fromkeys(("semantic-release", "nx"), "d|dryRun|dry-run"),
    **dict.fromkeys(("gradle", "gradlew"), "m|dry-run x|exclude-task= p|project-dir= D= P="),
    # Read as clusters, `-pl` and `-rf` end in a letter that takes the value.
    **dict.fromkeys(("mvn", "mvnw"), "l|projects= f|resume-from= P|activate-profiles= D|define="),
    "npm": "w=",
    "cargo": "n|dry-run x|execute p|package=",
    "release-it": "d|release-version|changelog|dry-run",
    "mkdocs": "b|remote-branch|branch= m|message=",
    "gh-pages": "b|branch= m|message= d|dist= n|no-push V|version",
}
_LOCAL_STEPS = ("version", "changes", "changelog", "plan", "plan:check", "replace", "hook", "commit", "tag", "config")


def follow(call: Call) -> None:
    program = call.program
    options = parse(call.arguments, f"{_OPTIONS} {_OWN_OPTIONS.get(program, '')}")
    is_dry = options.is_on("dry-run") or options.has("noop", "snapshot", "print")
    is_dry |= "publish" in ",".join(options.every("skip"))
    if is_dry or options.has("help") or (options.has("version") and not options.operands):
        return
    for folder in options.every("cwd"):
        call.change_folder(folder)
    words = [word for word in options.operands if not word.startswith("+")]  # cargo +nightly
    if program == "yarn" and words[:1] in (["workspace"], ["workspaces"]):
        words = words[2:]
    for kind, table in _SUBCOMMANDS.items():
        for subcommand in table.get(program, ()):
            if words[: subcommand.count(" ") + 1] == subcommand.split():
                call.act(kind, f"{program} {subcommand}".strip())
    for kind in _of_release(program, words, options):
        call.act(kind, f"{program} {words[0]}")
    if (program == "gh-pages" or (program, *words[:1]) == ("mkdocs", "gh-deploy")) and not options.has("no-push"):
        via = "mkdocs gh-deploy" if program == "mkdocs" else program
        call.findings.act(Action("push", call.folder, via, head=plain(options.last("branch") or "gh-pages")))
    if goal := next((word for word in words if _is_goal(program, word.rpartition(":")[2])), None):
        call.act("publish", f"{program} {goal}")
    if program == "docker" and {"build", "bake"} & set(words[:2]) and options.is_on("push"):
        call.act("publish", "docker build --push")
    if program in ("npm", "pnpm") and words[:1] == ["version"] and words[1:] and not options.has("no-git-tag-version"):
        call.act("commit", f"{program} version")
        call.act("tag", f"{program} version")
        call.findings.move_refs(f"{program} version")


def _of_release(program: str, words: list[str], options: Options) -> list[str]:
    """The actions of a release tool that takes several steps, each of which can be left out or run alone."""
    step = "".join(words[1:2])
    match program, "".join(words[:1]):
        case "lerna", "version" if not options.has("no-push", "no-git-tag-version", "amend"):
            return ["push", "release"] if options.has("create-release") else ["push"]
        case "cargo", "release" if options.has("execute"):
            kinds = [kind for kind in ("publish", "push") if not options.has(f"no-{kind}")]
        case "nx", "release":
            kinds = [] if options.has("skip-publish") else ["publish"]
        case _:
            return []
    return [step] if step in kinds else [] if step in _LOCAL_STEPS else ["release", *kinds]


def _is_goal(program: str, name: str) -> bool:
    """Whether a build tool's goal publishes. Gradle makes one for each pair of a publication and a repository."""
    is_made = program.startswith("gradle") and name.startswith("publish") and name.endswith("Repository")
    return is_made or name in _GOALS.get(program, ())
