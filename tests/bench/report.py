"""Samples in, a Markdown table of medians and ratios out."""

import statistics
import sys
from collections import defaultdict


def readable(number):
    """Three significant digits, with thousands separators and no exponent."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:f}".rstrip("0").rstrip(".")


class Table:
    """A row for each measure, and a column for each contender. Ratios are the first's to each."""

    def __init__(self, title, contenders):
        self.title = title
        self.contenders = contenders
        self._samples = defaultdict(lambda: defaultdict(list))

    def add(self, workload, contender, figures):
        """`figures` maps units to numbers. They go to standard error too, to show the spread."""
        shown = ", ".join(f"{readable(number)} {unit}" for unit, number in figures.items())
        print(f"{workload}, {contender}: {shown}", file=sys.stderr)
        for unit, number in figures.items():
            self._samples[workload, unit][contender].append(number)

    def render(self):
        if not self._samples:
            return ""
        first, *others = self.contenders
        header = [self.title, "measure", *self.contenders, *(f"{first} / {o}" for o in others)]
        rows = [header, ["---", "---"] + ["---:"] * (len(header) - 2)]
        for (workload, unit), samples in self._samples.items():
            median = {who: statistics.median(numbers) for who, numbers in samples.items()}
            figures = [readable(median[who]) if who in median else "" for who in self.contenders]
            ratios = [
                readable(median[first] / median[who]) if first in median and median.get(who) else ""
                for who in others
            ]
            rows.append([workload, unit, *figures, *ratios])
        return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
