"""Scores the built-in models of `infer`, and the example models."""

from statistics import mean
from typing import NamedTuple

import fastwrap
from bench import inference
from testbed.corpus import subject_pages, without_scripts
from testbed.metrics import field_f1, values_f1

UNSOLD = ("article", "forum", "documentation", "recipe")  # kinds of page that have no product
RECIPE_FIELDS = ("title", "author", "ingredients", "instructions")


class Estimate(NamedTuple):
    probability: float  # that `explain` gives a value
    merit: float  # how right the value is


def first_instances(model, htmls):
    """Return each page's first instance, or an empty dict."""
    inferrer = fastwrap.Inferrer(model)
    return [next(iter(inferrer.extract(html)[model]), {}) for html in htmls]


def labelled(pages, kind):
    return [page for page in pages if page.kind == kind and page.fields]


def product_scores(pages):
    """As in Zyte's benchmark, any labelled value is right, and a product is in stock unless it says otherwise."""
    products = first_instances("product", [page.html() for page in pages])
    for field, read in {"price": float, "sku": str, "availability": str}.items():
        values = [product.get(field) or None for product in products]
        if field == "availability":
            values = ["OutOfStock" if value == "OutOfStock" else "InStock" for value in values]
        pairs = [(value, page.fields[field]) for value, page in zip(values, pages, strict=True)]
        hits = sum(value is not None and read(value) in map(read, wanted) for value, wanted in pairs)
        yield field, 2 * hits / sum((value is not None) + bool(wanted) for value, wanted in pairs)


def field_scores(model, pages, fields, prepare=bytes):
    htmls = [prepare(page.html()) for page in pages]
    cases = list(zip(first_instances(model, htmls), pages, htmls, strict=True))
    for field in fields:
        scores = [
            field_f1(field, instance.get(field), page.fields[field], html)
            for instance, page, html in cases
            if field in page.fields
        ]
        yield field, mean(scores)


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
    recipes = labelled(pages, "recipe")
    for label, scores in {
        "product": product_scores(labelled(pages, "product")),
        "recipe": field_scores("recipe", recipes, RECIPE_FIELDS),
        "recipe without scripts": field_scores("recipe", recipes, RECIPE_FIELDS, without_scripts),
        "article": field_scores("article", labelled(pages, "article"), ("title", "authors")),
    }.items():
        yield from ((f"{label}: {field}", score) for field, score in scores)
    unsold = first_instances("product", [page.html() for page in pages if page.kind in UNSOLD])
    yield "no product where nothing is sold", unsold.count({}) / len(unsold)
    yield "probabilities (1 - squared error)", 1 - mean((said - merit) ** 2 for said, merit in estimates(pages))
    # The example models were written with all of these pages in view, so they have no held-out half.
    yield "example models on swde (tuned on it)", inference.swde(corpus, with_samples=False, joint=True)
    yield "example model on seminars (tuned on them)", inference.seminars(corpus, with_samples=True)
