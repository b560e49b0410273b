#!/usr/bin/env python3
"""Checks the imports of the library and of the command against the tables in docs/architecture.md.

A module may import its own files, and the modules that its row names. Each of those must come earlier
in its table, so imports run one way. Nor may two modules of one folder import each other. Unit tests are not checked.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROW = re.compile(r"^\| (`[a-z_:`, ]+`) \|.*\|([^|]*)\|$", re.MULTILINE)
PATH_START = re.compile(r"(?<![\w$:])(?:crate|super)::")
SEGMENT = re.compile(r"\s*(\w+|\*)")

COMMAND = ROOT / "src/bin/vprof"
COMMAND_HEADING = "### The command"
# What any module of the command may take from `__cli`. For the rest, its row must name `__cli`.
OPEN_TO_ALL = {"self", "figure", "builds", "extension", "file_path", "grid", "kind_word", "page", "remarks", "text"}

Module = tuple[str, ...]


def allowed_imports(tables: str) -> dict[Module, set[Module]]:
    """What each module of the tables may import. One inside another may also import what that may."""
    allowed: dict[Module, set[Module]] = {}
    for names, imports in ROW.findall(tables):
        modules = [tuple(name.split("::")) for name in re.findall(r"`([\w:]+)`", names)]
        named = {(*modules[0][:-1], other) for other in re.findall(r"`(\w+)`", imports)}
        if later := named - allowed.keys() - {("__cli",), *modules[:-1]}:
            sys.exit(f"docs/architecture.md: {names} imports {min(later)[-1]}, which has no earlier row")
        for at, module in enumerate(modules):
            allowed[module] = named - set(modules[at:]) | allowed.get(module[:-1], set())
    return allowed


def paths_at(text: str, at: int) -> tuple[list[Module], int]:
    """The paths that the `use` tree at this place spells, and where it ends."""
    if text[at:].lstrip().startswith("{"):
        paths: list[Module] = []
        at = text.index("{", at)
        while text[at] != "}":
            inner, at = paths_at(text, at + 1)
            paths += inner
            at += re.search(r"[,}]", text[at:]).start()
        return paths, at + 1
    segment = SEGMENT.match(text, at)
    if not segment:
        return [], at
    if not text.startswith("::", segment.end()):
        return [(segment[1],)], segment.end()
    rest, at = paths_at(text, segment.end() + 2)
    return [(segment[1], *path) for path in rest or [()]], at


def code_of(folder: Path) -> dict[Module, str]:
    """The modules of the crate in this folder, without their comments and tests."""
    code: dict[Module, str] = {}
    for file in sorted(folder.rglob("*.rs")):
        module = tuple(part for part in file.relative_to(folder).with_suffix("").parts if part != "mod")
        if module[0] not in ("bin", "lib", "main") and "tests" not in module:
            text = file.read_text(encoding="utf-8").split("\nmod tests {")[0]
            code[module] = re.sub(r"//.*|pub\(in [\w:]+\)", "", text)
    return code


def imports_of(text: str, module: Module) -> set[Module]:
    """The paths in this crate that the module names, each from the crate's root."""
    found: set[Module] = set()
    for start in PATH_START.finditer(text):
        for path in paths_at(text, start.start())[0]:
            ups = path.count("super")
            found.add(module[: len(module) - ups] + path[ups:] if ups else path[1:])
    return found


def faults_of(folder: Path, allowed: dict[Module, set[Module]], at_root: dict[str, Module]) -> list[str]:
    """How the crate in this folder breaks the rules. Its root exports the items of `at_root`."""
    code = code_of(folder)
    faults: list[str] = []
    between_siblings: set[tuple[Module, Module]] = set()
    for module, text in code.items():
        name = "::".join(module)
        row = max((row for row in allowed if module[: len(row)] == row), key=len, default=None)
        if row is None or (row != module and any(other[:-1] == row for other in allowed)):
            faults.append(f"{name} has no row")
            continue
        for path in sorted(imports_of(text, module)):
            path = path if path[:1] in allowed else at_root.get(path[0], path)
            if path[:1] in allowed and not any(path[: len(other)] == other for other in {row} | allowed[row]):
                faults.append(f"{name} imports crate::{'::'.join(path)}")
            parting = next((at + 1 for at, (ours, theirs) in enumerate(zip(module, path)) if ours != theirs), 0)
            if path[:parting] in code:
                between_siblings.add((module[:parting], path[:parting]))
        internals = {path[0] for start in re.finditer("__cli::", text) for path in paths_at(text, start.end())[0]}
        if ("__cli",) not in allowed[row]:
            faults += [f"{name} imports __cli::{item}" for item in sorted(internals - OPEN_TO_ALL)]
    circles = sorted((one, other) for one, other in between_siblings if one < other and (other, one) in between_siblings)
    faults += [f"{'::'.join(one)} and {'::'.join(other)} import each other" for one, other in circles]
    return [f"{folder.relative_to(ROOT)}: {fault}" for fault in faults]


def main() -> None:
    of_library, of_command = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split(COMMAND_HEADING)
    # Where the items come from that the library's root exports. Its macros and constants are open to all.
    exports = (ROOT / "src/lib.rs").read_text(encoding="utf-8")
    starts = re.finditer(r"^pub use (?:crate::)?", exports, re.MULTILINE)
    at_root = {path[-1]: path for start in starts for path in paths_at(exports, start.end())[0]}
    faults = faults_of(ROOT / "src", allowed_imports(of_library), at_root)
    faults += faults_of(COMMAND, allowed_imports(of_command.split("\n#")[0]), {})
    if faults:
        sys.exit("\n".join([*faults, "docs/architecture.md does not allow this."]))


if __name__ == "__main__":
    main()
