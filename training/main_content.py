"""Fits the weights of `maintext` on half of the sites of WCXB. The other half is left for bench.accuracy.

WCXB is the Web Content Extraction Benchmark by Murrough Foley, under CC BY 4.0.
"""

import argparse
import textwrap
from pathlib import Path

import numpy as np

import fastwrap
from fastwrap._core import Judge, Measure
from fastwrap.concepts import main_content
from testbed.corpus import CORPUS, pages_in
from testbed.metrics import words_of

from .labels import shares_in
from .votes import Regions, fit, sums_below

_OF_CONTAINERS = 0.5  # the weight of telling whether a region with no text of its own is mostly content
_OF_AN_ELEMENT = 0.3  # the weight of the element that holds a page's content, as a page by itself
_HEAD = """\
# Written by training/main_content.py, and fitted on pages of the Web Content Extraction Benchmark (WCXB) by Murrough
# Foley, CC BY 4.0.
"""


def regions_of(page, root, known, weight):
    """And the element that holds nearly all of the known text."""
    hints = [*main_content.hints().values()]
    found = page.flat.regions(Judge(hints, []), root)
    texts = [words_of(" ".join(map(page.elementtext, leaves))) for *_, leaves in found]
    inputs = np.array(
        [[*measures, *(bits >> index & 1 for index in range(len(hints)))] for _, _, measures, bits, _ in found]
    )
    sizes = np.ones(len(found), int)
    for index in range(len(found) - 1, 0, -1):
        sizes[found[index][1]] += sizes[index]
    words, shares = np.array([*map(len, texts)]), shares_in(known, texts)
    below, known_below = sums_below(words, sizes), sums_below(words * shares, sizes)
    of_containers = below * (words == 0)
    weights = words / (len(words_of(known)) + 0.15 * words.sum() + 30)  # each page counts about alike, as it does in F1
    weights += _OF_CONTAINERS * of_containers / (of_containers.sum() + 1)
    targets = np.where(words > 0, shares, known_below / np.maximum(below, 1))
    holder = found[np.flatnonzero(known_below >= 0.95 * known_below[0])[-1]][0]
    return Regions(inputs.astype("f"), sizes, targets, weight * weights), holder


def examples_of(labelled):
    page = fastwrap.Page(labelled.html())
    [text] = labelled.fields["text"]
    whole, holder = regions_of(page, 0, text, 1)
    return [whole, regions_of(page, holder, text, _OF_AN_ELEMENT)[0]]


def write_weights(weights):
    names = ["bias", "handed down", "own", *(each.name.lower() for each in Measure), *main_content.hints()]
    rows = (f"{name}: {' '.join(f'{each:.3f}' for each in row)}" for name, row in zip(names, weights, strict=True))
    lines = (textwrap.fill(row, 120, subsequent_indent="    ", break_on_hyphens=False) + "\n" for row in rows)
    Path(main_content.__file__).with_name(main_content.WEIGHTS_FILE).write_text(_HEAD + "".join(lines))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    pages = [page for page in pages_in(CORPUS, "articles") if page.is_for_tuning]
    write_weights(fit([example for page in pages for example in examples_of(page)]))


if __name__ == "__main__":
    main()
