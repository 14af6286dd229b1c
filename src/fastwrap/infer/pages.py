"""Parses one page with a domain model, from its document to its record.

`Parse` finds each attribute's candidates, which are the phrases that may be its value. It has `Parser` group them into
instances, nests these (offers in their product), and drops related items. For `--mentions`, it also finds every place
where the page mentions each value. A span is a first token and a stop, which is the token after the last.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.candidates import ModelReader, SiteEvidence
from fastwrap.infer.document import Document
from fastwrap.infer.findings import Finder
from fastwrap.infer.lattice import best_of
from fastwrap.infer.mentions import is_same, normalised_words
from fastwrap.infer.nesting import Nested, PageInstances
from fastwrap.infer.parsing import Parser
from fastwrap.infer.related_items import side_boxes
from fastwrap.model.description import Attribute, Entity, Model, entities_of
from fastwrap.model.records import Record, record_of
from fastwrap.model.tokens import IN_WORD, Span

_LEAST_MENTION = -2.0  # log odds; a phrase needs less of its own if it repeats a value
_MOST_COMPARED = 20  # values that a phrase is compared with, for each word that it shares with them
_TOO_MANY_TO_SEARCH = 100  # with so many different values of an attribute, the text is not searched for each


class _Taken(NamedTuple):
    """A value that an instance has taken."""

    node_id: int  # the `id` of its `Nested`, which cannot be hashed
    value: Candidate


def _start_of(taken: _Taken) -> int:
    return taken.value.start


def _nearest(group: Sequence[_Taken], token: int) -> _Taken:
    """Return the value that starts nearest to a token. The `group` is in the page's order."""
    after = bisect_right(group, token, key=_start_of)
    return min(group[max(after - 1, 0) : after + 1], key=lambda taken: abs(taken.value.start - token))


def _repeats(document: Document, text: str) -> Iterator[Span]:
    """Yield each place where the text stands as whole words. One word or a number could be anything, and has none."""
    if " " not in text or not text[0].isalpha():
        return
    start = -1
    while (start := document.text.find(text, start + 1)) >= 0:
        if span := document.exact_span(start, start + len(text)):
            first, stop = span
            if IN_WORD not in (document.cut[first], document.cut[stop]):
                yield span


def _possible_mentions(
    document: Document, attribute: Attribute, all_taken: Sequence[_Taken], candidates: Sequence[Candidate]
) -> Iterator[tuple[Span, list[_Taken]]]:
    """Yield phrases, each with the taken values that it mentions.

    The values themselves come first, then candidates that are the same value, and then the same text anywhere else.
    """
    for taken in all_taken:
        yield taken.value.span, [taken]

    groups: dict[tuple[str, ...], list[_Taken]] = {}  # by their normalised words
    for taken in sorted(all_taken, key=_start_of):
        groups.setdefault(normalised_words(taken.value.text, attribute), []).append(taken)
    keys_by_word: dict[str, list[tuple[str, ...]]] = {}
    for key in groups:
        for word in set(key):
            keys_by_word.setdefault(word, []).append(key)
    for candidate in best_of(candidates, _LEAST_MENTION):
        words = normalised_words(candidate.text, attribute)
        if words in groups:
            yield candidate.span, groups[words]
            continue
        similar_keys = (key for word in words for key in keys_by_word.get(word, ())[:_MOST_COMPARED])
        if same_key := next((key for key in similar_keys if is_same(words, key, attribute)), None):
            yield candidate.span, groups[same_key]

    if len(groups) < _TOO_MANY_TO_SEARCH:
        refused = {candidate.span for candidate in candidates if candidate.log_odds <= _LEAST_MENTION}
        for group in groups.values():
            for span in _repeats(document, group[0].value.text):
                if span not in refused:
                    yield span, group


def _tokens_of(nodes_by_entity: dict[str, list[Nested]]) -> set[int]:
    """Return the tokens of these instances' values."""
    tokens: set[int] = set()
    for nodes in nodes_by_entity.values():
        for node in nodes:
            for choice in node.instance.choices if node.instance else ():
                tokens.update(range(*choice.candidate.span))
    return tokens


class Parse(PageInstances):
    """Finds the instances of one page."""

    def __init__(
        self,
        model: Model,
        reader: ModelReader,
        document: Document,
        site_evidence: SiteEvidence,
        *,
        keeps_unlikely: bool,
    ):
        self._model, self.document = model, document
        finder = reader.finder(document)
        self.candidates = reader.candidates(finder, site_evidence, keeps_unlikely=keeps_unlikely)
        roots = {
            entity.name: self._without_related_items(self._nodes_of(entity), reader, finder) for entity in model.roots
        }
        super().__init__(document, roots)

    def _without_related_items(self, nodes: list[Nested], reader: ModelReader, finder: Finder) -> list[Nested]:
        """Return the instances that are not wholly in boxes of related items, and none on an error page.

        A page that has only related items is a list of them, so they all stay.
        """
        if not nodes or reader.is_error_page(self.document):
            return []
        if len(nodes) == 1:
            return nodes
        is_in_box = side_boxes(finder, reader.related_item_words)
        kept = []
        for node in nodes:
            choices = (choice for nested in node.family() if nested.instance for choice in nested.instance.choices)
            if not all(is_in_box[choice.candidate.start] for choice in choices):
                kept.append(node)
        return kept or nodes

    def _nodes_of(self, entity: Entity) -> list[Nested]:
        """Return the entity's instances with their children.

        A child belongs to the last parent that starts before it, and no parent takes a child's value.
        """
        children = {child.name: self._nodes_of(child) for child in entity.children}
        candidates_by_attribute = self.candidates[entity.name]
        if taken_tokens := _tokens_of(children):
            candidates_by_attribute = [
                [candidate for candidate in candidates if taken_tokens.isdisjoint(range(*candidate.span))]
                for candidates in candidates_by_attribute
            ]
        instances = Parser(entity, self.document, candidates_by_attribute, self._model.beam).instances()
        # The first node takes the children that have no parent.
        nodes = [Nested(entity, (), {name: [] for name in children})]
        for instance in instances:
            taken = [[choice.candidate for choice in choices] for choices in instance.values]
            nodes.append(Nested(entity, taken, {name: [] for name in children}, instance))
        starts = [node.start for node in nodes]
        for name, child_nodes in children.items():
            for child in child_nodes:
                parent = nodes[-1] if entity.per_page == 1 else nodes[bisect_right(starts, child.start) - 1]
                parent.children[name].append(child)
        has_orphans = any(nodes[0].children.values())
        return nodes if has_orphans else nodes[1:]

    def _mentions_of(
        self, attribute: Attribute, all_taken: Sequence[_Taken], candidates: Sequence[Candidate]
    ) -> Iterator[tuple[int, Span]]:
        """Yield mentions that do not overlap, each with the `id` of the nearest node that has its value."""
        covered: set[int] = set()
        for (first, stop), group in _possible_mentions(self.document, attribute, all_taken, candidates):
            if covered.isdisjoint(range(first, stop)):
                covered.update(range(first, stop))
                yield _nearest(group, first).node_id, (first, stop)

    @cached_property
    def _mentions(self) -> dict[tuple[int, str], list[Span]]:
        """Return the start and end of all mentions in characters, by the `id` of their node and their attribute."""
        mentions: dict[tuple[int, str], list[Span]] = {}
        for entity in entities_of(self._model):
            nodes = [node for node in self.nodes() if node.entity is entity]
            for number, attribute in enumerate(entity.attributes):
                all_taken = []
                for node in nodes:
                    if node.instance:
                        all_taken += [_Taken(id(node), choice.candidate) for choice in node.instance.values[number]]
                for node_id, span in self._mentions_of(attribute, all_taken, self.candidates[entity.name][number]):
                    mentions.setdefault((node_id, attribute.name), []).append(self.document.characters(*span))
        return mentions

    def _record(self, node: Nested, with_mentions: bool) -> Record:
        values = {attribute.name: [candidate.value for candidate in taken] for attribute, taken in node.values()}
        record = record_of(node.entity, values)
        for name, children in node.children.items():
            record[name] = [self._record(child, with_mentions) for child in children]
        record["_score"] = round(node.instance.score, 3) if node.instance else None
        if with_mentions:
            record["_mentions"] = {}
            for attribute in node.entity.attributes:
                spans = sorted(self._mentions.get((id(node), attribute.name), ()))
                record["_mentions"][attribute.name] = [list(span) for span in spans]
        return record

    def record(self, *, with_mentions: bool = False) -> Record:
        return {name: [self._record(node, with_mentions) for node in nodes] for name, nodes in self.roots.items()}
