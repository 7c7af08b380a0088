"""What git starts in place of a filter, which an agent may have written: the same filter, confined (T4)."""

import os
import re
import shlex
import sys

from mandatemarshal.base.errors import Refusal
from mandatemarshal.sandbox import confine
from mandatemarshal.worktree.git import FILTER_FOLDER, WHOLE_PATH

_TIMEOUT = 600


def main(encoded: str, path: str | None = None) -> int:
    command = os.fsdecode(bytes.fromhex(encoded))
    if path is not None:
        command = re.sub("%[f%]", lambda found: shlex.quote(path) if found[0] == "%f" else "%", command)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        del os.environ[name]  # A filter that asks git for its own settings or keys must find the real repository.
    path_line = f"export PATH={shlex.quote(os.environ.pop(WHOLE_PATH))}"
    folder = os.environ.pop(FILTER_FOLDER, None) or os.getcwd()
    source, result = os.dup(0), os.dup(1)
    line = f"exec <&{source} >&{result}\n{path_line}\n{command}"
    try:
        done = confine.run(
            line, folder=folder, timeout=_TIMEOUT, required=True, read_only=True, inherit=(source, result)
        )
    except Refusal:
        print(f"the filter `{command}` needs a sandbox, such as bubblewrap, and none works here", file=sys.stderr)
        return 1
    sys.stderr.write(done.output)
    return 0 if done.exit_code == 0 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
