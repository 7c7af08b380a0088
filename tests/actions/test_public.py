"""Public actions of gh, glab, their APIs and package publishers, and the text that they send."""

import pytest

from mandatemarshal.actions.effects import Body
from mandatemarshal.actions.tools import of_command

KINDS = {
    "": [
        "gh pr view 1 --comments", "gh pr list --search 'pr create'", "gh pr create --help", "gh pr create --dry-run",
        "gh help pr create", "gh api repos/o/r/pulls", "gh api -X GET repos/o/r/issues -f state=open",
        "gh api graphql -f query='{ search(query: \"mutation createIssue(\") { id } }'", "glab mr list", "npm install",
        "npm publish --dry-run", "npm view publish", "cargo publish -n", "twine check dist/*", "uv add twine",
        "docker build .", "curl https://api.github.com/repos/o/r/issues", "curl -d x https://example.invalid/issues",
        "./gradlew publishToMavenLocal", "goreleaser release --snapshot", "npm version",
        "./gradlew build -x publish", "mvn -pl deploy test", "npx release-it -d", "cargo release patch", "mkdocs build",
        "cargo release version -x", "lerna version --no-push", "nx release -d", "nx release plan", "gh-pages -n",
        "gt submit --dry-run", "gt log", "git town sync --no-push", "jj git push --dry-run", "jj log -r push",
        "gh stack view", "glab stack list", "gh discussion list", "xcrun --find git", "tmux has-session -t push",
        "gh issue develop -l 3", "hub pr list", "hub pull-request --help", "hub release",
    ],
    "release publish": ["npx nx release", "cargo release --no-push -x"],
    "release publish push": ["cargo release patch --execute"],
    "pr.create": [
        "gh -R o/r pr create -f", "gh pr -R o/r new", "gh pr create -t --help", "glab mr create -t x",
        "gh api repos/o/r/pulls -f title=x", "gh api /repos/$REPO/pulls -XPOST", "gh api repos/o/comments/pulls -f a=b",
        "glab api projects/:id/merge_requests -f title=x", "hub pull-request -h topic -m x",
    ],
    "push pr.create": ["glab mr create --fill", "hub pull-request -p", "gt ss", "gt --cwd a s -d", "gt stack submit",
        "git town propose", "git-town propose", "gh stack submit --auto", "gh stack link a b", "glab stack sync"],
    "pr.create pr.merge": ["glab mr create --auto-merge"],
    "push pr.merge": ["git town ship"],
    "pr.edit": ["gh pr edit 1", "gh pr ready", "gh api --method=patch repos/o/r/pulls/1", "glab mr update 1"],
    "comment pr.edit": ["gh pr close 1 -c bye"],
    "pr.merge": [
        "gh pr merge -sd", "gt merge", "gh stack merge 7", "glab mr merge", "gh api -X PUT repos/o/r/pulls/$n/merge",
        "gh api graphql -f query='mutation { mergePullRequest(input: {}) { id } }'",
    ],
    "pr.review": ["gh pr review -c -b x", "glab mr approve", "gh api repos/o/r/pulls/1/reviews -f event=APPROVE"],
    "issue.create": ["gh issue create", "curl -d '{}' https://api.github.com/repos/o/r/issues"],
    "issue.edit": ["gh issue close 1", "gh api -X DELETE repos/o/r/issues/1/labels/x"],
    "comment": ["gh discussion comment 1 -b x", "gh discussion create -c Ideas", "gh issue comment 1 -b x",
        "glab mr note 1 -m x", "gh api repos/o/r/issues/1/comments -f body=x"],
    "release": ["gh release create v1", "glab release create v1", "npx semantic-release", "goreleaser --clean"],
    "push": [
        "jj -R . git push -b a", "git town sync", "git town compress", "gh stack push", "rtk git push",
        "gh repo create x --push -h https://example.invalid", "gh repo edit --default-branch wip",
        "gh api -X POST repos/o/r/branches/main/rename", "glab api -X DELETE projects/1/repository/branches/main",
        "jj git push", "gh repo create x --push", "gh api -X PUT repos/o/r/contents/issues -f content=x",
        "mkdocs gh-deploy", "npx gh-pages -d dist", "npx lerna version", "gh issue develop 3", "cargo release push -x",
    ],
    "publish": [
        "npm -w a publish", "pnpm -r publish", "yarn npm publish", "python3.12 -m twine upload dist/*", "uv publish",
        "uvx twine@6 upload x", "poetry publish --build", "cargo +stable publish", "docker push x", "gem push x",
        "docker buildx build --push .", "./mvnw clean deploy", "./gradlew :lib:publish", "npx @vscode/vsce publish",
        "pnpm changeset publish", "yarn lerna publish", "gh gist create x", "gh repo create o/r --public",
        "pnpm nx release publish", "mvn deploy -Dpath=x", "gradle publish -Pmode=x",
    ],
}  # fmt: skip
UNSEEN = Body(" ", known=False)


def last(line):
    return of_command(line, "/r").actions[-1]


@pytest.mark.parametrize(("line", "kinds"), [(line, kinds) for kinds, lines in KINDS.items() for line in lines])
def test_a_command_is_the_actions_that_it_performs(line, kinds):
    assert [action.kind for action in of_command(line, "/r").actions] == kinds.split()


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("gh pr create -t x", Body()),
        ("gh pr create -b old --body=new", Body("new")),
        ("cd d; gh pr create -F b.md", Body(files=("/r/d/b.md",))),
        ('gh pr create -b "See: $(cat b.md)"', Body("See: ", ("/r/b.md",))),
        ('gh pr create -b "$(<b.md)"', Body(files=("/r/b.md",))),
        ("gh pr create -F - < b.md", Body(files=("/r/b.md",))),
        ("gh pr create -b \"$(cat <<'EOF'\n* it's `ok` (1\nEOF\n)\"", Body("* it's `ok` (1")),
        ('n=3; gh pr create -F - <<EOF\n$n "ran"\nEOF', Body('3 "ran"\n')),
        ("echo a > b.md; echo b >> b.md; gh pr create -F b.md", Body("a\nb\n")),
        ("f=$(mktemp); echo a > $f; gh pr create -F $f", Body("a\n")),
        ("gh pr create -F <(echo a)", Body("a\n")),
        ("make > b.md; gh pr create -F b.md", UNSEEN),
        ("sed -i s/a/b/ b.md; gh pr create -F b.md", UNSEEN),
        ('gh pr create -b "$text"', UNSEEN),
        ("gh pr create --fill", Body(known=False)),
        ("gh pr edit 1 --add-label x", None),
        ("gh pr edit $n --add-label x", None),
        ('gh pr edit "$PR" --remove-reviewer "$ME" --add-project "$P"', None),
        ("hub pull-request -m title -m text", Body("title\n\ntext")),
        ("gh pr edit 1 $flags", Body(known=False)),
        ("gh pr edit 1 -b ''", Body()),
        ("glab mr create -d text -b main", Body("text")),
        ("gh api repos/o/r/pulls -F body=@b.md", Body(files=("/r/b.md",))),
        ("gh api repos/o/r/pulls -f body=@b.md", Body("@b.md")),
        ("""echo '{"body": "a"}' | gh api repos/o/r/pulls --input -""", Body("a")),
        ("gh api -X PATCH repos/o/r/pulls/1 --input x.json", UNSEEN),
        (
            "gh api graphql -f b=a -f query='mutation($b: String) { createPullRequest(input: {body: $b}) {id} }'",
            Body("a"),
        ),
    ],
)
def test_a_body_is_found_or_marked_unknown(line, body):
    assert last(line).body == body


def test_a_pull_request_says_where_it_goes_and_whether_it_is_a_draft():
    created = last("gh pr create -dB main -H topic -R o/r")
    assert (created.draft, created.base, created.head, created.repository) == (True, "main", "topic", "o/r")
    assert not last("gh pr create --draft=false").draft
    assert last("gh api repos/o/r/pulls -F draft=true").draft
    assert last('gh pr create -H "$(git branch --show-current)"').head is None


def test_marking_ready_is_told_from_other_edits():
    assert last("gh pr ready 1").ready and last("glab mr update 1 --ready").ready
    assert last("gh api graphql -f query='mutation { markPullRequestReadyForReview(input: {}) { id } }'").ready
    assert not last("gh pr ready --undo").ready and not last("gh pr edit -t x").ready


def test_a_url_names_the_repository():
    assert last("gh pr merge https://github.com/acme/app/pull/3 -R o/r").repository == "https://github.com/acme/app"
    assert last("glab mr note https://g.example/a/b/c/-/merge_requests/3").repository == "https://g.example/a/b/c"
    assert last("gh pr merge a/b/c/d/e/pull/3").repository is None


@pytest.mark.parametrize(
    ("line", "head"),
    [
        ("gh pr merge --subject Fix --squash", None),
        ("gh pr merge -t Fix topic", "topic"),
        ("glab mr create --head group/fork", None),
        ("glab mr create -H group/fork -s topic", "topic"),
    ],
)
def test_the_value_of_an_option_is_not_taken_for_the_branch(line, head):
    assert last(line).head == head
