"""Checks a csv report against lines of `NAME VALUE`: compare.py VALUES REPORT."""

import csv
import sys
from collections import defaultdict
from pathlib import Path


def check(row: dict[str, str], values: list[int]) -> None:
    values.sort()
    exact = {"count": len(values), "sum": sum(values), "min": values[0], "max": values[-1]}
    assert {column: int(row[column]) for column in exact} == exact, (row, exact)
    assert abs(float(row["mean"]) * len(values) - sum(values)) <= 1e-9 * sum(values), row
    for percent in (50, 90, 99):
        nearest = values[-(-percent * len(values) // 100) - 1]
        slack = 0 if nearest < 256 else nearest / 100
        assert abs(int(row[f"p{percent}"]) - nearest) <= slack, (row, percent, nearest)
    print(f"{row['name']:>10}: all figures agree with {len(values):,} printed values")


def main() -> None:
    printed: dict[str, list[int]] = defaultdict(list)
    for line in Path(sys.argv[1]).read_text().splitlines():
        name, value = line.split()
        printed[name].append(int(value))
    rows = list(csv.DictReader(Path(sys.argv[2]).read_text().splitlines()))
    assert sorted(row["name"] for row in rows) == sorted(printed) and len(rows) == 5, rows
    for row in rows:
        check(row, printed[row["name"]])


main()
