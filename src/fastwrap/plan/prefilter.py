"""Derives what a page must contain for a wrapper to find anything on it, so that other pages need not be parsed.

What counts are the words of attributes, the names of attributes and tags, the types of items, and a word that a
landmark needs in the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from html.entities import html5
from typing import NamedTuple

from fastwrap._core import Axis, Extraction, GoalKind
from fastwrap.plan.index_keys import IndexKeys, holder_keys, own_keys
from fastwrap.plan.tables import NONE, SOURCE, TARGET, Goal, Obstacle, Prefilter, Rule, Step, Tables
from fastwrap.plan.watches import DOCUMENT, branches_of, obstacle_in_fields, rules_of, steps_of, written_tags

_MOST_LITERALS = 8  # each takes a pass over the page
_SHORTEST_WORD, _LONGEST_WORD = 3, 32
_WITH_PATH = (Extraction.SUBELEM, Extraction.SUBSQ, Extraction.SUBSPLIT)
_WITH_LANDMARK = (GoalKind.BEFORE, GoalKind.AFTER, GoalKind.CONTAINS)
_OF_A_TAG, _OF_A_NAME, _OF_THE_TEXT, _OF_A_VALUE = range(4)  # from the commonest kind of literal to the rarest


class _Choice(NamedTuple):
    """Literals of which a page must have one."""

    kind: int
    literals: frozenset[bytes]

    @property
    def rarity(self) -> tuple[int, ...]:
        return self.kind, -len(self.literals), min(map(len, self.literals))


def _plain_part(word: bytes) -> bytes:
    """Return the longest part of a word that is spelled the same in any charset."""
    parts: list[bytes] = re.findall(rb"[\w-]{%d,}" % _SHORTEST_WORD, word)
    return max(parts, key=len, default=b"")[:_LONGEST_WORD].lower()


def _of_attributes(keys: IndexKeys) -> Iterator[_Choice]:
    for kind, words in (_OF_A_VALUE, [key.word for key in keys]), (_OF_A_NAME, [key.attribute for key in keys]):
        literals = frozenset(map(_plain_part, words))
        if literals and all(literals):
            yield _Choice(kind, literals)


def _of_step(tables: Tables, step: Step) -> Iterator[_Choice]:
    if step.leaves:
        return
    names = [tables.strings[tables.tags[tag]] for tag in written_tags(tables, step)]
    if names and all(name.isascii() for name in names):
        yield _Choice(_OF_A_TAG, frozenset(b"<" + name for name in names))
    if step.test != NONE:
        yield from _of_attributes(own_keys(tables, step.test))
        yield from _of_attributes(holder_keys(tables, step.test))


def _of_path(tables: Tables, path: int) -> Iterator[_Choice]:
    """Yield the best choice, if there is one. A union needs one for each of its branches."""
    branches = []
    for first_step in branches_of(tables, path):
        choices = [choice for step in steps_of(tables, first_step) for choice in _of_step(tables, step)]
        if not choices:
            return
        branches.append(max(choices, key=lambda choice: choice.rarity))
    literals = frozenset(literal for branch in branches for literal in branch.literals)
    yield _Choice(min(branch.kind for branch in branches), literals)


def _of_regex(tables: Tables, regex: int) -> Iterator[_Choice]:
    """Yield a word that each match has. It has no K, since a page's text also has that for the Kelvin sign."""
    words = re.findall(rb"[0-9A-JL-Za-z]{%d,}" % _SHORTEST_WORD, tables.strings[tables.regexes[regex].literal])
    if words:
        yield _Choice(_OF_THE_TEXT, frozenset({max(words, key=len)[:_LONGEST_WORD]}))


def _searches_page_text(tables: Tables, rule: Rule, goal: Goal) -> bool:
    """Return whether a landmark is sought in the text of nodes, and not in a value that the wrapper has computed."""
    if goal.attribute != NONE or goal.subject not in (SOURCE, TARGET):
        return False
    if rule.extraction == Extraction.SUBTEXT:
        return True
    steps = [step for first in branches_of(tables, rule.path) for step in steps_of(tables, first)]
    return all(step.attribute == NONE and step.axis != Axis.COMPUTED_AXIS for step in steps)


def _of_rule(tables: Tables, rule: Rule) -> Iterator[_Choice]:
    if rule.extraction in _WITH_PATH:
        yield from _of_path(tables, rule.path)
    elif rule.extraction == Extraction.SUBTEXT:
        yield from _of_regex(tables, rule.regex)
    else:
        return
    for condition in tables.conditions[rule.first_condition : rule.first_condition + rule.condition_count]:
        goal = tables.goals[condition.goal]
        if goal.kind in _WITH_LANDMARK and goal.path != NONE:
            yield from _of_path(tables, goal.path)
        elif goal.kind in _WITH_LANDMARK and goal.regex != NONE and _searches_page_text(tables, rule, goal):
            yield from _of_regex(tables, goal.regex)


@cache
def _named_references() -> dict[bytes, bytes]:
    """Return the few named references that can spell a part of a literal, such as `&lowbar;`, with their texts."""
    plain = {name: text for name, text in html5.items() if text.isascii() and re.fullmatch(r"[\w-]+", text)}
    return {f"&{name}".lower().encode(): text.encode() for name, text in plain.items()}


def _references_in(literal: bytes) -> Iterator[bytes]:
    for reference, text in _named_references().items():
        if text in literal or literal.endswith(text[:1]) or literal.startswith(text[-1:]):
            yield reference


def plan_prefilter(tables: Tables) -> Prefilter | Obstacle:
    """Every instance descends from one that a rule of `document` finds, so only those rules count."""
    if obstacle := obstacle_in_fields(tables):
        return obstacle
    literals, words, in_values, item_types = set[bytes](), set[bytes](), set[bytes](), set[int]()
    for number, _ in rules_of(tables, DOCUMENT):
        rule = tables.rules[number]
        if rule.extraction == Extraction.SUBITEM and rule.item_types >= 0:
            item_types.add(rule.item_types)
        elif choice := max(_of_rule(tables, rule), key=lambda choice: choice.rarity, default=None):
            (words if choice.kind == _OF_THE_TEXT else literals).update(choice.literals)
            in_values |= {literal.lower() for literal in choice.literals if not literal.startswith(b"<")}
        elif rule.extraction != Extraction.SPECIALISE:
            return Obstacle("a rule asks for no class, id, attribute, rare tag, landmark or type of item", number)
    if len(literals) + len(words) > _MOST_LITERALS:
        return Obstacle(f"the rules of document ask for over {_MOST_LITERALS} different things")
    references = {reference for literal in in_values for reference in _references_in(literal)}
    # A short literal is the likeliest to be there, which ends the search.
    ordered = (*sorted(literals, key=lambda literal: (len(literal), literal)), *sorted(references))
    return Prefilter(ordered, tuple(sorted(words)), tuple(sorted(item_types)), bytes(sorted(set(b"".join(in_values)))))
