"""The refs that we expect a push to send are those that git itself would send."""

import re

import pytest

from mandatemarshal.actions.tools import of_command
from mandatemarshal.gate import refspecs
from mandatemarshal.gate.git_settings import Settings

PUSHES = [
    "push",
    "push origin HEAD",
    "push origin @",
    "push origin topic main",
    "push origin +topic:main",
    "push origin topic:heads/main",
    "push origin HEAD~:refs/heads/older",
    "push origin v1 tag light",
    "push origin v1:v2",
    "push origin alias",
    "push origin :gone",
    "push --delete origin gone",
    "push origin 'refs/heads/*:refs/heads/mine/*'",
    "push --all",
    "push --tags",
    "push --tags origin topic",
    "push --follow-tags origin topic",
    "push origin refs/notes/commits",
    "-c push.followTags=true push origin topic",
    "-c push.followTags push --no-follow-tags origin topic",
    "-c push.default=upstream push",
    "-c push.default=upstream push origin topic",
    "-c push.default=upstream push origin HEAD",
    "-c remote.origin.push=HEAD:refs/for/main push",
    "-c 'remote.origin.push=refs/heads/*:refs/heads/team/*' push origin topic",
    "-c remote.origin.push=refs/heads/topic:refs/heads/main push origin topic",
]
WIDER = ["push origin :", "-c push.default=matching push", "push --mirror", "-c remote.origin.mirror=true push"]
"""Only the remote knows which of these it has."""


@pytest.fixture
def compare(gated):
    gated.sh("git push -q origin main:gone; git config push.default current")
    gated.commit()
    gated.sh("""git checkout -qb topic --track origin/main; git reset -q --hard main; git commit -q --allow-empty -m top
                git tag -am v1 v1; git tag light; git notes add -m note
                git symbolic-ref refs/heads/alias refs/heads/main""")

    def both(words):
        push = of_command(f"git {words}", gated.project.top).actions[0].push
        ours = refspecs.updates(gated.project, Settings(gated.project, push.settings), "origin", push)
        lines = re.findall(r"(?m)^.\t(.*):(.*)\t", gated.sh(f"git {words} --dry-run --porcelain"))
        gits = {(ref, gated.sh(f"git rev-parse {source}") if source else None) for source, ref in lines}
        return {(update.ref, update.source) for update in ours}, gits

    return both


def test_each_kind_of_push_is_read_as_git_reads_it(compare):
    for words in PUSHES:
        ours, gits = compare(words)
        assert ours == gits and gits, words


def test_where_the_remote_decides_nothing_that_is_sent_is_missed(compare):
    for words in WIDER:
        ours, gits = compare(words)
        assert ours >= {(ref, source) for ref, source in gits if source} != set(), words
