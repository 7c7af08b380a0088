"""Package and environment managers that run a program for you. Many of them also publish."""

from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.options import parse
from mandatemarshal.actions.programs import publishers

_UV = (
    "directory= project= p|python= w|with= with-editable= with-requirements= from= package= extra= group= only-group= "
    "no-group= env-file= index= default-index= i|index-url= extra-index-url= cache-dir= config-file= color="
)
_NODE = "p|package= c|call= w|workspace= F|filter= prefix= C|dir|cwd|directory= registry= loglevel="
_CONDA = "n|name= p|prefix= cwd|directory="
_RUNNERS = {
    # Its options, and the subcommands after which the program is named.
    "uv": (_UV, ("run", "tool run")),
    "uvx": (_UV, ("",)),
    "pipx": ("spec= python= pip-args= index-url=", ("run",)),
    "poetry": ("C|directory= P|project=", ("run",)),
    "pipenv": ("python=", ("run",)),
    "pdm": ("p|project= venv=", ("run",)),
    "hatch": ("e|env= p|project=", ("run",)),
    "rye": ("pyproject=", ("run",)),
    "pixi": ("e|environment= manifest-path= s|spec=", ("run", "exec")),
    "conda": (_CONDA, ("run",)),
    "mamba": (_CONDA, ("run",)),
    "micromamba": (_CONDA, ("run",)),
    "npx": (_NODE, ("",)),
    "pnpx": (_NODE, ("",)),
    "bunx": (_NODE, ("",)),
    "npm": (_NODE, ("exec", "x")),
    "pnpm": ("package= F|filter= C|dir|directory=", ("exec", "dlx")),
    "yarn": (_NODE, ("exec", "dlx")),
    "bun": (_NODE, ("x",)),
    "bundle": ("gemfile=", ("exec",)),
    "direnv": ("", ("exec",)),
    "dotenv": ("e= f|file= v=", ("run", "")),
    "mise": ("C|cd|directory= c|command|call=", ("exec", "x")),
    "op": ("env-file=", ("run",)),
    "doppler": ("p|project= c|config= command|call=", ("run",)),
    "aws-vault": ("d|duration= region=", ("exec",)),
    "asdf": ("", ("exec",)),
    "devbox": ("c|config= e|env=", ("run",)),
}
_NODE_PROGRAMS = (
    "lerna",
    "changeset",
    "semantic-release",
    "release-it",
    "vsce",
    "ovsx",
    "jsr",
    "nx",
    "gh-pages",
    "prettier",
    "eslint",
    "rimraf",
)
"""Some package managers run an installed program by its name alone."""
_PYTHON_DESTROYS = ("rmtree(", "os.remove(", "unlink(")
"""What shows that a script given on the command line may remove a file."""


def follow(call: Call) -> str | None:
    if call.program in ("python", "py"):
        return _python(call)
    described, subcommands = _RUNNERS[call.program]
    for subcommand in subcommands:
        options = parse(call.arguments, described, leading=True)
        for word in subcommand.split():
            if options.operands[:1] != [word]:
                break
            given, options = options.given, parse(options.operands[1:], described, leading=True)
            options.given += given
        else:
            if options.has("help", "h"):
                return None
            for folder in options.every("directory"):
                call.change_folder(folder)
            script = options.last("call")
            return call.interpret(script) if script else call.start(_command(call.program, options.operands))
    operands = parse(call.arguments, described, leading=True).operands
    if call.program in ("pnpm", "yarn", "bun") and "".join(operands[:1]) in _NODE_PROGRAMS:
        return call.start(operands)
    publishers.follow(call)
    return None


def _command(runner: str, operands: list[str]) -> list[str]:
    if runner in ("mise", "aws-vault") and "--" in operands:
        return operands[operands.index("--") + 1 :]
    if runner in ("direnv", "aws-vault"):
        return operands[1:]
    if not operands:
        return []
    program, *arguments = operands
    if program.startswith("@changesets/cli"):
        return ["changeset", *arguments]
    unpinned = program[:1] + program[1:].partition("@")[0].partition("==")[0]
    return [unpinned, *arguments[runner == "npm" and arguments[:1] == ["--"] :]]


def _python(call: Call) -> str:
    words = iter(call.arguments)
    for word in words:
        flags, is_module, module = word.partition("m")
        if word in ("-W", "-X"):
            next(words, None)
        elif is_module and flags.rstrip("BEIOPSbdqsuv") == "-":
            name = module or next(words, "")
            return call.start([name.removesuffix(".__main__").replace("pre_commit", "pre-commit"), *words])
        elif word.rpartition("/")[2] == "setup.py":
            return call.start([word, *words])
        elif word in ("-c", "-") or not word.startswith("-"):
            script = {"-c": next(words, ""), "-": call.stdin}.get(word, "")
            if any(function in script for function in _PYTHON_DESTROYS):
                call.findings.risk_anything()
            break
    return UNKNOWN
