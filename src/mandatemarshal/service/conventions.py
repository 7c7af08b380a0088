"""Conventions: opening, seating, taking part in and deciding one.

A credential says who a participant is. Where one is optional, None means the Owner (S5).
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from mandatemarshal.base import config, documents
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Effort, HostName
from mandatemarshal.conventions import export, opening, oversight, overview, participation, storage, validate
from mandatemarshal.conventions.briefing import Brief
from mandatemarshal.conventions.convention import Admission, Convention, Dissent
from mandatemarshal.conventions.opening import Motion as Motion
from mandatemarshal.conventions.opening import amounts as amounts
from mandatemarshal.conventions.overview import Status as Status
from mandatemarshal.conventions.table import Member as Member
from mandatemarshal.conventions.table import Verdict as Verdict
from mandatemarshal.runs import storage as run_storage
from mandatemarshal.service.caller import Caller


def open_convention(caller: Caller, motion: Motion) -> Status:
    """Freeze a question with its criteria, bounds and evidence."""
    return overview.describe(_open(caller, motion))


def convene(
    caller: Caller,
    motion: Motion,
    *,
    resume: str | None = None,
    hosts: Sequence[HostName] = (),
    effort: Effort | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Status:
    """Have fresh read-only agents argue a question out, as the Owner; or go on with the convention to `resume`."""
    from mandatemarshal.conventions import convening
    from mandatemarshal.hosts import choice

    caller.require_owner("convene a panel")
    if resume and motion != Motion():
        raise Refusal("CONVENTION_FROZEN", "the question, criteria and bounds were fixed when the convention opened")
    settings = config.load()
    earlier = storage.load(caller.ledger, resume) if resume else None
    seated = [member.host for member in earlier.members if member.host] if earlier else []

    def tell_of(wait: object) -> None:
        if wait:
            say(str(wait))

    names = dict.fromkeys([*seated, *hosts]) or [None]
    chosen = [choice.choose(settings, name, on_wait=tell_of) for name in names]
    panel = convening.seat_hosts(chosen, effort or settings.effort)
    convention = earlier or _open(caller, motion)
    say(convening.forecast(convention.charter, panel))
    say(f"If this is cut short: mandatemarshal synthesis convene --resume {convention.id}")
    return overview.describe(convening.drive(caller.ledger, convention.id, panel, say))


def admit(caller: Caller, convention_id: str | None, name: str, role: Member) -> tuple[str, str]:
    """Admit a participant or an external gate, as the Owner. Returns the convention's id and their credential."""
    caller.require_owner("admit a participant")
    convention, credential = oversight.admit(caller.ledger, convention_id, Admission(name, role))
    return convention.id, credential


def reseal(caller: Caller, convention_id: str | None, paths: Sequence[str], credential: str | None) -> Status:
    """Seal the evidence again as it is now, with these paths added."""
    _require_owner_or_credential(caller, credential, "reseal")
    convention = storage.load(caller.ledger, convention_id)
    if caller.sandboxed:
        caller.at(convention.worktree).workplace()
    return overview.describe(oversight.reseal(caller.ledger, convention.id, _placed(caller, paths), credential))


def decide(
    caller: Caller,
    convention_id: str | None,
    verdict: Verdict,
    credential: str | None,
    note: str | None = None,
    tickets: Sequence[str] = (),
) -> Status:
    """Give the external gate's decision on the candidate."""
    _require_owner_or_credential(caller, credential, verdict)
    return overview.describe(oversight.decide(caller.ledger, convention_id, verdict, credential, note, tickets))


def brief(caller: Caller, credential: str) -> Brief:
    """Open the participant's turn, or show the open one again."""
    return participation.brief(caller.ledger, credential)


def submit(caller: Caller, credential: str, artifact: str | Mapping[str, object], spent: Sequence[str] = ()) -> Status:
    """Answer the brief with an artifact or its file. `spent` has a `UNIT=N` for each capacity that the turn used."""
    if isinstance(artifact, str):
        name = "the artifact" if artifact == "-" else artifact
        artifact = documents.parse(documents.read(artifact), name, validate.INVALID)
    return participation.submit(caller.ledger, credential, artifact, amounts(spent))


def dissent(caller: Caller, credential: str, statement: str) -> Dissent:
    """Put a participant's disagreement on record."""
    return participation.dissent(caller.ledger, credential, statement)


def withdraw(caller: Caller, credential: str, dissent_id: str) -> Dissent:
    """Withdraw the participant's own dissent."""
    return participation.withdraw(caller.ledger, credential, dissent_id)


def admitted_to(caller: Caller, credential: str) -> str:
    """Return the id of the convention that a credential is for."""
    return storage.holder(caller.ledger, credential)[0]


def status(caller: Caller, convention_id: str | None) -> Status:
    """Return where a convention stands, and who is awaited."""
    return overview.describe(storage.load(caller.ledger, convention_id))


def listing(caller: Caller) -> list[Convention]:
    """Return the project's conventions, newest first."""
    return storage.of_project(caller.ledger, caller.project().root)


def as_record(caller: Caller, convention_id: str | None) -> object:
    """Return a convention as a synthesis record."""
    return export.record(storage.load(caller.ledger, convention_id))


def report(caller: Caller, convention_id: str | None, *, as_html: bool = False) -> str:
    """Return the candidate, the conflicts and every dissent, in Markdown or as a self-contained page."""
    from mandatemarshal.conventions.report import html, markdown

    convention = storage.load(caller.ledger, convention_id)
    return html(convention) if as_html else markdown(convention)


def _open(caller: Caller, motion: Motion) -> Convention:
    """Open a convention in the caller's project or, for a run's escalation, in that run's."""
    worktree = run_storage.load(caller.ledger, motion.run_id, caller.folder).worktree if motion.run_id else None
    project = caller.at(worktree).workplace()
    placed = replace(motion, paths=_placed(caller, motion.paths))
    return opening.open_convention(caller.ledger, project, placed, proposed=not caller.owner)


def _require_owner_or_credential(caller: Caller, credential: str | None, action: str) -> None:
    if credential is None:
        caller.require_owner(f"{action} without the external gate's credential")


def _placed(caller: Caller, paths: Sequence[str]) -> list[str]:
    return [str(Path(caller.folder, path)) for path in paths]
