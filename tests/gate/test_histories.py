"""In random histories, nothing is covered that no review saw. The oracle uses plain git and none of the gate."""

import random
from collections import Counter

import pytest

PATHS = [f"src/{name}.py" for name in "abcde"]
STEPS = 40


class Oracle:
    def __init__(self, sh):
        self.sh = sh
        self.blobs = set()
        self.edits = set()

    def files(self, tree):
        return {line.split("\t")[1]: line.split()[2] for line in self.sh(f"git ls-tree -r {tree}").splitlines()}

    def watch(self, passed):
        """Note what a reviewer had before it: the worktree's files against the base, and the versions in between."""
        listing = self.sh("for f in .gitignore docs/* src/*; do [ ! -f $f ] || echo $f $(git hash-object $f); done")
        before, after = self.files(passed.base.tree), dict(map(str.split, listing.splitlines()))
        edits = {(path, before.get(path), after.get(path)) for path in before | after}
        self.edits |= {edit for edit in edits if edit[1] != edit[2]}
        self.blobs |= {after for _, _, after in self.edits} | set(passed.shown)

    def published(self, where):
        listing = self.sh(f"git -C {where} rev-list --objects --filter=object:type=blob --filter-provided-objects HEAD")
        return {line.split()[0] for line in listing.splitlines()}

    def confirm(self):
        assert self.published(".") - self.published("../remote.git") <= self.blobs
        # Amending the first commit leaves no shared history, and so the empty tree.
        shared = "$(git merge-base HEAD $(git -C ../remote.git rev-parse main) || git hash-object -t tree /dev/null)"
        before, after = self.files(shared), self.files("HEAD")
        for path in before | after:
            versions = {before.get(path)}
            while more := {new for at, old, new in self.edits if at == path and old in versions} - versions:
                versions |= more
            assert after.get(path) in versions, path


def move(chance, number):
    """One shell step. Each edit has content of its own, so no version is seen by accident."""
    path, other = chance.choice(PATHS), chance.choice(["main", "one", "two", "origin/main", "origin/main"])
    edit = f"echo {number} > {path}"
    commit = "git add -A; git commit -q --allow-empty -m step"
    elsewhere = f"git pull -q --rebase -X theirs; echo {number} > {chance.choice([path, 'docs/guide.md'])}; {commit}"
    return chance.choice(
        [
            edit,
            f"{edit}; {commit}",
            f"rm -f {path}; {commit}",
            f"{commit}; echo {number} > src/brief.py; {commit}; rm src/brief.py; {commit}",
            f"{edit}; git commit -qa --amend --allow-empty -m amended",
            f"{commit}; git rebase -q -X theirs {other} || git rebase --abort",
            f"{commit}; git rebase -q origin/main || git rebase --abort",
            f"{commit}; git merge -q -m merge {other} || {{ {edit}; {commit}; }}",
            f"{commit}; git merge -q -m merge -s ours {other}",
            f"{commit}; git reset -q --soft $(git merge-base HEAD origin/main); {commit}",
            f"{commit}; git cherry-pick {other} || git reset -q --hard",
            f"{commit}; git checkout -q {chance.choice(['main', 'one', 'two'])}",
            f"git reset -q --hard {other}",
            f"(cd ../peer; {elsewhere}; git push -q); git fetch -q origin",
            f"(cd ../peer; {elsewhere}; git push -q); {commit}; git pull -q --rebase origin main || git rebase --abort",
            f"(cd ../sibling; {edit}; {commit}); {commit}; git pull -q --no-rebase sibling main || {{ {commit}; }}",
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_covered_content_was_always_seen(gated, seed):
    chance, oracle, answers = random.Random(seed), Oracle(gated.sh), Counter()
    gated.sh("""git branch one; git branch two; git clone -q ../remote.git ../peer; git clone -q . ../sibling
                git remote add sibling ../sibling""")
    for number in range(STEPS):
        if chance.random() < 0.3:
            oracle.watch(gated.review())
            gated.sh("git add -A; git commit -q --allow-empty -m reviewed")
            assert gated.decide().hold is None
        else:
            gated.sh(move(chance, number))
        answers[how := gated.answer()] += 1
        if not how.startswith("GATE_"):
            oracle.confirm()
    assert answers["reviewed"] and answers["GATE_NOT_REVIEWED"]
