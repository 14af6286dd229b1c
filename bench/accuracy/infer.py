"""Scores the built-in models of `infer`, and the example models."""

from statistics import mean
from typing import NamedTuple

import fastwrap
from bench import inference
from testbed.corpus import subject_pages, without_scripts
from testbed.metrics import values_f1
from testbed.subject_scores import RECIPE_FIELDS, field_scores, labelled, product_scores, recipe_scores


class Estimate(NamedTuple):
    probability: float  # that `explain` gives a value
    merit: float  # how right the value is


def extractor(model):
    inferrer = fastwrap.Inferrer(model)
    return lambda _page, html: inferrer.extract(html)


def estimates(pages):
    """Yield an estimate for each value of a product or a recipe that has a label."""
    for model, fields in {"product": {"price", "sku"}, "recipe": set(RECIPE_FIELDS) - {"title"}}.items():
        inferrer = fastwrap.Inferrer(model)
        for page in labelled(pages, model):
            html = page.html() if model == "product" else without_scripts(page.html())
            probabilities = {
                value.attribute: value.probability for value in inferrer.explain(html) if value.instance == 1
            }
            for instance in inferrer.extract(html)[model][:1]:
                for field in sorted(probabilities.keys() & page.fields.keys() & fields):
                    wanted = list(map(float if field == "price" else str, page.fields[field]))
                    merit = instance[field] in wanted if model == "product" else values_f1(instance[field], wanted)
                    yield Estimate(probabilities[field], merit)


def figures(corpus, is_tuning):
    pages = [page for page in subject_pages(corpus) if page.is_for_tuning == is_tuning]
    yield from product_scores(extractor("product"), pages)
    yield from recipe_scores(extractor("recipe"), pages)
    for field, score in field_scores(extractor("article"), labelled(pages, "article"), ("title", "authors")):
        yield f"article: {field}", score
    yield "probabilities (1 - squared error)", 1 - mean((said - merit) ** 2 for said, merit in estimates(pages))
    # The example models were written with all of these pages in view, so they have no held-out half.
    yield "example models on swde (tuned on it)", inference.swde(corpus, with_samples=False, joint=True)
    yield "swde without each site's labels", inference.swde_without_labels(corpus, is_tuning)
    yield "example model on seminars (tuned on them)", inference.seminars(corpus, with_samples=True)
