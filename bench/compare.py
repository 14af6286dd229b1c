"""fastwrap beside frostwork, scah, domq, turbohtml, selectolax and parsel, on one core.

Values are checked first, against selectolax. Rounds are interleaved, and each engine's best CPU time counts.
"""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from .jobs import JOBS
from .pages import from_folder, generated


def comparable(value):
    """Engines differ in whitespace and in how they cut a text into pieces, and in nothing else that is ignored."""
    if isinstance(value, dict):
        return {key: comparable(member) for key, member in value.items()}
    if isinstance(value, list):
        return comparable("".join(value)) if all(isinstance(each, str) for each in value) else [*map(comparable, value)]
    return "".join(value.split()) if isinstance(value, str) else value


def without_hidden_text(page):
    tree = LexborHTMLParser(page)
    for element in tree.css("script, style, iframe, noembed, noframes"):
        element.inner_html = ""
    return tree.html.encode()


def agreement(engines, name, pages):
    """selectolax counts scripts as text, so its result on the page without them is right as well."""
    reference, same = engines["selectolax"], 0
    for page in pages:
        found = comparable(engines[name](page))
        same += found == comparable(reference(page)) or found == comparable(reference(without_hidden_text(page)))
    return same / len(pages)


def rates(engines, pages, rounds):
    best = dict.fromkeys(engines, float("inf"))
    for _ in range(rounds):
        for name, extract in engines.items():
            started = time.process_time()
            for page in pages:
                extract(page)
            best[name] = min(best[name], time.process_time() - started)
    return {name: sum(map(len, pages)) / 1e6 / seconds for name, seconds in best.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders of HTML files; generated pages if none")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", type=Path, help="also write the figures here")
    arguments = parser.parse_args()
    sets = {folder.name: from_folder(folder) for folder in arguments.folders} or {"generated": generated()}
    cells = []
    for set_name, pages in sets.items():
        if not pages:
            sys.exit(f"{set_name} holds no .html files")
        for job in arguments.jobs:
            engines = JOBS[job]
            if not any(any(engines["selectolax"](page).values()) for page in pages):
                continue
            agrees = {name: agreement(engines, name, pages) for name in engines}
            if agrees["fastwrap"] < 0.98:
                sys.exit(
                    f"{set_name}, {job}: fastwrap's values are right on only {agrees['fastwrap']:.0%} of the pages"
                )
            speed = rates(engines, pages, arguments.rounds)
            ratio = speed["fastwrap"] / max(rate for name, rate in speed.items() if name != "fastwrap")
            cells.append({"pages": set_name, "job": job, "MB/s": speed, "agrees": agrees, "ratio": ratio})
            figures = "  ".join(f"{name} {speed[name]:4.0f} ({agrees[name]:4.0%})" for name in engines)
            print(f"{set_name:10}{job:9}{ratio:5.2f}x  {figures}")
    mean = statistics.geometric_mean(cell["ratio"] for cell in cells)
    print(f"{mean:.2f}x the fastest peer. Figures are MB/s, with the share of pages that agree with selectolax.")
    if arguments.json:
        arguments.json.write_text(json.dumps(cells, indent=1))


if __name__ == "__main__":
    main()
