"""Reads a tool call's effects, resolving git aliases and wildcards. Hooks import this."""

import contextlib
import os
from collections.abc import Mapping

from mandatemarshal.actions import tools
from mandatemarshal.actions.effects import Effects
from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import project_lookup, writes


def effects_of(tool: str, arguments: Mapping[str, object], folder: str) -> Effects:
    """What a host's tool call, made in `folder`, would do."""

    def alias(where: str | None, word: str) -> str | None:
        """What git's settings make of a subcommand that the reader does not know."""
        from mandatemarshal.worktree.git import git

        with contextlib.suppress(Refusal, ValueError):
            project = project_lookup.around(where if where and os.path.isdir(where) else folder)
            return os.fsdecode(git(project, "config", "--get", f"alias.{word}", ok=(0, 1))).strip() or None
        return None

    return writes.expanded(tools.of_tool_call(tool, arguments, folder, alias), near=(folder, home.path()))
