"""Keeps secrets out of what checks print and out of the changes that we show (T5).

It knows the very values that this machine holds, and the shapes that detect-secrets knows. `text.redact` is the quick
form, for hooks and short messages.
"""

import functools
import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Self

from mandatemarshal.base import caches, documents, text
from mandatemarshal.base.errors import Refusal

_FOLDER_LIMIT = 400
"""Folders in which dotenv files are looked for, nearest to the top first."""
_PLAIN = r"(?i:[a-z]{1,12})|[a-z]{1,12}(?:[_. -][a-z]{1,12}){1,3}|[\d.]{1,7}|[~.]?/.*"
"""Words, small numbers and paths. Blanking every `postgres` or `test` would hide far more than a secret."""
_RANDOM = r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{16,}"
_IN_URL = (
    r"://(?:[^/\s:@]{0,64}:([^/\s]{1,256})|([\w-]{16,256}))@"
    r"|[?&](?:\w{0,20}(?:token|key|secret|sig))=([\w%.-]{16,})"
)
_LONG_WORD = r"(?<![\w-])(?=[\w-]{0,200}\d)[\w-]{16}"
_TOKEN = re.compile(r"[\w+/.~-]{16,}=*")
_REST = re.compile(r"[A-Za-z\d]*+(?!\()")
"""The rest of a token. Before a bracket it would be a function's name, which stays."""
_COULD_BE_CODE = r"[\s()`;|<>]|&&"
_ASSIGNMENT = r"(?m)^([+ -]?[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*[\"']?)(\S+?)(?=[\"']?(?:[ \t]+#.*)?\r?$)"
_LITERAL = r"""(?i)((?:secret|token|passw(?:or)?d|api[_-]?key)\w{0,20}["']?\s?[=:]\s?["'])([^\s"']{8,200})(?=["'])"""
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END |\Z)"
_KEY_LINE = r"(?:(?<=\\n)|\b)(?<!\\)(?=[A-Za-z+/]{0,80}\d)[A-Za-z\d+/]{20,}+=*+(?![(.\w])"
_TYPED = r"""(?:\b([A-Z][A-Z\d_]*)=|--((?:[a-z]+-)*(?:password|token|secret|api-key))[= ])["']?([^\s"'$`-][^\s"']*)"""
_PASSWORD_NAME = r"PASSW|SECRET|TOKEN$|_PWD$|_PASS$"
_DUMMY = r"(?i)\d{1,4}|true|false|none|x+|(?:test|dummy|fake|example|dev|ci)(?:[_-]?[a-z]+)*|postgres|root|password"
_TOO_BROAD = ("AzureStorageKeyDetector", "BasicAuthDetector", "PrivateKeyDetector")
"""The first matches every hash in a lock file. The other two are read here, more narrowly."""


class Secrets:
    """The secret values of one project on this machine, each with the name that it has there."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._names = dict(sorted(named.items(), key=lambda item: -len(item[0])))

    @classmethod
    def around(cls, top: str) -> Self:
        """Those in our environment and in the project's dotenv files."""
        named = {value: name for name, whole in os.environ.items() for value in _secret_parts(name, whole)}
        for path in _dotenv_files(top):
            for name, whole in _dotenv_values(path).items():
                named |= dict.fromkeys(_secret_parts(name, whole, is_dotenv=True), name)
        return cls(named)

    def in_output(self, output: str) -> str:
        """What a command printed, with its secrets blanked."""
        for value in self._names:
            output = output.replace(value, "[redacted]")
        return _without_shapes(output, lambda _: "[redacted]")

    def in_patch(self, path: str, patch: str) -> str:
        """A file's patch, with each secret named in place of being shown. Nothing that could be code is hidden."""
        if caches.is_secret_file(path):
            patch = re.sub(_ASSIGNMENT, _hide_assigned, patch)
        for value, name in self._names.items():
            if value in patch and not re.search(_COULD_BE_CODE, value):
                whole_word = rf"(?<![\w.]){re.escape(value)}(?![\w(]|\.\w)"
                patch = re.sub(whole_word, label(f"the value of {name}").replace("\\", ""), patch)
        patch = re.sub(_PRIVATE_KEY, lambda key: re.sub(_KEY_LINE, label("private key"), key[0]), patch)
        patch = re.sub(_LITERAL, _hide_literal, patch)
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
        if option or re.search(_PASSWORD_NAME, variable) or _secret_parts(variable, value):
            return variable or f"--{option}"
    if any(not re.fullmatch(_DUMMY, part) and "$" not in part for part in _in_urls(command)):
        return "a URL"
    return "a word" if text.without_tokens(command) != command else None


def _secret_parts(name: str, value: str, *, is_dotenv: bool = False) -> list[str]:
    """What must not be shown of a variable: all of it, each line of it, or the password in its URL."""
    parts = _in_urls(value)
    if text.names_a_secret(name) or (is_dotenv and re.fullmatch(_RANDOM, value)):
        parts += [value, *(line for line in value.splitlines() if len(line) >= 20 and " " not in line)]
    return [part for part in parts if len(part) >= 6 and not re.fullmatch(_PLAIN, part)]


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
                elif "env" in entry.name and caches.is_secret_file(entry.name) and entry.is_file():
                    yield entry.path


def _dotenv_values(path: str) -> dict[str, str]:
    from dotenv.parser import parse_stream

    try:
        content = documents.decode(documents.read(path), errors="replace")
    except (OSError, Refusal):
        return {}
    return {each.key: each.value for each in parse_stream(io.StringIO(content)) if each.key and each.value}


def _hide_assigned(line: re.Match[str]) -> str:
    start, name, value = line.groups()
    is_hidden = text.names_a_secret(name) or _secret_parts(name, value, is_dotenv=True)
    return start + label(f"the value of {name}") if is_hidden and not re.search(_COULD_BE_CODE, value) else line[0]


def _hide_in_url(found: re.Match[str]) -> str:
    value = "".join(found.groups(""))
    is_hidden = _secret_parts("", found[0]) and not re.search(f"{_COULD_BE_CODE}|[{{$%]", value)
    return found[0].replace(value, label("in a URL")) if is_hidden else found[0]


def _hide_literal(found: re.Match[str]) -> str:
    start, value = found.groups()
    looks_real = re.search(r"\d", value) and re.search("[A-Za-z]", value) and not re.search(r"[{}$/]", value)
    return start + label("password or token") if looks_real and not re.search(_COULD_BE_CODE, value) else found[0]


def _without_shapes(words: str, blank: Callable[[str], str]) -> str:
    """Replace each token of a known shape by what `blank` makes of its kind. Only lines with a long word are read."""
    lines = words.split("\n")
    for number, line in enumerate(lines):
        if re.search(_LONG_WORD, line):
            for kind, shape in _shapes():
                lines[number] = _without_shape(lines[number], shape, blank(kind))
    return "\n".join(lines)


def _without_shape(line: str, shape: re.Pattern[str], blank: str) -> str:
    """Blank the token in each match. A match may also hold its label, or stop short of the token's end."""
    pieces, done = [], 0
    for found in shape.finditer(line):
        tokens = list(_TOKEN.finditer(line, max(found.start(), done), found.end()))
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
        if issubclass(detector, RegexBasedDetector) and detector.__name__ not in _TOO_BROAD:
            shapes += [(kind, shape) for shape in detector().denylist]
    return shapes[::-1]
