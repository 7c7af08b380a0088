"""What a project's git configuration says about its remotes, and about where a push goes."""

import os
import re
from collections.abc import Iterable

from mandatemarshal.worktree.git import git, split
from mandatemarshal.worktree.project import Project

UPSTREAM = "upstream"
"""The name that `gh`, `glab` and custom give the remote from which a fork was made."""


class Settings:
    """The project's git configuration, under any `-c` settings."""

    def __init__(self, project: Project, overrides: Iterable[str] = ()) -> None:
        self._values: dict[str, list[str]] = {}
        entries = [entry.partition("\n") for entry in split(git(project, "config", "--list", "-z"))]
        for name, has_value, value in (*entries, *(override.partition("=") for override in overrides)):
            self._values.setdefault(_spelled(name), []).append(value if has_value else "true")

    def all(self, name: str) -> list[str]:
        return self._values.get(_spelled(name), [])

    def get(self, name: str) -> str | None:
        return next(reversed(self.all(name)), None)

    def is_on(self, name: str) -> bool:
        return (self.get(name) or "no").lower() not in ("false", "no", "off", "0")

    @property
    def remotes(self) -> list[str]:
        return [name[7:-4] for name in self._values if name.startswith("remote.") and name.endswith(".url")]

    def push_remote(self, local_branch: str | None) -> str | None:
        """Where the settings send a bare `git push`."""
        chosen = self.get(f"branch.{local_branch or ''}.pushRemote") or self.get("remote.pushDefault")
        return chosen or self.get(f"branch.{local_branch or ''}.remote")

    def destination(self, named: str | None, local_branch: str | None) -> str:
        """Where a push goes, if it names this remote or none."""
        return named or self.push_remote(local_branch) or self.only_remote or "origin"

    def usual_remote(self, project: Project, local_branch: str | None) -> str | None:
        """The destination outside a push: the branch's push remote, else `origin`. None if there is no such remote."""
        chosen, only = self.push_remote(local_branch), self.only_remote
        if chosen and (remote := self.remote_at(project, chosen)):
            return remote
        # `git clone -o NAME` leaves no `origin`. A remote that was only added to fetch from is no destination.
        if only and self.is_tracked(only):
            return only
        return "origin" if "origin" in self.remotes else None

    def base_remote(self, project: Project, repository: str | None) -> str | None:
        """The remote that takes a pull request, chosen as `gh` and `glab` do. The call may name its `repository`.

        An `upstream` that is fetched from this machine is passed over, since it may be a copy of this very checkout.
        """
        remotes = self.remotes
        if UPSTREAM in remotes and len(remotes) > 1 and self.addresses(project, UPSTREAM)[0].startswith("/"):
            remotes.remove(UPSTREAM)
        if repository:
            for remote in remotes:
                if any(f"/{repository}/".lower() in f"/{url}/".lower() for url in self.addresses(project, remote)):
                    return remote
        for remote in remotes:
            if self.get(f"remote.{remote}.gh-resolved") or self.get(f"remote.{remote}.glab-resolved"):
                return remote
        preferred = [name for name in (UPSTREAM, "github", "gitlab", "origin") if name in remotes]
        return next(iter(preferred + remotes), None)

    def is_fork(self, project: Project, remote: str) -> bool:
        """Whether this remote is `origin`, and its pull requests go to `upstream`."""
        return remote == "origin" and self.base_remote(project, None) == UPSTREAM

    @property
    def only_remote(self) -> str | None:
        """The remote, if there is just one. Git pushes there whatever its name."""
        return self.remotes[0] if len(self.remotes) == 1 else None

    def is_tracked(self, remote: str) -> bool:
        return any(
            name.startswith("branch.") and name.endswith(".remote") and self.get(name) == remote
            for name in self._values
        )

    def remote_at(self, project: Project, destination: str) -> str | None:
        """The remote that has this name or URL."""
        if destination in self.remotes:
            return destination
        wanted = _address(project, destination)
        return next((remote for remote in self.remotes if wanted in self.addresses(project, remote)), None)

    def addresses(self, project: Project, remote: str) -> list[str]:
        """A remote's URLs, each as "host/owner/name" or as the absolute path of a repository on this machine."""
        urls = self.all(f"remote.{remote}.url") + self.all(f"remote.{remote}.pushurl")
        return [_address(project, url) for url in urls]


def _spelled(name: str) -> str:
    """A setting's name as git prints it: only the middle part keeps its letter case."""
    parts = name.split(".")
    parts[0], parts[-1] = parts[0].lower(), parts[-1].lower()
    return ".".join(parts)


def _address(project: Project, url: str) -> str:
    """One spelling for the usual ways to write a repository's address."""
    url = url.removeprefix("file://")
    if ":" not in url.partition("/")[0]:
        return os.path.realpath(os.path.join(project.top, url))
    return re.sub(r"^(\w+://)?([^@/]*@)?([^:/]*)(?(1)(?::\d+)?/|:)", r"\3/", url).rstrip("/").removesuffix(".git")
