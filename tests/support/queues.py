"""A published project with a queue, whose roles are scripted task by task."""

import io
import json
from contextlib import redirect_stdout

from mandatemarshal import api
from mandatemarshal.cli import main
from tests.support.machine import builds, judges

PASS = judges("PASS")


class Night:
    """A task called NAME has the objective "Do job-NAME." Unless it is given a turn, it writes src/NAME.py."""

    def __init__(self, machine):
        self.machine = machine
        machine.write({"src/shared.py": "".join(f"line{number} = 0\n" for number in range(20))})
        machine.sh("""git add -A; git commit -qm shared; git init -q --bare --template= ../remote.git
                      git remote add origin ../remote.git; git push -qu origin main""")
        self.implementers, self.reviewers, self.settings = {}, {}, "notify = false"

    def add(self, name, *flags, does=None, review=None):
        self.implementers[name] = builds(does or f"echo {name} > src/{name}.py")
        if review:
            self.reviewers[name] = review
        self._call("queue", "add", f"Do job-{name}.", "--name", name, "--own", "src/", *flags)

    def cast(self):
        def by_task(usual, turns):
            return [usual | {"unless": {f"Do job-{name}.": turn for name, turn in turns.items()}}]

        parts = {"implementer": by_task(builds(), self.implementers), "reviewer": by_task(PASS, self.reviewers)}
        self.machine.cast(self.settings, **parts)

    def queue(self, *words, **options):
        """Run a queue command, and return its tasks by name."""
        self.cast()
        return {task["name"]: task for task in self._call("queue", *words, **options)["tasks"]}

    def _call(self, *words, exit=0):
        """Run a command line in this process, which spares starting another."""
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
            assert main.execute(list(map(str, words))) == exit, printed.buffer.getvalue()
        return json.loads(printed.buffer.getvalue())

    def states(self, *words, **options):
        return {name: task["state"] for name, task in self.queue(*words, **options).items()}

    def launches(self, part, name=""):
        return [each for each in self.machine.requests(part) if f"job-{name}" in json.dumps(each) or not name]

    def is_covered(self, revision):
        return api.gate(revision).covered

    def meeting(self, name, other, then):
        """A shell script that waits until both tasks are being implemented, so that they start from one commit."""
        temp = self.machine.temp
        return f"touch {temp}/{name}; until test -e {temp}/{other}; do sleep 0.02; done; {then}"

    def land_upstream(self, script):
        """Change the remote's main as a colleague would, and fetch it."""
        self.machine.sh(f"""rm -rf ../other; git clone -q ../remote.git ../other; cd ../other
                            {script}; git add -A; git commit -qm upstream; git push -q; cd ../repo; git fetch -q""")
