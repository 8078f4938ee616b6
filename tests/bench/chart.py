"""An SVG chart with a bar for each target that compares beck with a peer."""

import math
from dataclasses import dataclass
from html import escape

from bench.samples import readable
from bench.targets import targets_of

WIDTH, LEFT, RIGHT = 860, 320, 800
TOP, LINE = 74, 17

# Middle tones, which stand out from white and from black alike.
INK, MET, MISSED, MARK = "#777e87", "#3b8ede", "#e5534b", "#c98a00"


@dataclass
class Bar:
    """`lead` and `wanted` say how many times better than the peer beck is, and should be."""

    label: str
    lead: float
    wanted: float
    is_met: bool


def bars_of(rows):
    for row in rows:
        power = 1 if row.more_is_better else -1
        for target in targets_of(row):
            if ratio := row.ratio("beck", target.peer):
                label = f"{row.label}, {row.unit}"
                label += "" if target.peer == "Kafka" else f" (beside {target.peer})"
                yield Bar(label, ratio**power, target.bound**power, target.is_met(row, "beck"))


def text(x, y, words, anchor="start", style=""):
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def box(left, right, middle, height, colour, opacity=1):
    return (
        f'<rect x="{left:.1f}" y="{middle - height / 2:g}" width="{right - left:.1f}" '
        f'height="{height}" fill="{colour}" fill-opacity="{opacity}"/>'
    )


def mark(x, y):
    return box(x - 1.5, x + 1.5, y, LINE - 2, MARK)


def legend():
    title = "How many times better beck is than Kafka, or than the peer named"
    yield text(LEFT, 12, title, style=' font-weight="bold"')
    yield box(LEFT, LEFT + 20, 33, 10, MET) + text(LEFT + 26, 33, "met")
    yield box(LEFT + 70, LEFT + 90, 33, 10, MISSED) + text(LEFT + 96, 33, "missed")
    yield mark(LEFT + 165, 33) + text(LEFT + 173, 33, "target")
    yield text(RIGHT, 33, "further right is better; log scale", "end")


def draw(sections):
    """`sections` maps headings to rows."""
    sections = {title: bars for title, rows in sections.items() if (bars := list(bars_of(rows)))}
    leads = [each for bars in sections.values() for bar in bars for each in (bar.lead, bar.wanted)]
    least, most = min([1, *leads]) / 1.3, max([10, *leads])
    bottom = TOP + LINE * sum(len(bars) + 1 for bars in sections.values())

    def x_of(lead):
        return LEFT + (RIGHT - LEFT) * math.log(lead / least) / math.log(most / least)

    shapes = list(legend())
    for tick in (step * 10**power for power in range(-3, 5) for step in (1, 3)):
        if least <= tick <= most:
            x, opacity = x_of(tick), 1 if tick == 1 else 0.25
            shapes.append(box(x - 0.5, x + 0.5, (TOP + bottom) / 2 - 8, bottom - TOP, INK, opacity))
            shapes += [text(x, y, f"{readable(tick)}×", "middle") for y in (TOP - 16, bottom + 2)]
    y = TOP
    for title, bars in sections.items():
        shapes.append(text(LEFT - 8, y, title, "end", ' font-weight="bold"'))
        for bar in bars:
            y += LINE
            ends = sorted([x_of(1), x_of(bar.lead)])
            shapes += [
                text(LEFT - 8, y, bar.label, "end"),
                box(*ends, y, 10, MET if bar.is_met else MISSED),
                mark(x_of(bar.wanted), y),
                text(max(*ends, x_of(bar.wanted)) + 6, y, f"{readable(bar.lead)}×"),
            ]
        y += LINE
    height = bottom + LINE
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([opening, "<title>beck beside its peers</title>", *shapes, "</svg>\n"])
