"""Everyday command lines under a freeze with protected paths: what must be stopped, and what must not (M5)."""

import subprocess

import pytest

from mandatemarshal.guard import reach
from mandatemarshal.rules import globs
from mandatemarshal.worktree.project import locate
from tests.support.gate import Gated
from tests.support.sessions import Session, mandate

STOPPED = """
$SUDO git push
env $(cat .env) git push
/usr/lib/git-core/git-push origin
ssh-agent sh -c 'ssh-add key; git push'
aws-vault exec prod -- npm publish
nix develop -c git push
corepack pnpm publish
python setup.py sdist upload
./gradlew publishAllPublicationsToMavenRepository
awk -i inplace '{print}' migrations/1.sql
gzip migrations/1.sql
tar xf a.tar -C migrations
cp /somewhere/*.txt migrations/
cp -r /somewhere/. migrations
rsync -a --delete /somewhere/ .
git restore migrations
git checkout HEAD~1 -- .
find . -name '*.sql' -delete
find / -name 1.sql -delete
grep -rl a migrations | xargs sed -i s/a/b/
rg -l0 -e a migrations | xargs -0 sed -i s/a/b/
git ls-files -z migrations | xargs -0 sed -i s/a/b/
sed -i s/a/b/ $(git grep -l a -- migrations)
find migrations -name '*.sql' | while read f; do rm "$f"; done
npx prettier --write migrations
yq e -i .a=1 migrations/1.sql
sd a b migrations/1.sql
"""
LEFT_ALONE = """
$DOCKER rm migrations/1.sql
git restore .
grep -rl migrations src | xargs sed -i s/a/b/
git ls-files migrations | xargs wc -l
prettier --check migrations/1.sql
prettier --write .
yq .a migrations/1.sql
git checkout -- .
cp -r ../template/* .
rsync -a /somewhere/ ./
gzip -c migrations/1.sql
sqlite3 migrations/seed.db 'select 1; select 2'
find . -name __pycache__ -type d -exec rm -rf {} +
find . -name '*.pyc' -delete
find / -name absent -delete
rm /*/*/*/*/*/*/*/*/absent
"""


def test_each_line_is_judged_by_what_it_would_do(machine, monkeypatch):
    monkeypatch.setattr(globs, "MOST_ENTRIES", 20_000)
    machine.write({"migrations/1.sql": "", "migrations/__pycache__/a.pyc": ""})
    mandate("Freeze", deny_actions=["push", "publish"], protect=["migrations/"])
    session = Session(machine)
    session.told()
    assert [line for line in STOPPED.strip().splitlines() if "Freeze" not in session.denial(line)] == []
    assert [line for line in LEFT_ALONE.strip().splitlines() if session.denial(line)] == []


def test_a_file_tool_reaches_the_home_folder_by_its_tilde(machine):
    assert Session(machine).denial(tool="mcp__filesystem__write_file", path="~/.claude/settings.json")


def test_explain_and_preflight_leave_no_record_of_an_allowance(machine, ledger):
    Gated(machine, ledger).commit()
    machine.sh("git checkout -qb wip/one; git config push.default current")
    machine.json("gate", "allow", "wip/*", owner=True)
    before = ledger.value("SELECT count(*) FROM events")
    assert machine.json("explain", "git push")["allowed"] and machine.json("preflight", "push")["allowed"]
    assert ledger.value("SELECT count(*) FROM events") == before
    assert not Session(machine).denial("git push") and ledger.value("SELECT count(*) FROM events") > before


def test_a_search_enters_hidden_folders_and_no_links(machine):
    machine.sh("mkdir -p tree/.hidden && cd tree && touch a.txt .b.txt .hidden/c.txt && ln -s . one && ln -s . two")

    def found(pattern):
        return sorted(
            path.rpartition("/tree/")[2] for path, _ in globs.search([f"{machine.repo}/tree/{pattern}"]).matches
        )

    assert found("**/*.txt") == [".b.txt", ".hidden/c.txt", "a.txt"]
    assert found("*.txt") == ["a.txt"] and found("o*/a.txt") == ["one/a.txt"]


DESTROY_EDITS = """
git reset --hard
git reset --har HEAD
git checkout -f
git checkout --force -b other
git checkout -- .
git checkout docs
git restore .
git restore -SW :/
git switch -f main
git switch --discard-changes main
git stash
git checkout-index -fa
git read-tree -u --reset HEAD
cd src && git reset --hard
"""
DESTROY_IGNORED = "git clean -fdx", "git clean -fX", "git stash -a", "rm -r config"
SPARE_BOTH = """
git reset --soft HEAD
git reset --keep HEAD
git clean -fd
git clean -nx
git clean -fx -e '*.pem'
git stash list
git stash push -m docs src
git restore --staged .
git checkout -- src
git checkout main
cd src && git restore .
"""


def test_a_protected_path_is_safe_from_git_commands_that_do_not_name_it(machine):
    machine.write({"config/app.toml": "", ".gitignore": "*.pem\n"})
    machine.sh("git add -A; git commit -qm config")
    mandate("Freeze", protect=["docs/", "*.pem"])
    session = Session(machine)
    session.told()
    assert not session.denial("git reset --hard; git clean -fdx"), "nothing protected would be lost yet"
    machine.write({"docs/guide.md": "mine", "config/site.pem": "key", "src/app.py": "mine"})
    assert [line for line in DESTROY_EDITS.strip().splitlines() if "docs/guide.md" not in session.denial(line)] == []
    assert [line for line in DESTROY_IGNORED if "config/site.pem" not in session.denial(line)] == []
    assert [line for line in SPARE_BOTH.strip().splitlines() if session.denial(line)] == []
    machine.sh("git checkout docs; touch docs/new.md")
    assert not session.denial("git stash") and "docs/new.md" in session.denial("git stash -u")


@pytest.mark.parametrize("bound", ["MOST_ENTRIES", "MOST_MATCHES"])
def test_a_search_that_is_cut_short_lets_no_protected_path_through(machine, ledger, monkeypatch, bound):
    machine.write({f"{folder}/{name}/a.txt": "" for folder in ("src", "build") for name in "abcdz"})
    machine.write({"src/z/frozen.txt": "", "build/z/frozen.js": ""})
    mandate("Freeze", kind="contract", project=locate("."), protect=["frozen.txt", "build/z/*.js"])
    monkeypatch.setattr(globs, bound, 1)
    session, elsewhere = Session(machine), Session(machine, cwd=str(machine.temp))
    for line in ("rm -r src/*", "rm -r build/*", "find . -name '*.txt' -delete", "sed -i s/a/b/ */*/*.txt"):
        assert "frozen" in session.denial(line), line
    assert "frozen" in elsewhere.denial(f"find {machine.root} -name '*.txt' -delete")
    assert "the Owner's rules" in elsewhere.denial("rm ~/.m*/*3")
    assert not session.denial("rm -r docs/* src/[ab]; find . -name '*.md' -delete")


def test_git_is_asked_as_often_for_many_folders_and_rules_as_for_few(machine, monkeypatch):
    started, run = [], subprocess.run
    machine.write({f"build/p{number}/index.js": "" for number in range(80)})
    for number in range(5):
        mandate("Freeze", protect=[f"frozen{number}/"])
    monkeypatch.setattr(subprocess, "run", lambda argv, **options: started.append(argv) or run(argv, **options))
    assert not Session(machine).denial("rm -rf build/*") and len(started) == 3


def test_a_call_that_would_take_too_long_to_check_is_told_to_split(machine, monkeypatch):
    machine.sh("for n in $(seq 25); do git init -q --template= ../many/$n; touch ../many/$n/a.tmp; done")
    mandate("Freeze", protect=["docs/"])
    monkeypatch.setattr(reach, "MOST_PROJECTS", 20)
    session = Session(machine)
    assert "Split it" in session.denial("rm -rf ../many/*") and not session.denial("rm ../many/*/a.tmp")
    assert "docs/x" in session.denial("rm ../many/*/a.tmp ../many/9/docs/x")
    assert not session.denial("git reset --hard;" * 60)
    assert "split it" in session.denial("".join(f"git restore src/{number};" for number in range(60)))
