"""Scores records like those of the ready wrapper `text` against the labels of `articles`, `news` and `blogs`."""

from collections import Counter, defaultdict
from statistics import mean

import fastwrap
from testbed.metrics import as_list, f1, word_f1, words_of

_HEADLINE_LINES = 4


def without_headline(text, headlines):
    """The collections disagree about whether the headline is part of the text."""
    lines = (text or "").split("\n")
    return "\n".join(
        line for number, line in enumerate(lines) if number >= _HEADLINE_LINES or words_of(line) not in headlines
    )


def text_f1(text, wanted, html):
    headlines = {*map(words_of, fastwrap.Page(html).css("h1"))}
    return word_f1(without_headline(text, headlines), without_headline(wanted, headlines))


def is_exact(field, found, wanted):
    """Compare two lists of values, whatever their order, case, signs and soft hyphens."""
    if field == "date":
        return {str(value)[:10] for value in found} == {value[:10] for value in wanted}
    return {*map(words_of, found)} == {words_of(value.replace("\xad", "")) for value in wanted}


def scores_of(pages):
    """Return the figures of some pages. Each is its collection, its HTML, its kind, its labels and the record found.

    Main text is scored by the F1 of its words, or in `blogs` of snippets that it must and must not hold. The other
    figures are the shares of the labelled pages whose value is exactly right.
    """
    scores, snippets = defaultdict(list), Counter()
    for collection, html, kind, labels, record in pages:
        if "text" in labels:
            scores[collection].append(text_f1(record["text"], labels["text"][0], html))
        one_line = " ".join((record["text"] or "").split())
        for name in ("with", "without"):
            snippets.update((name, " ".join(snippet.split()) in one_line) for snippet in labels.get(name, ()))
        for field in ("title", "authors", "date"):
            if labels.get(field):
                scores[field].append(is_exact(field, as_list(record.get(field)), labels[field]))
        if collection == "articles":
            scores["kind"].append(record.get("kind") == kind)
    if hits := snippets["with", True]:
        scores["blogs"] = [f1(hits / (hits + snippets["without", True]), hits / (hits + snippets["with", False]))]
    return {
        name: mean(scores[name])
        for name in ("articles", "news", "blogs", "title", "authors", "date", "kind")
        if scores[name]
    }
