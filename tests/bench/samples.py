"""What the workloads measured, and the file in which it outlasts a run."""

import json
import statistics
import sys
from dataclasses import asdict, dataclass, field


def readable(number):
    """Three significant digits, with thousands separators and no exponent."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:f}".rstrip("0").rstrip(".")


@dataclass
class Row:
    """One measure. Unlike the title, the label is short, and the same at every scale."""

    label: str
    title: str
    unit: str
    samples: dict[str, list[float]] = field(default_factory=dict)

    @property
    def more_is_better(self):
        return self.unit.endswith("/s")

    def median(self, contender):
        return statistics.median(self.samples[contender]) if contender in self.samples else None

    def ratio(self, contender, peer):
        ours, theirs = self.median(contender), self.median(peer)
        return ours / theirs if ours is not None and theirs else None


class Rows:
    """Those of one workload, whose name is their label unless they are given another."""

    def __init__(self, workload):
        self.workload = workload
        self._rows = {}

    def __iter__(self):
        return iter(self._rows.values())

    def add(self, title, contender, figures, label=None):
        """`figures` maps units to numbers. They go to standard error too, to show the spread."""
        figures = {unit: number for unit, number in figures.items() if number is not None}
        shown = ", ".join(f"{readable(number)} {unit}" for unit, number in figures.items())
        print(f"{title}, {contender}: {shown}", file=sys.stderr)
        for unit, number in figures.items():
            row = self._rows.setdefault((title, unit), Row(label or self.workload, title, unit))
            row.samples.setdefault(contender, []).append(number)


class Archive:
    """The rows of each workload from the last time that it ran to its end, and how it was run."""

    def __init__(self, path):
        self.path = path

    def _read(self):
        return json.loads(self.path.read_text()) if self.path.exists() else {}

    def replace(self, rows, conditions):
        entry = {"conditions": conditions, "rows": [asdict(row) for row in rows]}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".new")
        draft.write_text(json.dumps(self._read() | {rows.workload: entry}, indent=1) + "\n")
        draft.replace(self.path)

    def rows(self, workloads):
        saved = self._read()
        return [Row(**row) for name in workloads if name in saved for row in saved[name]["rows"]]

    def conditions(self, workloads):
        """Maps each description of a run to the workloads that it holds for."""
        saved, found = self._read(), {}
        for name in workloads:
            if name in saved:
                found.setdefault(saved[name]["conditions"], []).append(name)
        return found
