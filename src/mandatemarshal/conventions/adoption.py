"""Makes an accepted convention a contract, which bounds later runs and points back to its dissent."""

from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.text import listed
from mandatemarshal.conventions import storage as convention_storage
from mandatemarshal.conventions.artifacts import Submission
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import drafting, issuing
from mandatemarshal.rules import storage as rule_storage
from mandatemarshal.rules.rule import Rule
from mandatemarshal.worktree.project import Project


def adopt(ledger: Ledger, project: Project, convention_id: str, text: str | None = None) -> Rule:
    """Issue the contract that an accepted convention states, in the words of `text` if that is given."""
    convention = convention_storage.load(ledger, convention_id)
    submission = convention.round.only(Submission)
    if convention.phase != "accepted" or submission is None:
        cause = f"{convention.id} has not been accepted; its phase is {convention.phase}"
        raise Refusal("CONVENTION_NOT_ACCEPTED", cause, "Only what the external gate accepted can be adopted.")
    if convention.project != project.root:
        raise Refusal("CONVENTION_NOT_FOUND", f"{convention.id} was held in {convention.project}", "Adopt it there.")
    origin = f"convention {convention.id}"
    dissent = listed([item.id for item in convention.dissent if not item.withdrawn])
    source = (
        f"{origin}, with dissent {dissent}: `mandatemarshal synthesis report {convention.id}`" if dissent else origin
    )
    draft = drafting.draft("contract", submission.rule if text is None else text, project=project, source=source)
    with ledger.write() as tx:
        if earlier := next((rule for rule in rule_storage.active(ledger) if rule.source == source), None):
            cause = f"{convention.id} is already contract {earlier.id}"
            raise Refusal("CONVENTION_ALREADY_ADOPTED", cause, "Remove that contract to word it anew.")
        rule = issuing.enter(tx, draft)
        tx.append(convention.id, "contract-adopted", {"contract": rule.id})
    return rule
