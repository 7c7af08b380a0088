"""Answers one call of a host's hook, whatever goes wrong.

The rest of the package is imported inside the `try`, so that even a broken installation stops what may be public (M4).
"""

from mandatemarshal.base.fast_typing import NamedTuple
from mandatemarshal.hosts import dialect

SIZE_LIMIT = 32_000_000
"""Bytes of a payload."""
TIME_LIMIT = dialect.TIMEOUT
"""Seconds for an answer."""

_MAY_BE_PUBLIC = rb"push|publish|upload|deploy|release|mcp__|\bgh\b|\bglab\b|\bhub\b|\bcurl\b"


class HookResponse(NamedTuple):
    answer: dialect.Answer
    """In the host's own JSON. Empty if there is nothing to say."""
    wake_with: str = ""
    """The words with which to start a turn in an idle session."""


def respond(host: str, content: bytes, agent: str | None, *, wake: bool) -> HookResponse:
    """Answer the payload in `content`. With `wake`, wait instead until there is a reason to wake the session."""
    try:
        if len(content) > SIZE_LIMIT:
            raise ValueError(f"the payload is over {SIZE_LIMIT:,} bytes")
        payload = dialect.read(host, content)
        if wake:
            from mandatemarshal.service.sessions import waking

            return HookResponse({}, waking.wait(payload, agent))
        from mandatemarshal.service.sessions import answers

        return HookResponse(answers.answer(payload, agent))
    except Exception as error:
        return HookResponse({} if wake else _last_resort(content, error))


def _last_resort(content: bytes, error: Exception) -> dialect.Answer:
    """Deny the call if its raw bytes look public; otherwise only tell the person that the hook failed."""
    import re

    failure = f"MandateMarshal's hook failed ({type(error).__name__}: {str(error)[:300]!a})"
    call = content.partition(b'"tool_name"')[2] or content
    if b"PreToolUse" in content and (len(content) > SIZE_LIMIT or re.search(_MAY_BE_PUBLIC, call)):
        return dialect.deny(f"{failure}, so nothing public may go out. The Owner runs `mandatemarshal doctor`.")
    return dialect.notice(f"{failure}. Run `mandatemarshal doctor`.")
