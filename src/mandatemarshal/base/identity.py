"""Who is calling: the Owner, or an agent and which one (T3)."""

import os
from collections.abc import Mapping

from mandatemarshal.base import home
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.host_specs import SPECS

TOKEN = "MANDATEMARSHAL_OWNER_TOKEN"
CREDENTIAL = "MANDATEMARSHAL_CREDENTIAL"
ROLE = "MANDATEMARSHAL_ROLE"

MARKERS = {
    **{variable: spec.name for spec in SPECS.values() for variable in spec.markers},
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "AI_AGENT": "agent",
    ROLE: "agent",
}
"""Variables that hosts set for the commands that their agents run, and the host that each one gives away.

Those that are spelled out here belong to agents that we only recognise, and neither launch nor install into.
"""


def marker() -> str | None:
    """Return the variable which shows that an agent is calling, if there is one."""
    return next((name for name in MARKERS if name in os.environ), None)


def host_name() -> str | None:
    """Return the host whose agent is calling, if one is."""
    return MARKERS.get(marker() or "")


def launched_role() -> str | None:
    """Return the role that we launched this process, or its ancestor, to play (R12)."""
    return os.environ.get(ROLE)


def refuse_role(action: str, code: str = "RUN_RECEIPT_RECURSION") -> None:
    """Refuse if this process belongs to a role that MandateMarshal launched (R12)."""
    if (role := launched_role()) is not None:
        cause = f"this is the launched role {role}, which may not {action}"
        raise Refusal(code, cause, "Do your own part and report; whatever launched you goes on.")


def is_owner() -> bool:
    """Whether no agent's marker is set, and there is a terminal or the Owner's token."""
    return marker() is None and (os.isatty(0) or has_owner_token())


def owner_only(action: str) -> Refusal:
    """Return the refusal for a caller who is not the Owner, saying why not."""
    if found := marker():
        return Refusal("OWNER_ONLY", f"only the Owner may {action}, and this is an agent ({found})", "Ask the Owner.")
    reason = f"{TOKEN} is not the current token" if os.environ.get(TOKEN) else "there is no terminal on standard input"
    return Refusal("OWNER_ONLY", f"only the Owner may {action}, and {reason}", "The Owner runs it at a terminal.")


def owner_name() -> str:
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # A container may run as a user with no entry.
        return "owner"


def issue_token() -> str:
    """Make the Owner's token, which replaces any earlier one. Only its hash is kept."""
    token = new_secret("mmo")
    home.replace_file(os.path.join(home.folder(), "owner-token.sha256"), fingerprint(token).encode())
    return token


def has_owner_token() -> bool:
    token = os.environ.get(TOKEN)
    if not token:
        return False
    try:
        with open(home.path("owner-token.sha256"), "rb") as file:
            return file.read() == fingerprint(token).encode()
    except FileNotFoundError:
        return False


def new_secret(prefix: str) -> str:
    """Make a token or credential. A prefix of `mm` and one letter lets redaction recognise it."""
    return f"{prefix}_{os.urandom(24).hex()}"


def fingerprint(secret: str) -> str:
    """Return the hash that is stored in place of a secret."""
    import hashlib

    return hashlib.sha256(os.fsencode(secret.strip())).hexdigest()


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Return our environment without the Owner's token or a participant's credential, which no child inherits (T4)."""
    return {name: value for name, value in os.environ.items() if name not in (TOKEN, CREDENTIAL)} | dict(extra or {})
