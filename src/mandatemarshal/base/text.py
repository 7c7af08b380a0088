"""Keeps other people's text as text: at a terminal, in a prompt and in what we store."""

import os
import re
from collections.abc import Sequence

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_SECRET_VARIABLE = r"SECRET|PASSW|CREDENTIAL|APIKEY|TOKEN(?!IZ)|(?:^|_)(?<!GIT_CONFIG_)(?:KEYS?|AUTH|PASS|PAT)(?:_|$)"
_SECRET_VARIABLE += r"|_(?:PWD|PW|SK|DSN)$|PASSPHRASE|WEBHOOK_URL"
_VALUE_ENDS = r"(?![\w+/~-]|\.\w)"
_SECRET_NAME = (
    rf"(?:secret|token(?!iz|s\W{{1,4}}\d+{_VALUE_ENDS})|passw(?:or)?d|api[_-]?key|credential|private[_-]?key)"
    # These name a setting about a secret, and not the secret.
    r"(?!s?_?(?:backend|budget|count|dir|expiry|field|file|len|length|limit|name|path|store|ttl|type)\b)"
)
TOKEN_SHAPES = (
    r"(?<![\w-])(?:sk-|[rs]k_(?:live|test)_|AIza|hf_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|pypi-|mm[a-z]_|eyJ)"
    # Words and small numbers make a name, such as `hf_load_model_v2_from_cache`.
    r"(?!(?:(?:[a-z]{1,12}\d{0,2}|\d{1,2})(?:[_.-]|\b)){3,20}+(?![\w-]))"
    r"(?=[\w.-]{0,80}\d)[\w.-]{20,}"
    r"|\bAKIA[0-9A-Z]{16}\b"
)
_TOKENS = (
    # A key with no end line stops where its base64 does, since a message or a task may only mention the first line.
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?s:.{0,13000}?)-----END [A-Z ]*-----|(?:(?:\s|\\n)++[A-Za-z\d+/]{16,}=*)+)"
    rf"|{TOKEN_SHAPES}"
)
_SECRETS = _TOKENS + (
    # A variable whose name leaves no doubt. Its value may hold any punctuation.
    r"|(?P<variable>\b[A-Z_]{0,40}(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET)=[\"']?)[^\s\"'$][^\s\"']{3,}"
    rf"|(?P<label>(?i:\bbearer\s|{_SECRET_NAME}\w{{0,32}}[\"']?\s?[=:]\s?[\"']?))"
    # A plain word after a space is prose.
    rf"(?!(?<=\s)(?:[A-Za-z]?[a-z]{{1,15}}\b|[A-Z]{{2,5}}-[a-z]+{_VALUE_ENDS}))[\w+/.~-]{{8,}}=*"
    r"|(?P<user>://[^/\s:@]{0,64}:)[^/\s]{1,256}(?=@)|(?P<scheme>://)(?=[\w-]{0,80}\d)[\w-]{16,256}(?=@)"
)


def printable(text: str, *, as_json: bool = False) -> str:
    """Spell out whatever could steer a terminal or reorder a line. Tabs and line breaks stay."""
    if text.isascii() and text.replace("\n", "").isprintable():  # The usual case is spared compiling the pattern.
        return text
    spell = (lambda found: f"\\u{ord(found[0]):04x}") if as_json else (lambda found: ascii(found[0])[1:-1])
    return re.sub(_CONTROLS, spell, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def storable(text: str) -> str:
    """Spell out the bytes of a name that is not UTF-8, which neither JSON nor SQLite can hold."""
    return text.encode(errors="backslashreplace").decode()


def names_a_secret(variable: str) -> bool:
    return bool(re.search(_SECRET_VARIABLE, variable.upper()))


def redact(text: str) -> str:
    """Blank the secrets in our own environment, and whatever has the shape of one (T5)."""
    for name, value in os.environ.items():
        if len(value) >= 8 and names_a_secret(name):
            text = text.replace(value, "[redacted]")
    return re.sub(_SECRETS, lambda found: "".join(found.groups("")) + "[redacted]", text)


def without_tokens(text: str) -> str:
    """Blank only what is unmistakably a credential, in words that an agent still has to act on."""
    return re.sub(_TOKENS, "[redacted]", text)


def excerpt(text: str, limit: int = 4000) -> str:
    """Redacted and cut to about `limit` characters. Most of what is kept is the end, where failures are reported."""
    text = redact(storable(text))
    if len(text) <= limit:
        return text
    head = limit // 4
    return f"{text[:head]} [... {len(text) - limit} characters left out ...] {text[head - limit :]}"


def opening(text: str, limit: int) -> str:
    """The start of some prose, which is where people put the point."""
    return text if len(text) <= limit else f"{text[:limit]} [... {len(text) - limit} more characters]"


def fenced(text: str, language: str = "") -> str:
    """A Markdown block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def sentence(words: str) -> str:
    """Return the words with a capital and a full stop. `str.capitalize` would lower the names among them."""
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], limit: int = 10) -> str:
    """Names for a message, with a count in place of those past the limit."""
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return storable(", ".join(names[:limit])) + more
