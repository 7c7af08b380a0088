"""Which of a project's git settings an observation runs under (R1, R2).

Those that decide what git records are copied. Those that only let it skip looking, or that name a program, are not.
"""

import os
import re
import sys

from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project
from mandatemarshal.worktree.store import Store

RECORDING = {
    "core.attributesfile",
    "core.autocrlf",
    "core.checkroundtripencoding",
    "core.eol",
    "core.excludesfile",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.symlinks",
}
_LFS = r"(?:\S*/)?git[- ]lfs ((?:filter-process|clean|smudge)(?: --skip)?(?: --)?(?: %f)?)"


def read(project: Project) -> dict[str, str]:
    """The last value of every git setting that applies to a project."""
    items = (item.partition("\n") for item in git.split(git.git(project, "config", "--list", "-z")))
    return {key: value if has_value else "true" for key, has_value, value in items}


def recording(store: Store) -> dict[str, str]:
    """The settings under which to read or write the project's files, with its filters confined."""
    settings = {"lfs.storage": f"{store.folder}/lfs"}
    for key, value in read(store.project).items():
        if key in RECORDING or (key.startswith("filter.") and key.endswith(".required")):
            settings[key] = value
        elif key.startswith("filter.") and key.endswith((".clean", ".smudge", ".process")):
            settings[key] = value and _harmless(value, not key.endswith(".process"))
    return settings


def rule_files(store: Store, settings: dict[str, str]) -> list[str]:
    """The files outside the worktree that give paths their attributes."""
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/attributes")
    personal = os.path.join(store.project.top, os.path.expanduser(settings.get("core.attributesfile", usual)))
    return [personal, f"{store.project.common_dir}/info/attributes"]


def _harmless(command: str, per_file: bool) -> str:
    """A filter's command line, wrapped so that it runs in the sandbox (T4). Git fills in `%f` for a per-file one."""
    if lfs := re.fullmatch(_LFS, command):  # Under a private GIT_DIR, no setting of the project's can steer it.
        return f"git-lfs {lfs[1]}"
    import shlex

    wrapper = shlex.join([sys.executable, "-PE", "-m", "mandatemarshal.sandbox.git_filter", os.fsencode(command).hex()])
    return f"{wrapper.replace('%', '%%')} %f" if per_file else wrapper
