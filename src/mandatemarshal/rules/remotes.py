"""Names a project by its remote, since its path differs from one machine to the next. Hooks import this.

A name is `host/path` in lower case, without what varies between spellings: scheme, user, password, port and `.git`.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Sequence

from mandatemarshal.actions.effects import PUBLIC, Action
from mandatemarshal.base import home, identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.paths import stamp
from mandatemarshal.rules import project_lookup
from mandatemarshal.worktree.project import Project, enclosing, locate

_LONGEST = 500
_SIDE_DOORS = ("ssh.", "altssh.", "www.")


def chosen(typed: str) -> str:
    """The name for `--project`, which is a remote's URL, the path of a clone, or such a name already."""
    if not os.path.exists(typed) and not _parts(typed)[0]:
        found = {_as_name(typed)}
    elif not os.path.exists(typed):
        # An `@` that is left over marks a misspelt URL, whose password would be stored with the name.
        found = {name for name in _names(typed, ".")[-1:] if "@" not in name}
    else:
        project = locate(typed)
        urls = {remote: url for remote, url, use in _listed(project) if use == "(fetch)"}
        usual = [urls[remote] for remote in ("origin", "upstream") if remote in urls]
        found = {_names(url, project.root)[-1] for url in usual or urls.values()}
    if len(found) == 1 and is_name(name := next(iter(found))):
        return name
    has = f"could mean {' or '.join(sorted(found))}" if len(found) > 1 else "has no remote that names a repository"
    raise Refusal("TEAM_PROJECT_UNNAMED", f"that project {has}", "Give --project the URL that the team pushes to.")


def _as_name(typed: str) -> str:
    """The typed text as a remote's name. It must begin with a domain or be a remote here, to catch a mistyped path."""
    host, _, path = typed.partition("/")
    name = _name(host, path)
    is_domain = "." in host and not host.startswith(".") and not os.path.exists(host)
    if "@" not in name and (is_domain or reached([name], enclosing("."))):
        return name
    cause = "that project is not a folder, a URL or a name like example.com/acme/app"
    raise Refusal("TEAM_PROJECT_UNNAMED", cause, "Give --project the URL that the team pushes to.")


def is_name(name: str) -> bool:
    return "/" in name and len(name) <= _LONGEST and name == name.lower().rstrip("/") and name.isprintable()


def reached(wanted: Iterable[str], project: Project | None, actions: Sequence[Action] = ()) -> set[str]:
    """Which of the `wanted` names is a remote of this project, or a place that these actions would send to."""
    afresh = any(action.kind in PUBLIC for action in actions)
    names = set(_of(project_lookup.checkout_of(project), afresh=afresh)) if project else set()
    on_a_forge = []
    for action in actions:
        if action.push and action.push.remote and ("/" in action.push.remote or ":" in action.push.remote):
            names.update(_names(action.push.remote, action.folder or "/"))
        if action.repository:  # A URL, `host/owner/name`, or `owner/name` on whichever forge.
            on_a_forge.append(_name(*_parts(action.repository)[:2]).lstrip("/"))
    return {name for name in wanted if name in names or any(f"/{name}".endswith(f"/{each}") for each in on_a_forge)}


def _of(project: Project, *, afresh: bool) -> list[str]:
    """The names of a project's remotes, as git resolves them. They are cached until a settings file changes."""
    if project.common_dir is None:
        return []
    settings = (f"{project.common_dir}/config", "~/.gitconfig", "~/.config/git/config", "~/.ssh/config")
    marks = [project.common_dir, *(stamp(os.path.expanduser(path)) for path in settings)]
    file_name, kept = f"{os.stat(project.common_dir).st_ino}.json", None
    with contextlib.suppress(OSError, ValueError), open(home.path("remotes", file_name), "rb") as file:
        kept = json.load(file)
    match kept:
        case [made_from, list(names)] if made_from == marks and not afresh:
            return names
    names = sorted({name for url in {url for _, url, _ in _listed(project)} for name in _names(url, project.root)})
    if kept != [marks, names]:
        with contextlib.suppress(Refusal, OSError):  # Without it the next hook is slower, and no less strict.
            home.replace_file(os.path.join(home.folder("remotes"), file_name), json.dumps([marks, names]).encode())
    return names


def _listed(project: Project) -> list[tuple[str, str, str]]:
    """Each remote's name, its URL, and `(fetch)` or `(push)`."""
    import re

    from mandatemarshal.worktree.git import git

    listing = os.fsdecode(git(project, "remote", "-v")) if project.git_dir else ""
    return re.findall(r"^(\S+)\t(.+) (\(fetch\)|\(push\))", listing, re.MULTILINE)


def _names(url: str, folder: str) -> list[str]:
    """A URL's names: as it is spelled, and last with the host that an ssh alias stands for."""
    host, path, by_ssh = _parts(url)
    if not host:
        return [_name("", os.path.realpath(os.path.join(folder, os.path.expanduser(path))))]
    return [_name(host, path), *([_name(_behind_alias(host), path)] if by_ssh else [])]


def _parts(url: str) -> tuple[str, str, bool]:
    """The host, if it is not a local path; the path; and whether ssh carries it. See GIT URLS in git-push(1)."""
    import re
    from urllib.parse import unquote

    url = re.sub(r"^\w+::", "", url.strip())
    if found := re.match(r"([\w+.-]+)://(?:[^/]*@)?(\[[^\]/]*\]|[^/:]*)[^/]*([^?#]*)", url):
        return "" if found[1] == "file" else found[2], unquote(found[3]), "ssh" in found[1].lower()
    if found := re.match(r"(?:[^/]*@)?(\[[^\]/]*\]|[^/:]+):(.*)", url):
        return found[1], found[2], True
    return "", url, False


def _name(host: str, path: str) -> str:
    """The name of a host and a path: in lower case, and without the words that a forge adds for one protocol."""
    host = host.lower().strip("[].")
    if host.startswith(_SIDE_DOORS) and host.count(".") > 1:
        host = host.partition(".")[2]
    words = [word for word in path.lower().rstrip("/").removesuffix(".git").split("/") if word not in ("", "~", "_git")]
    if host and len(words) > 2 and words[0] in ("v3", "scm"):
        del words[0]
    return text.one_line("/".join([host, *words]))


def _behind_alias(host: str) -> str:
    """The host that an ssh alias stands for. `ssh -G` only prints settings, and connects to nothing."""
    import subprocess

    settings = os.path.expanduser("~/.ssh/config")
    if os.path.isfile(settings):
        with contextlib.suppress(OSError, ValueError, subprocess.TimeoutExpired):
            command = ["ssh", "-G", "-F", settings, "-o", "CanonicalizeHostname=no", "--", host]
            said = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=identity.child_environment(),
                timeout=2,
                check=False,
            ).stdout
            return next((line[9:] for line in os.fsdecode(said).split("\n") if line.startswith("hostname ")), host)
    return host
