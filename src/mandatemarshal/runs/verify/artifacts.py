"""Verifies that no file that the packet forbids has appeared. Ignored files count here."""

from mandatemarshal.base import text
from mandatemarshal.runs import authorship
from mandatemarshal.runs.packet import Packet
from mandatemarshal.runs.run import Baseline, Breach
from mandatemarshal.runs.verify.outcome import Outcome, observed, unchecked


def verify(packet: Packet | None, folder: str, baseline: Baseline | None) -> Outcome:
    if packet is None:
        return Outcome()
    outcome = Outcome()
    there_before = set(baseline.artifacts if baseline else ())
    for rule, found in authorship.artifacts(folder, packet):
        paths = sorted(set(map(text.storable, found)) - there_before)
        outcome.facts.append(observed("forbiddenArtifacts", rule.id, "failed" if paths else "passed"))
        message = f"The packet forbids the artifact {rule.id}: {text.listed(paths, 50)}. Remove it."
        if paths and rule.severity == "blocking":
            outcome.breaches.append(Breach("RUN_RECEIPT_FORBIDDEN_ARTIFACT", rule.id, message))
        elif paths:
            outcome.warnings.append(Breach("RUN_RECEIPT_ARTIFACT_WARNING", rule.id, message))
    rules = packet.execution_contract.forbidden_artifacts
    outcome.facts += [unchecked("forbiddenArtifacts", rule.id) for rule in rules if not rule.enabled]
    return outcome
