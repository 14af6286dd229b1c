"""Scores the ready wrapper `text`: its main text, title, authors, date and kind."""

import fastwrap
from testbed.corpus import pages_in
from testbed.text_scores import scores_of


def figures(corpus, is_tuning):
    text = fastwrap.load("text")
    return scores_of(
        (collection, page.html(), page.kind, page.fields, text.extract(page.html(), url=page.url))
        for collection in ("articles", "news", "blogs")
        for page in pages_in(corpus, collection)
        if page.is_for_tuning == is_tuning
    ).items()
