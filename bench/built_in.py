"""Measures the built-in models of `infer`: their speed, where they find instances, and their probabilities."""

import argparse
import time
from collections import Counter
from itertools import pairwise
from statistics import mean

import extruct

import fastwrap
from testbed.corpus import CORPUS, subject_pages, without_scripts
from testbed.subject_scores import RECIPE_FIELDS, UNSOLD, field_scores, first_instance, labelled

from .accuracy.infer import estimates

BARE_RECIPE = """[recipe]
schema = "Recipe"
title.schema = "name"
author.schema = "author"
ingredients = { count = "0..", schema = "recipeIngredient" }
instructions = { count = "0..", length = "1..600", schema = "recipeInstructions" }
"""


def calibration(pages):
    all_estimates = list(estimates(pages))
    for low, high in pairwise((0, 0.7, 0.85, 0.93, 1.01)):
        if band := [estimate for estimate in all_estimates if low <= estimate.probability < high]:
            said, right = map(mean, zip(*band, strict=True))
            print(f"{len(band)} values with a probability of {said:.2f} are right {right:.2f} of the time")


def shares_by_kind(pages):
    totals = Counter(page.kind for page in pages)
    for model in ("product", "article", "recipe"):
        inferrer = fastwrap.Inferrer(model)
        instances = [first_instance(inferrer.extract(page.html())) for page in pages]
        found = Counter(page.kind for page, instance in zip(pages, instances, strict=True) if instance)
        print(
            f"{model} is found on:", *(f"{kind} {found[kind] / totals[kind]:.2f}" for kind in sorted(totals)), sep="  "
        )


def self_training(tuning_pages, pages):
    """Train a recipe model that has only schema paths on the tuning half, with no labels, and score it on `pages`."""
    model = fastwrap.parse_model(BARE_RECIPE)
    crawl = [fastwrap.Capture(page.html(), "crawl", f"https://{page.site}/") for page in tuning_pages]
    for label, inferrer in {
        "untrained": fastwrap.Inferrer(model),
        "trained": fastwrap.Inferrer(model, learn_from=crawl),
    }.items():
        scores = field_scores(
            lambda _, html, inferrer=inferrer: inferrer.extract(html),
            labelled(pages, "recipe"),
            RECIPE_FIELDS,
            without_scripts,
        )
        print(
            f"a bare model, {label}, without scripts:", *(f"{field} {score:.2f}" for field, score in scores), sep="  "
        )


def speed(pages):
    def rate(work, htmls):
        started = time.perf_counter()
        for html in htmls:
            work(html)
        return len(htmls) / (time.perf_counter() - started)

    def with_extruct(html):
        extruct.extract(html, syntaxes=["json-ld", "microdata", "opengraph"], errors="ignore")

    inferrer = fastwrap.Inferrer("product")
    for label, kinds in {"products": ("product",), "other pages": UNSOLD}.items():
        htmls = [page.html() for page in pages if page.kind in kinds]
        ours, theirs = (max(rate(work, htmls) for _ in range(3)) for work in (inferrer.extract, with_extruct))
        print(f"{label}: {ours:.0f} pages/s, {ours / theirs:.1f} times extruct")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="score the half that the models were trained on")
    arguments = parser.parse_args()
    pages = [page for page in subject_pages(CORPUS) if page.is_for_tuning == arguments.tuning]
    shares_by_kind(pages)
    calibration(pages)
    if not arguments.tuning:
        self_training([page for page in subject_pages(CORPUS) if page.is_for_tuning], pages)
        speed(pages)


if __name__ == "__main__":
    main()
