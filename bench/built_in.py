"""How right and how fast the built-in models of `infer` are, on the sites that training.models leaves out."""

import argparse
import statistics
import time
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path

import extruct

import fastwrap
from training.models import labelled_pages

from .inference import listed

UNSOLD = ("article", "forum", "documentation", "recipe")


def squeezed(value):
    return unicodedata.normalize("NFC", "".join(str(value).replace("\xad", "").split()))


def values_f1(found, wanted):
    found, wanted = Counter(map(squeezed, listed(found))), Counter(map(squeezed, wanted))
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1


def first_instances(name, pages):
    inferrer = fastwrap.Inferrer(name)
    return [next(iter(inferrer.extract(html)[name]), {}) for html in pages]


def product_scores(pages):
    """As Zyte's benchmark has it: any of the labelled values is right, and a product is in stock unless it says not."""
    found = first_instances("product", [page.html() for page in pages])
    for field, read in {"price": float, "sku": str, "availability": str}.items():
        values = [each.get(field) or ("InStock" if field == "availability" else None) for each in found]
        pairs = [(value, page.fields[field]) for value, page in zip(values, pages, strict=True)]
        hits = sum(value is not None and read(value) in map(read, wanted) for value, wanted in pairs)
        yield field, 2 * hits / sum((value is not None) + bool(wanted) for value, wanted in pairs)


def scores_by_page(name, pages, htmls, fields):
    """The first `h1` is as good a title as the labelled one."""
    found = first_instances(name, htmls)
    for field in fields:
        scores = [
            max(values_f1(instance.get(field), wanted) for wanted in [page.fields[field], *headings])
            for instance, page, html in zip(found, pages, htmls, strict=True)
            if field in page.fields
            for headings in [[[each] for each in fastwrap.Page(html).css("h1")[:1] if field == "title"]]
        ]
        yield field, statistics.mean(scores)


def show(label, scores):
    scores = dict(scores)
    print(f"{label:24}{statistics.mean(scores.values()):.3f}", *(f"{k} {v:.3f}" for k, v in scores.items()), sep="  ")


def calibration(pages):
    """Of the values that have labels, by the probability that `explain` gives them."""
    outcomes = []
    for name, fields in {"product": ("price", "sku"), "recipe": ("author", "ingredients", "instructions")}.items():
        inferrer = fastwrap.Inferrer(name)
        for page in (each for each in pages if each.kind == name and each.fields):
            html = page.html() if name == "product" else page.without_scripts()
            for instance in inferrer.extract(html)[name][:1]:
                chances = {each.attribute: each.probability for each in inferrer.explain(html) if each.instance == 1}
                for field in chances.keys() & page.fields.keys() & {*fields}:
                    wanted = [*map(float if field == "price" else str, page.fields[field])]
                    merit = instance[field] in wanted if name == "product" else values_f1(instance[field], wanted)
                    outcomes.append((chances[field], merit))
    for low, high in pairwise((0, 0.7, 0.85, 0.93, 1.01)):
        if own := [each for each in outcomes if low <= each[0] < high]:
            said, right = map(statistics.mean, zip(*own, strict=True))
            print(f"{len(own)} values with a probability of {said:.2f} are right {right:.2f} of the time")


def accuracy(pages):
    products, recipes, articles = (
        [page for page in pages if page.kind == kind and page.fields] for kind in ("product", "recipe", "article")
    )
    show(f"{len(products)} products", product_scores(products))
    fields = ("title", "author", "ingredients", "instructions")
    show(f"{len(recipes)} recipes", scores_by_page("recipe", recipes, [each.html() for each in recipes], fields))
    show("without scripts", scores_by_page("recipe", recipes, [each.without_scripts() for each in recipes], fields))
    htmls = [each.html() for each in articles]
    show(f"{len(articles)} articles", scores_by_page("article", articles, htmls, ("title", "authors")))
    for name in ("product", "article", "recipe"):
        found = zip(pages, first_instances(name, [page.html() for page in pages]), strict=True)
        counts = Counter((page.kind, bool(instance)) for page, instance in found)
        kinds = sorted({kind for kind, _ in counts})
        shares = (f"{kind} {counts[kind, True] / (counts[kind, True] + counts[kind, False]):.2f}" for kind in kinds)
        print(f"{name} is found on:", *shares, sep="  ")
    unsold = first_instances("product", [page.html() for page in pages if page.kind in UNSOLD])
    print(f"no product on {unsold.count({}) / len(unsold):.3f} of {len(unsold)} pages that sell nothing")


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
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score the half that the models were trained on")
    arguments = parser.parse_args()
    pages = [each for each in labelled_pages(arguments.corpus) if each.is_for_tuning == arguments.tuning]
    accuracy(pages)
    calibration(pages)
    if not arguments.tuning:
        speed(pages)


if __name__ == "__main__":
    main()
