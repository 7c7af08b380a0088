"""`Refusal`, the one exception that is shown to users, and the wording of the operating system's failures."""

import errno


class Refusal(Exception):
    """A request that was not carried out. Every door shows it as one line: the code, the cause, the next step."""

    def __init__(self, code: str, cause: str, next_step: str = "") -> None:
        super().__init__(code, cause, next_step)
        self.code = code
        self.cause = cause
        self.next_step = next_step

    @property
    def message(self) -> str:
        return f"{self.cause.rstrip('.')}. {self.next_step}" if self.next_step else self.cause

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def disk_full(where: str) -> Refusal:
    return Refusal("DISK_FULL", f"there is no space left for {where}", "Free some space and try again.")


def from_os_error(error: OSError) -> Refusal:
    """Turn an operating system's failure that no caller expected into a refusal."""
    where = str(error.filename or "a file")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full(where)
    if error.errno == errno.ENOENT and error.filename is None:  # Only `getcwd` fails so without naming a file.
        return Refusal("FILE_UNAVAILABLE", "the current folder has been deleted", "Change to one that exists.")
    return Refusal("FILE_UNAVAILABLE", f"{where}: {error.strerror or error}", "Put that right and try again.")
