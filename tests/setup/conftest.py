"""The real hosts."""

from tests.support.real_hosts import claude, codex, host  # noqa: F401
