"""What perf says of each function's self time in a build without probes.

The build must have frame pointers and debug information. A sample goes to the innermost function that is
written in the package, inlined or not, so the time in other crates goes to its nearest caller there.
"""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def stacks(command, data):
    """The addresses in the program's file of each sample's frames, from the innermost."""
    program = os.path.realpath(command[0])
    output("perf", "record", "--quiet", "--event=cpu-clock", "--freq=5000", "-g", f"--output={data}", *command)
    code = re.search(r"LOAD +(\w+) (\w+) .* R E ", output("readelf", "--wide", "--segments", program))
    shift = int(code[2], 16) - int(code[1], 16)
    for sample in output("perf", "script", f"--input={data}", "--fields=ip,dso", "--no-inline").split("\n\n"):
        frames = re.findall(r"(\w+) \((.*)\)", sample)
        # A return address may already be part of the next function that was inlined.
        yield [int(at, 16) + shift - min(depth, 1) for depth, (at, file) in enumerate(frames) if file == program]


def samples_by_function(command, package, data, runs):
    """The samples of each function in the folder `package`, by its file's path there and its line."""
    samples = [stack for _ in range(runs) for stack in stacks(command, data)]
    addresses = list({address for stack in samples for address in stack})
    symbolizer = Path(os.environ.get("LLVM_BIN", "")) / "llvm-symbolizer"
    lines = output(symbolizer, "--output-style=JSON", f"--obj={command[0]}", input="\n".join(map(hex, addresses)))
    functions = {}
    for address, line in zip(addresses, lines.splitlines()):
        for frame in json.loads(line)["Symbol"]:
            file = Path(frame["StartFileName"])
            if file.is_relative_to(package) and not re.search(r"closure(#\d+)?}+(::h\w+|<.*)?$", frame["FunctionName"]):
                functions.setdefault(address, (str(file.relative_to(package)), frame["StartLine"]))
    innermost = (next((functions[at] for at in stack if at in functions), None) for stack in samples)
    return Counter(filter(None, innermost))
