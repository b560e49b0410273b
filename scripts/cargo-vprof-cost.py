#!/usr/bin/env python3
"""Measures how much each option of `cargo vprof` slows three published programs.

Each is built plainly, with each option on every function, with rustc's coverage counters and with
piano. The builds then run in turns, and each median is divided by that of the plain build. The
order of the functions under `--time` is also compared with perf's.

    scripts/cargo-vprof-cost.py [build | measure] [PROGRAM..]

The two steps can be run apart, so that the machine need only be idle for the second. It needs Linux,
perf and the toolchain's documentation. It installs piano under the target folder if PATH has none.
"""

import csv
import hashlib
import html
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
WORK = TARGET / "cargo-vprof-cost"
ROUNDS = 7

# Each package's version, its program, its input, and a probe in one of its hot functions.
PROGRAMS = {
    "pulldown-cmark": ("0.13.0", "pulldown-cmark", "long.md", "src/firstpass.rs:790 ix"),
    "xml-rs": ("0.8.27", "xml-analyze", "long.xml", "src/reader/lexer.rs:297 self.char_queue.len()"),
    "zopfli": ("0.8.2", "zopfli", "short.md", "src/lz77.rs:490 bestlength"),
}
BUILDS = ["plain", "calls", "blocks", "values", "time", "skip-short", "probe", "coverage", "piano"]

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


def install_tools():
    run("cargo", "build", "--features", "cli", "--bins", folder=ROOT)
    for name in ["vprof", "cargo-vprof"]:
        shutil.copy(TARGET / "debug" / name, WORK / "bin")
    if not shutil.which("piano", path=ENVIRONMENT["PATH"]):
        run("cargo", "install", "--debug", "--root", WORK, "piano@0.15.1")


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
    return folder


def executable(package, kind):
    return WORK / "programs" / package / kind


def build(package):
    version, program, _, probe = PROGRAMS[package]
    folder, target = fetch(package, version), WORK / "target"
    executable(package, "plain").parent.mkdir(parents=True, exist_ok=True)
    for kind in BUILDS[:-1]:
        command, own_target, variables = ["cargo"], target, {}
        if kind == "coverage":
            own_target, variables = target / kind, {"RUSTFLAGS": "-Cinstrument-coverage"}
        elif kind != "plain":
            if kind == "skip-short":
                execute(package, "time")
            values = {"skip-short": WORK / f"{package}-time.json", "probe": probe}
            command, own_target = ["cargo-vprof", f"--{kind}", values.get(kind, "*")], target / "vprof"
        variables["CARGO_TARGET_DIR"] = own_target if kind == "coverage" else target
        run(*command, "build", "--release", "--bin", program, folder=folder, **variables)
        shutil.copy(own_target / "release" / program, executable(package, kind))

    if not executable(package, "piano").exists():
        built = run("piano", "build", "--bin", program, folder=folder, CARGO_TARGET_DIR=folder / "target")
        shutil.copy(folder / built.splitlines()[-1], executable(package, "piano"))


def execute(package, kind, before=()):
    """Runs one build, with the writing of its profile. Returns the seconds and a hash of the output."""
    source = WORK / PROGRAMS[package][2]
    environment = ENVIRONMENT | {
        "VPROF_OUT": str(WORK / f"{package}-{kind}.json"),
        "LLVM_PROFILE_FILE": str(WORK / "coverage.profraw"),
        "PIANO_RUNS_DIR": str(WORK / "piano-runs"),
    }
    with (WORK / "output").open("wb") as output:
        start = time.perf_counter()
        command = [*before, executable(package, kind), source]
        subprocess.run(command, env=environment, stdout=output, stderr=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
    shutil.rmtree(WORK / "piano-runs", ignore_errors=True)
    result = WORK / ("short.md.gz" if package == "zopfli" else "output")
    return seconds, hashlib.sha256(result.read_bytes()).digest()


def hottest_by_perf(package):
    """The own name of the package's function with the most samples in the plain build."""
    data, crate = WORK / "perf.data", package.replace("-rs", "").replace("-", "_")
    execute(package, "plain", before=["perf", "record", "-F", "20000", "-o", data])
    report = run("perf", "report", "-i", data, "--stdio", "--sort", "symbol")
    return re.search(rf"\[\.\] <?{crate}::.*?(\w+)(::\{{\{{closure\}}\}})* *(- *)*$", report, re.M)[1]


def measure(package):
    times, outputs = {kind: [] for kind in BUILDS}, set()
    for _ in range(ROUNDS):
        for kind in BUILDS:
            # The slow ones would take most of the time, and vary least.
            if len(times[kind]) < 3 or times[kind][0] < 5 * times["plain"][0]:
                seconds, output = execute(package, kind)
                times[kind].append(seconds)
                outputs.add(output)
    assert len(outputs) == 1, "the builds differ in their output"
    plain = statistics.median(times["plain"])
    print(f"{package} {PROGRAMS[package][0]}: {plain * 1000:.0f} ms")
    for kind in BUILDS[1:]:
        print(f"  {kind:10} {statistics.median(times[kind]) / plain:6.2f}")

    hottest = hottest_by_perf(package)
    for kind in ["time", "skip-short"]:
        report = run("vprof", "show", "--format=csv", "--sort=self", WORK / f"{package}-{kind}.json")
        names = [row["name"].split("::")[-1] for row in csv.DictReader(report.splitlines())]
        place = names.index(hottest) + 1 if hottest in names else "none"
        print(f"  perf's first, {hottest}, has place {place} under {kind}: {', '.join(names[:5])}")


def main(words):
    steps = [step for step in (build, measure) if step.__name__ in words] or [build, measure]
    if unknown := set(words) - {"build", "measure", *PROGRAMS}:
        sys.exit(f"unknown argument {unknown.pop()}\n\n{__doc__}")
    if build in steps:
        (WORK / "bin").mkdir(parents=True, exist_ok=True)
        write_inputs()
        install_tools()
    for step in steps:
        for package in [package for package in PROGRAMS if package in words] or PROGRAMS:
            step(package)


main(sys.argv[1:])
