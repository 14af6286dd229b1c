"""What a step's test says of its nodes' names and attributes, so that the kernels need not test every node."""

import re
from typing import NamedTuple

from fastwrap._core import SHORTEST_PART, AttributeKind, Axis, TestKind
from fastwrap.plan.tables import ANY_ELEMENT, NONE, IndexKey, Step, Tables, add


class Sought(NamedTuple):
    attribute: bytes
    word: bytes = b""  # in it, unless this is empty
    is_part: bool = False  # of a word


IndexKeys = frozenset[Sought]  # an element has one of them

DOWNWARD = (Axis.DESCENDANT_AXIS, Axis.SUBTREE_AXIS, Axis.QUERY_AXIS)

_MOST_TAGS = 16
_ON_A_PART = (TestKind.INCLUDES, TestKind.STARTS_WITH, TestKind.ENDS_WITH)
_ON_A_VALUE = (TestKind.HAS_ATTRIBUTE, TestKind.EQUALS, TestKind.HAS_WORD, TestKind.MATCHES, *_ON_A_PART)


def written_name(tables: Tables, attribute: int) -> bytes | None:
    """Of the attribute in the page that a key's value comes from, if it does."""
    key = tables.attributes[attribute]
    if key.kind in (AttributeKind.NORMALISED, AttributeKind.LOWER_CASED):
        return written_name(tables, key.name)
    return tables.strings[key.name] if key.kind in (AttributeKind.WRITTEN, AttributeKind.INHERITED_OR_WRITTEN) else None


def _has_words(index_keys: IndexKeys) -> bool:
    return bool(index_keys) and all(sought.word and not sought.is_part for sought in index_keys)


def _better(first: IndexKeys, second: IndexKeys) -> IndexKeys:
    return max(
        first,
        second,
        key=lambda index_keys: (
            _has_words(index_keys),
            bool(index_keys),
            all(sought.word for sought in index_keys),
            -len(index_keys),
        ),
    )


def own_keys(tables: Tables, number: int) -> IndexKeys:
    test = tables.tests[number]
    if test.kind in (TestKind.BOTH, TestKind.EITHER):
        left, right = own_keys(tables, test.left), own_keys(tables, test.right)
        return _better(left, right) if test.kind == TestKind.BOTH else left and right and left | right
    if test.kind not in _ON_A_VALUE or not (name := written_name(tables, test.attribute)):
        return frozenset()
    if test.kind in _ON_A_PART:
        parts = re.findall(rb"[!-~]{%d,}" % SHORTEST_PART, tables.strings[test.value])
        return frozenset({Sought(name, max(parts, key=len, default=b""), is_part=bool(parts))})
    value = tables.strings[test.value] if test.kind in (TestKind.EQUALS, TestKind.HAS_WORD) else b""
    words = [word for word in re.split(rb"[ \t\n\r\f]", value) if "\ufffd".encode() not in word]
    return frozenset({Sought(name, max(words, key=len, default=b""))})


def holder_keys(tables: Tables, number: int) -> IndexKeys:
    test = tables.tests[number]
    if test.kind == TestKind.BOTH:
        return _better(holder_keys(tables, test.left), holder_keys(tables, test.right))
    if test.kind in (TestKind.NEIGHBOUR, TestKind.SOME_NEIGHBOUR) and test.axis in (
        Axis.PARENT_AXIS,
        Axis.ANCESTOR_AXIS,
    ):
        return _better(own_keys(tables, test.left), holder_keys(tables, test.left))
    return frozenset()


def _allowed_tags(tables: Tables, number: int) -> frozenset[int]:
    """Empty, if it allows any."""
    test = tables.tests[number]
    if test.kind in (TestKind.BOTH, TestKind.EITHER):
        left, right = _allowed_tags(tables, test.left), _allowed_tags(tables, test.right)
        return (left or right) if test.kind == TestKind.BOTH else left and right and left | right
    return frozenset({test.tag} if test.kind == TestKind.IS_NAMED and test.tag >= 0 and not test.leaves else ())


def _asks_only_tags(tables: Tables, number: int) -> bool:
    """Return whether the test is a choice of tag names and no more, as `h1, h2` is."""
    test = tables.tests[number]
    if test.kind == TestKind.EITHER:
        return _asks_only_tags(tables, test.left) and _asks_only_tags(tables, test.right)
    return test.kind == TestKind.IS_NAMED


def add_index_keys(tables: Tables) -> None:
    slots: dict[IndexKeys, int] = {}

    def slot_for(index_keys: IndexKeys) -> int:
        if index_keys not in slots:
            slots[index_keys] = tables.new_slot()
            for name, word, is_part in sorted(index_keys):
                number = tables.index_names.index(name) if name in tables.index_names else add(tables.index_names, name)
                tables.index_keys.append(IndexKey(number, tables.string(word), slots[index_keys], is_part))
        return slots[index_keys]

    def informed(step: Step) -> Step:
        tags = _allowed_tags(tables, step.test) if step.tag == ANY_ELEMENT else frozenset()
        tags = tags if len(tags) <= _MOST_TAGS else frozenset()
        own, holder = own_keys(tables, step.test), holder_keys(tables, step.test)
        test = tables.tests[step.test]
        is_telling = _has_words(own) or (own and step.tag == ANY_ELEMENT and not tags)
        return step._replace(
            first_tag=tables.add_numbers(sorted(tags)),
            tag_count=len(tags),
            asks_only_tags=bool(tags) and _asks_only_tags(tables, step.test),
            candidates=slot_for(own) if is_telling else NONE,
            asks_only_word=test.kind == TestKind.HAS_WORD
            and [sought.word for sought in own] == [tables.strings[test.value]],
            holders=slot_for(holder) if _has_words(holder) else NONE,
        )

    for number, step in enumerate(tables.steps):
        if step.axis in DOWNWARD and step.test != NONE and not step.leaves:
            tables.steps[number] = informed(step)
