"""Runs one command line and strikes it with a fault at its Nth step: `victim.py PLAN WORD...`.

A step is a write to a file, a statement that changes the ledger, or either side of starting a child. A kill after a
random time would mostly land in Python's start-up.
"""

import itertools
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time

from mandatemarshal.cli import main

PLAN = json.loads(sys.argv.pop(1))
WRITES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.symlink", "os.chmod", "subprocess.Popen"}
steps = itertools.count()


def step():
    if next(steps) == PLAN["step"]:
        strike()


def strike():
    if "shell" in PLAN:
        os.system(PLAN["shell"])
    elif "jump" in PLAN:
        seconds, nanoseconds = time.time, time.time_ns
        time.time = lambda: seconds() + PLAN["jump"]
        time.time_ns = lambda: nanoseconds() + PLAN["jump"] * 10**9
    elif PLAN["delay"]:  # This lands inside SQLite's commit, or while a child runs.
        threading.Timer(PLAN["delay"], os.kill, (os.getpid(), signal.SIGKILL)).start()
    else:
        os.kill(os.getpid(), signal.SIGKILL)


def audit(event, details):
    writes = event in WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and "__pycache__" not in str(details[0]):
        step()


def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.set_trace_callback(lambda sql: sql.lstrip().startswith(("BEGIN", "INSERT", "COMMIT")) and step())
    return connection


def start(self, *arguments, real=subprocess.Popen.__init__, **options):
    real(self, *arguments, **options)
    step()


def take_the_steps(store, *_):
    """Stand in for the queue's runner, with no worker process."""
    from mandatemarshal.queue import schedule
    from mandatemarshal.service.queue import worker

    while due := schedule.next_steps(store.snapshot(), []):
        worker.take(os.getcwd(), due[0], lambda _: None)


if "VICTIM_IS_THE_WORKER" in os.environ:
    from mandatemarshal.queue import runner

    runner.run = take_the_steps
sqlite3.connect, subprocess.Popen.__init__ = connect, start
sys.addaudithook(audit)
code = main.execute(sys.argv[1:])
if (taken := next(steps)) <= PLAN["step"]:  # Caches can make a run a few steps shorter than its rehearsal.
    strike()
print(f"steps {taken}", file=sys.stderr)
sys.exit(code)
