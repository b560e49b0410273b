"""Compares the csv on stdin with what the driver has measured, and prints the ratios."""

import csv
import sys
from collections import Counter

found: Counter[str] = Counter()
for row in csv.DictReader(sys.stdin):
    found[row["line"]] += float(row["heap_bytes"] or 0)

is_close, smaller = True, {}
print(f"{'':18}{'allocator':>12}{'census':>12}{'bytes':>9}{'to a clone':>12}{'to a tenth':>12}")
for name, line, held, census, clone in map(str.split, open(sys.argv[1], encoding="utf-8")):
    ratio = found[line] / int(held)
    is_close &= abs(ratio - 1) <= 0.02
    growth = f"{int(census) / smaller[name]:.1f}" if name in smaller else ""
    smaller[name] = int(census)
    print(f"{name:18}{int(held):12,}{found[line]:12,.0f}{ratio:9.2%}{int(census) / int(clone):12.2f}{growth:>12}")
sys.exit(0 if is_close else "the bytes of a census are more than 2% off")
