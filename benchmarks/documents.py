"""Large things to read: a 50 MB diff and a record of 10,000 positions. And a convention, step by step."""

import json
import random

from benchmarks import mcp, tools
from benchmarks.bench import COMPLETED, Bench, Call
from benchmarks.timing import LINEAR, Rival, cycle, race
from mandatemarshal.setup.demo_convention import EVIDENCE, SCRIPT

_EXAMPLE = tools.CHECKOUT / "examples/convention"
_VALID = '"valid": ?true'
_SEAT = r"""cat "$1/$(sed -n 's/.*"task": "\([A-Z][0-9]*\)".*/\1/p').json" """


def measure(folder):
    yield from _audit(Bench(folder / "audit"))
    yield from _convention(Bench(folder / "convention"))
    yield from _diff(_changed(folder / "50", 500), _changed(folder / "5", 50))


def _audit(bench):
    def record(positions):
        content = json.loads((_EXAMPLE / "record.json").read_text(encoding="utf-8"))
        position, review = content["positions"][0], content["reviews"][-1]
        for number in range(positions):
            name = {"positionId": f"P-{number}"}
            content["positions"].append(position | name | {"artifactDigest": f"sha256:{number:064x}"})
            content["reviews"].append(review | name | {"reviewId": f"R-{number}"})
        (path := bench.root / f"{positions}.json").write_text(json.dumps(content))
        return path

    large, tenth, small = map(record, (10_000, 1000, 0))
    ours, fewer, usual = (bench.cli("synthesis audit", _VALID, path) for path in (large, tenth, small))
    load = Call(bench, [tools.PYTHON, "-c", "import json, sys; print(len(json.load(open(sys.argv[1]))))", large], r"\d")
    yield from race("`synthesis audit`", usual)
    rivals = Rival("`json.load`", load, 3), Rival("1,000 positions", fewer, LINEAR)
    yield from race("`synthesis audit`, 10,000 positions and reviews", ours, *rivals)


def _convention(bench):
    def credential():
        return admit.read("credential")

    def seated(line, expect, **how):
        return bench.cli(f"synthesis {line} --credential", expect, credential, **how)

    bench.write(EVIDENCE)
    bench.sh("git add -A; git commit -qm evidence")
    admit = bench.cli("synthesis admit . ada author", "credential", owner=True)
    with mcp.Server(bench) as server:
        yield from cycle(
            {
                "`synthesis seal`": bench.cli("synthesis seal docs", "packetSha256"),
                "`synthesis open`": bench.cli("synthesis open 'Which queue?' load.md", "cv-"),
                "`synthesis admit`, the manager": bench.cli("synthesis admit . max manager", "credential", owner=True),
                "`synthesis admit`, an author": admit,
                "`synthesis brief`": seated("brief", "Which queue"),
                "`synthesis dissent`": seated("dissent Unmeasured", "Unmeasured"),
                "MCP `synthesis`, dissent": server.tool(
                    "synthesis", "Untried", action="dissent", text="Untried", credential=credential
                ),
                "`synthesis submit`": seated("submit -", "cv-", stdin=json.dumps(SCRIPT["P1"])),
                "`synthesis status`": bench.cli("synthesis status", "cv-"),
                "`synthesis report`": bench.cli("synthesis report --html ../report.html", "report.html"),
            },
            rounds=3,
        )
    for task, artifact in SCRIPT.items():
        (bench.root / f"{task}.json").write_text(json.dumps(artifact))
    bench.script_host(_SEAT, bench.root)
    convene = bench.cli("synthesis convene 'Which queue?' load.md", '"candidate"', owner=True)
    yield from race("`synthesis convene`, a whole panel", convene, rounds=3)


def _changed(folder, files):
    """New files of 100 kB each."""
    bench, chance = Bench(folder), random.Random(0)
    for number in range(files):
        bench.write(
            {f"src/part{number}.py": "".join(f"v{chance.getrandbits(160):040x} = 12345\n" for _ in range(2000))}
        )
    return bench


def _diff(large, tenth):
    for name, job in {
        "`review`": lambda bench: bench.cli("review", COMPLETED, before=bench.edit),
        "`run diff --patch`": lambda bench: bench.cli("run diff . --patch", r"part49\.py"),
        "`run report --html`": lambda bench: bench.cli("run report . --html ../report.html", "report.html"),
    }.items():
        yield from race(f"{name}, a 50 MB diff", job(large), Rival("5 MB", job(tenth), LINEAR), rounds=3)
