"""A project has one name, however a machine spells its remote."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.rules import remotes
from mandatemarshal.worktree.project import locate
from tests.support.sessions import Session

NAME = "example.com/acme/app"


def is_ours(machine):
    return remotes.reached([NAME], locate(str(machine.repo))) == {NAME}


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/app",
        "https://ada:hun@ter2@Example.COM:8443/Acme/App.git/",
        "http://www.example.com/acme/%61pp.git",
        "git@example.com:acme/app.git",
        "EXAMPLE.com:/acme/app",
        "ssh://git@ssh.example.com:443/acme/app.git",
        "git+ssh://example.com/~/acme/app",
        "git://example.com/acme/app",
        "https://ada@example.com/acme/_git/app",
        "https://example.com/scm/acme/app.git",
    ],
)
def test_every_spelling_has_the_same_name(machine, url):
    machine.sh(f"git remote add origin '{url}'")
    assert remotes.chosen(url) == remotes.chosen(".") == NAME and is_ours(machine)


@pytest.mark.parametrize("url", ["https://example.org/acme/app", "git@example.com:acme/app2", "../acme/app"])
def test_another_repository_has_another_name(machine, url):
    machine.sh(f"git remote add origin {url}")
    assert not is_ours(machine)


def test_a_local_remote_is_named_by_its_real_path(machine):
    machine.sh("git remote add origin ../central.git")
    relative = remotes.chosen(".")
    machine.sh(f"git remote set-url origin file://{machine.root}/central.git/")
    assert remotes.chosen(".") == relative == f"{machine.root}/central".lower()


def test_shorthands_of_git_and_ssh_are_seen_through_as_soon_as_they_are_set(machine):
    machine.sh("git remote add mine short:app")
    assert not is_ours(machine)
    machine.sh("git config --global url.git@work:acme/.insteadOf short:")
    assert not is_ours(machine)
    machine.sh("mkdir ~/.ssh; printf 'Host work\n HostName example.com\n' > ~/.ssh/config")
    assert is_ours(machine) and remotes.chosen(".") == NAME


def test_a_project_with_no_remote_or_two_is_refused(machine):
    with pytest.raises(Refusal, match="has no remote"):
        remotes.chosen(".")
    machine.sh("git remote add origin git@example.com:ada/app; git remote add upstream git@example.com:acme/app")
    with pytest.raises(Refusal, match=f"could mean {NAME} or example.com/ada/app"):
        remotes.chosen(".")


@pytest.mark.parametrize("url", ["https://ada:hunter2@example.com", "ada:hunter2@example.com/acme/app"])
def test_a_url_that_names_no_repository_is_refused_unquoted(url):
    with pytest.raises(Refusal, match="TEAM_PROJECT_UNNAMED") as caught:
        remotes.chosen(url)
    assert "hunter2" not in str(caught.value)


def test_a_mandate_binds_every_clone_of_its_project_and_whatever_is_sent_there(team, machine):
    team.operator.sh("git remote add origin https://ada:hunter2@example.com/acme/app.git")
    team.set("Freeze", "--enforce", "--project", team.operator.repo)
    assert "hunter2" not in str(team.sql("SELECT * FROM mandatemarshal.mandates"))
    session = Session(machine)
    assert not session.denial("git push") and not session.denial("gh pr merge -R acme/other 1")
    assert "Freeze" in session.denial("git push git@example.com:acme/app.git main")
    assert "Freeze" in session.denial("gh pr merge -R Acme/app 1")
    machine.sh("git remote add upstream git@example.com:acme/app.git; git worktree add -q ../linked")
    assert "Freeze" in session.denial("git push") and "Freeze" in session.denial("git -C ../linked push")


def test_a_name_names_itself_and_a_mistyped_path_does_not(machine):
    assert remotes.chosen(NAME) == remotes.chosen("Example.com/acme/App.git/") == NAME
    machine.sh("mkdir my.app; git remote add origin forge:acme/app; git remote add local ../central.git")
    for name in ("forge/acme/app", f"{machine.root}/central".lower()):
        assert remotes.chosen(name) == name
    for typed in ("acme/app", "../my.app/x", "my.app/x", "/nowhere/app", "example.com", "ada@example.com/acme/app"):
        with pytest.raises(Refusal, match="TEAM_PROJECT_UNNAMED"):
            remotes.chosen(typed)
