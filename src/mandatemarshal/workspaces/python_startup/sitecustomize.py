"""Makes an editable install import the workspace's code, and never a checkout's (W3).

The project's own interpreter, from Python 3.7 on, finds this on PYTHONPATH and runs it after its `.pth` files.
Putting the workspace first on that path would not do: a module that the candidate deletes would still be found.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import sys

TYPE_CHECKING = False  # Every start of Python pays for what is imported here.
if TYPE_CHECKING:
    from typing import Any


class RedirectedFinder:
    """Wraps the import hook with which a build backend maps a package to its source folder."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = self._finder.find_spec(name, path, target)
        if spec is None or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        origin = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, origin) if os.path.exists(origin) else None


def moved(path: str) -> str:
    """The workspace's counterpart of a path to a checkout's code. Installed packages stay where they are."""
    real = os.path.realpath(path) + "/"
    if not os.path.isabs(path) or real.startswith(STAYING) or "/site-packages/" in real:
        return path
    for checkout in sorted(RELOCATION["from"], key=len, reverse=True):
        if real.startswith(checkout + "/"):
            return str(RELOCATION["to"]) + real[len(checkout) : -1]
    return path


def redirect() -> None:
    sys.path[:] = [moved(entry) for entry in sys.path if entry != os.path.dirname(__file__)]
    for number, finder in enumerate(sys.meta_path):
        module: Any = sys.modules.get(getattr(finder, "__module__", ""))
        if hasattr(module, "MAPPING") and hasattr(module, "NAMESPACES"):  # That of setuptools.
            module.MAPPING.update({name: moved(path) for name, path in module.MAPPING.items()})
            module.NAMESPACES.update({name: list(map(moved, paths)) for name, paths in module.NAMESPACES.items()})
        elif "editable" in getattr(module, "__name__", ""):
            sys.meta_path[number] = RedirectedFinder(finder)


def run_hidden_sitecustomize() -> None:
    """Run the `sitecustomize` that Python would have found without us."""
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader and spec.origin != __file__:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


RELOCATION = json.loads(os.environ.get("MANDATEMARSHAL_RELOCATION") or '{"from": [], "to": ""}')
STAYING = (os.path.dirname(os.path.realpath(os.__file__)) + "/", RELOCATION["to"] + "/")

if __name__ == "sitecustomize":
    redirect()
    run_hidden_sitecustomize()
