"""Keeps secrets out of what checks print and out of the changes that we show (T5).

It knows the very values that this machine holds, and the shapes that detect-secrets knows. `text.redact` is the quick
form, for hooks and short messages.
"""

import functools
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Self
from urllib.parse import quote, unquote

from mandatemarshal.base import caches, documents, text
from mandatemarshal.base.errors import Refusal

_FOLDER_LIMIT = 400
"""Folders in which dotenv files are looked for, nearest to the top first."""

# Which values of variables are secrets.
_PASSWORD_NAME = (
    r"(?i)(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|[_.](?:PWD|PW|PASS)"
    r"|(?:SECRET|API|ACCESS|PRIVATE)[_-]?KEY(?:_BASE)?)$"
)
"""A name that leaves no doubt. `SORT_KEY` and `AUTH_URL` only look secret."""
_DUMMY = (
    r"(?i)\d{1,4}|true|false|none|x+|postgres(?:ql)?|root|password|secret|change[_-]?me|not[_-]a?[_-]?secret"
    r"|(?:test|dummy|fake|example|dev|ci)(?:[_-]?[a-z])*"
)
_PLAIN = (
    r"(?:[A-Z]{1,12}|[A-Za-z][a-z]{0,11})\d?|[a-z]{1,12}(?:[_. -][a-z]{1,12}){1,3}|[\d.]{1,7}|[~.]?/.*"
    r"|https?://[\w.:-]+(?:/[a-z.-]*\d?)*"
)
"""Words, small numbers, paths and addresses. Blanking every `enabled` would hide far more than a secret."""
_RANDOM = r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{16}|[\da-f]{8}-[\da-f]{4}-)\w[\w+/=-]{15,}"
_IN_URL = (
    r"""://(?:[^/\s:@'"]{0,64}:(?!\d+[?#])([^/\s'"]{1,256})|([\w-]{16,256}))@"""
    r"|[?&](?:\w{0,20}(?:token|key|secret|sig))=([\w%.-]{16,})"
    r"""|[?&;](?i:password|pwd)=(?!\[secret: )([^\s&;'"]{1,256})"""
)
"""A password or token in a URL or a connection string."""

# Tokens of a known shape.
_LONG_WORD = re.compile(r"(?<![\w-])(?=[\w-]{0,200}\d)[\w-]{16}")
_NOT_A_HASH = re.compile(r"[A-Z_-](?:(?=[\w.-]{12})|(?<=[\w.-]{16}))")
_LABEL_WORDS = ("secret", "token", "pass", "pw", "key", "softlayer", "cloudant")
"""A token has a capital, a dash or an underscore, or stands beside one of these. A bare hash has neither."""
_TOKEN = re.compile(r"[\w+/.~-]{16,}=*")
_REST = re.compile(r"[A-Za-z\d]*+(?!\()")
"""The rest of a token. Before a bracket it would be a function's name, which stays."""
_READ_HERE = ("AzureStorageKeyDetector", "BasicAuthDetector", "JwtTokenDetector", "PrivateKeyDetector")
"""Detectors that match too much, such as every hash in a lock file, or take quadratic time on base64."""

# Secrets in a patch.
_COULD_BE_CODE = r"[\s()`;|<>]|&&"
_RUNS_IN_QUOTES = r"\$\(|`"
_ASSIGNMENT = (
    r"""(?m)^(?P<start>[+ -]?[ \t]*+(?:export[ \t]+)?(?P<name>[\w.-]++)[ \t]*[=:][ \t]*+(?P<quote>["'])?)"""
    r"(?P<value>(?(quote)(?:(?!(?P=quote)).)+|\S+))(?=(?(quote)(?P=quote))(?:[ \t]+#.*)?\r?$)"
)
_LABEL = r"(?i)((?:secret|token|passw(?:or)?d|pwd|_pass|(?:api|secret|access)[_-]?key(?:_base)?)"
_LITERAL = _LABEL + r"""["']?\s?(?::=|=>|[=:])\s?["'])([^\s"']{8,200})(?=["'])"""
_SETTING = _LABEL + r"""(?: ?[=:] ?| ))([^\s"']{8,200})(?=\s|$)"""
_SETTINGS_FILES = (".yml", ".yaml", ".properties", ".ini", ".cfg", ".conf", ".netrc", ".npmrc", ".pypirc")
"""In these a value needs no quotes."""
_PGPASS_LINE = r"(?m)^((?:[^:\n]*:){4}).+"
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END |\Z)"
_KEY_LINE = (
    r"""(?m)(^[+ -]?[ \t"'#]*+|\\n)[A-Za-z\d+/]{20,}+=*+(?=\\[nr]|["'\r]|$)"""
    r"|( )[A-Za-z\d+/]{60,}+=*+(?![(.\w])"
)
"""Base64 on a line of its own, or a key's whole line. A long name or a path inside a statement is neither."""

_TYPED = (
    r"(?:(?P<variable>\b[A-Za-z][\w.]{0,80})=|(?P<option>--(?:[a-z]+-)*(?:password|token|secret|api-key)[= ]"
    r"|\bBearer |\bcurl\b[^|;&]{0,200}? (?:-u|--user) ?[\"']?[\w.@-]+:|\b(?:mysql|mariadb)[^|;&]{0,200}? -p))"
    r"""["']?(?P<value>[^\s"'$`-][^\s"']*)"""
)
"""A value in a command line, after a variable's name or after words that introduce a password."""


class Secrets:
    """The secret values of one project on this machine, each with the name that it has there."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._names = dict(sorted(named.items(), key=lambda item: -len(item[0])))

    @classmethod
    def around(cls, top: str) -> Self:
        """Return the secrets in our environment and in the project's dotenv files."""
        named = {value: name for name, whole in os.environ.items() for value in _secret_parts(name, whole)}
        for path in _dotenv_files(top):
            for name, whole in _dotenv_values(path).items():
                named |= dict.fromkeys(_secret_parts(name, whole, is_dotenv=True), name)
        return cls(named)

    def in_output(self, output: str) -> str:
        """What a command printed, with its secrets blanked."""
        for value in self._names:
            for spelling in (spelling for spelling in _spellings(value) if spelling in output):
                if re.fullmatch(_PLAIN, value):  # It may also be part of a path, a test's name or a duration.
                    output = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?![\w/-]|\.\w)", "[redacted]", output)
                else:
                    output = output.replace(spelling, "[redacted]")
        output = re.sub(_PRIVATE_KEY, lambda key: _without_key_lines(key[0], "[redacted]"), output)
        return _without_shapes(output, lambda _: "[redacted]")

    def in_request(self, words: str) -> str:
        """Return what somebody asks for, with each secret named so that a role can still look it up.

        A value that is also a plain word counts only between quotes.
        """
        for value, name in self._names.items():
            if re.fullmatch(_DUMMY, value):
                continue
            for quote_mark in "\"'`" if re.fullmatch(_PLAIN, value) else [""]:
                named = quote_mark + label(f"the value of {name}") + quote_mark
                words = words.replace(quote_mark + value + quote_mark, named)
        return text.without_tokens(words)

    def in_patch(self, path: str, patch: str) -> str:
        """A file's patch, with each secret named in place of being shown. Nothing that could be code is hidden."""
        if caches.is_secret_file(path):
            patch = _without_key_lines(re.sub(_ASSIGNMENT, _hide_assigned, patch))
        if path.endswith(".pgpass"):
            patch = re.sub(_PGPASS_LINE, rf"\1{label('password')}", patch)
        for value, name in self._names.items():
            if value in patch and (where := _as_data(value)):
                patch = re.sub(where, label(f"the value of {name}").replace("\\", ""), patch)
        patch = re.sub(_PRIVATE_KEY, lambda key: _without_key_lines(key[0]), patch)
        if _has_label(patch):
            patch = re.sub(_SETTING, _hide_literal, patch) if path.endswith(_SETTINGS_FILES) else patch
            patch = re.sub(_LITERAL, _hide_literal, patch)
        if any(sign in patch for sign in ("://", "?", "&", ";")):
            patch = re.sub(_IN_URL, _hide_in_url, patch)
        return _without_shapes(patch, label)


LABEL_START = "[secret: "


def label(kind: str) -> str:
    return f"{LABEL_START}{kind}]"


def is_secret(name: str, value: str) -> bool:
    """Whether a variable looks secret, by its name or by its value."""
    return text.names_a_secret(name) or text.redact(value) != value


def typed_password(command: str) -> str | None:
    """What in a command line holds a password or a token, by name. An evident dummy, such as `test`, does not count."""
    for variable, option, value in re.findall(_TYPED, command):
        if re.fullmatch(_DUMMY, value) or value.startswith(("/", "./", "~/")):
            continue
        if option:
            return str(option).split()[0].rstrip("=")
        if re.search(_PASSWORD_NAME, variable) or _secret_parts(variable, value):
            return str(variable)
    if any(not re.fullmatch(_DUMMY, part) and "$" not in part for part in _in_urls(command)):
        return "a URL"
    return "a word" if text.without_tokens(command) != command else None


def _secret_parts(name: str, value: str, *, is_dotenv: bool = False) -> list[str]:
    """What must not be shown of a variable: all of it, each line of it, or the password in its URL."""
    parts = [part for part in _in_urls(value) if _is_password(part)]
    if re.search(_PASSWORD_NAME, name):
        is_hidden = _is_password(value)
    elif text.names_a_secret(name):
        is_hidden = len(value) >= 6 and not re.fullmatch(_PLAIN, value)
    else:
        is_hidden = is_dotenv and bool(re.fullmatch(_RANDOM, value))
    if is_hidden:
        parts += [value, *(line for line in value.splitlines() if len(line) >= 20 and " " not in line)]
    return parts


def _is_password(value: str) -> bool:
    """Whether a value in a password's place is worth hiding everywhere. Short words, such as `passed`, are not."""
    is_path = value.startswith(("/", "./", "~/")) and os.path.exists(os.path.expanduser(value))
    is_word = re.fullmatch(r"[A-Za-z][a-z]{0,6}|postgres|password", value)
    return len(value) >= 6 and not (is_path or is_word or value.startswith("${"))


def _spellings(value: str) -> list[str]:
    """A value as it is, and as JSON, Python and URLs escape it. The longest comes first."""
    escaped = {json.dumps(value)[1:-1], repr(value)[1:-1], quote(os.fsencode(value), safe=""), unquote(value)}
    return sorted({value, *escaped}, key=len, reverse=True)


def _as_data(value: str) -> str | None:
    """A pattern for the places where a known value is not code. None if it may be code even between quotes."""
    if re.search(_RUNS_IN_QUOTES, value) or re.fullmatch(_DUMMY, value):
        return None
    if re.search(_COULD_BE_CODE, value) or re.fullmatch(_PLAIN, value):
        return rf"""(?<=["']){re.escape(value)}(?=["'])"""
    return rf"(?<![\w.]){re.escape(value)}(?![\w(]|\.\w)"


def _without_key_lines(words: str, blank: str = label("private key")) -> str:
    return re.sub(_KEY_LINE, rf"\1\2{blank}", words)


def _in_urls(words: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(_IN_URL, words)]


def _dotenv_files(top: str) -> Iterator[str]:
    waiting = [top]
    for folder in waiting:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    is_searched = not (entry.name.startswith(".") or caches.is_cache(entry.name))
                    if is_searched and len(waiting) < _FOLDER_LIMIT:
                        waiting.append(entry.path)
                elif re.search("env|vars", entry.name) and caches.is_secret_file(entry.name) and entry.is_file():
                    yield entry.path


def _dotenv_values(path: str) -> dict[str, str]:
    from dotenv.parser import parse_stream

    try:
        content = documents.decode(documents.read(path), errors="replace")
    except (OSError, Refusal):
        return {}
    return {each.key: each.value for each in parse_stream(io.StringIO(content)) if each.key and each.value}


def _hide_assigned(line: re.Match[str]) -> str:
    name, value = line["name"], line["value"]
    is_code = re.search(_RUNS_IN_QUOTES if line["quote"] else _COULD_BE_CODE, value)
    is_password = re.search(_PASSWORD_NAME, name) and not re.fullmatch(_DUMMY, value)
    is_hidden = is_password or _secret_parts(name, value, is_dotenv=True)
    return line["start"] + label(f"the value of {name}") if is_hidden and not is_code else line[0]


def _hide_in_url(found: re.Match[str]) -> str:
    value = "".join(found.groups(""))
    is_hidden = (
        _is_password(value) and not re.fullmatch(_PLAIN, value) and not re.search(f"{_COULD_BE_CODE}|[{{$%]", value)
    )
    return found[0].replace(value, label("in a URL")) if is_hidden else found[0]


def _hide_literal(found: re.Match[str]) -> str:
    start, value = found.groups()
    looks_real = re.search(r"\d", value) and re.search("[A-Za-z]", value) and not re.search(r"[{}$/]", value)
    return start + label("password or token") if looks_real and not re.search(_COULD_BE_CODE, value) else found[0]


def _without_shapes(words: str, blank: Callable[[str], str]) -> str:
    """Replace each token of a known shape by what `blank` makes of its kind."""
    if not _may_hold_token(words):
        return words
    lines = words.split("\n")
    for number, line in enumerate(lines):
        if _may_hold_token(line):
            for kind, shape in _shapes():
                lines[number] = _without_shape(lines[number], shape, blank(kind))
    return "\n".join(lines)


def _may_hold_token(words: str) -> bool:
    """A quick test that spares most text the slow patterns, and spares most commands loading them."""
    return bool((_NOT_A_HASH.search(words) or _has_label(words)) and _LONG_WORD.search(words))


def _has_label(words: str) -> bool:
    lowered = words.lower()
    return any(word in lowered for word in _LABEL_WORDS)


def _without_shape(line: str, shape: re.Pattern[str], blank: str) -> str:
    """Blank the token in each match. A match may also hold its label or what follows, or stop short of its end."""
    pieces, done = [], 0
    for found in shape.finditer(line):
        end = found.end(1) if shape.groups and len(found[1] or "") >= 16 else found.end()
        tokens = list(_TOKEN.finditer(line, max(found.start(), done), end))
        if tokens and ".." not in tokens[-1][0]:
            rest = _REST.match(line, tokens[-1].end())
            if rest:
                pieces += [line[done : tokens[-1].start()], blank]
                done = rest.end()
    return "".join([*pieces, line[done:]])


@functools.cache
def _shapes() -> list[tuple[str, re.Pattern[str]]]:
    """Each kind of token with its pattern. Only the patterns are used: no plugin is asked to verify anything."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    shapes = [("token", re.compile(text.TOKEN_SHAPES))]
    for kind, detector in get_mapping_from_secret_type_to_class().items():
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _READ_HERE:
            shapes += [(kind, shape) for shape in detector().denylist]
    return shapes[::-1]
