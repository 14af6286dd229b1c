"""Scores the models `product`, `recipe` and `article` of `infer` on the corpus's pages."""

from statistics import mean

from testbed.corpus import without_scripts
from testbed.metrics import field_f1

UNSOLD = ("article", "forum", "documentation", "recipe")  # kinds of page that have no product
RECIPE_FIELDS = ("title", "author", "ingredients", "instructions")


def first_instance(record):
    """Return a record's first instance, or an empty dict."""
    [instances] = record.values()
    return next(iter(instances), {})


def labelled(pages, kind):
    return [page for page in pages if page.kind == kind and page.fields]


def product_scores(extract, pages):
    """Yield the figures of a product model. `extract` takes a page of the corpus and its HTML, and gives a record.

    As in Zyte's benchmark, any labelled value is right, and a product is in stock unless it says otherwise.
    """
    with_labels = labelled(pages, "product")
    products = [first_instance(extract(page, page.html())) for page in with_labels]
    for field, read in {"price": float, "sku": str, "availability": str}.items():
        values = [product.get(field) or None for product in products]
        if field == "availability":
            values = ["OutOfStock" if value == "OutOfStock" else "InStock" for value in values]
        pairs = [(value, page.fields[field]) for value, page in zip(values, with_labels, strict=True)]
        hits = sum(value is not None and read(value) in map(read, wanted) for value, wanted in pairs)
        yield f"product: {field}", 2 * hits / sum((value is not None) + bool(wanted) for value, wanted in pairs)

    def counts(*kinds):
        return [len(extract(page, page.html())["product"]) for page in pages if page.kind in kinds]

    on_collections = counts("collection")
    yield "one product on a product page", mean(count == 1 for count in counts("product"))
    yield "not just one product on a collection page", mean(count != 1 for count in on_collections)
    yield "several products on a collection page", mean(count > 1 for count in on_collections)
    yield "no product where nothing is sold", mean(count == 0 for count in counts(*UNSOLD))


def field_scores(extract, pages, fields, prepare=bytes):
    htmls = [prepare(page.html()) for page in pages]
    cases = [(first_instance(extract(page, html)), page, html) for page, html in zip(pages, htmls, strict=True)]
    for field in fields:
        scores = [
            field_f1(field, instance.get(field), page.fields[field], html)
            for instance, page, html in cases
            if field in page.fields
        ]
        yield field, mean(scores)


def recipe_scores(extract, pages):
    for label, prepare in {"recipe": bytes, "recipe without scripts": without_scripts}.items():
        for field, score in field_scores(extract, labelled(pages, "recipe"), RECIPE_FIELDS, prepare):
            yield f"{label}: {field}", score
