"""Which commands a rule's words stand for."""

import pytest

from mandatemarshal.actions.spellings import amounts_to, matches

CASES = {
    # The words, then commands that are the same in another spelling, then commands that are not.
    "git push --force": (
        ["git push -f", "git -C a push -uf o", "git push --force-with-lease=a", "git push origin +main"],
        ["git push", "git push --force --dry-run", "git push -nf", "git push -o f", "git fetch -f"],
    ),
    "git push origin +main": (["git push -f origin main"], ["git push origin main", "git push origin +topic"]),
    "git commit --no-verify": (["git commit -anm x"], ["git commit -mnote"]),
    "rm -rf": (["rm -fr x", "rm -rfv x", "rm -r x -f", "rm -R --force x"], ["rm -r x", "rm -f -- -r"]),
    "./deploy.sh": (["bash deploy.sh", "sh -ex ./deploy.sh a", ". deploy.sh"], ["bash -n deploy.sh", "cat deploy.sh"]),
    "python manage.py migrate": (["python3 manage.py migrate", "./manage.py migrate"], ["python manage.py test"]),
    "pip install": (["pip3 install x", "pip3.12 install x"], ["uv pip install x", "pip install --dry-run x"]),
    "npm install -g": (["npm i --global x"], ["npm i x"]),
    "terraform apply -destroy": ([], ["terraform apply -state=destroy.yml"]),
    "git stash": ([], ["git log --grep stash", "git --no-pager log -S stash", "git stash --help", "git help stash"]),
    "gh pr merge": ([], ["gh pr list --search merge", "gh issue comment 1 -b pr merge", "gh pr merge --help"]),
    "docker rm": ([], ["docker run alpine rm x", "docker compose exec web rm x"]),
    "git commit": ([], ["git commit --help", "git cat-file commit HEAD"]),
    "python": ([], ["python3 a.py"]),
}


@pytest.mark.parametrize("words", CASES)
def test_another_spelling_can_be_forbidden_but_never_counts_as_done(words):
    same, other = ([line.split() for line in lines] for lines in CASES[words])
    assert [argv for argv in same if not amounts_to(words.split(), argv) or matches(words.split(), argv)] == []
    assert [argv for argv in other if amounts_to(words.split(), argv)] == []


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("./deploy.sh", "deploy.sh --dry-run"),
        ("rm -rf", "rm -rf x --dry-run"),
        ("kubectl delete", "kubectl delete x --dry-run=none"),
        ("git push", "git push -n --no-dry-run"),
        ("git push --dry-run", "git push --dry-run"),
        ("bash", "bash deploy.sh"),
        ("git stash", "git -C log -c a=b --unheard-of value stash pop"),
        ("git stash", "git stash push -m --help"),
        ("git production", "git push production"),
        ("gh merge", "gh pr -R o/r merge 1"),
        ("docker prune", "docker --debug system prune"),
        ("cargo publish", "cargo +nightly publish"),
    ],
)
def test_the_words_as_written_match_unless_it_is_known_to_be_a_dry_run(words, line):
    assert amounts_to(words.split(), line.split())
