"""The programs that run a command in another terminal or at another time: tmux, screen, zellij, `systemd-run`, `at`."""

from itertools import groupby

from mandatemarshal.actions.call import Call
from mandatemarshal.actions.options import parse

_TMUX_STARTS = {
    # The commands that start a program, each with its alias, and their options that take a value.
    "new-session new": "c= e= f= F= n= s= t= x= y=",
    "new-window neww": "c= e= F= n= t=",
    "split-window splitw": "c= e= F= l= p= t=",
    "respawn-pane respawnp respawn-window respawnw": "c= e= t=",
    "run-shell run": "c= d= t=",
    "display-popup popup": "b= c= d= e= h= s= S= t= T= w= x= y=",
    "pipe-pane pipep": "t=",
}
_KEYS = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "KPEnter": "\n", "Space": " ", "C-c": "\n", "C-u": "\n"}
_SCREEN = "S= c= e= h= p= s= t= T= X"
_SYSTEMD_RUN = (
    "u|unit= p|property= description= slice= E|setenv= working-directory= d|same-dir S|shell uid= gid= nice= "
    "M|machine= H|host= service-type= on-active= on-boot= on-startup= on-unit-active= on-unit-inactive= on-calendar= "
    "timer-property= path-property= socket-property= h|help"
)


def follow(call: Call) -> None:
    match call.program:
        case "tmux" | "byobu":
            _tmux(call)
        case "screen":
            _screen(call)
        case "zellij":
            options = parse(call.arguments, "cwd=")
            call.change_folder(options.last("cwd") or ".")
            call.start(options.operands[options.dashes :] if options.dashes is not None else [])
        case "systemd-run":
            _systemd_run(call)
        case _:
            call.interpret(call.read(parse(call.arguments, "f= q= t=").last("f") or "-"))


def _tmux(call: Call) -> None:
    options = parse(call.arguments, "c= f= L= S= T=", leading=True)
    call.interpret(options.last("c") or "")
    words = [part for word in options.operands for part in ([word[:-1], ";"] if word.endswith(";") else [word]) if part]
    for is_separator, command in groupby(words, lambda word: word == ";"):
        if not is_separator:
            name, *arguments = command
            _tmux_command(Call(call.shell, ["tmux"], call.folder, call.environment, ""), name, arguments)


def _tmux_command(call: Call, name: str, arguments: list[str]) -> None:
    """Follow one tmux command, which may be named by any unambiguous start of its name."""
    if name.startswith("send") and "send-keys".startswith(name):
        _type(call, "".join(_KEYS.get(key, key) for key in parse(arguments, "t= N= c=", leading=True).operands))
        return
    for names, described in _TMUX_STARTS.items():
        if name in names.split() or ("-" in name and any(each.startswith(name) for each in names.split())):
            options = parse(arguments, described, leading=True)
            call.change_folder(options.last("d" if "popup" in names else "c") or ".")
            if len(options.operands) == 1:
                call.interpret(options.operands[0])
            else:
                call.start(options.operands)
            return


def _screen(call: Call) -> None:
    arguments = call.arguments
    if "-Logfile" in arguments:  # Its one long option has a single dash.
        at = arguments.index("-Logfile")
        arguments = arguments[:at] + arguments[at + 2 :]
    options = parse(arguments, _SCREEN, leading=True)
    if not options.has("X"):
        call.start(options.operands)
    elif options.operands[:1] == ["stuff"]:
        _type(call, "".join(options.operands[1:]).replace("^M", "\n").replace("\\n", "\n").replace("\\r", "\n"))
    elif options.operands[:1] in (["screen"], ["exec"]):
        call.folder = None
        call.start(options.operands[1:])


def _type(call: Call, keys: str) -> None:
    """Follow text that is typed into a shell that is already running, in a folder that we cannot know."""
    call.folder = None
    call.interpret(keys)


def _systemd_run(call: Call) -> None:
    options = parse(call.arguments, _SYSTEMD_RUN, leading=True)
    if options.has("help", "version"):
        return
    if folder := options.last("working-directory"):
        call.change_folder(folder)
    elif not options.has("same-dir", "scope", "shell"):
        call.folder = None
    call.environment = call.environment | dict(each.partition("=")[::2] for each in options.every("setenv"))
    call.start(options.operands)
