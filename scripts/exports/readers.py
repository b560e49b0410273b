"""Compares what the real readers print of sample.rs's exports with vprof's csv."""

import csv
import html
import io
import os
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

WORK = Path(os.environ["WORK"])
SHOW = [os.environ["VPROF"], "show", WORK / "sample.json", "--format"]


def run(*command):
    """The command's output. A reader's warning counts as a failure."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or done.stderr:
        raise AssertionError(f"{command}: status {done.returncode}\n{done.stderr}")
    return done.stdout


def export(format):
    path = WORK / f"sample.{format}"
    path.write_bytes(subprocess.check_output([*SHOW, format]))
    return path


ROWS = list(csv.DictReader(io.StringIO(run(*SHOW, "csv"))))
TIMED = [row for row in ROWS if row["kind"] == "time"]


def label(row):
    """The name under which docs/exports.md says that a timed row appears."""
    name = row["name"].replace("\n", "\\n")
    shared = sum(other["name"] == row["name"] for other in TIMED) > 1
    return f"{name} ({row['file']}:{row['line']})" if shared else name


def ours(column):
    return {label(row): int(row[column]) for row in TIMED if int(row[column])}


def number(text):
    return int(text.replace(",", ""))


class Sample(unittest.TestCase):
    def test_has_the_hard_cases(self):
        calls = {name.removeprefix("export_sample::"): n for name, n in ours("count").items()}
        self.assertEqual([calls[name] for name in ("factorial", "is_even", "is_odd")], [5, 7, 8])
        self.assertEqual([calls["Lexer::new"], calls["Parser::new"]], [2, 1])
        self.assertEqual(sorted(n for name, n in calls.items() if "twin (" in name), [2, 3])
        self.assertTrue(any("[u8; 4]" in name for name in calls))


class Callgrind(unittest.TestCase):
    def annotate(self, *options):
        return run("callgrind_annotate", "--threshold=100", "--show-percs=no", *options, export("callgrind"))

    def costs(self, event, *options):
        text = self.annotate("--auto=no", f"--show={event}", f"--sort={event}", *options)
        total = number(re.search(r"([\d,]+) +PROGRAM TOTALS", text)[1])
        rows = re.findall(r"^ *([\d,]+) +\S+\.rs:(.*)$", text, re.M)
        return total, {name: number(cost) for cost, name in rows if number(cost)}

    def test_own_costs_and_totals(self):
        for event, column in [("ns", "self"), ("Allocs", "allocs"), ("Bytes", "bytes")]:
            total, costs = self.costs(event)
            own = Counter()
            for name, cost in costs.items():
                own[name.removesuffix("'2")] += cost
            self.assertEqual((total, dict(own)), (sum(ours(column).values()), ours(column)))

    def test_inclusive_time_counts_recursion_once(self):
        costs = self.costs("ns", "--inclusive=yes")[1]
        outermost = {name: cost for name, cost in costs.items() if not name.endswith("'2")}
        self.assertEqual(outermost, ours("sum"))

    def test_calls(self):
        calls = {}
        text = self.annotate("--auto=no", "--tree=calling")
        for name, count in re.findall(r"> +\S+\.rs:(.*?)(?:'2)? \(([\d,]+)x\)", text):
            calls[name] = calls.get(name, 0) + number(count)
        self.assertEqual(calls, ours("count"))

    def test_source_is_annotated(self):
        self.assertRegex(self.annotate("--auto=yes", "--show=ns"), r"\d +fn factorial")


class Pprof(unittest.TestCase):
    def top(self, sample_type, unit):
        """The total, and the flat and the cumulative figure of each function."""
        options = ["-top", "-nodefraction=0", f"-sample_index={sample_type}", f"-unit={unit}"]
        text = run("go", "tool", "pprof", *options, export("pprof"))
        rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", text, re.M)
        flat, cumulative = ({row[2]: int(row[at]) for row in rows if int(row[at])} for at in (0, 1))
        return int(re.search(r"of (\d+)\w* total", text)[1]), flat, cumulative

    def test_flat_figures_and_totals(self):
        for sample_type, unit, column in [
            ("time", "ns", "self"),
            ("calls", "count", "count"),
            ("alloc_objects", "count", "allocs"),
            ("alloc_space", "B", "bytes"),
        ]:
            total, flat, _ = self.top(sample_type, unit)
            self.assertEqual((total, flat), (sum(ours(column).values()), ours(column)))

    def test_cumulative_time_counts_recursion_once(self):
        self.assertEqual(self.top("time", "ns")[2], ours("sum"))


class Folded(unittest.TestCase):
    """inferno is a Rust library, so it reads this format in the tests of the command."""

    def test_total(self):
        counts = [int(line.rsplit(" ", 1)[1]) for line in export("folded").read_text().splitlines()]
        self.assertEqual(sum(counts), sum(ours("self").values()))


class Lcov(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.summary = run("genhtml", "--branch-coverage", "-o", WORK / "coverage", export("lcov"))

    def page(self, name):
        return next((WORK / "coverage").rglob(name)).read_text()

    def test_lines(self):
        lines = {}
        for row in (row for row in ROWS if row["kind"] in ("calls", "time", "block")):
            lines[int(row["line"])] = max(lines.get(int(row["line"]), 0), int(row["count"]))
        ran = sum(count > 0 for count in lines.values())
        self.assertLess(ran, len(lines))
        self.assertIn(f"({ran} of {len(lines)} lines)", self.summary)
        listing = re.sub(r"<[^>]*>", "", self.page("sample.rs.gcov.html"))
        shown = re.findall(r"^ *(\d+) [^:\n]*: +(\d+) :", listing, re.M)
        self.assertEqual({int(line): int(count) for line, count in shown}, lines)

    def test_functions(self):
        functions = [row for row in ROWS if row["kind"] in ("calls", "time") and "::" in row["name"]]
        expected = {label(row).replace(",", ";"): int(row["count"]) for row in functions}
        cells = r'class="coverFn"><a[^>]*>(.*?)</a></td>\s*<td[^>]*>(\d+)<'
        shown = re.findall(cells, self.page("sample.rs.func.html"))
        self.assertEqual({html.unescape(name): int(count) for name, count in shown}, expected)
        self.assertIn(f"({len(functions) - 1} of {len(functions)} functions)", self.summary)

    def test_a_block_that_never_ran_shows_on_a_line_that_did(self):
        self.assertIn("(2 of 3 branches)", self.summary)


if __name__ == "__main__":
    unittest.main()
