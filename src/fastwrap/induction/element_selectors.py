"""Proposes CSS selectors for one element by its own tag and attributes, such as `span.price` or `#total`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from fastwrap.analysis.class_names import is_for_layout, is_generated, is_short
from fastwrap.base.scorer import Score
from fastwrap.elog import program as elog
from fastwrap.induction.costs import SUPPORTING_SHARE, rule_cost
from fastwrap.induction.proposals import css
from fastwrap.induction.sample_pages import SamplePage

PLAIN_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_-]*")  # CSS needs no escapes for it

_MOST_CLASSES, _MOST_BY_ATTRIBUTES = 6, 3
_LONGEST_OPENING = 200  # characters
_SEMANTIC = frozenset("itemprop itemtype property data-testid data-test data-qa data-label".split())
_GENERIC = frozenset(("role", "type", "for"))
_MEANINGFUL = _SEMANTIC | _GENERIC | {"name", "rel", "headers"}
_FOR_LOOKS = frozenset("width align valign colspan size color bgcolor face target cellpadding".split())
_SUBHEADINGS = ("title", "h2", "h3", "h4")
_RARE_TAGS = ("h1", "time", "address", "article", *_SUBHEADINGS)
_PLAIN_VALUE = re.compile(r"""[^'"\\\n]{1,60}""")
_LINK_PREFIX = re.compile(r"(?:https?://[\w.-]+)?/[a-zA-Z_-]+/|mailto:|tel:")
# A generated name often has a part that stays: the start of Price_root__x8Fq2, or the end of ctl00_main_price.
_STABLE_PART = re.compile(r"([a-zA-Z][a-zA-Z_-]{3,}?)(?:__|[-_](?=\w*[0-9]))[\w-]+|.*[0-9].*(_[a-zA-Z]{4,})")


class CssSelector(NamedTuple):
    text: str
    cost: Score
    is_unstable: bool = False  # it tests a name that another page will not have

    @property
    def supporting_cost(self) -> Score:
        """The cost if the selector only narrows another. An unstable name breaks the rule all the same."""
        return self.cost if self.is_unstable else self.cost * SUPPORTING_SHARE

    @property
    def landmark(self) -> elog.Epd:
        """The selector as the argument of a condition. A bare tag reads better as an Elog path."""
        return elog.Path((self.text,)) if self.text.isalnum() else css(self.text)


def by_cost(selector: CssSelector) -> float:
    return selector.cost.total


def tag_of(sample: SamplePage, node: int) -> str:
    return sample.names[node] if PLAIN_NAME.fullmatch(sample.names[node]) else "*"


def link_prefix(sample: SamplePage, node: int) -> str:
    """Return the start of a link that tells which kind of page it leads to, such as `/author/`, or an empty string."""
    prefix = _LINK_PREFIX.match(sample.attributes[node].get("href", ""))
    return prefix[0] if prefix else ""


def has_common_tag(sample: SamplePage, node: int) -> bool:
    return sample.names[node] not in _RARE_TAGS


@lru_cache(8192)
def name_cost(name: str, field: str) -> Score:
    """Return the cost of relying on a class, an id or an attribute's value, in a rule for the field of that name."""
    if is_generated(name):
        return rule_cost(name_is_generated=1)
    return rule_cost(
        name_mentions_field=any(word in name.lower() for word in re.findall(r"[^\W\d_]{3,}", field.lower())),
        name_is_for_layout=is_for_layout(name),
        name_ends_in_digit=name[-1].isdigit(),
        name_has_number=bool(re.search("[0-9]{2}", name)),
        name_is_short=is_short(name),
    )


def _is_page_data(sample: SamplePage, node: int, name: str, field: str) -> bool:
    """Return whether an id or a class is made from what this page is about, as the anchor of a heading is."""
    words = re.findall("[a-z]{3,}", name.lower())
    if not words or any(word[:5] in field.lower() for word in words):
        return False
    opening = sample.text[sample.start[node] : min(sample.end[node], sample.start[node] + _LONGEST_OPENING)]
    first_line, _, _ = opening.partition("\n")
    is_anchor = name == sample.attributes[node].get("id") and words == re.findall("[a-z]{3,}", first_line.lower())
    if is_anchor and not name.isalpha():
        return True
    return sample.headline_words.issuperset(words) and (is_anchor or len(words) > 1)


def _by_id_or_class(sample: SamplePage, node: int, field: str) -> Iterator[CssSelector]:
    tag = tag_of(sample, node)
    for attribute, prefix in (("id", "#"), ("class", f"{tag}.")):
        for name in filter(PLAIN_NAME.fullmatch, sample.attributes[node].get(attribute, "").split()[:_MOST_CLASSES]):
            cost = rule_cost(by_id=1) if attribute == "id" else rule_cost(by_class=1)
            if _is_page_data(sample, node, name, field):
                yield CssSelector(prefix + name, cost + rule_cost(name_is_page_data=1), is_unstable=True)
            else:
                yield CssSelector(prefix + name, cost + name_cost(name, field), is_generated(name))
            if is_generated(name) and (found := _STABLE_PART.fullmatch(name)):
                part = found[1] or found[2]
                cost += rule_cost(by_part_of_name=1) + name_cost(part.strip("_"), field)
                yield CssSelector(f"{tag}[{attribute}*='{part}']", cost, is_generated(part.strip("_")))


def _by_other_attributes(sample: SamplePage, node: int, field: str) -> Iterator[CssSelector]:
    tag = tag_of(sample, node)
    for name, value in sample.attributes[node].items():
        if name in _MEANINGFUL and _PLAIN_VALUE.fullmatch(value):
            cost = rule_cost(
                by_attribute=1, attribute_is_semantic=name in _SEMANTIC, attribute_is_generic=name in _GENERIC
            )
            yield CssSelector(f"{tag}[{name}='{value}']", cost + name_cost(value, field), is_generated(value))
        elif name in _FOR_LOOKS and _PLAIN_VALUE.fullmatch(value):
            cost = rule_cost(by_attribute=1, attribute_is_for_looks=1, attribute_is_a_colour="color" in name)
            yield CssSelector(f"{tag}[{name}='{value}']", cost)
    if prefix := link_prefix(sample, node):
        yield CssSelector(f"{tag}[href^='{prefix}']", rule_cost(by_attribute=1, by_link_prefix=1))


def by_attributes(sample: SamplePage, node: int, field: str = "") -> list[CssSelector]:
    """Return the cheapest few selectors that test an attribute."""
    selectors = [*_by_id_or_class(sample, node, field), *_by_other_attributes(sample, node, field)]
    return sorted(selectors, key=by_cost)[:_MOST_BY_ATTRIBUTES]


def by_tag(sample: SamplePage, node: int, field: str = "", *, is_in_record: bool = False) -> CssSelector:
    """Return the bare tag. A record has few elements, so there any tag but `div` is telling."""
    name, is_common = sample.names[node], has_common_tag(sample, node)
    is_telling_here = is_in_record and name != "div"
    cost = rule_cost(
        by_tag=1,
        tag_is_common=is_common and not is_telling_here,
        tag_is_common_in_a_record=is_common and is_telling_here,
        tag_is_a_subheading=name in _SUBHEADINGS and not is_in_record,
        tag_is_h1=name == "h1",
        h1_for_a_title=name == "h1" and bool(re.search("(?i)title|name|headline", field)),
    )
    return CssSelector(tag_of(sample, node), cost)


def element_selectors(sample: SamplePage, node: int, field: str = "") -> list[CssSelector]:
    return [*by_attributes(sample, node, field), by_tag(sample, node, field)]


def cheapest_selector(sample: SamplePage, node: int) -> CssSelector:
    return min(element_selectors(sample, node), key=by_cost)
