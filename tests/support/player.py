"""A program for the `command` host. It logs its request and plays the next scripted turn of its part."""

import fcntl
import json
import os
import subprocess
import sys


def part_of(request):
    return request["role"].split("-")[-1]


def main(script):
    request = json.load(sys.stdin) | {"folder": os.getcwd(), "environment": dict(os.environ)}
    if "diffPath" in request:
        with open(request["diffPath"], encoding="utf-8", errors="replace") as diff:
            request["diff"] = diff.read()
    with open(script, encoding="utf-8") as file:
        turns = json.load(file)[part_of(request)]
    with open(script.removesuffix("json") + "log", "a+", encoding="utf-8") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(0)
        played = sum(part_of(json.loads(line)) == part_of(request) for line in log)
        log.write(json.dumps(request) + "\n")
    turn = turns[min(played, len(turns) - 1)]
    turn = next((other for cue, other in turn.get("unless", {}).items() if cue in json.dumps(request)), turn)
    subprocess.run(["bash", "-c", turn.get("shell", ":")], stdout=sys.stderr, check=False)
    answer = turn.get("answer", "")
    print(answer if isinstance(answer, str) else json.dumps(answer))
    return turn.get("exit", 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
