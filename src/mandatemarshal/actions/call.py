"""One program about to be started, as the reader of that program sees it."""

from mandatemarshal.actions.effects import UNKNOWN, Action, BranchSwitch, Loss
from mandatemarshal.actions.findings import Findings, folder_at
from mandatemarshal.actions.limits import ParseBudget
from mandatemarshal.actions.placeholders import BRANCH, plain
from mandatemarshal.base.fast_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Protocol

    class Shell(Protocol):
        """What the reader of a program may ask of the shell that starts it."""

        budget: ParseBudget
        findings: Findings

        def start(self, call: "Call") -> str: ...
        def spawn(self, call: "Call", script: str, arguments: list[str]) -> str: ...
        def configured_alias(self, folder: str | None, name: str) -> str | None: ...


class Call:
    __slots__ = ("arguments", "environment", "findings", "folder", "path", "program", "shell", "stdin")

    def __init__(
        self, shell: "Shell", argv: list[str], folder: str | None, environment: dict[str, str], stdin: str
    ) -> None:
        self.shell = shell
        self.findings = shell.findings
        self.path = argv[0]
        self.program = plain(argv[0]).rpartition("/")[2]
        self.arguments = argv[1:]
        self.folder = folder
        self.environment = environment
        self.stdin = stdin

    def change_folder(self, path: str) -> None:
        self.folder = folder_at(path, self.folder)

    def repository(self) -> tuple[str | None, str | None]:
        return self.folder, self.environment.get("GIT_DIR")

    def is_own_branch(self, word: str) -> bool:
        """Whether the word is `$(git branch --show-current)`, asked of the repository that this call works in."""
        return word == BRANCH and self.findings.asked_for_branch == {self.repository()}

    def start(self, argv: list[str]) -> str:
        """Follow a program that this one starts, and return its output."""
        return self.shell.start(Call(self.shell, argv, self.folder, self.environment, self.stdin)) if argv else UNKNOWN

    def interpret(self, script: str, arguments: list[str] | None = None) -> str:
        """Follow a script that this program hands to a new shell, and return its output."""
        return self.shell.spawn(self, script, arguments or [])

    def read(self, path: str) -> str:
        return self.stdin if path in ("-", "/dev/stdin", "/dev/fd/0") else self.findings.read(path, self.folder)

    def write(
        self,
        *paths: str,
        tree: bool = False,
        content: str = UNKNOWN,
        enables: bool = False,
        loss: Loss | None = "replaced",
    ) -> None:
        self.shell.budget.spend(len(paths) * len(self.folder or ""))
        for path in paths:
            self.findings.write(path, self.folder, tree=tree, content=content, enables=enables, loss=loss)

    def write_below(self, *folders: str, loss: Loss | None = "unsure") -> None:
        """Note that some unknown file in each of these folders is written."""
        self.write(*(f"{folder}/{UNKNOWN}" for folder in folders), loss=loss)

    def check_out(self, name: str, worktree: str = ".") -> None:
        self.shell.budget.spend(100 * len(self.findings.checkouts))
        self.findings.checkouts += (BranchSwitch(folder_at(worktree, self.folder), plain(name)),)

    def act(self, kind: str, via: str) -> None:
        self.findings.act(Action(kind, self.folder, via))
