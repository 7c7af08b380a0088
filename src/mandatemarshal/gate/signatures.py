"""Signs and verifies through `ssh-keygen -Y`, so that ssh-agent and hardware keys work as they do for git."""

import os
import subprocess
import tempfile

from mandatemarshal.base import documents, identity, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.worktree import git
from mandatemarshal.worktree.project import Project

NAMESPACE = "mandatemarshal"
"""Keeps a signature that was made for a commit, or anything else, from counting here."""


def sign(project: Project, message: bytes, key: str) -> bytes:
    """Sign a message with a private key, or with the public half of one that ssh-agent holds."""
    with tempfile.TemporaryDirectory() as folder:
        # From a file, so that standard input and standard error stay free for a passphrase or a touch.
        path = _written(folder, "statement", message)
        done = _ssh_keygen(project, "sign", "-f", key, "-n", NAMESPACE, path, stdin=None)
        if done.returncode:
            cause = f"ssh-keygen could not sign with {key}: {text.one_line(os.fsdecode(done.stderr))}"
            raise Refusal("ATTEST_KEY_UNUSABLE", cause, "Name a private key, or the public half of one in ssh-agent.")
        return documents.read(f"{path}.sig")


def read_signers(path: str) -> bytes:
    """An allowed-signers file as ssh-keygen wants it, however an editor saved it."""
    try:
        entries = [line.strip() for line in documents.decode(documents.read(path)).splitlines()]
    except UnicodeDecodeError as error:
        raise Refusal("GATE_SIGNERS_INVALID", f"{path} is not UTF-8", "Save it as UTF-8.") from error
    for number, entry in enumerate(entries, 1):
        if entry and not entry.startswith("#") and not any(word.startswith("AAAA") for word in entry.split()[2:]):
            cause = f"line {number} of {path} is not an allowed signer"
            raise Refusal(
                "GATE_SIGNERS_INVALID", cause, "Write a name and then a public key: me@example.com ssh-ed25519 AAAA"
            )
    return "".join(f"{entry}\n" for entry in entries).encode()


def signer(project: Project, message: bytes, signature: bytes, signers: bytes) -> str | None:
    """Which of the allowed signers made this signature, if one did."""
    with tempfile.TemporaryDirectory() as folder:
        files = "-f", _written(folder, "signers", signers), "-s", _written(folder, "signature", signature)
        for principal in os.fsdecode(_ssh_keygen(project, "find-principals", *files, stdin=b"").stdout).splitlines():
            if _ssh_keygen(project, "verify", *files, "-I", principal, "-n", NAMESPACE, stdin=message).returncode == 0:
                return principal
    return None


def _written(folder: str, name: str, content: bytes) -> str:
    with open(path := os.path.join(folder, name), "wb") as file:
        file.write(content)
    return path


def _ssh_keygen(project: Project, *words: str, stdin: bytes | None) -> subprocess.CompletedProcess[bytes]:
    """Run ssh-keygen in our process group, where it can ask at the terminal. It is never one from the project."""
    env = identity.child_environment({"PATH": git.environment(project, {}, {})["PATH"]})
    command = ["ssh-keygen", "-Y", *words]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, env=env, check=False)
    except FileNotFoundError as error:
        raise Refusal("SSH_KEYGEN_NOT_FOUND", "ssh-keygen is not on PATH", "Install OpenSSH 8.2 or later.") from error
