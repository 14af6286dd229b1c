"""Finds the tags whose text a wrapper can read, so that the scanner can leave all other text out of the tree.

The wrapper must then give the same result as on a copy of the page from which that other text has been deleted.
"""

from fastwrap._core import AttributeKind, Extraction, FieldKind
from fastwrap.plan.index_keys import written_name
from fastwrap.plan.tables import NONE, Obstacle, Rule, Tables
from fastwrap.plan.watches import DOCUMENT, branches_of, obstacle_to_locality, rules_of, steps_of, tags_of

_JUDGED_BY_SURROUNDINGS = (
    AttributeKind.MAIN_TEXT,
    AttributeKind.MARKDOWN,
    AttributeKind.MAIN_MARKDOWN,
    AttributeKind.TABLE_DATA,
    AttributeKind.PAGE_DATA,
)


def _is_written(tables: Tables, attribute: int) -> bool:
    return attribute != NONE and written_name(tables, attribute) is not None


def _reads_parents_text(tables: Tables, rule: Rule) -> bool:
    if rule.condition_count:
        return True
    if rule.extraction == Extraction.SUBATT:
        return not _is_written(tables, rule.attribute)
    return rule.extraction != Extraction.SUBELEM


def _patterns_with_text(tables: Tables) -> set[int]:
    """Return the patterns whose instances' text is written out, or is looked at by a rule."""
    patterns = {number for number, pattern in enumerate(tables.patterns) if pattern.reader != NONE}
    patterns |= {edge.pattern for edge in tables.edges if edge.skips_empty}
    for field in tables.fields[1:]:  # the first is the record itself
        if field.kind != FieldKind.INSTANCES or not field.member_count:
            patterns.add(field.pattern)
    patterns |= {edge.parent for number, edge in rules_of(tables) if _reads_parents_text(tables, tables.rules[number])}
    return patterns


def plan_text_tags(tables: Tables) -> list[int] | Obstacle:
    if obstacle := obstacle_to_locality(tables):
        return obstacle
    if any(step.leaves for step in tables.steps) or any(test.leaves for test in tables.tests):
        return Obstacle("a selector takes text nodes")
    if any(rule.extraction == Extraction.SUBCELL for rule in tables.rules) or any(
        key.kind in _JUDGED_BY_SURROUNDINGS for key in tables.attributes
    ):
        return Obstacle("cells, main text and Markdown depend on the text around them")
    with_text, tags = _patterns_with_text(tables), set[int]()
    for number, edge in rules_of(tables):
        rule, parent, pattern = tables.rules[number], edge.parent, edge.pattern
        if parent == DOCUMENT and _reads_parents_text(tables, rule):
            return Obstacle("a rule reads the text of the whole page", number)
        if rule.extraction != Extraction.SUBELEM or (parent in with_text and parent != DOCUMENT):
            continue
        for path in branches_of(tables, rule.path):
            attribute = tables.steps[path].attribute
            if _is_written(tables, attribute) or (attribute == NONE and pattern not in with_text):
                continue
            *_, last_step = steps_of(tables, path)
            if not (own_tags := tags_of(tables, last_step)):
                return Obstacle("a selector names no tag for the text that it reads", number)
            tags.update(own_tags)
    return sorted(tags)
