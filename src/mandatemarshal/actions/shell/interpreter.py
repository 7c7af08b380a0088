"""Follows a script as a shell would, and runs nothing. Each step returns its output, as far as that is known."""

from mandatemarshal.actions.call import Call
from mandatemarshal.actions.effects import UNKNOWN, Aliases
from mandatemarshal.actions.findings import Findings
from mandatemarshal.actions.limits import COMMAND, MAX_ALIASES, ParseBudget, Unreadable
from mandatemarshal.actions.options import parse
from mandatemarshal.actions.placeholders import plain
from mandatemarshal.actions.programs import registry
from mandatemarshal.actions.shell import builtins
from mandatemarshal.actions.shell.expansion import Expander
from mandatemarshal.actions.shell.grammar import Block, Item, arrange
from mandatemarshal.actions.shell.scope import Scope
from mandatemarshal.actions.shell.tokens import SimpleCommand, Token, literal, tokenize
from mandatemarshal.actions.shell.words import Word

_DECLARATIONS = ("export", "declare", "typeset", "local", "readonly")
_TESTS = ("[", "[[", "test", "((")


class Shell:
    def __init__(self, budget: ParseBudget, aliases: Aliases | None) -> None:
        self.budget = budget
        self._aliases = aliases
        self._asked: dict[tuple[str | None, str], str | None] = {}
        self.findings = Findings()
        self._expander = Expander(budget, self._substitute)
        self._calling: set[str] = set()
        self._stdin = UNKNOWN
        """The input of the command whose words are being expanded, which `$(cat)` reads."""

    def interpret(self, script: str, scope: Scope, stdin: str = UNKNOWN) -> str:
        return self._sequence(arrange(tokenize(plain(script), self.budget), self.budget), scope, stdin)

    def spawn(self, call: Call, script: str, arguments: list[str]) -> str:
        scope = Scope(call.folder, call.environment)
        scope.variables["@"] = arguments
        return self.interpret(script, scope, call.stdin)

    def start(self, call: Call, scope: Scope | None = None) -> str:
        """Follow one command. Only with a `scope` can it be a builtin."""
        self.budget.spend(COMMAND + len(call.environment) + sum(map(len, call.arguments)) + len(call.arguments))
        self.findings.commands.append((call.program, *map(plain, call.arguments)))
        with self.budget:
            output = registry.follow(call) if scope is None else self._builtin_or_program(call, scope)
        self.budget.spend(len(output))
        return output

    def configured_alias(self, folder: str | None, name: str) -> str | None:
        if self._aliases is None or not name.replace("-", "").isalnum():
            return None
        if (folder, name) not in self._asked:
            if len(self._asked) == MAX_ALIASES:
                raise Unreadable(f"it uses more than {MAX_ALIASES} git subcommands that could be aliases")
            self._asked[folder, name] = self._aliases(folder, name)
        return self._asked[folder, name]

    def _builtin_or_program(self, call: Call, scope: Scope) -> str:
        if builtin := builtins.BUILTINS.get(call.program):
            return builtin(call, scope) or ""
        if call.program in ("eval", "source", "."):
            return self._evaluate(call, scope)
        if call.program in ("command", "builtin"):
            return self._bypass_functions(call, scope)
        if call.program == "trap":
            for script in parse(call.arguments, "", leading=True).operands[:-1][:1]:
                self.interpret(script, self._copy(scope))
            return ""
        return registry.follow(call)

    def _evaluate(self, call: Call, scope: Scope) -> str:
        script = " ".join(call.arguments) if call.program == "eval" else call.read("".join(call.arguments[:1]))
        prefixed = {name: value for name, value in call.environment.items() if scope.value(name) != [value]}
        scope.variables |= {name: [value] for name, value in prefixed.items()}
        scope.exported |= prefixed.keys()
        return self.interpret(script, scope, call.stdin)

    def _bypass_functions(self, call: Call, scope: Scope) -> str:
        options = parse(call.arguments, "", leading=True)
        if options.has("v", "V") or not options.operands:
            return "".join(options.operands[:1])
        return self.start(Call(self, options.operands, call.folder, call.environment, call.stdin), scope)

    def _sequence(self, items: list[Item], scope: Scope, stdin: str) -> str:
        outputs: list[str] = []
        chain: list[tuple[str, list[Block | SimpleCommand]]] = [("", [])]
        for item in (*items, ";"):
            if not isinstance(item, str):
                chain[-1][1].append(item)
            elif item in ("&&", "||"):
                chain.append((item, []))
            elif item != "|":
                outputs.append(self._chain(chain, self._copy(scope) if item == "&" else scope, stdin))
                chain = [("", [])]
        return "".join(outputs)

    def _chain(self, chain: list[tuple[str, list[Block | SimpleCommand]]], scope: Scope, stdin: str) -> str:
        """Follow commands joined by `&&` and `||`. Each is taken to succeed; those after `||` or a test may not run."""
        outputs, before, tested, checkouts = [], None, False, self.findings.checkouts
        for operator, stages in chain:
            if before is None and (operator == "||" or tested):
                before, checkouts = self._copy(scope), self.findings.checkouts
            output = stdin if stages else ""
            for stage in stages:
                output = self._stage(stage, self._copy(scope) if len(stages) > 1 else scope, output)
                tested = isinstance(stage, SimpleCommand) and bool(stage.words) and literal(stage.words[0]) in _TESTS
            outputs.append(UNKNOWN + output if before is not None else output)
        if before is not None:
            scope.doubt(before)
            self.findings.doubt(checkouts)
        return "".join(outputs)

    def _stage(self, stage: Block | SimpleCommand, scope: Scope, stdin: str) -> str:
        self._stdin, folder, output_file, kept = stdin, scope.folder, None, ""
        for descriptor, operator, word in stage.redirects:
            if operator.startswith("<<"):
                stdin = self._expander.text(word, scope) + ("\n" if operator == "<<<" else "")
                continue
            for path in self._expander.arguments(word, scope):
                self.budget.spend(len(folder or ""))
                if operator == "<":
                    stdin = self.findings.read(path, folder)
                elif not (operator.endswith("&") and (path.isdecimal() or path == "-")):
                    if descriptor in ("", "1"):
                        output_file, kept = path, self.findings.read(path, folder) if ">>" in operator else ""
                    self.findings.write(path, folder, loss=None if ">>" in operator else "replaced")
        if isinstance(stage, Block):
            with self.budget:
                output = self._block(stage, scope, stdin)
        else:
            output = self._command(stage, scope, stdin)
        if output_file is None:
            return output
        self.budget.spend(len(kept) // 100)
        self.findings.remember(output_file, folder, kept + output)
        return ""

    def _block(self, block: Block, scope: Scope, stdin: str) -> str:
        self.budget.spend(COMMAND + len(block.items))
        heading = block.items[0] if block.items else None
        if block.kind == "function" and isinstance(heading, SimpleCommand) and heading.words:
            scope.functions[literal(heading.words[0])] = block.items[1:]
            return ""
        if block.kind == "for" and isinstance(heading, SimpleCommand) and heading.words:
            name, *words = heading.words
            values = [value for word in words[1:] for value in self._expander.arguments(word, scope)]
            outputs = []
            for value in values or scope.value("@") or [UNKNOWN]:
                self.budget.spend(COMMAND + len(block.items))
                scope.variables[literal(name)] = [value]
                outputs.append(self._sequence(block.items[1:], scope, stdin))
            return "".join(outputs)
        if block.kind == "branch":
            before, checkouts = self._copy(scope), self.findings.checkouts
            output = self._sequence(block.items, scope, stdin)
            scope.doubt(before)
            self.findings.doubt(checkouts)
            return UNKNOWN + output
        return self._sequence(block.items, self._copy(scope) if block.kind == "subshell" else scope, stdin)

    def _command(self, command: SimpleCommand, scope: Scope, stdin: str) -> str:
        self.budget.spend(len(scope.exported) + 10)
        argv: list[str] = []
        assigned: dict[str, list[str]] = {}
        for word in command.words:
            declares = not argv or argv[0] in _DECLARATIONS
            if declares and command.role != "case" and (assignment := self._assignment(word, scope)):
                assigned[assignment[0]] = assignment[1]
                if argv:
                    argv.append(assignment[0])
                elif len(command.words) > 1 and _split_assignment(command.words[-1]):
                    scope.variables.update([assignment])
            else:
                argv += self._expander.arguments(word, scope, is_program=not argv)
        if command.role == "case":
            return ""
        if not argv or argv[0] in _DECLARATIONS:
            scope.variables |= assigned
        if not argv:
            return stdin if not command.words and any(operator == "<" for _, operator, _ in command.redirects) else ""
        environment = scope.environment() | {name: " ".join(value) for name, value in assigned.items()}
        call = Call(self, argv, scope.folder, environment, stdin)
        if argv[0] in scope.functions and argv[0] not in self._calling:
            return self._function(call, scope, assigned)
        return self.start(call, scope)

    def _function(self, call: Call, scope: Scope, assigned: dict[str, list[str]]) -> str:
        before = self._copy(scope)
        self._calling.add(call.path)
        scope.variables |= assigned | {"@": call.arguments}
        scope.exported |= assigned.keys()
        scope.local = {"@", *assigned}
        with self.budget:
            output = self._sequence(scope.functions[call.path], scope, call.stdin)
        self._calling.remove(call.path)
        scope.leave_function(before)
        return output

    def _assignment(self, word: Word, scope: Scope) -> tuple[str, list[str]] | None:
        if not (split := _split_assignment(word)):
            return None
        target, value = split
        name = target.partition("[")[0].removesuffix("+")
        is_array = bool(value) and value[0][0] == "array"
        values = self._expander.arguments(value, scope) if is_array else [self._expander.text(value, scope)]
        if "[" in target:
            return name, [UNKNOWN]
        if target.endswith("+"):
            old = scope.variables.get(name, [UNKNOWN])
            self.budget.spend(len(old) + len("".join(old[:1])) // 10)
            values = old + values if is_array else ["".join(old[:1] + values)]
        return name, values

    def _substitute(self, tokens: list[Token], scope: Scope, as_file: bool) -> str:
        stdin = self._stdin
        with self.budget:
            output = self._sequence(arrange(tokens, self.budget), self._copy(scope), stdin)
        self._stdin = stdin
        if not as_file:
            return output.rstrip("\n")
        path = f"/dev/fd/{63 + len(self.findings.contents)}"
        self.findings.remember(path, None, output)
        return path

    def _copy(self, scope: Scope) -> Scope:
        self.budget.spend(len(scope))
        return scope.copy()


def _split_assignment(word: Word) -> tuple[str, Word] | None:
    if not word or word[0][0] != "text" or word[0][2]:
        return None
    target, equals, first = word[0][1].partition("=")
    if not equals or not target.partition("[")[0].removesuffix("+").isidentifier():
        return None
    return target, [("text", first, False), *word[1:]] if first else word[1:]
