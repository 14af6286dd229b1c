"""Fits the page model on half of the corpus's sites, and writes it. bench.accuracy scores it on the other half.

A later network takes the outputs of the earlier ones as inputs. It must see them as they are on a new site, so the
tuning sites are divided into folds, and each fold's examples come from networks that were fitted on the other folds.
The figures that are printed are measured in the same way. It needs the extra `train`.

The corpus has articles/ (the Web Content Extraction Benchmark by Murrough Foley, CC BY 4.0), news/ (Zyte's article
extraction benchmark and the tests of Fundus) and blogs/ (the evaluation pages of trafilatura and htmldate).
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

import fastwrap
from fastwrap._core import NetworkName
from fastwrap.concepts import page_model
from testbed.corpus import CORPUS
from testbed.text_scores import scores_of

from . import losses
from .examples import record
from .labels import kind_targets, mention_targets, region_targets
from .made_up import made_up_pages
from .months import date_words, month_names
from .names import given_names
from .network import Recipe, fit
from .pages import FIELDS, FOLDS, LABELLED_SETS, tuning_pages

REGIONS, CONTEXT, KINDS = NetworkName.REGION_NETWORK, NetworkName.CONTEXT_NETWORK, NetworkName.KIND_NETWORK
MENTIONS = dict(
    zip((NetworkName.TITLE_NETWORK, NetworkName.AUTHOR_NETWORK, NetworkName.DATE_NETWORK), FIELDS, strict=True)
)
RECIPES = {
    REGIONS: Recipe(losses.of_regions, 8192, steps=1200, least_sites=25, noise=0.25, withheld=0.2, decay=1.5),
    CONTEXT: Recipe(
        losses.of_context, 4096, steps=800, least_sites=15, noise=0.15, withheld=0.3, decay=1.5, rate=0.005
    ),
    **dict.fromkeys(
        MENTIONS, Recipe(losses.of_mentions, 1024, steps=500, least_sites=4, noise=0.1, withheld=0.15, decay=4)
    ),
    KINDS: Recipe(losses.of_kinds, 64, steps=600, least_sites=4, noise=0.15, withheld=0.2, decay=0.5),
}
CREDIT = "Fitted by training/page_model on pages of WCXB (Murrough Foley, CC BY 4.0), Zyte, Fundus and trafilatura."


class Fitting:
    """Holds the networks that are fitted so far: for each fold those that have not seen it, and the final ones."""

    def __init__(self, pages):
        self.pages = pages
        self.networks = {fold: {} for fold in (*range(FOLDS), None)}

    def in_folds(self, pages):
        """Yield each page while the model has the networks that were fitted without it."""
        for fold in range(FOLDS):
            for name, network in self.networks[fold].items():
                page_model.load_network(page_model.page_model(), name, network)
            yield from (page for page in pages if page.fold == fold)

    def fit(self, name, examples):
        """`examples` are pairs of a page and its Examples."""
        for fold, networks in self.networks.items():
            networks[name] = fit([found for page, found in examples if page.fold != fold], RECIPES[name])

    def scores(self):
        text = fastwrap.load("text")
        return scores_of(
            (page.collection, page.html, page.kind, page.labels, text.extract(page.html, url=page.url))
            for page in self.in_folds([page for page in self.pages if page.collection in LABELLED_SETS])
        )


def region_examples(pages):
    """The model must have no networks yet, so that it passes over nothing."""
    examples = []
    for page in pages:
        if found := record(page, [REGIONS]).get(REGIONS):
            count = np.argmax(np.append(found.nodes[1:], 0) == 0) + 1  # a page with no text is scored twice
            if count == len(found.nodes):
                examples.append((page, found._replace(targets=region_targets(page, found.nodes))))
    return [
        (page, found) for page, found in examples if found.targets["weight"].any() or found.targets["role weight"].any()
    ]


def context_examples(fitting, of_regions):
    by_page = {id(page): found for page, found in of_regions}
    examples = []
    for page in fitting.in_folds([page for page, _ in of_regions]):
        if found := record(page, [CONTEXT]).get(CONTEXT):
            regions = by_page[id(page)]
            rows = np.searchsorted(regions.nodes, found.nodes)
            examples.append(
                (page, found._replace(targets={name: values[rows] for name, values in regions.targets.items()}))
            )
    return examples


def mention_examples(fitting):
    as_seen = [page.without_statements() for page in fitting.pages if page.collection != "made up"]
    examples = {name: [] for name in MENTIONS}
    for page in fitting.in_folds([page for page in fitting.pages + as_seen if page.labels.keys() & FIELDS]):
        for name, found in record(page, MENTIONS).items():
            if targets := mention_targets(page, MENTIONS[name], found.values):
                examples[name].append((page, found._replace(targets=targets)))
    return examples


def kind_examples(fitting):
    pages = [
        page
        for number, page in enumerate(fitting.pages)
        if page.kind and (page.collection != "made up" or number % 5 == 0)
    ]
    pages += [page._replace(url=None) for page in pages[::3]]
    return [
        (page, record(page, [KINDS])[KINDS]._replace(targets=kind_targets(page))) for page in fitting.in_folds(pages)
    ]


def write_model(pages, networks, path):
    stored = {"credit": CREDIT, "months": month_names(), "date words": date_words(), "given names": given_names(pages)}
    stored["networks"] = {name.name: network for name, network in networks.items()}
    path.write_text(json.dumps(stored, indent=1) + "\n")


def start_from_nothing(pages, folder):
    """Point the loader at a model with no networks. The project's own file stays until the fitting has succeeded."""
    page_model.MODEL_FILE = Path(folder, "empty.json")
    write_model(pages, {}, page_model.MODEL_FILE)


def main():
    parser = argparse.ArgumentParser(prog="python -m training.page_model", description=__doc__)
    parser.add_argument("--without", choices=LABELLED_SETS, help="leave this set out of the fit")
    parser.add_argument("--output", type=Path, default=page_model.MODEL_FILE)
    arguments = parser.parse_args()
    pages = tuning_pages(CORPUS, arguments.without)
    with tempfile.TemporaryDirectory() as folder:
        start_from_nothing(pages, folder)
        page_model.page_model()
    fitting = Fitting(pages + made_up_pages(pages))
    of_regions = region_examples(fitting.pages)
    fitting.fit(REGIONS, of_regions)
    fitting.fit(CONTEXT, context_examples(fitting, of_regions))
    for name, examples in mention_examples(fitting).items():
        fitting.fit(name, examples)
    fitting.fit(KINDS, kind_examples(fitting))
    write_model(pages, fitting.networks[None], arguments.output)
    for name, score in fitting.scores().items():
        print(f"{name:12}{score:.3f}")


if __name__ == "__main__":
    main()
