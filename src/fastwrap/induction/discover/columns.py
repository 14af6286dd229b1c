"""A column is a possible field: the values that stand in the same place on several pages, or in several records."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.induction.sample_pages import Match

_LEAST_VALUES_TO_CUT = 6
_LONGEST_CUT = 200  # characters
# The share of a column's values that must be plain text, have a word for it to be fixed, and have a part.
_PLAIN_SHARE, _FIXED_SHARE, _PART_SHARE = 0.9, 0.95, 0.8
SEPARATORS = ":,|\u00bb\u2022\u00b7"  # a node may begin with one, as in `<b>Pages</b>: 100`; it is no part of the value
_TOKEN = re.compile(r"\w+(?:[-.,:/'@]\w+)*|[^\w\s$€£¥₹%.]")


class Column(NamedTuple):
    values: dict[int, list[Match]]  # by the number of the parent instance, which is a page or a record
    label: str = ""
    attribute: str = ""  # if the values are those of an attribute
    is_list: bool = False
    is_part: bool = False  # of a longer text
    peers: int = 1  # how many values with the same signature a parent instance has
    is_label_sure: bool = False  # the label is in a `th` or a `dt`, or is set apart in every parent instance
    role: str = ""  # its standard name, if it has one (see roles.py)

    @property
    def texts(self) -> list[str]:
        return [match.text for matches in self.values.values() for match in matches]

    @property
    def first(self) -> tuple[int, Match]:
        """The first value, with the number of its parent instance."""
        parent, matches = next(iter(self.values.items()))
        return parent, matches[0]

    @property
    def leading_separators(self) -> str:
        return "".join(sign for sign in SEPARATORS if any(text.startswith(sign) for text in self.texts))

    @property
    def bare_texts(self) -> list[str]:
        return [text.lstrip(f"{SEPARATORS} ") for text in self.texts]

    @property
    def is_constant(self) -> bool:
        return len({tuple(match.text for match in matches) for matches in self.values.values()}) == 1

    @property
    def has_colon(self) -> bool:
        return self.label.endswith(":")


def _cut(value: Match, fixed_tokens: set[str]) -> Iterator[tuple[tuple[str, ...], Match]]:
    """Cut a value at the first occurrence of each fixed token. Yield each part with the fixed tokens before it."""
    cuts: dict[str, re.Match[str]] = {}
    for token in _TOKEN.finditer(value.text[:_LONGEST_CUT]):
        if token[0] in fixed_tokens:
            cuts.setdefault(token[0], token)
    starts = [0, *(token.end() for token in cuts.values())]
    ends = [*(token.start() for token in cuts.values()), len(value.text)]
    for number, (start, end) in enumerate(zip(starts, ends, strict=True) if cuts else ()):
        rest = value.text[start:end].lstrip(" .")
        offset, text = (value.start or 0) + end - len(rest), rest.rstrip()
        if any(map(str.isalnum, text)):
            yield tuple(cuts)[:number], Match(SpanKind.TEXT, value.first, value.last, offset, offset + len(text), text)


def parts_of(column: Column) -> Iterator[Column]:
    """Yield a column for what stands between the words that nearly all values have, as in `(3 reviews, in stock)`."""
    firsts = {parent: matches[0] for parent, matches in column.values.items()}
    plain = {
        parent: value for parent, value in firsts.items() if value.start is not None and value.last <= value.first + 1
    }
    if column.is_list or "://" in column.texts[0] or len(plain) < max(_LEAST_VALUES_TO_CUT, _PLAIN_SHARE * len(firsts)):
        return
    counts = Counter(token for value in plain.values() for token in set(_TOKEN.findall(value.text[:_LONGEST_CUT])))
    fixed = {token for token, count in counts.items() if count >= _FIXED_SHARE * len(plain) and not token[0].isdigit()}
    parts: dict[tuple[str, ...], dict[int, list[Match]]] = defaultdict(dict)
    for parent, value in plain.items():
        for tokens_before, part in _cut(value, fixed):
            parts[tokens_before][parent] = [part]
    for values in parts.values():
        if len(values) >= _PART_SHARE * len(plain):
            yield Column(values, is_part=True)
