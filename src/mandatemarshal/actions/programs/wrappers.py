"""Programs that start another program, or hand a script to a shell."""

from itertools import dropwhile, takewhile

from mandatemarshal.actions import placeholders
from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.options import parse

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_OPTIONS = {
    "env": "u|unset= C|chdir= S|split-string= P=",
    "sudo": "u|user= g|group= D|chdir= C= h|host= p|prompt= R= T= U= r= t= l|list",
    "doas": "u= C=",
    "timeout": "s|signal= k|kill-after=",
    "gtimeout": "s|signal= k|kill-after=",
    "exec": "a=",
    "time": "f|format= o|output=",
    "nice": "n|adjustment=",
    "ionice": "c|class= n|classdata=",
    "stdbuf": "i|input= o|output= e|error=",
    "flock": "w|wait|timeout= E|conflict-exit-code=",
    "caffeinate": "t= w=",
    "strace": "e= o= p= s= E= P=",
    "xvfb-run": "n|server-num= s|server-args= f|auth-file= e|error-file=",
    "ssh-agent": "a= t=",
    "sshpass": "p= f= d= P=",
    "retry": "t|times= d|delay=",
    "watch": "n|interval= x|exec",
    "gtime": "f|format= o|output=",
    "genv": "u|unset= C|chdir= S|split-string=",
    "gnice": "n|adjustment=",
    "gstdbuf": "i|input= o|output= e|error=",
    "prlimit": "p|pid= o|output=",
    "numactl": "N|cpunodebind= m|membind= C|physcpubind= i|interleave=",
    "unshare": "w|wd|chdir= R|root= S|setuid= G|setgid=",
    "pkexec": "user=",
    "sandbox-exec": "f= n= p= D=",
    "systemd-inhibit": "what= who= why= mode=",
    "dbus-run-session": "config-file= dbus-daemon=",
    "rlwrap": "C= f= H= S= P=",
    "ltrace": "e= o= p= s=",
    "watchexec": "w|watch= e|exts= i|ignore= f|filter= workdir|chdir=",
}
_OWN_OPERAND = ("timeout", "gtimeout", "flock", "taskset", "chrt", "faketime")
_XARGS = "I= J= i|replace? a|arg-file= d|delimiter= 0|null E= L= n|max-args= P|max-procs= s|max-chars= j|jobs="
_HYPERFINE = "p|prepare|s|setup|c|cleanup|script= w|warmup= r|runs= n|command-name= export-json="
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def follow(call: Call) -> str | None:
    if call.program in _SHELLS:
        return _shell(call)
    if call.program in ("su", "runuser", "sg", "script", "nix-shell"):
        return _given_a_script(call)
    if call.program == "rtk":
        return _rtk(call)
    if call.program in ("xcrun", "arch"):
        return _apple_prefix(call)
    if call.program == "hyperfine":
        options = parse(call.arguments, _HYPERFINE)
        return "".join(map(call.interpret, options.operands + options.every("script")))
    if call.program == "nix":
        return call.start(list(dropwhile(lambda word: word not in ("-c", "--command"), call.arguments))[1:])
    if call.program in ("xargs", "parallel"):
        return _xargs(call)
    if call.program == "find":
        return _find(call)
    options = parse(call.arguments, _OPTIONS.get(call.program, ""), leading=True)
    if options.has("help", "version", "list") or (call.program == "command" and options.has("v", "V")):
        return None
    argv = options.operands[call.program in _OWN_OPERAND :]
    for folder in options.every("chdir"):
        call.change_folder(folder)
    if call.program in ("env", "genv", "sudo", "cross-env"):
        unset = options.every("unset")
        call.environment = {name: value for name, value in call.environment.items() if name not in unset}
        if call.program == "env" and options.has("i", "ignore-environment"):
            call.environment = {}
        argv = _assign(call, argv)
    if split := options.last("split-string"):
        return call.interpret(f'{split} "$@"', argv)
    if call.program in ("watch", "watchexec") and not options.has("exec"):
        return call.interpret(" ".join(argv))
    if call.program == "flock" and argv[:1] in (["-c"], ["--command"]):
        return call.interpret("".join(argv[1:2]))
    return call.start(argv)


def _given_a_script(call: Call) -> str:
    """Follow a program that takes a script after `-c`, or a command after a user, a group or a log file."""
    options = parse(call.arguments, "c|run|command= u|user= t= F", leading=call.program == "script")
    if script := parse(call.arguments, "c|run|command=").last("command"):
        return call.interpret(script)
    if call.program == "sg":
        return call.interpret(" ".join(options.operands[1:]))
    if call.program == "script":  # As on a Mac: `script -q /dev/null git push`.
        return call.start(options.operands[1:])
    return call.start(options.operands if options.has("user") else [])


def _rtk(call: Call) -> str:
    """Follow `rtk`, which runs the program named after it. A few of its own subcommands run any command."""
    name, *rest = parse(call.arguments, "", leading=True).operands or [""]
    if name == "proxy" and len(rest) > 1:
        return call.start(parse(rest, "", leading=True).operands)
    if name in ("proxy", "err", "test", "summary", "run"):
        call.interpret(" ".join(parse(rest, "", leading=True).operands))
    elif name:
        call.start([name, *rest])
    return UNKNOWN


def _apple_prefix(call: Call) -> str | None:
    """Follow `xcrun` or `arch`, whose long options may have a single dash."""
    words = iter(call.arguments)
    for word in words:
        if not word.startswith("-"):
            return call.start([word, *words])
        if word.lstrip("-") in ("f", "find", "h", "help"):
            break
        if word.lstrip("-") in ("sdk", "toolchain", "arch", "d", "e"):
            next(words, None)
    return None


def _assign(call: Call, argv: list[str]) -> list[str]:
    for index, word in enumerate(argv):
        name, equals, value = word.partition("=")
        if equals:
            call.environment[name] = value
        elif word != "-":
            return argv[index:]
    return []


def _shell(call: Call) -> str | None:
    arguments = ["-o" if word in ("+o", "+O") else word for word in call.arguments]
    options = parse(arguments, "o= O= rcfile= init-file= c|command", leading=True)
    if options.has("n", "help", "version"):
        return None
    if options.has("command"):
        return call.interpret("".join(options.operands[:1]), options.operands[2:])
    if options.operands and options.operands[0] != "-" and not options.has("s"):
        return call.interpret(call.read(options.operands[0]), options.operands[1:])
    script, call.stdin = call.stdin, UNKNOWN
    return call.interpret(script, options.operands)


def _xargs(call: Call) -> str:
    options = parse(call.arguments, _XARGS, leading=True)
    argv, text = options.operands, placeholders.without_files(call.stdin)
    if options.has("arg-file", "delimiter", "null") or any(quote in text for quote in "'\"\\"):
        text = text if placeholders.is_listing(text) else UNKNOWN
    call.stdin = UNKNOWN
    if call.program == "parallel":
        if ":::" in argv:
            argv, text = argv[: argv.index(":::")], "\n".join(argv[argv.index(":::") + 1 :])
        template = " ".join(argv if any("{}" in word for word in argv) else [*argv, "{}"])
        for line in text.splitlines():
            call.shell.budget.spend(template.count("{}") * len(line))
            call.interpret(template.replace("{}", line))
    elif options.has("I", "J", "replace"):
        for line in text.splitlines():
            _start_with(call, argv, options.last("I", "J", "replace") or "{}", line)
    elif argv:
        call.start(argv + text.split())
    return UNKNOWN


def _start_with(call: Call, argv: list[str], placeholder: str, value: str) -> None:
    call.shell.budget.spend(sum(word.count(placeholder) for word in argv) * len(value))
    call.start([word.replace(placeholder, value) for word in argv])


def _find(call: Call) -> str:
    """Follow `find`. Its results are a glob where its tests fit one, else something below where it starts."""
    words = iter(word for word in call.arguments if word not in ("-H", "-L", "-P"))
    roots, tests, commands = [], list[str](), []
    for word in words:
        if word in _FIND_ACTIONS:
            commands.append(list(takewhile(lambda word: word not in (";", "+"), words)))
        elif word == "-delete":
            commands.append(["rm", "{}"])
        elif word == "-type":
            next(words, None)
        elif tests or commands or word.startswith(("-", "(", "!")):
            tests += [] if word in ("-print", "-print0", "-depth") else [word]
        else:
            roots.append(word)
    if not tests or (len(tests) == 2 and tests[0] == "-name"):
        below = f"{placeholders.STAR * 2}/{placeholders.wild(tests[1]) if tests else placeholders.STAR}"
    elif len(tests) == 2 and tests[0] == "-iname" and "[" not in tests[1]:
        any_case = "".join(f"[{each.lower()}{each.upper()}]" if each.isalpha() else each for each in tests[1])
        below = f"{placeholders.STAR * 2}/{placeholders.wild(any_case)}"
    else:
        below = UNKNOWN
    found = [f"{root}/{below}" for root in roots or ["."]]
    for argv in commands:
        for path in found:
            _start_with(call, argv, "{}", path)
    return "\n".join(found)
