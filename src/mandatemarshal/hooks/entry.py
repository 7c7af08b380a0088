"""The installed hook: `PYTHON -I -S entry.py claude|codex [--agent NAME] [--wake]`.

It is `mandatemarshal hook` without the cost of `site`, the argument parser, the search for our own modules and the
interpreter's shutdown. It runs before every tool call, and those would be most of its time. The private CPython names
are here because the hook misses its budget with their public twins, which are slow to import.
"""

import _datetime  # type: ignore[import-not-found]
import _signal  # type: ignore[import-not-found]
import gc
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER
from types import ModuleType

_BESIDE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


class _BytecodeImporter:
    """Imports our modules straight from their bytecode. Packages, and missing or stale bytecode, are left to Python."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith("mandatemarshal."):
            return None
        folder, _slash, stem = f"{_BESIDE}/{name.replace('.', '/')}".rpartition("/")
        try:
            source = os.stat(f"{folder}/{stem}.py")
            with open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", buffering=0) as file:
                content = file.readall()
        except OSError:
            return None
        made_from = source.st_size << 64 | int(source.st_mtime) % 2**32 << 32
        if content[:16] != MAGIC_NUMBER + made_from.to_bytes(12, "little"):  # The header of PEP 552.
            return None
        return ModuleSpec(name, self, origin=f"{folder}/{stem}.py", loader_state=content[16:])  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(marshal.loads(module.__spec__.loader_state), vars(module))


def main() -> None:
    host, *options = sys.argv[1:]
    if "--wake" not in options:  # Any other hook is over before it could gather garbage.
        gc.disable()
    if sys.version_info < (3, 12):  # For sqlite3. There `datetime` defines it all in Python, then takes these instead.
        sys.modules["datetime"] = _datetime
    sys.path.append(_BESIDE)
    sys.meta_path.insert(0, _BytecodeImporter())
    if not os.path.isdir(os.path.join(_BESIDE, "msgspec")):  # An editable install keeps its libraries apart.
        import site

        site.main()
    from mandatemarshal.hooks.door import serve
    from mandatemarshal.service.sessions.hook_call import TIME_LIMIT

    if "--wake" not in options:  # Codex is told to wait for the guard without end, so one that hangs must end itself.
        _signal.alarm(TIME_LIMIT)
    agent = options[options.index("--agent") + 1] if "--agent" in options else None
    os._exit(serve(host, agent, wake="--wake" in options))


if __name__ == "__main__":
    main()
