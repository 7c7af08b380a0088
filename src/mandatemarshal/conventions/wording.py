"""When text says nothing, and when two names are the same name."""

import re
import unicodedata

WHITE_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
"""What the record format trims."""

_FILLERS = "[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufff8\U000e0000-\U000e0fff]"
"""Letters, symbols and unassigned code points by category, which nevertheless draw nothing."""
_UNSEEN = {"Cc", "Cf", "Mn", "Zl", "Zp", "Zs"}


def is_blank(text: str) -> bool:
    """Whether it holds only white space and invisible characters."""
    if "!" <= text < "\x7f":  # It starts with a visible ASCII character, as nearly all text does.
        return False
    return all(unicodedata.category(letter) in _UNSEEN or re.match(_FILLERS, letter) for letter in text)


def folded(name: str) -> str:
    """A name without its letter case and surrounding white space."""
    return name.strip().strip(WHITE_SPACE + "\u200b\u2060").casefold()
