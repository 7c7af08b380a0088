"""Rules set in one line, and a host's session as its hooks see it, both without starting a process."""

import json

from mandatemarshal.hosts import dialect
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.rules import drafting, issuing
from mandatemarshal.service.sessions import answers


def mandate(text, kind="mandate", **options):
    with Ledger() as ledger:
        return issuing.issue(ledger, drafting.draft(kind, text, **options))


class Session:
    """`fields` go into every payload, such as `agent_id` and `agent_type` for a subagent."""

    def __init__(self, machine, name="s1", host="claude", **fields):
        self.machine, self.host = machine, host
        self.fields = {"session_id": name, "cwd": str(machine.repo), **fields}

    def subagent(self, thread, profile, **fields):
        return Session(
            self.machine, host=self.host, **self.fields | {"agent_id": thread, "agent_type": profile} | fields
        )

    def payload(self, event, **fields):
        return json.dumps({**self.fields, "hook_event_name": event, **fields})

    def fire(self, event, **fields):
        return answers.answer(dialect.read(self.host, self.payload(event, **fields).encode()), None)

    def told(self, event="SessionStart", **fields):
        return self.fire(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def told_at(self, command="ls"):
        return self.told("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def denial(self, command=None, tool="Bash", **arguments):
        """Why the call is denied, or the empty string."""
        answer = self.fire("PreToolUse", tool_name=tool, tool_input=arguments or {"command": command})
        output = answer.get("hookSpecificOutput", {})
        assert output.get("permissionDecision") in (None, "deny")
        assert "could not" not in output.get("additionalContext", ""), output
        return output.get("permissionDecisionReason", "")

    def write(self, name, content="changed\n"):
        """Write a file as the host would: only if the hook lets it."""
        denial = self.denial(tool="Write", file_path=str(self.machine.repo / name), content=content)
        if not denial:
            self.machine.write({name: content})
        return denial

    def stop(self, **fields):
        """Why the Stop is refused, or the empty string."""
        return self.fire("Stop", **fields).get("reason", "")
