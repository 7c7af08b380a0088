"""Which files a patch changes."""

_CODEX_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def paths(patch: str) -> list[str]:
    """The paths that a patch in Codex's format changes. That format allows blanks around a heading."""
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(":")[2].strip() for line in lines if line.startswith(_CODEX_HEADINGS)]


def diff_paths(diff: str) -> list[str]:
    """The paths that a unified diff with git's prefixes changes."""
    lines = diff.split("\n")
    return [line[6:].partition("\t")[0].strip() for line in lines if line.startswith(("--- a/", "+++ b/"))]
