"""Records what `install` created and reformatted, so that `uninstall` can leave every file exactly as it was."""

import difflib
import hashlib
import os
import re
from contextlib import suppress

import msgspec

from mandatemarshal.base import home, text
from mandatemarshal.base.records import Record

_FILE_NAME = "installed.json"


class Repair(Record):
    """Gives a file back what taking our entries out also takes: an empty table, a byte order mark, odd spacing.

    It holds only the differences, since a host's settings may contain keys.
    """

    digest: str
    splices: list[tuple[int, int, str]]


class Footprint(Record):
    made: set[str] = set()
    """The real paths of the files and folders that were not there before."""
    mends: dict[str, Repair] = {}
    repositories: set[str] = set()
    """The worktrees from which the pre-push hook was installed."""

    def remember(self, path: str, original: str, stripped: str) -> None:
        """Keep the repair that turns `stripped`, the file with our entries added and removed, into `original`."""
        self.mends.pop(path, None)
        if original == stripped:
            return
        have, want = _tokens(stripped), _tokens(original)
        same = _common(have, want)
        tail = _common(have[same:][::-1], want[same:][::-1])
        have, want = have[same : len(have) - tail], want[same : len(want) - tail]
        steps = difflib.SequenceMatcher(None, have, want).get_opcodes()
        splices = [(same + a, same + b, "".join(want[c:d])) for step, a, b, c, d in steps if step != "equal"]
        self.mends[path] = Repair(_digest(stripped), splices)

    def restored(self, path: str, stripped: str) -> str:
        """The original text if nobody else has changed the file since, else `stripped`."""
        repair = self.mends.pop(path, None)
        if repair is None or repair.digest != _digest(stripped):
            return stripped
        tokens = _tokens(stripped)
        for start, end, words in reversed(repair.splices):
            tokens[start:end] = [words]
        return "".join(tokens)

    def save(self) -> None:
        self.made = set(filter(os.path.exists, self.made))
        if self.made or self.mends or self.repositories:
            home.replace_file(os.path.join(home.folder(), _FILE_NAME), msgspec.json.encode(self, order="sorted"))
        else:
            with suppress(FileNotFoundError):
                os.unlink(home.path(_FILE_NAME))

    def tidy(self, removed: list[str]) -> None:
        """Remove the folders that we made for these files, where they are empty again."""
        targets = list(map(os.path.realpath, removed))
        for made in sorted(self.made, reverse=True):
            if any(target.startswith(made + os.sep) for target in targets):
                with suppress(OSError):
                    os.rmdir(made)
        self.save()


def load() -> Footprint:
    """The stored record, or an empty one. With that, `uninstall` still takes out all that is ours."""
    with suppress(FileNotFoundError, ValueError), open(home.path(_FILE_NAME), "rb") as file:
        return msgspec.json.decode(file.read(), type=Footprint)
    return Footprint()


def note_repository(top: str, *, has_hook: bool) -> None:
    record, listed = load(), {text.storable(top)}
    record.repositories = record.repositories | listed if has_hook else record.repositories - listed
    record.save()


def _tokens(content: str) -> list[str]:
    return re.findall(r"\w+|.", content, re.DOTALL)


def _common(ours: list[str], theirs: list[str]) -> int:
    """How many tokens both begin with. Setting these aside keeps the comparison of a large file quick."""
    return len(os.path.commonprefix([ours, theirs]))  # noqa: RUF071 (these are no paths)


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()
