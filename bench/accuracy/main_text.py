"""Scores the ready wrapper `text`: its main text, title, authors, date and kind."""

from testbed.corpus import pages_in
from testbed.text_scores import scores_of


def figures(corpus, is_tuning):
    return scores_of(
        (collection, page.html(), page.url, page.kind, page.fields)
        for collection in ("articles", "news", "blogs")
        for page in pages_in(corpus, collection)
        if page.is_for_tuning == is_tuning
    ).items()
