"""A scratch machine: its own home, temp folder and repository, with an environment built from nothing."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("mandatemarshal")
ADD_SUBMODULE = "git clone -q --bare . ../library; git -c protocol.file.allow=always submodule add -q ../library lib"
PLAYER = Path(__file__).with_name("player.py")
CURRENT_GIT = os.environ.get("TEST_CURRENT_GIT")
"""A folder with a git that has reftables. If it is given, every repository is made by that git, in that format."""
SYSTEM_PATH = f"{CURRENT_GIT}:/usr/bin:/bin" if CURRENT_GIT else "/usr/bin:/bin"
OWNER_TOKEN = "mmo_" + "0" * 48


class Machine:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home, self.temp, self.repo = (self.root / name for name in ("home", "temp", "repo"))
        self.state = self.home / ".mandatemarshal"
        for folder in (self.home, self.temp, self.repo, self.state):
            folder.mkdir(mode=0o700, parents=True)
        (self.state / "owner-token.sha256").write_text(hashlib.sha256(OWNER_TOKEN.encode()).hexdigest())
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
            + ("[init]\ndefaultRefFormat = reftable\n" if CURRENT_GIT else "")
        )
        self.env = {
            "PATH": f"{PROGRAM.parent}:{SYSTEM_PATH}",
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.write({"src/app.py": "value = 1\n", "docs/guide.md": "A guide.\n", ".gitignore": "build/\n"})
        self.sh("git init -q --template=; git add -A; git commit -qm start")

    def write(self, files):
        for name, content in files.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.repo / name).read_text()

    def sh(self, script, cwd=None):
        """What a shell script prints. It must succeed."""
        return subprocess.check_output(["bash", "-ec", script], cwd=cwd or self.repo, env=self.env, text=True).strip()

    def start(self, *words, owner=False, env=None, cwd=None, under=()):
        """Start the installed command with all three streams piped. `under` is a wrapper, such as a sandbox."""
        token = {"MANDATEMARSHAL_OWNER_TOKEN": OWNER_TOKEN} if owner else {}
        return subprocess.Popen(
            [*under, PROGRAM, *map(str, words)],
            cwd=cwd or self.repo,
            env=self.env | token | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *words, stdin="", **options):
        process = self.start(*words, **options)
        stdout, stderr = process.communicate(stdin)
        assert "Traceback" not in stderr and "INTERNAL_ERROR" not in stderr, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def json(self, *words, exit=0, **options):
        done = self.run(*words, **options)
        assert done.returncode == exit, done
        return json.loads(done.stdout)

    def refusal(self, *words, **options):
        """The one line with which the command refuses."""
        done = self.run(*words, **options)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done
        return done.stderr.strip()

    def cast(self, settings="", timeout=20, **parts):
        """Have the `command` host play scripted turns: `cast(implementer=[builds(...)], reviewer=[judges(...)])`.

        A part is named by the last word of its role. Its last turn repeats. A turn's `unless` maps words in the
        request to a turn that is played instead.
        """
        script = self.root / "script.json"
        script.write_text(json.dumps(parts))
        command = json.dumps([sys.executable, "-IS", str(PLAYER), str(script)])
        (self.state / "config.toml").write_text(
            f'host = "command"\n{settings}\n[hosts.command]\ncommand = {command}\ntimeout = {timeout}\n'
        )

    def requests(self, part=""):
        """What the scripted roles were given, in order, each with its `folder`, `environment` and any `diff`."""
        log = self.root / "script.log"
        requests = [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []
        return [request for request in requests if request["role"].endswith(part)]


def builds(shell=":", **report):
    """An implementer's turn."""
    return {"shell": shell, "answer": {"status": "complete", **report}}


def judges(verdict, message="The empty case is not handled.", **turn):
    """A reviewer's turn. `turn` may add `shell` and `exit`."""
    findings = [] if verdict == "PASS" else [{"severity": "blocking", "reference": "src/app.py:1", "message": message}]
    return {"answer": {"verdict": verdict, "reason": "Scripted.", "findings": findings}, **turn}
