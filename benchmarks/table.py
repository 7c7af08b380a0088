"""The figures as Markdown, printed as they arrive."""

import os
import platform
import re
import subprocess
import time
from pathlib import Path

from benchmarks import tools

_BEGIN, _END = "<!-- figures: written by `python -m benchmarks --write` -->", "<!-- end of figures -->"
_HEAD = "| Work | ms | Against | ms | Ratio | Budget | Peak MB |\n|---|--:|---|--:|--:|---|--:|"

_PUBLISHED = {
    "hooks": r"claude: PreToolUse, (a pipeline|`rm)",
    "commands": r"`(work|review|gate)`$",
    "ledger": r"10,000 runs: hook",
    "gate": r"a whole reviewed",
    "queue": r"ten tasks|a task among.*--into",
    "tree": r"`run capture`, clean",
    "workspaces": r"`work`, (80,000.*first|.*warm) round",
    "documents": r"`synthesis audit`, 10,000.*json.load",
    "crowd": r"a new mandate wakes",
    "team": r"a team's new|hook in a team, a public.*cc-safety-net",
}
"""The rows that a reader would look up, by their work and baseline. Only these, and any miss, go into the manual."""


class Page:
    def __init__(self):
        self.hardware, self.published, self.missed, self.count = _hardware(), [], [], 0
        print(self.hardware, flush=True)

    def add(self, group, rows):
        print(f"\n### {group}\n\n{_HEAD}", flush=True)
        for row in rows:
            print(line := f"| {' | '.join(_cells(row))} |", flush=True)
            self.count += 1
            if row.misses or re.match(_PUBLISHED.get(group, "$"), f"{row.work} {row.against}".strip()):
                self.published.append(line)
            if row.misses:
                self.missed.append(row)

    def close(self):
        print(f"\n{self._total()}")

    def write(self, path):
        before, _, rest = path.read_text(encoding="utf-8").partition(_BEGIN)
        after = rest.partition(_END)[2]
        table = "\n".join([_HEAD, *self.published])
        path.write_text(
            before + "\n\n".join([_BEGIN, self.hardware, table, self._total(), _END]) + after, encoding="utf-8"
        )

    def _total(self):
        return f"The benchmark has {self.count} rows, of which {len(self.missed)} missed a budget."


def _cells(row):
    return (
        row.work,
        _milliseconds(row.seconds),
        row.against,
        _milliseconds(row.baseline),
        f"{row.seconds / row.baseline:.2f}" if row.baseline else "",
        f"**missed: {', '.join(row.misses)}**" if row.misses else row.budget,
        f"{row.megabytes:.0f}" if row.megabytes else "",
    )


def _milliseconds(seconds):
    return "" if seconds is None else f"{seconds * 1000:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def _hardware():
    def ask(*command):
        return subprocess.check_output(command, cwd=tools.CHECKOUT, text=True).strip()

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {time.strftime('%Y-%m-%d')} at commit {ask('git', 'describe', '--always', '--dirty')}: "
        f"{os.cpu_count()} cores ({model[1] if model else platform.machine()}), {memory:.0f} GB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Python {platform.python_version()}, "
        f"git {ask('git', '--version').split()[2]}, Node {ask('node', '--version')}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )
