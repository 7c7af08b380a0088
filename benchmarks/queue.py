"""Ten tasks to ten reviewed branches, beside no-human; and what a task costs in a queue of 200."""

import itertools
import shlex
import shutil
import sys
from pathlib import Path

from benchmarks import tools
from benchmarks.bench import Bench, Call
from benchmarks.timing import HALF, Rival, Sample, WrongAnswer, judge, race

_PROJECT = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "tests/test_app.py": "from src.app import value\n\n\ndef test_value():\n    assert value == 1\n",
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
}
_PUBLISH = """git add -A; git commit -qm tests; git clone -q --bare . ../remote.git
              git remote add origin "$PWD/../remote.git"; git fetch -q"""
_AGENT = r"""
request=$(cat); echo launch >>"$1"
name=$(printf %s "$request" | grep -o 'Add function f[0-9]*' | head -1 | cut -d ' ' -f 3)
case $(printf %.60s "$request") in
*implementer*)
    printf 'def %s():\n    return 1\n' $name >src/$name.py
    printf 'from src.%s import %s\n\n\ndef test_%s():\n    assert %s() == 1\n' $name $name $name $name \
        >tests/test_$name.py
    echo '{"status": "complete"}' ;;
*) echo '{"verdict": "PASS", "reason": "Scripted.", "findings": []}' ;;
esac
"""
_THEIR_SETTINGS = """
telemetry: {enabled: false}
updates: {enabled: false}
llm: {auth_mode: api_key}
concurrency: {poll_interval: 1s}
"""
_OFFLINE = ["unshare", "--map-root-user", "--net"]


def measure(folder):
    fresh = (folder / str(number) for number in itertools.count())
    launches = {}

    def ours(weigh=False):
        bench = _project(next(fresh))
        sample = _our_night(bench, 10, "pytest -q", weigh=weigh)
        launches["ours"] = _launches(bench) / 10
        return sample

    def theirs(weigh=False):
        bench = _project(next(fresh))
        sample = _their_night(bench, 10)
        launches["theirs"] = _launches(bench) / 10
        return sample

    for row in race("ten tasks to ten reviewed branches", ours, Rival("no-human", theirs, HALF), rounds=3):
        if not launches.keys() >= {"ours", "theirs"}:
            yield row
            continue
        yield row._replace(
            work=f"{row.work}, {launches['ours']:g} launches a task",
            against=f"no-human, which also pushes; {launches['theirs']:g} launches a task",
            misses=row.misses + (("2 launches a task",) if launches["ours"] > 2 else ()),
        )
    for flags in ("", " --into night"):
        many, few = (_our_night(_project(next(fresh)), size, "true", flags).seconds / size for size in (200, 20))
        yield judge(f"a task among 200{flags}", Sample(many), rival=Rival("among 20", None, 1.5), baseline=Sample(few))


def _project(root):
    """Both tools get the same project, and the same pytest."""
    bench = Bench(root)
    bench.env["PATH"] += f":{tools.no_human().parent}"
    bench.write(_PROJECT)
    bench.sh(_PUBLISH)
    return bench


def _launches(bench):
    return len((bench.home / "launches").read_text().split())


def _our_night(bench, size, check, flags="", weigh=False):
    bench.script_host(_AGENT, bench.home / "launches")
    tasks = (f"- Add function f{number}\n  own: src/, tests/\n  check: {check}\n" for number in range(size))
    (bench.root / "todo.md").write_text("".join(tasks))
    sample = bench.cli(f"queue run ../todo.md --jobs 2{flags}", '"done"')(weigh)
    _require_branches(bench.sh("git branch --list 'task/*'"), size)
    return sample


def _their_night(bench, size):
    """no-human runs with no network, and the only `claude` that it can find is our stub."""
    stub = bench.root / "bin/claude"
    stub.parent.mkdir()
    stub.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -IS "$0.py" "$@"\n')
    stub.chmod(0o755)
    shutil.copy(Path(__file__).with_name("sdk_stub.py"), f"{stub}.py")
    (bench.home / ".no_human").mkdir()
    (bench.home / ".no_human/config.yaml").write_text(_THEIR_SETTINGS)
    bench.env |= {"PATH": f"{stub.parent}:{bench.env['PATH']}", "ANTHROPIC_API_KEY": "dummy-key"}

    def nh(line, expect=""):
        return Call(bench, [*_OFFLINE, tools.no_human(), *shlex.split(line)], expect)().seconds

    nh("onboard .")
    nh("onboard . --confirm", "usable: True")
    seconds = sum(nh(f"task add --no-run --no-grill --repo . --title 'Add function f{n}'") for n in range(size))
    seconds += nh("serve --max-workers 2 --until-empty --no-harvest", "drained")
    _require_branches(bench.sh("git -C ../remote.git branch --list 'no-human/*'"), size)
    return Sample(seconds)


def _require_branches(listing, size):
    if len(listing.split()) != size:
        raise WrongAnswer(f"wanted {size} branches, and found: {listing}")
