#!/usr/bin/env python3
"""Measures how much each option of `cargo vprof` slows five published programs, and how right it is.

    scripts/cargo-vprof-cost.py [STEP..] [PROGRAM..] [BUILD..]

| Step    | Does |
| build   | Builds each program plainly, with each option on every function, and with rustc's coverage counters |
| measure | Runs the builds in turns, and divides each median by that of the plain build |
| overlap | Holds the self times of `--time` against perf's |
| peers   | Holds `--heap` against DHAT's figures and heaptrack's time, on the programs that allocate heavily |

The machine need only be idle after the first. It needs Linux, the toolchain's documentation, perf, valgrind,
heaptrack, and llvm-symbolizer in PATH or in the folder LLVM_BIN.
"""

import csv
import hashlib
import html
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).with_name("published-programs")))
import perf_self

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
WORK = TARGET / "cargo-vprof-cost"
ROUNDS = 7

# Each package's version, its program, its input, and a probe in one of its hot functions.
PROGRAMS = {
    "pulldown-cmark": ("0.13.0", "pulldown-cmark", "long.md", "src/firstpass.rs:790 ix"),
    "xml-rs": ("0.8.27", "xml-analyze", "long.xml", "src/reader/lexer.rs:297 self.char_queue.len()"),
    "zopfli": ("0.8.2", "zopfli", "short.md", "src/lz77.rs:490 bestlength"),
    # These two are libraries, and get a `main` from published-programs/.
    "toml_edit": ("0.22.27", "driver", "long.toml", "src/parser/state.rs:89 table.items.len()"),
    "yaml-rust": ("0.4.5", "driver", "long.yaml", "src/scanner.rs:262 self.buffer.len()"),
}
BUILDS = ["plain", "calls", "blocks", "values", "time", "allocs", "heap", "skip-short", "exact", "probe", "coverage", "perf"]
ALLOCATING = ["xml-rs", "toml_edit", "yaml-rust"]
PLAIN_FLAGS = {"coverage": "-Cinstrument-coverage", "perf": "-Cforce-frame-pointers=yes -Cdebuginfo=2 -Cstrip=none"}

ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("VPROF_")}
ENVIRONMENT["PATH"] = f"{WORK / 'bin'}:{os.environ['PATH']}"


def run(*command, folder=None, **variables):
    """What the command prints."""
    environment = ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def write_inputs():
    sysroot = Path(run("rustc", "--print", "sysroot").strip())
    text = (sysroot / "share/doc/rust/html/releases.md").read_text()
    (WORK / "long.md").write_text(text * 20)
    (WORK / "short.md").write_text(text[:100_000])
    lines = [f'<line n="{n}">{html.escape(line)}</line>\n' for n, line in enumerate(text.splitlines())]
    (WORK / "long.xml").write_text(f"<lines>{''.join(lines) * 8}</lines>")
    words = [[json.dumps(word, ensure_ascii=False) for word in line.split()] for line in text.splitlines()]
    words = [(n, ", ".join(line)) for n, line in enumerate(words) if line]
    (WORK / "long.toml").write_text("".join(f"[[line]]\nn = {n}\nwords = [{line}]\n" for n, line in words) * 4)
    (WORK / "long.yaml").write_text("".join(f"- n: {n}\n  words: [{line}]\n" for n, line in words) * 4)


def install_tools():
    run("cargo", "build", "--all-features", "--bins", folder=ROOT)
    for name in ["vprof", "cargo-vprof"]:
        shutil.copy(TARGET / "debug" / name, WORK / "bin")


def fetch(package, version):
    """The folder of a copy of the package."""
    folder = WORK / "source" / package
    if not folder.exists():
        user = WORK / f"get-{package}"
        (user / "src").mkdir(parents=True, exist_ok=True)
        (user / "src/lib.rs").touch()
        head = '[workspace]\n[package]\nname = "get"\nedition = "2024"\n'
        (user / "Cargo.toml").write_text(f'{head}[dependencies]\n{package} = "={version}"\n')
        run("cargo", "vendor", folder=user)
        shutil.copytree(user / "vendor" / package, folder)
        (folder / "Cargo.lock").unlink(missing_ok=True)
        # Without this, cargo would take it for a part of the workspace around it.
        with (folder / "Cargo.toml").open("a") as manifest:
            manifest.write("\n[workspace]\n")
            if PROGRAMS[package][1] == "driver":
                shutil.copy(ROOT / f"scripts/published-programs/{package}.rs", folder / "driver.rs")
                manifest.write('[[bin]]\nname = "driver"\npath = "driver.rs"\n')
    return folder


def executable(package, kind):
    return WORK / "programs" / package / kind


def build(package, kinds):
    version, program, _, probe = PROGRAMS[package]
    folder, target = fetch(package, version), WORK / "target"
    executable(package, "plain").parent.mkdir(parents=True, exist_ok=True)
    for kind in kinds:
        command, built, variables = ["cargo"], target, {"CARGO_TARGET_DIR": target}
        if kind in PLAIN_FLAGS:
            built = target / kind
            variables = {"CARGO_TARGET_DIR": built, "RUSTFLAGS": PLAIN_FLAGS[kind]}
        elif kind != "plain":
            if kind == "skip-short":
                execute(package, "time")
            values = {"skip-short": [WORK / f"{package}-time.json"], "probe": [probe], "allocs": [], "heap": []}
            command, built = ["cargo-vprof", f"--{kind}", *values.get(kind, ["*"])], target / "vprof"
        run(*command, "build", "--release", "--bin", program, folder=folder, **variables)
        shutil.copy(built / "release" / program, executable(package, kind))


def execute(package, kind, under=()):
    """Runs one build, with the writing of its profile. Returns the seconds and a hash of the output."""
    source = WORK / PROGRAMS[package][2]
    environment = ENVIRONMENT | {
        "VPROF_OUT": str(WORK / f"{package}-{kind}.json"),
        "LLVM_PROFILE_FILE": str(WORK / "coverage.profraw"),
    }
    with (WORK / "output").open("wb") as output:
        start = time.perf_counter()
        command = [*under, executable(package, kind), source]
        subprocess.run(command, env=environment, stdout=output, stderr=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
    result = WORK / ("short.md.gz" if package == "zopfli" else "output")
    return seconds, hashlib.sha256(result.read_bytes()).digest()


def measure(package, kinds):
    times, outputs = {kind: [] for kind in ["plain", *kinds] if kind != "perf"}, set()
    for _ in range(ROUNDS):
        for kind, seconds in times.items():
            # The slow ones would take most of the time, and vary least.
            if len(seconds) < 3 or seconds[0] < 2.5 * times["plain"][0]:
                took, output = execute(package, kind)
                seconds.append(took)
                outputs.add(output)
    assert len(outputs) == 1, "the builds differ in their output"
    plain = statistics.median(times.pop("plain"))
    ratios = (f"{kind} {statistics.median(seconds) / plain:.2f}" for kind, seconds in times.items())
    print(f"{package} {PROGRAMS[package][0]}: {plain * 1000:.0f} ms;", ", ".join(ratios))


def rows(package, kind):
    """The rows of the csv for one more run of a build."""
    execute(package, kind)
    return list(csv.DictReader(run("vprof", "show", "--format=csv", WORK / f"{package}-{kind}.json").splitlines()))


def overlap(package, kinds):
    """The overlap is the sum, over all functions, of the smaller of their two shares of self time."""
    command = [executable(package, "perf"), WORK / PROGRAMS[package][2]]
    theirs = perf_self.samples_by_function(command, WORK / "source" / package, WORK / "perf.data", runs=3)
    [(leader, _)] = theirs.most_common(1)
    for kind in [kind for kind in ["time", "skip-short"] if kind in kinds]:
        ours, names = Counter(), {}
        for row in (row for _ in range(3) for row in rows(package, kind)):
            ours[row["file"], int(row["line"])] += int(row["self"])
            names[row["file"], int(row["line"])] = row["name"]
        shared = sum(min(ours[it] / ours.total(), theirs[it] / theirs.total()) for it in theirs)
        place = 1 + sum(nanos > ours[leader] for nanos in ours.values())
        print(f"{package} {kind}: overlap {shared:.0%}; perf's first, {names.get(leader, leader)}, has place {place}")


def dhat(package):
    """The allocations, their bytes and the peak of the plain build, without the blocks that C allocates."""
    execute(package, "plain", under=["valgrind", "--tool=dhat", f"--dhat-out-file={WORK / 'dhat.json'}"])
    found = json.loads((WORK / "dhat.json").read_text())
    # The first frame is `malloc` or the like, and the second its caller.
    is_rusts = lambda point: "::" in found["ftbl"][point["fs"][1]] or "/programs/" in found["ftbl"][point["fs"][1]]
    return [sum(point[member] for point in found["pps"] if is_rusts(point)) for member in ["tbk", "tb", "gb"]]


def peers(package, kinds):
    if package not in ALLOCATING:
        return
    counted = [row for row in rows(package, "heap") if row["kind"] in ("time", "outside")]
    # The peak of several threads depends on how they take turns.
    for column, theirs in zip(["allocs", "bytes", "peak_bytes"][: 2 if package == "yaml-rust" else 3], dhat(package)):
        ours = sum(int(row[column]) for row in counted)
        print(f"{package} {column}: {ours:,}; DHAT has {theirs:,}; {ours / theirs - 1:+.4%}")
    heaptrack = ["heaptrack", "--output", WORK / "heaptrack"]
    rounds = [(execute(package, "heap")[0], execute(package, "plain", under=heaptrack)[0]) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*rounds))
    print(f"{package}: --heap takes {ours / theirs:.2f} times as long as heaptrack")


def main(words):
    steps = {step.__name__: step for step in (build, measure, overlap, peers)}
    if unknown := set(words) - {*steps, *PROGRAMS, *BUILDS}:
        sys.exit(f"unknown argument {unknown.pop()}\n\n{__doc__}")
    chosen = lambda names: [name for name in names if name in words] or list(names)
    if "build" in chosen(steps):
        (WORK / "bin").mkdir(parents=True, exist_ok=True)
        write_inputs()
        install_tools()
    for step in chosen(steps):
        for package in chosen(PROGRAMS):
            steps[step](package, chosen(BUILDS))


main(sys.argv[1:])
