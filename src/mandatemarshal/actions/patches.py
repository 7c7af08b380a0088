"""Which files a patch changes."""

from mandatemarshal.actions.effects import Loss

_CODEX_HEADINGS: dict[str, Loss] = {
    "*** Add File": "replaced",
    "*** Update File": "part",
    "*** Delete File": "removed",
    "*** Move to": "replaced",
}


def paths(patch: str) -> list[tuple[str, Loss]]:
    """The files of a patch in Codex's format, which allows blanks around a heading, each with what it loses."""
    lines = (line.strip().partition(":") for line in patch.split("\n"))
    return [(path.strip(), _CODEX_HEADINGS[heading]) for heading, _, path in lines if heading in _CODEX_HEADINGS]


def diff_paths(diff: str) -> list[str]:
    """The paths that a unified diff with git's prefixes changes."""
    lines = diff.split("\n")
    return [line[6:].partition("\t")[0].strip() for line in lines if line.startswith(("--- a/", "+++ b/"))]
