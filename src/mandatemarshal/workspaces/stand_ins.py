"""Makes stand-ins for Python environments outside the project that would import a checkout's code (W3).

A stand-in is a virtual environment of links to the original's files. Only the few that name a checkout or the original
are copied, and relocated. It needs no `PYTHONPATH`, so it also works under `python -I`.
"""

import glob
import os
import re

from mandatemarshal.workspaces import copying, relocation
from mandatemarshal.workspaces.relocation import Relocation
from mandatemarshal.worktree import files, trees

_BEFORE_BIN = re.compile(r"""(?<![^\s"'=:;&|(])(?:~|\$HOME|\$\{HOME\})?/[^\s"'=:;&|()]*?(?=/bin/)""")


def environments_of(command: str) -> dict[str, str]:
    """Return the environments that are activated, on `PATH` or named in a command: each spelling, and its real path."""
    on_path = [os.path.dirname(entry.rstrip("/")) for entry in os.get_exec_path() if os.path.isabs(entry)]
    spellings = [*relocation.activated(), *on_path, *_BEFORE_BIN.findall(command)]
    places = {each: os.path.realpath(os.path.expanduser(os.path.expandvars(each))) for each in spellings if each}
    return {spelling: place for spelling, place in places.items() if relocation.is_venv(place)}


def make(original: str, stand_in: str, moves: Relocation) -> None:
    """Make a stand-in at a path that is free."""
    folders = trees.above(f"{folder}/." for folder in ("bin", *glob.glob(relocation.SITE_PACKAGES, root_dir=original)))
    for folder in sorted(folders):
        os.makedirs(os.path.join(stand_in, folder))
        for path in (os.path.join(folder, name) for name in files.names(f"{original}/{folder}")):
            if path not in folders and os.path.basename(path) != "__pycache__":
                _link_or_copy(f"{original}/{path}", f"{stand_in}/{path}", path, moves)
    if not os.path.exists(f"{stand_in}/pyvenv.cfg"):  # Conda's environments have none.
        settings = f"home = {original}/bin\ninclude-system-site-packages = false\n"  # Those lead to the checkout.
        files.write(f"{stand_in}/pyvenv.cfg", os.fsencode(settings))


def _link_or_copy(source: str, target: str, path: str, moves: Relocation) -> None:
    if path == "lib64" and os.path.islink(source):  # Some builds of Python find their packages through it.
        os.symlink("lib", target)
    elif path != "pyvenv.cfg" and copying.names_paths(path) and (content := copying.relocated_text(source, moves)):
        files.write(target, content)
        os.chmod(target, os.stat(source).st_mode & 0o777)
    else:
        os.symlink(source, target)
