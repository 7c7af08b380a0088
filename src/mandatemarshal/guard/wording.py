"""Puts a decision into words for an agent or a person, and into JSON. Hooks import this."""

from collections.abc import Callable

from mandatemarshal.base import text
from mandatemarshal.guard.decision import Decision, Violation
from mandatemarshal.rules.rule import as_json, describe

_MOST_QUOTED = 3
_ADVICE = "MandateMarshal: the Owner's advice for this public action. If the action goes against any, put that right."
_MORE_ADVICE = "`mandatemarshal preflight push` lists the rest."
_UNSEEN = (
    "MandateMarshal held this public action, because there are orders that this session had not been shown. "
    "Read them, and try again if the action still keeps them."
)


def reason(decision: Decision) -> str:
    """Why the call was stopped: by which rule, and what the agent and the Owner can each do."""
    parts = [f"MandateMarshal stopped this. {decision.hold}"] if decision.hold else []
    broken = {violation.rule.id: violation for violation in decision.violations}
    for violation in list(broken.values())[:_MOST_QUOTED]:
        rule = violation.rule
        parts.append(f"MandateMarshal stopped this under the Owner's {rule.kind} {rule.id}: {violation.how[:400]}.")
        parts.append(describe(rule._replace(text=rule.text if len(rule.text) < 600 else f"{rule.text[:600]}...")))
    if len(broken) > _MOST_QUOTED:
        parts.append(f"It also breaks {text.listed(list(broken)[_MOST_QUOTED:])}.")
    if broken:
        parts.append(_remedy(decision))
    return text.printable("\n".join(parts) or _UNSEEN)


def advice(decision: Decision, fits: Callable[[str], bool]) -> str:
    """The advisory rules, to go with a public action that is allowed: the newest that fit. Empty if there are none."""
    rules = [rule for rule in reversed(decision.rules) if not rule.enforce]
    words = _ADVICE
    for rule in rules:
        longer = f"{words}\n- {describe(rule)}"
        if not fits(f"{longer}\n{_MORE_ADVICE}"):
            return f"{words}\n{_MORE_ADVICE}"
        words = longer
    return words if rules else ""


def as_report(decision: Decision) -> dict[str, object]:
    """The JSON of `preflight` and `explain`."""
    report: dict[str, object] = {
        "allowed": decision.allowed,
        "mandates": [as_json(rule) for rule in decision.rules if rule.kind == "mandate"],
        "violations": [_violation(violation) for violation in decision.violations],
    }
    optional = {
        "contracts": [as_json(rule) for rule in decision.rules if rule.kind == "contract"],
        "waived": [_violation(violation) for violation in (*decision.waived, *decision.waived_paths)],
        "reason": None if decision.allowed else reason(decision),
        "warning": decision.warning or decision.caution,
    }
    return report | {key: value for key, value in optional.items() if value}


def summary(decision: Decision) -> str:
    """The same as `as_report`, for a person."""
    lines = ["Allowed." if decision.allowed else reason(decision)]
    lines += [f"A waiver of {each.rule.id} lets this through once: {each.how}." for each in decision.waived]
    lines += [f"A waiver of {each.rule.id} covers these paths: {each.how}." for each in decision.waived_paths]
    lines += [warning] if (warning := decision.warning or decision.caution) and decision.allowed else []
    broken = {violation.rule.id for violation in decision.violations}
    if others := [f"- {describe(rule)}" for rule in decision.rules if rule.id not in broken]:
        lines += ["", "Also in force:" if broken else "In force:", *others]
    return "\n".join(lines)


def _violation(violation: Violation) -> dict[str, str]:
    return {"id": violation.rule.id, "text": violation.rule.text, "how": text.storable(violation.how)}


def _remedy(decision: Decision) -> str:
    waived = {each.rule.id for each in decision.waived}
    rule = next((each.rule for each in decision.violations if each.rule.id not in waived), None)
    if rule is None:
        return (
            f"The Owner has granted a waiver of {decision.violations[0].rule.id}, and it is still unspent. A waiver "
            "covers one action, and this call holds more. Run that one action alone, with no retry in the same line."
        )
    return (
        "Keep to the rule and go on with other work. If the task cannot be done within it, tell the Owner why: "
        f"`mandatemarshal mandate request-waiver {rule.id} --reason TEXT`. Only the Owner can waive or end it."
    )
