"""What a command line, or any tool call of Codex or Claude Code, would do. Nothing is run (M5)."""

import os
from collections.abc import Mapping

from mandatemarshal.actions.effects import Aliases, Effects
from mandatemarshal.actions.findings import Findings, at_home, folder_at
from mandatemarshal.actions.limits import MAX_CHARACTERS, ParseBudget, Unreadable
from mandatemarshal.actions.placeholders import unmarked
from mandatemarshal.base.host_specs import SPECS

_SHELL_WORDS = ("bash", "shell", "terminal", "command", "cmd", "exec", "process", "run", "monitor")
_COMMAND_FIELDS = ("command", "cmd")
_FOLDER_FIELDS = ("workdir", "cwd", "working_directory", "directory", "dir_path")
_EDIT_TOOLS = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_HOMES = ("MANDATEMARSHAL_HOME", *(spec.folder_variable for spec in SPECS.values()))
_PROJECTS = [name for spec in SPECS.values() for name in spec.project_variables]
_INHERITED = (*_HOMES, *_PROJECTS, "HOME", "TMPDIR", "XDG_CONFIG_HOME")
"""The places that an agent's shell and our process agree on. Any other variable is unknown until the line sets it."""


def of_command(line: str, folder: str, aliases: Aliases | None = None) -> Effects:
    """What a shell line would do. `aliases` is asked only about a git subcommand that is not known here."""
    return _of_script(line, os.path.abspath(folder), aliases)


def of_tool_call(tool: str, arguments: Mapping[str, object], folder: str, aliases: Aliases | None = None) -> Effects:
    folder = os.path.abspath(folder)
    if (line := command_line(tool, arguments)) is None:
        return Effects(unreadable="its command is not text")
    if line:
        given = next((_text(arguments, name) for name in _FOLDER_FIELDS if name in arguments), "")
        return _of_script(line, folder_at(at_home(given), folder), aliases)
    findings = Findings()
    if tool in _EDIT_TOOLS:
        findings.write(
            at_home(_text(arguments, _EDIT_TOOLS[tool])), folder, loss="replaced" if tool == "Write" else "part"
        )
    elif tool == "apply_patch":
        from mandatemarshal.actions import patches

        for path, loss in patches.paths("\n".join(_text(arguments, name) for name in arguments)):
            findings.write(path, folder, loss=loss)
    else:
        from mandatemarshal.actions import mcp_tools

        mcp_tools.follow(findings, tool, arguments, folder)
    return findings.effects()


def command_line(tool: str, arguments: Mapping[str, object]) -> str | None:
    """The shell line that a tool is given: empty if it has none, None if a shell's is not text.

    Every editor and server has its own name for its shell, so any name with one of `_SHELL_WORDS` in it will do.
    """
    name = tool.rpartition("__")[2].lower()
    if not any(word in name for word in _SHELL_WORDS):
        return ""
    command = next((arguments[field] for field in _COMMAND_FIELDS if arguments.get(field)), "")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return command if isinstance(command, str) else None


def _text(arguments: Mapping[str, object], name: str) -> str:
    value = arguments.get(name)
    return unmarked(value) if isinstance(value, str) else ""


def _of_script(script: str, folder: str | None, aliases: Aliases | None) -> Effects:
    from mandatemarshal.actions.shell.interpreter import Shell
    from mandatemarshal.actions.shell.scope import Scope

    if len(script) > MAX_CHARACTERS:
        return Effects(unreadable=f"it is longer than {MAX_CHARACTERS:,} characters")
    shell = Shell(ParseBudget(len(script)), aliases)
    scope = Scope(folder, {name: os.environ[name] for name in _INHERITED if name in os.environ})
    scope.variables |= {name: [] for name in _HOMES if name not in os.environ}  # So `${CODEX_HOME:-~/.codex}` is known.
    try:
        shell.interpret(unmarked(script), scope)
    except Unreadable as limit:
        return shell.findings.effects(str(limit))
    return shell.findings.effects()
