"""CSS selectors for a node, each with a cost: low for what a thing is, high for how it looks or where it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import SamplePage

Described = tuple[str, float]

ITSELF = elog.Path(())

_MEANINGFUL = {"itemprop": 0.8, "property": 1.0, "data-testid": 1.0, "data-test": 1.0, "data-qa": 1.0, "name": 1.6}
_MEANINGFUL |= {"rel": 1.8, "role": 2.2, "itemtype": 1.2, "data-label": 1.2, "headers": 1.5, "for": 2.0, "type": 2.8}
_PRESENTATIONAL = ("width", "align", "valign", "colspan", "size", "color", "bgcolor", "face", "target", "cellpadding")
_TELLING_TAGS = {"h1": 1.2, "title": 2.0, "h2": 2.0, "h3": 2.1, "h4": 2.2, "time": 1.6, "address": 1.6, "article": 1.6}
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion|styled)-|^_|[0-9].*[a-zA-Z].*[0-9]|[0-9]{3}|[a-zA-Z][0-9]+[a-zA-Z]"
)
_RANDOM_LETTERS = re.compile(r"(?:[a-z]{0,2}[A-Z]{1,2}){2,}[a-z]{0,2}|[b-df-hj-np-tv-xz]{5,}")
_LAYOUT = re.compile(
    r"(?i)(?:^|[-_])(?:col|row|grid|clear|clearfix|flex|left|right|odd|even|first|last|active|selected|bold|small|large|"
    r"[mp][trblxy]?-[0-9]|alt|wrapper|container|inner)(?:$|[-_0-9])"
)
_NAME = re.compile(r"[a-zA-Z][a-zA-Z0-9_-]*")
_PLAIN_VALUE = re.compile(r"""[^'"\\\n]{1,60}""")
GENERATED_COST = 7.0
_FARTHEST_ANCHOR = 8


def css(selector: str) -> elog.Selector:
    return elog.Selector("css", selector)


def landmark_for(selector: str) -> elog.Epd:
    """A bare name reads better as a path."""
    return elog.Path((selector,)) if selector.isalnum() else css(selector)


@lru_cache(8192)
def name_cost(name: str, base: float, field: str) -> float:
    if _GENERATED.search(name) or _RANDOM_LETTERS.fullmatch(name):
        return GENERATED_COST
    is_about_field = any(word in name.lower() for word in re.findall(r"[^\W\d_]{3,}", field.lower()))
    return (
        base
        - 0.5 * is_about_field
        + 1.5 * bool(_LAYOUT.search(name))
        + 0.7 * name[-1].isdigit()
        + 0.7 * (len(name) < 3)
    )


@lru_cache(8192)
def _first_plain(classes: str) -> str:
    return next((word for word in classes.split() if name_cost(word, 0, "") < 0.5), "")


def plain_class(sample: SamplePage, node: int) -> str:
    """Its first that says what it is."""
    return _first_plain(sample.attributes[node].get("class", ""))


def _is_data(sample: SamplePage, node: int, name: str, field: str) -> bool:
    """Whether an id or a class is made from what this page is about, as the anchor of a heading is."""
    words = re.findall("[a-z]{3,}", name.lower())
    if not words or any(word[:5] in field.lower() for word in words):
        return False
    opening = sample.text[sample.start[node] : min(sample.end[node], sample.start[node] + 200)].partition("\n")[0]
    is_anchor = name == sample.attributes[node].get("id") and words == re.findall("[a-z]{3,}", opening.lower())
    return (is_anchor and not name.isalpha()) or (sample.own_words.issuperset(words) and (is_anchor or len(words) > 1))


def tag_of(sample: SamplePage, node: int) -> str:
    return sample.names[node] if _NAME.fullmatch(sample.names[node]) else "*"


def _by_attributes(sample: SamplePage, node: int, field: str) -> Iterator[Described]:
    tag, attributes = tag_of(sample, node), sample.attributes[node]
    for attribute, mark, base in (("id", "#", 1.3), ("class", f"{tag}.", 1.5)):
        for name in filter(_NAME.fullmatch, attributes.get(attribute, "").split()[:6]):
            yield mark + name, GENERATED_COST if _is_data(sample, node, name, field) else name_cost(name, base, field)
            # A generated name often has a part that stays: Price_root__x8Fq2, or ctl00_main_price.
            stem = re.fullmatch(
                r"([a-zA-Z][a-zA-Z_-]{3,}?)(?:__|[-_](?=\w*[0-9]))[\w-]+|.*[0-9].*(_[a-zA-Z]{4,})", name
            )
            if stem and name_cost(name, base, field) >= GENERATED_COST:
                yield (
                    f"{tag}[{attribute}*='{stem[1] or stem[2]}']",
                    name_cost((stem[1] or stem[2]).strip("_"), base + 0.8, field),
                )
    for name, value in attributes.items():
        if _PLAIN_VALUE.fullmatch(value) and (name in _MEANINGFUL or name in _PRESENTATIONAL):
            yield (
                f"{tag}[{name}='{value}']",
                name_cost(value, _MEANINGFUL[name], field) if name in _MEANINGFUL else 5.0 if "color" in name else 3.4,
            )
    if link := re.match(r"(?:https?://[\w.-]+)?/[a-zA-Z_-]+/|mailto:|tel:", attributes.get("href", "")):
        yield f"{tag}[href^='{link[0]}']", 2.4


def _by_heading(sample: SamplePage, node: int) -> Iterator[Described]:
    earlier = (
        [child for child in sample.children(sample.parent[node]) if child < node and sample.names[child]]
        if node
        else []
    )
    if headings := [each for each in earlier if re.fullmatch("h[1-6]", sample.names[each])]:
        is_next = headings[-1] == earlier[-1]
        yield f"{sample.names[headings[-1]]} ~ {tag_of(sample, node)}", 3.2
        if is_next:
            yield (f"{sample.names[headings[-1]]} + {tag_of(sample, node)}", 3.0)


def own_selectors(sample: SamplePage, node: int, field: str) -> list[Described]:
    is_headline = sample.names[node] == "h1" and re.search("(?i)title|name|headline", field)
    bare = tag_of(sample, node), 0.7 if is_headline else _TELLING_TAGS.get(sample.names[node], 2.6)
    return [*sorted(_by_attributes(sample, node, field), key=lambda each: each[1])[:3], bare]


def _positioned(sample: SamplePage, node: int) -> Described:
    """A column's position means something; others mostly do not."""
    name = sample.names[node]
    number = sum(sample.names[sibling] == name for sibling in sample.children(sample.parent[node]) if sibling <= node)
    return f"{tag_of(sample, node)}:nth-of-type({number})", 0.9 if name == "td" else 2.0 if number == 1 else 3.0


def is_scope(parent: ParentInstance, node: int) -> bool:
    return parent.scope.kind == SpanKind.NODE and parent.scope.first == node


def ancestors_inside(parent: ParentInstance, node: int) -> list[int]:
    return [
        ancestor
        for ancestor in parent.sample.ancestors(node)
        if parent.sample.holds(parent.scope, ancestor) and not is_scope(parent, ancestor)
    ]


def _chains(sample: SamplePage, steps: list[int]) -> Iterator[Described]:
    """Child steps down to a node: by name alone, with one step's position, and with every position."""
    tags = [tag_of(sample, step) for step in steps]
    length = 0.3 * len(steps)
    yield " > ".join(tags), length
    positioned = [_positioned(sample, step) for step in steps]
    for index in range(max(0, len(steps) - 4), len(steps)):
        yield " > ".join([*tags[:index], positioned[index][0], *tags[index + 1 :]]), length + positioned[index][1]
    if len(steps) > 1:
        yield " > ".join(text for text, _ in positioned), length + 2 + sum(cost for _, cost in positioned) / 2


def selectors(parent: ParentInstance, node: int, field: str) -> Iterator[Described]:
    sample = parent.sample
    if is_scope(parent, node):
        yield ":scope", 0.5
        return
    own, above = own_selectors(sample, node, field), ancestors_inside(parent, node)
    is_in_record = parent.scope.first != 0
    yield from (
        (text, min(cost, 1.8) if is_in_record and text.isalnum() and text != "div" else cost) for text, cost in own
    )
    yield from _by_heading(sample, node)
    for depth, ancestor in enumerate(above[:3]):
        yield from ((f"{text} {own[-1][0]}", cost + 0.3 + 0.15 * depth) for text, cost in _by_heading(sample, ancestor))
    anchors = 0
    for depth, ancestor in enumerate(islice(above, _FARTHEST_ANCHOR)):
        named = [
            selector
            for selector in own_selectors(sample, ancestor, field)
            if selector[1] < GENERATED_COST and (depth < 2 or selector[1] != 2.6)
        ]
        anchors += bool(named)
        for anchor, anchor_cost in named[:2] if anchors <= 4 else ():
            cost = anchor_cost + 0.15 * depth
            yield from (
                (f"{anchor} {text}", cost + 0.3 + (0.3 if text.isalnum() else max(extra / 3, extra - 2)))
                for text, extra in own
            )
            if depth < 5:
                yield from (
                    (f"{anchor} > {chain}", cost + 0.4 + extra)
                    for chain, extra in _chains(sample, [*above[:depth][::-1], node])
                )
    base = 1.2 if is_in_record else 4.0
    if len(above) < 40:
        yield from ((f":scope > {chain}", base + cost) for chain, cost in _chains(sample, [*above[::-1], node]))
    if sample.names[node] == "td" and not is_in_record:
        yield _positioned(sample, node)[0], 3.5


def holder_paths(parent: ParentInstance, node: int, name: str) -> list[tuple[elog.Epd, float]]:
    if is_scope(parent, node) or not parent.sample.holds(parent.scope, node):
        return [(ITSELF, 0.5)]
    described = sorted(selectors(parent, node, name), key=lambda each: each[1])
    return [(css(text), cost) for text, cost in described[:5] + described[-1:]]
