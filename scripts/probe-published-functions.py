"""The steps of probe-published-functions.sh that read or write text. Each runs in a crate's copy."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

QUALIFIERS = r"(?:pub(?:\([^)]*\))? )?(?:async )?(?:unsafe )?"
GROUP = re.compile(rf"^{QUALIFIERS}(?:impl\b|trait |mod \w+ \{{)", re.M)
FUNCTION = re.compile(rf"^ *{QUALIFIERS}fn (?:[^;{{\[]|\[[^\]]*\])*\{{", re.M)
BINDINGS = re.compile(r"(?:(?:if )?let [^=]* = (?!\|)|for .*? in )*")
# Every copy gets this much room before an item, so that lines and columns are the same in all.
ROOM = 66


def annotate(*attributes):
    """Puts the attributes on each group and each function, so most functions are asked twice."""
    prefix = "".join(f"#[vprof::{name}]" for name in attributes).ljust(ROOM)
    for path in Path("src").rglob("*.rs"):
        # callgrind cannot see a call that was inlined.
        text = path.read_text().replace("#[inline(always)]", "#[inline]")
        for pattern in FUNCTION, GROUP:
            text = pattern.sub(lambda item: prefix + item[0], text)
        path.write_text(text)


def events(log):
    lines = Path(log).read_text().splitlines()
    return [json.loads(line) for line in lines if line.startswith('{"reason"')]


def errors(log):
    for event in events(log):
        if event["reason"] == "compiler-message" and event["message"]["level"] == "error":
            print(event["message"]["rendered"])
    print(*re.findall(r"^test .*FAILED$", Path(log).read_text(), re.M), sep="\n")


def executables(log):
    print(*(event["executable"] for event in events(log) if event.get("executable")), sep="\n")


def warnings(log):
    messages = [event["message"] for event in events(log) if event["reason"] == "compiler-message"]
    return {
        (span["file_name"], span["line_start"], (message["code"] or {}).get("code", ""))
        for message in messages
        for span in message["spans"]
        if span["is_primary"] and not Path(span["file_name"]).is_absolute()
    }


def suite(attribute, plain_log, log):
    passed = [len(re.findall(r"^test .* ok$", Path(name).read_text(), re.M)) for name in (plain_log, log)]
    before, after = warnings(plain_log), warnings(log)
    print(f"{attribute}: {passed[1]} of {passed[0]} tests pass; {len(after)} warnings, {len(before)} before")
    check(passed[0] == passed[1] > 0 and before == after, sorted(before ^ after))


def check(holds, details):
    if not holds:
        print(*details, sep="\n")
        sys.exit("the attributes and the oracle disagree")


def counts(folder):
    """vprof's count for each (file, line, column, block), over all the test programs."""
    total = Counter()
    for path in Path(folder).glob("*.json"):
        profile = json.loads(path.read_text())
        for site in profile["sites"]:
            file = profile["sources"][site["source"]]["path"]
            total[file, site["line"], site["column"], site.get("block", 0)] += site.get("count", 0)
    return total


def source(root, file, line, column):
    return Path(root, file).read_text().splitlines()[line - 1][column - 1 :]


def in_macro(text):
    """Code from a `macro_rules!` is reported at the invocation, and by the oracles at the definition."""
    return re.match(r"[\w:]+!", text)


def calls(profiles, plain):
    seen = Counter()
    for path in Path(plain, "callgrind").iterdir():
        file = callee_file = callee = None
        for line in path.read_text().splitlines():
            key, _, value = line.partition("=")
            if key in ("fl", "fi", "fe"):
                file = value
            elif key in ("cfi", "cfl"):
                callee_file = value
            elif key == "cfn":
                callee = value
            elif key == "calls":
                count, first_line = map(int, value.split())
                if "{{closure}}" not in callee:
                    seen[(callee_file or file).removeprefix(f"{plain}/"), first_line] += count
                callee_file = None

    pairs, generated = [], 0
    for (file, line, column, _), count in counts(profiles).items():
        if in_macro(source(plain, file, line, column)):
            generated += 1
        else:
            pairs.append((f"{file}:{line}", count, seen[file, line]))
    compare("functions", "callgrind", pairs, f"{generated} macro invocations")


def blocks(profiles, coverage):
    files = json.loads(Path(coverage, "coverage.json").read_text())["data"][0]["files"]
    segments = {file["filename"].removeprefix(f"{coverage}/"): file["segments"] for file in files}

    pairs, apart = [], 0
    for (file, line, column, _), count in counts(profiles).items():
        # A pattern is bound after the expression beside it, so ask about that, unless it is a closure.
        column += BINDINGS.match(source(coverage, file, line, column)).end()
        text = source(coverage, file, line, column)
        # A region that starts at a loop counts its rounds, not the arrivals at it.
        if in_macro(text) or re.match(r"('\w+: *)?(loop|while)\b", text):
            apart += 1
            continue
        # The region that holds the first token, or the next if rustc gave that token none.
        earlier = [segment for segment in segments[file] if segment[:2] <= [line, column]]
        later = [segment for segment in segments[file] if segment[:2] > [line, column]]
        region = next(segment for segment in earlier[-1:] + later if segment[3])
        pairs.append((f"{file}:{line}:{column} {text}", count, region[2]))
    compare("blocks", "llvm-cov", pairs, f"{apart} that start with a loop or a macro")


def compare(things, oracle, pairs, apart):
    wrong = [f"{place}: vprof {ours}, {oracle} {theirs}" for place, ours, theirs in pairs if ours != theirs]
    ran, total = sum(ours > 0 for _, ours, _ in pairs), sum(ours for _, ours, _ in pairs)
    print(f"  {len(pairs) - len(wrong)} of {len(pairs)} {things} agree with {oracle}", end=" ")
    print(f"({ran} ran, {total:,} times in all); not compared: {apart}")
    check(ran and not wrong, wrong)


if __name__ == "__main__":
    steps = (annotate, errors, executables, suite, calls, blocks)
    {step.__name__: step for step in steps}[sys.argv[1]](*sys.argv[2:])
