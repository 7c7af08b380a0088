"""The real hosts."""

from tests.support.real_hosts import claude, codex, host, oldest_host  # noqa: F401
