"""Works out from a page's labels what each network should say about each region or mention."""

import re
from collections import Counter
from functools import cache

import numpy as np

import fastwrap
from fastwrap._core import page_kinds
from testbed.metrics import words_of
from testbed.text_scores import is_exact

from .months import month_names
from .pages import FIELDS

_RUN = 4  # words in a row that show a text to be in the known one
_MOST_MISSES = 5  # blocks in a row that are not in the known text, within one series
_NEVER_CONTENT = ("head", "svg", "select", "textarea", "title", "rp")  # as in view.pyx
_LONGEST_ROLE = 300  # characters of a headline, a byline or a date's block
_OF_CONTAINERS = 0.3  # the weight of telling whether a region with no text of its own is mostly content
_OF_A_SNIPPET = 0.12
_OF_A_BLOCK = 2  # words that each block counts for besides its own, so that short ones are learned too
_OF_A_MADE_UP_BLOCK = 10  # short blocks are the point of those pages
_OF_NO_VALUE = 0.3  # the weight of a page whose labels say that it has no value; they are often wrong
_OF_OTHER_CONTENT = 2  # cards and short lines are content on a page that is no article, and boilerplate on all others
_OF_SETS = {"news": 2, "made up": 0.4, "forums": 0.7}


def _covered_words(runs, words):
    """Return for each word whether it is in a run of words that `runs` counts."""
    covered = np.zeros(len(words) + _RUN)
    for index in range(len(words)):
        if runs[words[index : index + _RUN]] > 0:
            covered[index : index + _RUN] = 1
    return covered[: len(words)]


def _runs_in(words):
    return Counter(words[index : index + _RUN] for index in range(len(words)))


def _streaks(shares, texts):
    """Return the series of neighbouring blocks that are in the known text, the one most like the article first."""
    streaks, misses = [], _MOST_MISSES + 1
    for number, text in enumerate(texts):
        if text and shares[number] > 0.3:
            if misses > _MOST_MISSES:
                streaks.append([])
            streaks[-1].append(number)
            misses = 0
        elif text:
            misses += 1
    return sorted(streaks, key=lambda streak: -sum(len(texts[number]) ** 0.9 for number in streak))


def _shares_in(known, texts):
    """Return how much of each region is in the known main text. `texts` are the words of each region.

    Where the page has a text more often than the known text does, only the copy in the longest series counts.
    """
    runs, lines = _runs_in(words_of(known)), Counter(map(words_of, known.splitlines()))
    covered = _covered_words(runs, tuple(word for text in texts for word in text))
    shares, start = np.zeros(len(texts)), 0
    for number, text in enumerate(texts):
        if text:
            shares[number] = covered[start : start + len(text)].mean() or 0.5 * (text in lines)
            start += len(text)
    for streak in _streaks(shares, texts):
        for number in streak:
            text = texts[number]
            if len(text) > _RUN:
                shares[number] = min(shares[number], 1.5 * _covered_words(runs, text).mean())
                runs.subtract(_runs_in(text))
            elif text in lines:
                shares[number] *= lines[text] > 0
                lines[text] -= 1
    return shares


def _divide(page, nodes):
    """Return each region's own text, the `datetime` values in it, and the number of regions in its subtree."""
    parsed = fastwrap.Page(page.html)
    tags, lasts = (np.frombuffer(parsed.flat.column(name), np.int32) for name in ("tag", "last"))
    owners = np.zeros(len(tags), int)
    for number, node in enumerate(nodes):
        owners[node : lasts[node] + 1] = number
    for node in np.flatnonzero(np.isin(tags, [parsed.tag_names.index(name) for name in _NEVER_CONTENT])):
        owners[node : lasts[node] + 1] = len(nodes)
    starts, ends = (np.frombuffer(parsed.flat.column(name), np.int32).tolist() for name in ("start", "end"))
    texts, times, text = [[] for _ in range(len(nodes) + 1)], [""] * (len(nodes) + 1), parsed.text
    for leaf in np.flatnonzero(tags == 0).tolist():
        gap = " " if text[starts[leaf] - 1 : starts[leaf]].isspace() else ""
        texts[owners[leaf]].append(gap + text[starts[leaf] : ends[leaf]])
    for node in np.flatnonzero(tags == parsed.tag_names.index("time")).tolist():
        times[owners[node]] += parsed.attributes(node).get("datetime", "")
    sizes = np.searchsorted(nodes, lasts[nodes], "right") - np.arange(len(nodes))
    is_h1 = [parsed.tag_names.index("h1") in tags[node : min(node + 3, lasts[node] + 1)] for node in nodes]
    return [" ".join("".join(parts).split()) for parts in texts[:-1]], times[:-1], sizes, np.array(is_h1)


def _sums_below(values, sizes):
    running = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return running[np.arange(len(sizes)) + sizes] - running[:-1]


def _from_whole_text(known, texts, sizes, of_a_block):
    """Return each region's share of content, its weight, and its words as a share of the known text's."""
    texts = [*map(words_of, texts)]
    words, shares, known_count = np.array([*map(len, texts)]), _shares_in(known, texts), len(words_of(known))
    below, known_below = _sums_below(words, sizes), _sums_below(words * shares, sizes)
    of_containers = below * (words == 0)
    weights = (words + of_a_block * (words > 0)) / (known_count + 0.15 * words.sum() + 30)  # each page counts alike
    weights += _OF_CONTAINERS * of_containers / (of_containers.sum() + 1)
    return np.where(words > 0, shares, known_below / np.maximum(below, 1)), weights, words / (known_count + 1)


def _from_snippets(labels, texts, sizes):
    """Return the same for a page of which only some snippets are known. Long blocks between wanted ones count too."""
    content, weights = np.zeros(len(texts)), np.zeros(len(texts))
    for name in ("without", "with"):
        for snippet in labels[name]:
            holders = [number for number, text in enumerate(texts) if " ".join(snippet.split()) in text]
            if name == "with" and len(holders) > 1:
                continue
            content[holders], weights[holders] = name == "with", _OF_A_SNIPPET / max(len(holders), 1) ** 0.5
    wanted = np.flatnonzero(content)
    if len(wanted) > 1:
        between = [
            number for number in range(wanted[0], wanted[-1]) if len(texts[number]) > 120 and not weights[number]
        ]
        content[between], weights[between] = 0.95, _OF_A_SNIPPET / max(len(between), 4)
    return content, weights, np.zeros(len(sizes))


@cache
def _month_pattern(month):
    return re.compile(rf"(?<!\d)0?{month}(?!\d)|\b(?:{'|'.join(map(re.escape, month_names()[month - 1].split()))})\b")


def _shows_date(text, date):
    year, month, day = date[:10].split("-")
    rest, years = re.subn(rf"(?<!\d){year}(?!\d)|(?<=\d[./]){year[2:]}(?![\d.])", " ", text.lower())
    rest, days = re.subn(rf"(?<![\d:])0?{int(day)}(?![\d:])", " ", rest, count=1)
    return years and days and _month_pattern(int(month)).search(rest)


def _has_role(field, values, text, time):
    if not 0 < len(text) <= _LONGEST_ROLE:
        return False
    if field == "date":
        return values[0][:10] in time or (values[0][2:4] in text and bool(_shows_date(text, values[0])))
    spelled = f" {' '.join(words_of(text))} "
    wanted = [f" {' '.join(words_of(value))} " for value in values]
    if field == "title":
        return wanted[0] in spelled and len(spelled) < 1.5 * len(wanted[0]) + 10
    return any(name in spelled for name in wanted if len(name) > 5) and len(text) < 120 + sum(map(len, wanted))


def region_targets(page, nodes):
    """Return the targets of the regions whose outermost elements are `nodes`."""
    texts, times, sizes, is_h1 = _divide(page, nodes)
    is_block = np.array([*map(bool, texts)])
    if "text" in page.labels:
        of_a_block = _OF_A_MADE_UP_BLOCK if page.collection == "made up" else _OF_A_BLOCK
        content, weights, shares = _from_whole_text(page.labels["text"][0], texts, sizes, of_a_block)
    elif "with" in page.labels:
        content, weights, shares = _from_snippets(page.labels, texts, sizes)
    else:
        content = weights = shares = np.zeros(len(texts))
    if page.collection == "articles" and page.kind != "article":
        weights = weights * np.where(content > 0.5, _OF_OTHER_CONTENT, 1)
    has_role, role_weights = np.zeros((len(texts), len(FIELDS))), np.zeros(len(FIELDS))
    for column, field in enumerate(FIELDS):
        if values := page.labels.get(field) or page.stated.get(field):
            has_role[:, column] = [
                _has_role(field, values, text, time) for text, time in zip(texts, times, strict=True)
            ]
            role_weights[column] = 1 if has_role[:, column].any() else _OF_NO_VALUE
        elif field == "title" and (is_h1 & is_block).sum() == 1:
            has_role[:, column], role_weights[column] = is_h1 & is_block, _OF_NO_VALUE
        elif field in page.labels:
            role_weights[column] = _OF_NO_VALUE
    is_counted = ~(is_h1 & is_block)  # the sets disagree about whether the headline is content
    targets = {
        "content": content,
        "weight": weights * is_counted * _OF_SETS.get(page.collection, 1),
        "share of words": shares * is_counted,
        "is block": is_block,
        "has role": has_role,
        "role weight": np.tile(role_weights * min(1, _OF_SETS.get(page.collection, 1)), (len(texts), 1)),
    }
    return {name: values.astype("f") for name, values in targets.items()} | {"size": sizes.astype(np.int32)}


def mention_targets(page, field, values):
    """Return the targets of the mentions with these values, or None if the field's value is not known."""
    if field not in page.labels:
        return None
    is_right = np.array([is_exact(field, value.split("\n"), page.labels[field]) for value in values], "f")
    if (not is_right.any() and page.collection == "as seen") or (
        not is_right.any() and page.labels[field] and field != "authors"
    ):
        return None
    weight = (1 if is_right.any() or page.collection == "made up" else _OF_NO_VALUE) * min(
        1, _OF_SETS.get(page.collection, 1)
    )
    return {"is right": is_right, "weight": np.full(len(values), weight, "f")}


def kind_targets(page):
    return {
        "kind": np.array([[page.kind == kind for kind in page_kinds()]], "f"),
        "weight": np.full(1, 1 if page.kind == "article" else 1.5, "f"),
    }
