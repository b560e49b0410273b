"""The oracle for `#[vprof::values]` in probe-published-functions.sh. It runs in a crate's copy.

`insert` makes the copy print what the attribute should record, wherever a regular expression can
find it. No line moves. `compare PRINTED PROFILES` checks saved profiles against those lines.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

# Past the test harness, which would capture `eprintln!`.
PRINTER = """
#[doc(hidden)]
pub fn print_value<T: Copy + std::convert::TryInto<i128>>(file: &str, line: u32, row: &str, value: T) -> T {
    let text = format!("VALUE {} {} {} {}\\n", file, line, row, value.try_into().ok().unwrap());
    std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes()).unwrap();
    value
}
"""
NUMBER = r"(?:[ui](?:8|16|32|64|size)|bool)"
# The padding before a function's own indentation is that of probe-published-functions.py.
FUNCTION = re.compile(
    r"^ {66}(?P<indent> *)(?:pub(?:\(\w+\))? )?(?:unsafe )?fn \w+(?:<.*>)?\((?P<arguments>.*)\)"
    r"(?: -> (?P<result>.*?))? \{(?P<body>\n(?:.*\n)*?)(?P=indent)\}$",
    re.M,
)
ARGUMENT = re.compile(rf"\b(?!_:)(\w+): (?:{NUMBER}|(&(?:'\w+ )?(?:str|\[u8\])))(?:,|$)")
CONDITION = re.compile(r"^( *(?:\} else )?if )(?!let )(.*) \{$", re.M)
LOOP = re.compile(r"^ *(?:for .* in .*|while .*|loop) \{$", re.M)
MACRO = re.compile(r"^macro_rules!.*\n(?:.*\n)*?\}", re.M)
RESULTS = [(NUMBER + "$", "result"), (r"Option<", "result.is_some()"), (r"(\w+::)?Result\b", "result.is_ok()")]


def printing(row, value):
    return f'crate::print_value(file!(), line!(), "{row}", {value})'


def in_function(found):
    start = "".join(
        printing(f"({name}.len())", f"{name}.len()") + ";" if has_length else printing(f"({name})", name) + ";"
        for name, has_length in ARGUMENT.findall(found["arguments"])
    )
    body = CONDITION.sub(lambda line: f"{line[1]}{printing('if', line[2])} {{", found["body"])
    body = LOOP.sub(lambda line: f"{line[0]} {printing('loop', 1)};", body)
    measure = next((code for kind, code in RESULTS if re.match(kind, found["result"] or "")), None)
    if measure:
        # The closure that prints stands on the signature's line, so that `line!()` gives that.
        start += f"let print = |result: &_| {{ let result: &{found['result']} = result; "
        start += printing("result", "*result" if measure == "result" else measure) + "; };"
        start += "fn once<T>(body: impl FnOnce() -> T) -> T { body() }"
        body = f"let result = once::<{found['result']}>(move || {{{body}}}); print(&result); result"
    return found.string[found.start() : found.start("body")] + start + body + "}"


def insert():
    for path in Path("src").rglob("*.rs"):
        text = path.read_text()
        # vprof places a function that a macro generates at the invocation.
        macros = [range(*found.span()) for found in MACRO.finditer(text)]
        text = FUNCTION.sub(lambda found: found[0] if any(found.start() in it for it in macros) else in_function(found), text)
        path.write_text(text + (PRINTER if path == Path("src/lib.rs") else ""))


def recorded(profiles):
    """The summaries of each (file, line, row), one from each test program that hit it."""
    rows = defaultdict(list)
    for path in Path(profiles).glob("*.json"):
        profile = json.loads(path.read_text())
        for site in profile["sites"]:
            words = site["name"].removeprefix(site["function"]).removeprefix(" ->").split()
            rows[profile["sources"][site["source"]]["path"], site["line"], words[0]] += site["series"]
    return rows


def compare(printed, profiles):
    values = defaultdict(list)
    with open(printed) as lines:
        for words in (line.split() for line in lines if line.startswith("VALUE ")):
            values[words[1], int(words[2]), words[3]].append(int(words[4]))

    rows, wrong = recorded(profiles), []
    for row, seen in values.items():
        ours = {name: how([int(series[name]) for series in rows[row]] or [0]) for name, how in FIGURES.items()}
        theirs = {"count": len(seen), "sum": sum(seen), "min": min(seen), "max": max(seen)}
        # A loop prints each iteration, and so tells only their total.
        if any(ours[name] != theirs[name] for name in (["sum"] if row[2] == "loop" else FIGURES)):
            wrong.append(f"{row}: vprof {ours}, printed {theirs}")
    kinds = [row if row[0] != "(" else "argument" for _, _, row in values]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in ("argument", "result", "if", "loop"))
    print(f"  {len(values) - len(wrong)} of {len(values)} rows agree with {sum(map(len, values.values())):,} printed values", end=" ")
    print(f"({counts}); not compared: {len(rows.keys() - values.keys())}", *wrong, sep="\n")
    if wrong or len(set(kinds)) < 4:
        sys.exit("the attribute and the printed values disagree")


FIGURES = {"count": sum, "sum": sum, "min": min, "max": max}

if __name__ == "__main__":
    {"insert": insert, "compare": compare}[sys.argv[1]](*sys.argv[2:])
