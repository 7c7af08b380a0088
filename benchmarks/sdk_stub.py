"""Stands in for `claude` under the Agent SDK, for no-human. It answers at once, and counts its launches in HOME."""

import json
import os
import re
import sys

BLOCKS = {
    "REVIEW": {
        "passed": True,
        "stages": {"spec_compliance": {"passed": True}, "code_quality": {"passed": True}},
        "items": [{"label": "The change", "passed": True, "severity": "nit", "evidence": "It has a test."}],
    },
    "EVAL": {"verdict": "accept", "dimensions": {}, "rationale": "It is clear."},
    "GRILL": {"questions": []},
}
"""The answers that lead no-human along its shortest way, so that it retries nothing."""


def send(**message):
    print(json.dumps(message), flush=True)


def answer(prompt):
    for kind, block in BLOCKS.items():
        if f"{kind}_JSON_START" in prompt:
            return f"{kind}_JSON_START\n{json.dumps(block)}\n{kind}_JSON_END"
    task = re.search(r"Add function (f\d+)", prompt)
    if task and "BLOCKER_JSON_START" in prompt:  # Only the implementer is told how to report a blocker.
        name = task[1]
        with open(f"src/{name}.py", "w", encoding="utf-8") as file:
            file.write(f"def {name}():\n    return 1\n")
        with open(f"tests/test_{name}.py", "w", encoding="utf-8") as file:
            file.write(f"from src.{name} import {name}\n\n\ndef test_{name}():\n    assert {name}() == 1\n")
    return "Done."


def main():
    if sys.argv[1:] in (["-v"], ["--version"]):
        print("2.1.0 (Claude Code)")
        return
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "control_request":
            send(type="control_response", response={"subtype": "success", "request_id": message["request_id"]})
        elif message["type"] == "user":
            with open(os.path.expanduser("~/launches"), "a", encoding="utf-8") as log:
                log.write("launch\n")
            words = answer(json.dumps(message) + " ".join(sys.argv))
            send(type="assistant", message={"model": "stub", "content": [{"type": "text", "text": words}]})
            ending = {"duration_ms": 1, "duration_api_ms": 1, "is_error": False, "num_turns": 1, "session_id": "s"}
            send(
                type="result", subtype="success", result=words, usage={"input_tokens": 1, "output_tokens": 1}, **ending
            )


main()
