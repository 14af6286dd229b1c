"""Records what the kernels ask a network on a page, so that fitting sees exactly the inputs that a run does."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from fastwrap import build, one
from fastwrap.concepts.page_model import page_model

_GROUP_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Words(NamedTuple):
    spellings: np.ndarray  # eight bytes each, as integers
    groups: np.ndarray
    rows: np.ndarray  # the example that each belongs to

    def keys(self):
        return self.spellings ^ (self.groups.astype(np.uint64) * _GROUP_MIXER)


class Examples(NamedTuple):
    """The uses of one network on one page."""

    site: str
    nodes: np.ndarray
    values: list
    measures: np.ndarray
    words: Words
    page_words: Words  # they count for every example
    targets: dict  # arrays with an entry for each example, for the loss


class Vocabulary(NamedTuple):
    keys: np.ndarray  # sorted
    words: list  # for each key, its group and its bytes

    def numbered(self, words):
        """Return the numbers of the words that are in the vocabulary, and their rows."""
        keys = words.keys()
        numbers = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        is_known = self.keys[numbers] == keys
        return numbers[is_known].astype(np.int32), words.rows[is_known]


@cache
def _page_reader():
    return build({"data": one().attribute("pagedata")})


def _words(pairs):
    spellings = np.frombuffer(b"".join(spelled for spelled, _ in pairs), np.uint64)
    groups = np.frombuffer(b"".join(groups for _, groups in pairs), np.uint8)
    return Words(spellings, groups, np.repeat(np.arange(len(pairs), dtype=np.int32), [len(g) for _, g in pairs]))


def record(page, network_names):
    """Return the Examples of each of those networks that the page gives anything to score."""
    recorded = {name: [] for name in network_names}
    for name, examples in recorded.items():
        page_model().record(name, examples)
    _page_reader().extract(page.html, url=page.url)
    found = {}
    for name, examples in recorded.items():
        page_model().record(name, None)
        if examples:
            nodes, values, measures, words, page_words = zip(*examples, strict=True)
            matrix = np.frombuffer(b"".join(measures), np.float32).reshape(len(nodes), -1)
            found[name] = Examples(
                page.site, np.array(nodes), values, matrix, _words(words), _words(page_words[:1]), {}
            )
    return found


def vocabulary_of(pages, least_sites):
    """Return the words that are on at least so many sites. A rarer word would only teach the network one site."""
    by_site, spelled = {}, {}
    for examples in pages:
        for words in (examples.words, examples.page_words):
            keys, firsts = np.unique(words.keys(), return_index=True)
            by_site.setdefault(examples.site, set()).update(keys.tolist())
            pairs = zip(words.groups[firsts].tolist(), words.spellings[firsts].tolist(), strict=True)
            spelled.update(zip(keys.tolist(), pairs, strict=True))
    counts = Counter(key for keys in by_site.values() for key in keys)
    keys = sorted(
        key for key, count in counts.items() if count >= least_sites and b"\n" not in _bytes_of(spelled[key][1])
    )
    return Vocabulary(np.array(keys, np.uint64), [(spelled[key][0], _bytes_of(spelled[key][1])) for key in keys])


def _bytes_of(spelling):
    return spelling.to_bytes(8, "little").rstrip(b"\0")
