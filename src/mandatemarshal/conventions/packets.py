"""Copies a convention's evidence into the home folder and seals the copy, so later edits change nothing (S1)."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence

from mandatemarshal.base import home, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import sealing
from mandatemarshal.conventions.convention import Packet
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project, at

FILE_LIMIT = 10_000
SIZE_LIMIT = 200_000_000


def inside(project: Project, paths: Sequence[str]) -> list[str]:
    """Typed paths as paths from the project's top level. One that holds no evidence is refused, not passed over."""
    names = []
    for path in paths:
        name = os.path.relpath(os.path.realpath(path, strict=True), project.top)
        if name.split("/")[0] in ("..", ".git"):
            raise Refusal("PACKET_OUTSIDE", f"{path} is not among the files of {project.top}", "Copy it in first.")
        if not any(_files(project, name)):
            cause = f"{path} holds no file to seal: from a folder, links and what git ignores stay out"
            raise Refusal("PACKET_EMPTY", cause, "Name each such file itself, or leave the path out.")
        names.append(name)
    return names


def freeze(project: Project, paths: Sequence[str], notes: Mapping[str, str]) -> Packet:
    """Seal these project paths, with `notes` (text by file name) beside them."""
    names = sorted({name for path in paths for name in _files(project, path)})
    if not names and not notes:
        raise Refusal("PACKET_EMPTY", "the packet has no file", "Name the files and folders that hold the evidence.")
    if len(names) > FILE_LIMIT or sum(os.path.getsize(f"{project.top}/{name}") for name in names) > SIZE_LIMIT:
        cause = f"a packet holds at most {FILE_LIMIT:,} files and {SIZE_LIMIT // 10**6} MB"
        raise Refusal("INPUT_TOO_LARGE", cause, "Name only what bears on the question.")
    with tempfile.TemporaryDirectory(dir=home.folder("packets")) as scratch:
        draft = f"{scratch}/packet"
        os.mkdir(draft)
        for name in names:
            os.makedirs(os.path.dirname(f"{draft}/{name}"), exist_ok=True)
            shutil.copyfile(f"{project.top}/{name}", f"{draft}/{name}")
        for name, note in notes.items():
            home.replace_file(f"{draft}/{name}", note.encode())
        sealed = sealing.seal(draft).packet_sha256
        if os.path.isdir(folder(sealed)) and not _is_intact(sealed):
            os.rename(folder(sealed), f"{scratch}/altered")
        try:
            os.rename(draft, folder(sealed))
        except OSError:
            verified(sealed)  # The same evidence has been sealed before.
    files = sorted({*map(text.storable, names), *notes})
    return Packet(sealed, git.resolve(project, "HEAD") or "no commit", list(paths), files, dict(notes))


def folder(digest: str) -> str:
    return home.path("packets", digest.removeprefix("sha256:"))


def verified(digest: str) -> str:
    """The packet's folder, once its files have been hashed again."""
    if not _is_intact(digest):
        cause = f"{folder(digest)} no longer holds the sealed files"
        raise Refusal("PACKET_ALTERED", cause, "The Owner runs `mandatemarshal synthesis reseal`.")
    return folder(digest)


def _is_intact(digest: str) -> bool:
    try:
        return sealing.seal(folder(digest)).packet_sha256 == digest
    except (FileNotFoundError, Refusal):
        return False


def _files(project: Project, path: str) -> Iterator[str]:
    """The files that a path brings into a packet. From a folder, links and what git ignores stay out."""
    whole = os.path.normpath(f"{project.top}/{path}")
    if os.path.realpath(whole) != whole:
        return
    if os.path.isfile(whole):
        yield path
    elif os.path.isdir(whole):
        nested = at(whole)
        repository, spec = (nested, ".") if nested.git_dir else (project, f":(literal){path}")
        if not repository.git_dir:
            found = (os.path.normpath(f"{path}/{name}") for name in sealing.regular_files(whole))
            yield from (name for name in found if ".git" not in name.split("/"))
            return
        for name in git.split(git.git(repository, "ls-files", "-zco", "--exclude-standard", "--", spec)):
            if (below := os.path.relpath(f"{repository.top}/{name}", project.top)) != path:
                yield from _files(project, below)
