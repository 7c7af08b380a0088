"""The entry point, and the one boundary at which a refusal becomes a line and an exit code."""

import gc
import io
import os
import signal
import sys

from mandatemarshal.base import errors, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.cli import output, parser
from mandatemarshal.cli.command import REFUSED, Command


def main() -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:  # `nohup` has asked for SIGHUP to be ignored.
            signal.signal(ending, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A narrow locale must not turn finished work into a refusal.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # Most commands end before they have garbage worth looking for.
    code = execute(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def execute(words: list[str], *, quietly: bool = False) -> int:
    """Run one command line and return its exit code. With `quietly`, only a refusal is printed."""
    tool = None
    try:
        arguments = parser.parse(words)
        declared: Command = arguments.declared
        tool = declared.tool
        reply = declared.run(arguments)
        if reply.brief and getattr(arguments, "brief", False):
            reply = reply.brief()._replace(exit=reply.exit)
        if not quietly:
            output.show(reply, arguments.json)
        return reply.exit
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python flushes into it again at exit.
        return 128 + signal.SIGPIPE
    except Refusal as error:
        refusal = error
    except OSError as error:
        refusal = errors.from_os_error(error)
    except UnicodeEncodeError as error:
        refusal = Refusal("TEXT_INVALID", f"{error.object[:200]!a} is not valid UTF-8")
    except MemoryError:
        refusal = Refusal("INPUT_TOO_LARGE", "this does not fit in memory", "Free some, or give it less input.")
    except Exception as error:
        refusal = _unexpected(error)
    if refusal.code == "HOME_READ_ONLY":
        refusal.next_step = f"Call the MCP tool `{tool}`." if tool else "Ask the Owner to run this."
    print(text.one_line(str(refusal)), file=sys.stderr)
    return REFUSED


def _unexpected(error: Exception) -> Refusal:
    import traceback

    frames = " < ".join(
        f"{os.path.basename(frame.filename)}:{frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)[:-6:-1]
    )
    return Refusal("INTERNAL_ERROR", f"{text.excerpt(repr(error), 500)} at {frames}", "Please report this line.")
