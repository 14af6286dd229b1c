"""Scores the attribute `maintext` against labelled main text."""

from collections import Counter
from statistics import mean

from fastwrap import build, one
from testbed.corpus import pages_in
from testbed.metrics import f1, word_f1


def snippet_f1(pages, texts):
    """Return the F1 of snippets that the text must hold, and of snippets that it must not."""
    counts = Counter()
    for page, text in zip(pages, texts, strict=True):
        one_line = " ".join(text.split())
        for label in ("with", "without"):
            counts.update((label, " ".join(snippet.split()) in one_line) for snippet in page.fields.get(label, ()))
    hits = counts["with", True]
    return f1(hits / max(hits + counts["without", True], 1), hits / (hits + counts["with", False]))


def figures(corpus, is_tuning):
    wrapper = build({"text": one().attribute("maintext")})
    for collection in ("articles", "news", "blogs"):
        pages = [page for page in pages_in(corpus, collection) if page.is_for_tuning == is_tuning]
        texts = [wrapper.extract(page.html())["text"] or "" for page in pages]
        if collection == "blogs":
            yield collection, snippet_f1(pages, texts)
        else:
            yield (
                collection,
                mean(word_f1(text, page.fields["text"][0]) for page, text in zip(pages, texts, strict=True)),
            )
