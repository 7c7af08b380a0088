"""Which module reads which program. A module, with its tables, is loaded only when one of its programs appears."""

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.options import parse

_READERS = {
    "git": "git hub",
    "forges": "gh glab",
    "forge_api": "curl",
    "stacks": "gt graphite git-town jj",
    "terminals": "tmux byobu screen zellij systemd-run at batch",
    "output": "echo printf cat pwd which mktemp dirname basename realpath true :",
    "files": "rm rmdir unlink shred trash mv cp install ln rsync tee sed gsed perl touch mkdir truncate dd chmod chown "
    "chgrp chattr sort tar unzip wget patch sqlite3 sponge apply_patch applypatch ruby awk gawk gzip gunzip bzip2 xz "
    "prettier eslint gofmt shfmt clang-format yq sd rimraf",
    "wrappers": "sh bash zsh dash ksh ash fish su script env sudo doas timeout gtimeout nohup exec command time nice "
    "ionice stdbuf setsid flock chronic unbuffer caffeinate busybox noglob strace taskset xvfb-run watch xargs "
    "parallel find ssh-agent sshpass proxychains proxychains4 torsocks retry cross-env corepack nix nix-shell "
    "rtk xcrun arch gtime genv gnice gnohup gstdbuf chrt prlimit numactl unshare runuser sg pkexec sandbox-exec "
    "systemd-inhibit dbus-run-session rlwrap faketime ltrace hyperfine entr watchexec",
    "runners": "uv uvx pipx poetry pipenv pdm hatch rye pixi conda mamba micromamba npx pnpx bunx npm pnpm yarn bun "
    "bundle mise direnv dotenv op doppler aws-vault asdf devbox python py",
    "publishers": "twine flit maturin cargo gem docker podman buildah helm mvn mvnw gradle gradlew dotnet nuget dart "
    "flutter pod mix deno jsr vsce ovsx lerna changeset semantic-release release-it goreleaser pre-commit lefthook "
    "husky docker-compose setup.py mkdocs gh-pages nx",
}
_SEARCH = (
    "l|L|files-without-match|name-only|files-with-matches e|f|regexp|file= g|glob= t|type= m= A= B= C= include= "
    "exclude= exclude-dir="
)
_MODULES = {program: module for module, names in _READERS.items() for program in names.split()}


def follow(call: Call) -> str:
    """Note what the program would do, and give its output."""
    if "/" in call.path and (script := call.read(call.path)).startswith("#!"):  # Written earlier in the same line.
        return call.interpret(script, call.arguments) if "sh" in script.partition("\n")[0] else UNKNOWN
    if call.program == UNKNOWN and _MODULES.get("".join(call.arguments[:1]), "files") != "files":
        return call.start(call.arguments)  # `$SUDO git push`, but not `$DOCKER rm web`.
    if call.program.startswith("git-") and call.program not in _MODULES:
        call.program, call.arguments = "git", [call.program.removeprefix("git-"), *call.arguments]
    call.program = call.program.lower().removesuffix(".exe")  # `GIT` is git on a Mac's file system.
    if call.program.startswith("python"):
        call.program = call.program.rstrip("0123456789.")
    if call.program in ("grep", "egrep", "rg"):  # Too common to load a module for.
        return files_found(call.arguments)
    if call.program not in _MODULES:
        return UNKNOWN
    output = __import__(f"{__package__}.{_MODULES[call.program]}", fromlist=["follow"]).follow(call)
    return output if isinstance(output, str) else UNKNOWN


def files_found(arguments: list[str]) -> str:
    """The output of a search, if it lists files."""
    options = parse(arguments, _SEARCH)
    if not options.has("files-with-matches"):
        return UNKNOWN
    return placeholders.below(options.operands[not options.has("file") :])
