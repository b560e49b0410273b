"""The client of rust-analyzer for check-editor.sh. Its argument is a package that depends on vprof."""

import json
import subprocess
import sys
from pathlib import Path

PRELUDE = """\
pub struct S { pub field: u8 }
fn add(left: u8, right: u8) -> u8 { left + right }
"""
# Each @ stands for half-typed code, with the cursor at its end.
PROBES = [
    "dbg!(@)",
    "vprof::vprof!(@)",
    "vprof::vprof!(add(1, @))",
    'vprof::nvprof!("n", @, |p| p.ivar[0] += 1)',
    "vprof::vprof!(1, |p| p.ivar[0] += @)",
    'vprof::nvprof!("n", @)',
    "vprof::hprof!(@)",
    "vprof::hprof!(@, [1, 2])",
    'vprof::nhprof!("n", @)',
    'vprof::nhprof!("n", @, [1, 2])',
    "vprof::kprof!(@)",
    "vprof::kprof!(@, 1)",
    "vprof::kprof!(1, @)",
    'vprof::nkprof!("n", @)',
    'vprof::nkprof!("n", 1, @)',
    "vprof::xyprof!(@)",
    "vprof::xyprof!(1, @)",
    'vprof::nxyprof!("n", @)',
    'vprof::nxyprof!("n", 1, @)',
    'vprof::timer!("n", @)',
]
ATTRIBUTES = ["inline", "vprof::calls", "vprof::time", "vprof::blocks", "vprof::values"]
BODY = "add(1, 2); if add(3, 4) > 0 { add(5, 6); } for _ in 0..add(7, 8) {} add(9, 0)"


class Server:
    def __init__(self, root):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["rust-analyzer"], cwd=root, stdin=pipe, stdout=pipe)
        self.requests = 0
        capabilities = {"experimental": {"serverStatusNotification": True}}
        options = {"checkOnSave": False, "cachePriming": {"enable": False}}
        self.ask("initialize", rootUri=root.as_uri(), capabilities=capabilities, initializationOptions=options)
        self.send(method="initialized", params={})
        self.wait_for(lambda message: message.get("params", {}).get("quiescent"))

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_wanted):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if is_wanted(message):
                return message

    def ask(self, method, **params):
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        answer = self.wait_for(lambda message: message.get("id") == self.requests and "method" not in message)
        content_modified = answer.get("error", {}).get("code") == -32801
        return self.ask(method, **params) if content_modified else answer["result"]


def main(root):
    functions = [(f"#[{name}] pub {kind}", name) for name in ATTRIBUTES for kind in ("fn", "async fn")]
    templates = [f"pub fn f(s: S) {{ {probe}; }}" for probe in PROBES]
    templates += [f"{start} f(s: S) {{ if true {{ add(1, @); }} }}" for start, _ in functions]
    completed = [(template, "s.fi") for template in templates]
    # Before a comma, a bare `s.` gets no completion in `dbg!` either.
    completed += [(template, "s.") for template in templates if "@," not in template]
    hinted = [f"{start} f() -> u8 {{ {BODY} }}" for start, _ in functions]
    lines = [template.replace("@", typed) for template, typed in completed] + hinted

    path = root / "src/lib.rs"
    path.write_text(PRELUDE + "".join(f"{line} // {at}\n".replace(" f(", f" f{at:03}(") for at, line in enumerate(lines)))
    server, document = Server(root), {"uri": path.as_uri()}
    first, wider = PRELUDE.count("\n"), len("000")

    failures = []
    for at, (template, typed) in enumerate(completed):
        position = {"line": first + at, "character": template.index("@") + wider + len(typed)}
        found = server.ask("textDocument/completion", textDocument=document, position=position)
        if not any(item["label"] == "field" for item in (found or {"items": []})["items"]):
            failures.append(f"no completion in: {lines[at]}")
    for at in range(len(completed), len(lines)):
        span = {"start": {"line": first + at, "character": 0}, "end": {"line": first + at, "character": len(lines[at]) + wider}}
        hints = server.ask("textDocument/inlayHint", textDocument=document, range=span)
        parameters = sum(hint.get("kind") == 2 for hint in hints)
        if parameters != 2 * BODY.count("add("):
            failures.append(f"{parameters} parameter hints in: {lines[at]}")
    server.process.kill()

    print(*failures, f"{len(lines) - len(failures)} of {len(lines)} checks pass", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
