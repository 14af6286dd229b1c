"""What each rule of `document` waits for before the rest of a page can no longer change its instances.

That can be told only if no test looks at what comes later, and no rule leaves its parent.
"""

from collections.abc import Container, Iterator

from fastwrap._core import AttributeKind, Axis, Extraction, FieldKind, Operator, TestKind, ValueType
from fastwrap.plan.index_keys import DOWNWARD, written_name
from fastwrap.plan.tables import NONE, THE_SOURCE, Rule, Step, Tables, Test, Watch

_DOCUMENT = 0
_INWARD = (Axis.SELF_AXIS, Axis.CHILD_AXIS, *DOWNWARD)
_NEIGHBOURLY = (TestKind.NEIGHBOUR, TestKind.SOME_NEIGHBOUR)
# The standard makes these with no start tag of their name. A name of one letter is too common to be worth a search.
_IMPLIED = frozenset(
    b"html head body tbody tr colgroup br img big code em font nobr small strike strong tt content".split()
)


def _looks_back_only(tables: Tables, test: Test) -> bool:
    if test.attribute != NONE:
        return written_name(tables, test.attribute) is not None
    looks_on = test.from_end or test.axis == Axis.LATER_SIBLING_AXIS
    return not looks_on and test.kind not in (TestKind.REACHES, TestKind.IS_EMPTY, TestKind.IS_SO)


def _steps(tables: Tables, path: int) -> Iterator[Step]:
    for number in range(path, len(tables.steps)):
        yield tables.steps[number]
        if tables.steps[number].is_last:
            return


def _tags(tables: Tables, step: Step) -> list[int]:
    return [step.tag] if step.tag >= 0 else tables.numbers[step.first_tag : step.first_tag + step.tag_count]


def _names(tables: Tables, step: Step) -> list[bytes]:
    return [tables.strings[tables.tags[tag]] for tag in _tags(tables, step)]


def _watch(tables: Tables, rule: Rule, *, is_single: bool) -> Watch | None:
    if rule.extraction != Extraction.SUBELEM or rule.condition_count or tables.steps[rule.path].alternative != NONE:
        return None
    steps = [*_steps(tables, rule.path)]
    if steps[0].tag == THE_SOURCE:
        return None
    findable = [step for step in steps if all(len(name) > 1 and name not in _IMPLIED for name in _names(tables, step))]
    tags = next(filter(None, (_tags(tables, step) for step in reversed(findable))), [])
    watch = Watch(tables.add_numbers(tags), len(tags))
    if rule.low > 0 and rule.high > 0:
        return watch._replace(path=rule.path, needed=rule.high)
    if is_single and (rule.low, rule.high) == (1, -1):
        return watch._replace(path=rule.path, needed=1, hides_extras=True)
    return watch if tags else None


def _sees_roots(tables: Tables) -> bool:
    """A second start tag of `html` or `body` adds attributes to the first."""
    return any(test.kind in _NEIGHBOURLY for test in tables.tests) or any(
        not _names(tables, step) or {b"html", b"body"} & {*_names(tables, step)}
        for step in tables.steps
        if (step.is_last or step.test != NONE or step.filter_count) and not step.raw_is_leaf
    )


def _can_be_watched(tables: Tables) -> bool:
    own_rules = {
        tables.rules[index].path
        for edge in tables.edges
        if edge.parent == _DOCUMENT
        for index in range(edge.first_rule, edge.first_rule + edge.rule_count)
    }
    return (
        not tables.dropped
        and all(rule.extraction not in (Extraction.SUBHTML, Extraction.SUBITEM) for rule in tables.rules)
        and all(
            expression.operator != Operator.STEP and expression.operator != Operator.TOP
            for expression in tables.expressions
        )
        and all(_looks_back_only(tables, test) for test in tables.tests)
        and all(
            step.axis in _INWARD or (step.axis == Axis.ROOT_AXIS and index in own_rules)
            for index, step in enumerate(tables.steps)
        )
        and all(goal.pattern == NONE for goal in tables.goals)
        and all(field.kind == FieldKind.INSTANCES or field.pattern != _DOCUMENT for field in tables.fields)
    )


def plan_watches(tables: Tables, singles: Container[int]) -> list[Watch]:
    """Empty if the whole page can matter. `singles` are the patterns of one rule whose first instance alone is used."""
    if not _can_be_watched(tables):
        return []
    watches = []
    for edge in (edge for edge in tables.edges if edge.parent == _DOCUMENT):
        for rule in tables.rules[edge.first_rule : edge.first_rule + edge.rule_count]:
            if not (watch := _watch(tables, rule, is_single=edge.pattern in singles)):
                return []
            watches.append(watch)
    # A search for a tag covers only what is left, so those come last.
    watches.sort(key=lambda watch: watch.path == NONE)
    has_links = any(reader.type == ValueType.URL_VALUE for reader in tables.readers)
    has_links |= any(key.kind in (AttributeKind.MARKDOWN, AttributeKind.MAIN_MARKDOWN) for key in tables.attributes)
    names = ["base"] if has_links else []
    if _sees_roots(tables):
        names += ["html", "body"]
    if tables.notations_for is not None:
        names += ["html", "meta"]  # they name the page's language
    if names:
        watches.append(Watch(tables.add_numbers([*map(tables.tag, names)]), len(names), may_be_open=True))
    return watches
