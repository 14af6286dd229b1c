"""Draws the figures that `bench.compare --json` wrote, as SVG on standard output."""

import json
import statistics
import sys
from html import escape
from pathlib import Path

LEFT, LONGEST, BAR, GAP, TOP = 170, 440, 15, 14, 40


def mean_rates(cells):
    rates = {}
    for cell in cells:
        for engine, rate in cell["MB/s"].items():
            rates.setdefault(cell["pages"], {}).setdefault(engine, []).append(rate)
    return {
        pages: {engine: statistics.geometric_mean(each) for engine, each in engines.items()}
        for pages, engines in rates.items()
    }


def chart(rates):
    scale = LONGEST / max(rate for engines in rates.values() for rate in engines.values())
    parts, y = ['<text x="10" y="22">MB/s on one core, geometric mean of the jobs</text>'], TOP
    for pages, engines in rates.items():
        parts.append(f'<text x="10" y="{y + 11}" font-weight="bold">{escape(pages)}</text>')
        for engine, rate in engines.items():
            colour = "#1f6feb" if engine == "fastwrap" else "#9aa4b0"
            parts.append(
                f'<text x="{LEFT - 6}" y="{y + 11}" text-anchor="end">{engine}</text>'
                f'<rect x="{LEFT}" y="{y}" width="{rate * scale:.0f}" height="{BAR - 2}" fill="{colour}"/>'
                f'<text x="{LEFT + rate * scale + 5:.0f}" y="{y + 11}">{rate:,.0f}</text>'
            )
            y += BAR
        y += GAP
    size = f'width="{LEFT + LONGEST + 50}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>"])


if __name__ == "__main__":
    print(chart(mean_rates(json.loads(Path(sys.argv[1]).read_text()))))
