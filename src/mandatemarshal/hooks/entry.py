"""The installed hook: `PYTHON -I -S entry.py claude|codex [--agent NAME] [--wake]`.

It is `mandatemarshal hook` without the cost of `site`, the argument parser and the interpreter's shutdown. It runs
before every tool call, and those would be most of its time.
"""

import gc
import os
import signal
import sys

_BESIDE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def main() -> None:
    host, *options = sys.argv[1:]
    if "--wake" not in options:  # Any other hook is over before it could gather garbage.
        gc.disable()
    sys.path.append(_BESIDE)
    if not os.path.isdir(os.path.join(_BESIDE, "msgspec")):  # An editable install keeps its libraries apart.
        import site

        site.main()
    from mandatemarshal.hooks.door import serve
    from mandatemarshal.service.sessions.hook_call import TIME_LIMIT

    if "--wake" not in options:  # Codex is told to wait for the guard without end, so one that hangs must end itself.
        signal.alarm(TIME_LIMIT)
    agent = options[options.index("--agent") + 1] if "--agent" in options else None
    os._exit(serve(host, agent, wake="--wake" in options))


if __name__ == "__main__":
    main()
