#!/usr/bin/env python3
"""Compares `cargo vprof --calls '*'` with rustc's coverage counters, in the workspace in the current folder.

    calls-against-coverage.py REPORT.csv STDERR COVERAGE.json

Every `fn` written in the source that ran must have the same count, or be listed by `--unreached` in STDERR.
"""

import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path

report, stderr, coverage = (Path(name).read_text() for name in sys.argv[1:])

counted = Counter()
for row in csv.DictReader(report.splitlines()):
    counted[Path(row["file"]).resolve(), int(row["line"])] += int(row["count"])
listed = re.findall(r"unreached: .* \((.*):(\d+)\), a ", stderr)
unreached = {(Path(file).resolve(), int(line)) for file, line in listed}
unedited = {Path(file).resolve() for file in re.findall(r"unreached: (.*) \(in \w+\), a ", stderr)}

# The first region of a function starts at its signature. Those of closures and derives start elsewhere.
SIGNATURE = re.compile(r'(pub(\([^)]*\))? |const |async |unsafe |extern ("\w+" )?)*fn ')
ran = Counter()
for function in json.loads(coverage)["data"][0]["functions"]:
    line, column, *_, file_id, _, _ = function["regions"][0]
    file = Path(function["filenames"][file_id]).resolve()
    if function["count"] and file.is_relative_to(Path.cwd().resolve()):
        if SIGNATURE.match(file.read_bytes().splitlines()[line - 1][column - 1 :].decode()):
            ran[file, line] += function["count"]

left_out = {place for place in ran if place in unreached or place[0] in unedited}
wrong = [place for place in ran.keys() - left_out if ran[place] != counted[place]]
for file, line in sorted(wrong):
    print(f"{file}:{line}: coverage has {ran[file, line]} calls, and vprof {counted[file, line]}")
print(f"{len(ran)} functions ran: {len(ran) - len(left_out) - len(wrong)} have the same count, {len(left_out)} are listed")
sys.exit(1 if wrong or not ran else 0)
