"""Runs the programs of tests/programs/scenarios under Wine. Each must give one whole report.

The argument is the folder that holds their `debug` and `abort` builds.
"""

import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

BUILDS = Path(sys.argv[1])
HEADER = "kind,name,key,file,line,count,"
ABORTED = object()

# A scenario, its exit status, and how many times it has recorded 1 to 100 as "work".
UNWINDING = [
    ("return", 0, 1),
    ("exit", 7, 1),
    ("exit-from-worker", 7, 1),
    ("exit-on-small-stack", 7, 1),
    ("exit-in-hook", 7, 1),
    ("exit-in-timed-scope", 7, 1),
    ("exit-from-many", 7, 4),
    ("panic", 101, 1),
    ("panic-in-worker", 0, 1),
    ("panic-from-many", 101, 4),
    ("panic-with-own-hook", 101, 1),
    ("panic-with-hook-that-exits", 7, 1),
    ("threads-alive", 0, 2),
    ("threads-scoped", 0, 8),
    ("streams-locked", 7, 1),
    ("hook-stuck", 0, 1),
]
ABORTING = [("return", 0, 1), ("panic", ABORTED, 1), ("panic-with-own-hook", ABORTED, 1)]


def start(program, *arguments, **variables):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    # With winedbg disabled, an abort ends the program rather than starting a debugger.
    environment = {**os.environ, "WINEDLLOVERRIDES": "winedbg.exe=d", **variables}
    command = ["wine", BUILDS / program, *arguments]
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def finish(child):
    try:
        stderr = child.communicate(timeout=120)[1]
    finally:
        child.kill()
    return (child.returncode if child.returncode in (0, 7, 101) else ABORTED), stderr


def work(stderr):
    """The count and sum of "work" in each csv report."""
    rows = csv.reader(line for line in stderr.splitlines() if line.startswith("value,work,"))
    return stderr.count(HEADER), [(int(row[5]), int(row[6])) for row in rows]


def expect(name, found, expected):
    if found != expected:
        sys.exit(f"{name}: expected {expected}, found {found}")
    print(f"{name}: ok")


def expect_rounds(name, child, status, *rounds):
    ended, stderr = finish(child)
    figures = [(100 * times, 5050 * times) for times in rounds]
    expect(name, (ended, work(stderr)), (status, (len(rounds), figures)))


for build, scenarios in ("debug", UNWINDING), ("abort", ABORTING):
    for name, status, rounds in scenarios:
        child = start(f"{build}/scenarios.exe", name, VPROF_FORMAT="csv")
        expect_rounds(f"{name} ({build})", child, status, rounds)

# The exit will often kill the periodic thread in the middle of a report.
for every in "", "1ms":
    with tempfile.TemporaryDirectory() as folder:
        out = f"Z:{folder}\\"
        ended = finish(start("debug/scenarios.exe", "exit", VPROF_OUT=out, VPROF_EVERY=every))
        profiles = [json.loads(path.read_text()) for path in Path(folder).glob("*.json")]
        sites = [site for profile in profiles for site in profile["sites"] if site["name"] == "work"]
        counts = [series["count"] for site in sites for series in site.get("series", [])]
        expect(f"exit to a folder, VPROF_EVERY={every}", (ended, counts), ((7, ""), [100]))

# A library reports each time it is unloaded. One with a periodic thread stays loaded to the end.
for every, rounds in ("", [1, 1]), ("1h", [2]):
    child = start("debug/loader.exe", "plugin.dll", "main", "worker", VPROF_FORMAT="csv", VPROF_EVERY=every)
    expect_rounds(f"a library loaded twice, VPROF_EVERY={every}", child, 0, *rounds)

# Eight threads each ask the probed global allocator for 500 blocks of one size.
status, stderr = finish(start("debug/allocator.exe", VPROF_FORMAT="csv"))
marked = [row[5] for row in csv.reader(stderr.splitlines()) if row[:2] == ["value", "marked"]]
expect("probes in the global allocator", (status, marked), (0, ["4000"]))

# Wine turns SIGINT into Ctrl-C, whose default handler exits.
child = start("debug/scenarios.exe", "wait", VPROF_FORMAT="csv")
child.stdout.readline()
child.send_signal(signal.SIGINT)
child.wait(120)
expect("Ctrl-C", work(finish(child)[1]), (1, [(100, 5050)]))
