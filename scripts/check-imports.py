#!/usr/bin/env python3
"""Checks the imports of the library against the tables of modules in docs/architecture.md.

A module may import its own files, and the modules that its row names. Each of those must have an earlier
row, so imports run one way. Unit tests are not checked.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROW = re.compile(r"^\| `([a-z_:]+)` \|.*\|([^|]*)\|$", re.MULTILINE)
PATH_START = re.compile(r"(?<![\w$:])(?:crate|super)::")
SEGMENT = re.compile(r"\s*(\w+|\*)")

Module = tuple[str, ...]


def allowed_imports() -> dict[Module, set[Module]]:
    """What each module of the tables may import. One inside another may also import what that may."""
    allowed: dict[Module, set[Module]] = {}
    for name, imports in ROW.findall((ROOT / "docs/architecture.md").read_text(encoding="utf-8")):
        module = tuple(name.split("::"))
        named = {(*module[:-1], other) for other in re.findall(r"`(\w+)`", imports)}
        if later := named - allowed.keys():
            sys.exit(f"docs/architecture.md: {name} imports {min(later)[-1]}, which has no earlier row")
        allowed[module] = named | allowed.get(module[:-1], set())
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


def imports_of(file: Path, module: Module) -> set[Module]:
    """The paths in this crate that the file names, each from the crate's root."""
    text = file.read_text(encoding="utf-8").split("\nmod tests {")[0]
    text = re.sub(r"//.*|pub\(in [\w:]+\)", "", text)
    found: set[Module] = set()
    for start in PATH_START.finditer(text):
        for path in paths_at(text, start.start())[0]:
            ups = path.count("super")
            found.add(module[: len(module) - ups] + path[ups:] if ups else path[1:])
    return found


def main() -> None:
    allowed = allowed_imports()
    # Where the items come from that the crate's root exports. Its macros and constants are open to all.
    exports = (ROOT / "src/lib.rs").read_text(encoding="utf-8")
    starts = re.finditer(r"^pub use (?:crate::)?", exports, re.MULTILINE)
    at_root = {path[-1]: path for start in starts for path in paths_at(exports, start.end())[0]}
    faults: list[str] = []
    for file in sorted((ROOT / "src").rglob("*.rs")):
        module = tuple(part for part in file.relative_to(ROOT / "src").with_suffix("").parts if part != "mod")
        if module[0] in ("bin", "lib") or "tests" in module:
            continue
        row = max((row for row in allowed if module[: len(row)] == row), key=len, default=None)
        if row is None or (row != module and any(other[:-1] == row for other in allowed)):
            faults.append(f"{file.relative_to(ROOT)} has no row")
            continue
        for path in sorted(imports_of(file, module)):
            path = path if path[:1] in allowed else at_root.get(path[0], path)
            if path[:1] in allowed and not any(path[: len(other)] == other for other in {row} | allowed[row]):
                faults.append(f"{file.relative_to(ROOT)} imports crate::{'::'.join(path)}")
    if faults:
        sys.exit("\n".join([*faults, "The tables in docs/architecture.md do not allow this."]))


if __name__ == "__main__":
    main()
