"""The receipt's `evidence`: for every demand on a run, whether it was met, who says so, and how they know (T2, R8)."""

from collections.abc import Iterator

from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Fact, Result, Run
from mandatemarshal.runs.verify.outcome import observed, unchecked


def account(run: Run) -> list[Fact]:
    """The verifiers' facts, and then the demands that only a reviewer can judge. Checks are listed apart."""
    for_reviewer = list(_for_reviewer(run, run.packet)) if run.packet else []
    if run.facts is not None:
        return run.facts + for_reviewer
    facts = [*_inferred(run, run.packet), *for_reviewer] if run.packet else []
    if run.terms and run.terms.contracts:
        facts.append(_from_state(run, "contracts", ", ".join(run.terms.contracts), "CONTRACT_CONFLICT"))
    return facts


def _for_reviewer(run: Run, packet: Packet) -> Iterator[Fact]:
    contract = packet.execution_contract
    passed = run.review if run.review and run.review.verdict == "PASS" else None
    for field, subjects in (
        ("expectedSideEffects", contract.expected_side_effects),
        ("forbiddenSideEffects", contract.forbidden_side_effects),
        ("verification", [f"{item.target}: {item.success}" for item in packet.verification if item.kind != "command"]),
    ):
        for subject in subjects:
            yield Fact(field, subject, "passed", passed.trust, "reviewer") if passed else unchecked(field, subject)


def _inferred(run: Run, packet: Packet) -> Iterator[Fact]:
    """The facts of a run that has none stored: pending ones, or those of a run from a format-1 ledger."""
    contract = packet.execution_contract
    for field, paths in (
        ("allowedPaths", packet.ownership.allowed_paths),
        ("allowedWritePaths", contract.allowed_write_paths),
        ("forbiddenWritePaths", contract.forbidden_write_paths),
    ):
        if paths:
            yield _from_state(run, field, ", ".join(paths), "PATH_NOT_OWNED")
    for artifact in contract.forbidden_artifacts:
        fact = _from_state(run, "forbiddenArtifacts", artifact.id, "FORBIDDEN_ARTIFACT")
        if any(warning.reference == artifact.id for warning in run.warnings):
            fact.result = "failed"
        yield fact if artifact.enabled else unchecked("forbiddenArtifacts", artifact.id)

    delegated = ", ".join(contract.delegated_git_operations) or "none"
    if run.launches_of("implementer"):
        yield _from_state(run, "delegatedGitOperations", delegated, "GIT_OPERATION_NOT_DELEGATED")
    else:  # A Parent's commit and its implementer's look the same in the repository.
        yield _from_commands(run, "delegatedGitOperations", delegated, "GIT_OPERATION_NOT_DELEGATED")
    ran = {result.command for result in run.checks}
    for required in contract.required_commands:
        source = _from_state if required.command in ran else _from_commands
        yield source(run, "requiredCommands", required.command, "REQUIRED_COMMAND_MISSING")
    if contract.forbidden_commands:
        yield _from_commands(run, "forbiddenCommands", ", ".join(contract.forbidden_commands), "FORBIDDEN_COMMAND")
    if contract.required_flags:
        flags = ", ".join(f"{required.command} {required.flag}" for required in contract.required_flags)
        yield _from_commands(run, "requiredFlags", flags, "MISSING_REQUIRED_FLAG")


def _from_state(run: Run, field: str, subject: str, code: str) -> Fact:
    return observed(field, subject, _result(run, f"RUN_RECEIPT_{code}"))


def _from_commands(run: Run, field: str, subject: str, code: str) -> Fact:
    result = _result(run, f"RUN_RECEIPT_{code}")
    if run.commands_seen or result in ("failed", "waived"):
        return Fact(field, subject, result, run.commands_seen or "reported", "mandatemarshal")
    return unchecked(field, subject)


def _result(run: Run, code: str) -> Result:
    asked = [question for question in run.questions if question.code == code and question.waives]
    if run.verified:
        is_excused = any(question.decision == "continue" for question in asked)
        return "waived" if is_excused or any(breach.code == code for breach in run.misconduct) else "passed"
    sent_back = run.round_spent and any(breach.code == code for breach in run.sent_back)
    return "failed" if sent_back or any(question.decision != "continue" for question in asked) else "pending"
