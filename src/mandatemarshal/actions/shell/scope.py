"""What one shell process knows: its folder, variables and functions."""

from mandatemarshal.actions.effects import UNKNOWN
from mandatemarshal.actions.shell.grammar import Item


class Scope:
    __slots__ = ("exported", "folder", "functions", "local", "pushed", "variables")

    def __init__(self, folder: str | None, environment: dict[str, str]) -> None:
        self.folder = folder
        self.variables: dict[str, list[str]] = {name: [value] for name, value in environment.items()}
        """Each is an array, as in bash. `@` holds the arguments. A name that is absent is unknown, not empty."""
        self.exported = set(environment)
        self.functions: dict[str, list[Item]] = {}
        self.local: set[str] = set()
        self.pushed: list[str | None] = []

    def __len__(self) -> int:
        return len(self.variables) + len(self.exported) + len(self.functions) + len(self.pushed) + len(self.local)

    def copy(self) -> "Scope":
        twin = Scope(self.folder, {})
        twin.variables, twin.exported = self.variables.copy(), self.exported.copy()
        twin.functions, twin.pushed = self.functions.copy(), self.pushed.copy()
        twin.local = self.local.copy()
        return twin

    def value(self, name: str) -> list[str] | None:
        if name == "PWD":
            return [self.folder or UNKNOWN]
        if name.isdecimal() and name != "0" and len(name) < 5 and "@" in self.variables:
            arguments, position = self.variables["@"], int(name)
            return [UNKNOWN] if UNKNOWN in arguments[:position] else arguments[position - 1 : position]
        if name in ("@", "*") or name.endswith("]"):
            return self.variables.get(name[:-3] or "@")
        return self.variables[name][:1] if name in self.variables else None

    def environment(self) -> dict[str, str]:
        return {name: "".join(self.variables[name][:1]) for name in self.exported if name in self.variables}

    def doubt(self, before: "Scope") -> None:
        """Forget what has changed since `before`, because the commands in between may not have run."""
        if self.folder != before.folder:
            self.folder = None
        for name, value in self.variables.items():
            if before.variables.get(name) != value:
                self.variables[name] = [UNKNOWN]

    def leave_function(self, before: "Scope") -> None:
        for name in self.local:
            self.variables.pop(name, None)
            if name in before.variables:
                self.variables[name] = before.variables[name]
        self.exported -= self.local - before.exported
        self.local = before.local
