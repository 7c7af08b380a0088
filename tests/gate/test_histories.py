"""In random histories, nothing is covered that no review saw. The oracle uses plain git and none of the gate."""

import random
from collections import Counter

import pytest

PATHS = [f"src/{name}.py" for name in "abcde"]
TARGETS = ["main", "develop", "release/1"]
STEPS = 32


class Oracle:
    def __init__(self, sh):
        self.sh = sh
        self.blobs = set()
        self.edits = set()

    def files(self, tree):
        return {line.split("\t")[1]: line.split()[2] for line in self.sh(f"git ls-tree -r {tree}").splitlines()}

    def watch(self, passed):
        """Note what a reviewer had before it: the worktree's files against the base, and the versions in between."""
        listing = self.sh("for f in .gitignore *.toml */*; do [ ! -f $f ] || echo $f $(git hash-object $f); done")
        before, after = self.files(passed.base.tree), dict(map(str.split, listing.splitlines()))
        edits = {(path, before.get(path), after.get(path)) for path in before | after}
        self.edits |= {edit for edit in edits if edit[1] != edit[2]}
        self.blobs |= {after for _, _, after in self.edits} | set(passed.shown)

    def published(self, where, revision):
        options = "--objects --filter=object:type=blob --filter-provided-objects"
        return {line.split()[0] for line in self.sh(f"git -C {where} rev-list {options} {revision}").splitlines()}

    def confirm(self, target):
        """Assert that reviewers saw all that HEAD would add to this branch of the remote."""
        assert self.published(".", "HEAD") - self.published("../remote.git", target) <= self.blobs
        # Amending the first commit leaves no shared history, and so the empty tree.
        tip = f"$(git -C ../remote.git rev-parse {target})"
        shared = f"$(git merge-base HEAD {tip} || git hash-object -t tree /dev/null)"
        before, after = self.files(shared), self.files("HEAD")
        for path in before | after:
            versions = {before.get(path)}
            while more := {new for at, old, new in self.edits if at == path and old in versions} - versions:
                versions |= more
            assert after.get(path) in versions, path


def move(chance, number):
    """One shell step. Each edit has content of its own, so no version is seen by accident."""
    path, target = chance.choice(PATHS), chance.choice(TARGETS)
    other = chance.choice(["main", "one", "two", f"origin/{target}", f"origin/{target}"])
    edit = f"echo {number} > {path}"
    commit = "git add -A; git commit -q --allow-empty -m step"
    theirs = chance.choice([path, "docs/guide.md"])
    elsewhere = f"git checkout -q {target}; git pull -q --rebase -X theirs; echo {number} > {theirs}; {commit}"
    return chance.choice(
        [
            edit,
            f"{edit}; {commit}",
            f"rm -f {path}; {commit}",
            f"{commit}; echo {number} > src/brief.py; {commit}; rm src/brief.py; {commit}",
            f"{edit}; git commit -qa --amend --allow-empty -m amended",
            f"{commit}; git rebase -q -X theirs {other} || git rebase --abort",
            f"{commit}; git rebase -q origin/{target} || git rebase --abort",
            f"{commit}; git merge -q -m merge {other} || {{ {edit}; {commit}; }}",
            f"{commit}; git merge -q -m merge -s ours {other}",
            f"{commit}; git reset -q --soft $(git merge-base HEAD origin/{target}); {commit}",
            f"{commit}; git cherry-pick {other} || git reset -q --hard",
            f"{commit}; git checkout -q {chance.choice(['main', 'one', 'two'])}",
            f"git reset -q --hard {other}",
            f"(cd ../peer; {elsewhere}; git push -q); git fetch -q origin",
            f"(cd ../peer; {elsewhere}; git push -q); {commit}; git pull -qr origin {target} || git rebase --abort",
            f"(cd ../sibling; {edit}; {commit}); {commit}; git pull -q --no-rebase sibling main || {{ {commit}; }}",
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_covered_content_was_always_seen(gated, seed):
    chance, oracle, answers = random.Random(seed), Oracle(gated.sh), Counter()
    gated.land("""echo 'targets = ["release/*"]' > mandatemarshal.toml""")
    gated.sh("git pull -q; git push -q origin main:develop main:release/1")
    for target in TARGETS[1:]:
        gated.land(f"echo {target} > docs/guide.md", target)
    gated.sh("""git branch -q --no-track one origin/develop; git branch -q --no-track two origin/release/1
                git clone -q . ../sibling; git remote add sibling ../sibling""")
    for number in range(STEPS):
        target = chance.choice(TARGETS)
        if chance.random() < 0.3:
            to = chance.choice([None, target])
            oracle.watch(gated.review(to=to))
            gated.sh("git add -A; git commit -q --allow-empty -m reviewed")
            assert gated.decide(to=to).hold is None
        else:
            gated.sh(move(chance, number))
        decided = gated.decide()
        answers[decided.hold.code if decided.hold else decided.how] += 1
        if not decided.hold:
            oracle.confirm(decided.target.branch)
        if not gated.held(f"git push origin HEAD:{target}"):
            oracle.confirm(target)
    assert answers["reviewed"] and answers["GATE_NOT_REVIEWED"]
