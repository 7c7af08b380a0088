"""A project with a remote and a colleague's clone, in which a review is one call."""

from mandatemarshal.actions.tools import of_command, of_tool_call
from mandatemarshal.base import clock
from mandatemarshal.base.records import Route
from mandatemarshal.checks.running import CheckSpec
from mandatemarshal.gate import coverage, decision, exemptions, review_base
from mandatemarshal.guard import publishing
from mandatemarshal.rules import activating
from mandatemarshal.worktree.candidate import observe
from mandatemarshal.worktree.project import locate
from mandatemarshal.worktree.store import Store


class Gated:
    def __init__(self, machine, ledger, remote=True):
        self.machine, self.ledger, self.sh = machine, ledger, machine.sh
        self.project = locate(str(machine.repo))
        self.store = Store(self.project)
        self.reviews = 0
        if remote:
            self.sh("""git init -q --bare --template= ../remote.git; git remote add origin ../remote.git
                       git push -qu origin main""")
        activating.enable(ledger, self.project)

    def commit(self, path="src/app.py", content="value = 2"):
        return self.sh(f"echo '{content}' > {path}; git add -A; git commit -qm '{path}'; git rev-parse HEAD")

    def land(self, script, branch="main"):
        """A colleague changes a branch of the remote, and we fetch."""
        self.sh(f"""[ -d ../peer ] || git clone -q --template= ../remote.git ../peer
                    (cd ../peer; git fetch -q; git checkout -q {branch}; git pull -q --ff-only
                     {script}; git add -A; git commit -qm theirs; git push -q)
                    git fetch -q origin""")

    def under_review(self, to=None):
        candidate = observe(self.store)
        found = review_base.find_start(self.ledger, self.store, candidate.head, to=to).base
        return candidate, found, review_base.intermediate(self.store, found, candidate.head, candidate.tree)

    def review(self, *checks, to=None):
        """Record a PASS of the worktree, as a run does."""
        candidate, found, versions = self.under_review(to)
        self.reviews += 1
        shown = [version.after.split()[1] for version in versions]
        specs = [CheckSpec(command, "--check") for command in checks]
        facts = clock.stamp(), shown, specs, ["m-1"], "command", Route("asked", "high"), None
        passed = coverage.Pass(f"run-{self.reviews}", found, candidate.tree, candidate.id, *facts)
        with self.ledger.write() as tx:
            coverage.record_pass(tx, self.project, passed)
        return passed

    def reviewed_commit(self, path="src/app.py", content="value = 2", checks=()):
        commit = self.commit(path, content)
        self.review(*checks)
        return commit

    def fix(self):
        candidate, found, _ = self.under_review()
        with self.ledger.write() as tx:
            coverage.record_fix(tx, self.project, candidate.tree, found)

    def decide(self, revision="HEAD", since=None, checking="as-caller", to=None):
        return decision.check(self.ledger, self.project, revision, since, checking=checking, to=to)

    def answer(self, revision="HEAD", **options):
        """How a commit is covered, or the code of the hold."""
        decided = self.decide(revision, **options)
        return decided.hold.code if decided.hold else decided.how or "unchanged"

    def allow(self, pattern="wip/*"):
        exemptions.allow(self.ledger, self.project, pattern)

    def waive(self, revision="HEAD"):
        exemptions.waive(self.ledger, self.project, self.sh(f"git rev-parse {revision}"), "Production is down")

    def uses(self):
        return [entry.facts for entry in self.ledger.history(coverage.stream(self.project)) if entry.type == "used"]

    def held(self, line):
        """Why the guard holds a command line, or "" if it does not."""
        return publishing.judge(self.ledger, of_command(line, self.project.top)) or ""

    def expect(self, words, *lines):
        """Assert that each command line is held with these words, or with none that it is not held."""
        for line in lines:
            why = self.held(line)
            assert words in why if words else not why, (line, why)

    def tool_held(self, tool, **arguments):
        return publishing.judge(self.ledger, of_tool_call(f"mcp__github__{tool}", arguments, self.project.top)) or ""
