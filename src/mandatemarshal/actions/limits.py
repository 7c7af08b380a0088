"""How much the reader takes on. A hook that is slow gets skipped by its host, so a call past a limit is given up."""

MAX_CHARACTERS = 256_000
MAX_DEPTH = 40
MAX_ALIASES = 10
"""Looking one up may cost the caller a process."""

COMMAND = 100
"""What following one command costs, in the unit of one character expanded."""


class Unreadable(Exception):
    """The call is past a limit. The text says which."""


class ParseBudget:
    """Work in proportion to the line, which is what stops doubling variables, loops and functions.

    Entering it as a context goes one level deeper.
    """

    def __init__(self, characters: int) -> None:
        self._left = min(1_000_000 + 80 * characters, 9_000_000)
        self._depth = 0

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise Unreadable("it expands to too many commands or too much text")

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
