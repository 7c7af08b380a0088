"""The manual is true: its commands run, its settings load, its links lead somewhere and it knows every code."""

import json
import re
import shlex
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from mandatemarshal.base import config, documents
from mandatemarshal.queue import backlog
from mandatemarshal.rules import policy
from mandatemarshal.runs import packet
from mandatemarshal.setup import demo_agents, demo_convention
from tests.support import packets, postgres
from tests.support.machine import builds, judges

ROOT = Path(__file__).parents[1]
PATHS = (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md")))
PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in PATHS}
EDIT = "date +%N >> src/app.py"

BEFORE = {
    # What the text around a command supposes to have happened, by the start of that command.
    "mandatemarshal review": EDIT,
    "mandatemarshal run resolve": f"{EDIT}; echo doubt > src/new; mandatemarshal review || rm src/new",
    "mandatemarshal run dispute": "echo fault > src/new; mandatemarshal review || rm src/new",
    "mandatemarshal run advance . implementer-started": EDIT,
    "mandatemarshal queue run": "[ -e todo.md ] || echo '- Edit the app' > todo.md",
    "mandatemarshal attest": f"{EDIT}; mandatemarshal review; git commit -qam reviewed",
}
AFTER_INIT = ("docs/guides/backlog.md", "docs/guides/review-and-push.md", "docs/guides/standing-orders.md")
"""The pages that go on from the project which "Getting started" has set up."""


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def commands(page):
    lines = (line.removeprefix("$ ") for block in blocks(page, "sh|console") for line in block.splitlines())
    return [line for line in lines if line.startswith(("mandatemarshal", "git add", "git commit"))]


def prepare_demo(machine):
    """The demo's project, backlog and agents, which the manual's output comes from."""
    machine.write(demo_agents.FILES | {"pytest.ini": "[pytest]\n", "todo.md": demo_agents.BACKLOG})
    command = json.dumps([sys.executable, "-IS", demo_agents.__file__])
    (machine.state / "config.toml").write_text(f'host = "command"\n[hosts.command]\ncommand = {command}\n')
    push(machine)


def push(machine):
    machine.sh("git add -A; git commit -qm more; git init -q --bare ../remote; git remote add origin ../remote")
    machine.sh("git push -qu origin main")


def prepare(machine):
    """A project with a remote, a test, a signing key and scripted agents."""
    machine.write({"tests/test_app.py": "def test_it(): pass\n", "pytest.ini": "[pytest]\n"})
    machine.write({f"docs/{name}": content for name, content in demo_convention.EVIDENCE.items()})
    machine.sh("""
        mkdir -p ~/.ssh .github; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/id_ed25519
        echo "me@example.invalid $(cat ~/.ssh/id_ed25519.pub)" > .github/allowed_signers
    """)
    (machine.repo / "packet.toml").write_text(blocks("docs/reference/runs.md", "toml")[0])
    push(machine)
    seats = json.loads(json.dumps(demo_convention.SCRIPT).replace("load.md", "docs/load.md"))
    machine.cast(
        planner=[{"answer": packets.packet()}],
        implementer=[builds(EDIT)],
        reviewer=[judges("PASS") | {"unless": {"+doubt": judges("ESCALATE"), "+fault": judges("FIX")}}],
        seat=[{"unless": {f'"task": "{task}"': {"answer": answer} for task, answer in seats.items()}}],
    )


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_on_a_page_run_in_order(machine, page):
    if page in (*AFTER_INIT, "docs/getting-started.md"):
        prepare_demo(machine)
    else:
        prepare(machine)
    if page in AFTER_INIT:
        machine.json("init", "--yes", "--keep-tests", owner=True)
    with ExitStack() as stack:
        server = None
        if page == "docs/reference/teams.md":
            if not postgres.programs():
                pytest.skip("PostgreSQL is not installed")
            server = stack.enter_context(postgres.Postgres())
            server.sql("CREATE DATABASE agents")
            postgres.give_password(machine)
        for line in commands(page):
            for start, script in BEFORE.items():
                if line.startswith(start):
                    machine.sh(script)
            if line.startswith("git"):
                machine.sh(line)
                continue
            if server and "team join" in line:
                server.sql(f"ALTER ROLE agents_operator PASSWORD '{postgres.PASSWORD}'")
            typed = line.replace("db.example.com", f"127.0.0.1:{server.port}") if server else line
            words = [word.replace("~", str(machine.home)) for word in shlex.split(typed, comments=True)[1:]]
            done = machine.run(*words, *(["--yes"] if words[0] == "init" else []), owner=True)
            assert done.returncode == (3 if "# exit 3" in line else 0), (line, done)


@pytest.mark.parametrize("block", [block for page in PAGES for block in blocks(page, "toml")], ids=lambda block: "")
def test_a_settings_example_loads(block, tmp_path):
    document = tomllib.loads(block)
    if "schemaVersion" in document:
        assert packet.from_document(document).verification
    elif "task" in document:
        (tmp_path / "tasks.toml").write_text(block)
        assert backlog.read(str(tmp_path / "tasks.toml"))[0].draft.after
    elif document.keys() & {"check", "contract"}:
        assert policy.parse(block.encode()).contracts
    elif document.keys() & {"setup", "targets"}:
        assert policy.parse(block.encode()) != policy.parse(b"")
    else:
        assert documents.convert(document, config.Config, "the example", "CONFIG_INVALID") != config.Config()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / (target or Path(page).name)
        assert path.exists(), target
        titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE) if heading else [""]
        assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_shows_the_demo_as_it_is(machine):
    def steady(words):
        """Without times, commits, the sandbox's name and the places where a terminal broke the lines."""
        return " ".join(re.sub(r"\b\d+s\b(, \w+\])?|\b[0-9a-f]{10}\b", "", words).split())

    shown = blocks("README.md", "text")[0]
    assert steady("\n".join(machine.json("demo")["story"])) in steady(shown)


def test_the_guide_shows_the_demos_backlog():
    assert blocks("docs/guides/backlog.md", "markdown") == [demo_agents.BACKLOG]


def test_every_page_is_in_the_readme():
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in PAGES["README.md"]] == []


def test_every_code_is_listed():
    listed = set(re.findall(r"`([A-Z][A-Z_]+)`", PAGES["docs/reference/codes.md"]))
    listed |= {prefix + code for prefix in listed if prefix.endswith("_") for code in listed}
    source = "".join(path.read_text() for path in ROOT.glob("src/**/*.py"))
    raised = re.findall(r'(?:[Rr]efusal|Hold|Breach|_hold|_breach)\(\s*(?:handle,\s*)?"([A-Z][A-Z_]+)"', source)
    named = re.findall(r'"((?:RUN_RECEIPT|GATE|CONVENTION|HOST|ROUTE|TEAM)_[A-Z_]+)"', source)
    assert len(raised) > 100 and sorted({*raised, *named} - listed) == []
