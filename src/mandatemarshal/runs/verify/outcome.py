"""What a verifier returns."""

from collections.abc import Collection, Iterable

from mandatemarshal.base.records import Hold, Record
from mandatemarshal.checks.signals import Signal
from mandatemarshal.runs.run import Breach, Fact, Result


class Outcome(Record):
    facts: list[Fact] = []
    """One for each demand that the verifier judges. They are the receipt's `evidence`."""
    breaches: list[Breach] = []
    """What stops the run: it goes back to an implementer, or to the Owner. Excused ones are left out."""
    warnings: list[Breach] = []
    """What breaks a bound that the packet marks as a warning. The reviewer is told."""
    signals: list[Signal] = []
    hold: Hold | None = None

    def add(self, other: "Outcome") -> None:
        self.facts += other.facts
        self.breaches += other.breaches
        self.warnings += other.warnings
        self.signals += other.signals
        self.hold = self.hold or other.hold


def result_of(keys: Iterable[str], waived: Collection[str]) -> Result:
    """The result of a demand, given the keys of all that breaks it and the keys that the Owner has excused."""
    broken = set(keys)
    if not broken:
        return "passed"
    return "waived" if broken.issubset(waived) else "failed"


def keys_of(breaches: Iterable[Breach], code: str) -> list[str]:
    """The keys of the breaches that have this code."""
    return [key for breach in breaches if breach.code == code for key in breach.keys]


def observed(field: str, subject: str, result: Result) -> Fact:
    """A fact that we read from the repository ourselves."""
    return Fact(field, subject, result, "observed", "mandatemarshal")


def unchecked(field: str, subject: str) -> Fact:
    """A demand that no program could judge, which is therefore given to the reviewer (R8)."""
    return Fact(field, subject, "unchecked", "unavailable", "nobody")
