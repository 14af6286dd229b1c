"""What each rule of `document` waits for before the rest of a page can no longer change its instances.

That can be told only if no test looks at what comes later, and no rule leaves its parent.
"""

from collections.abc import Container, Iterator

from fastwrap._core import AttributeKind, Axis, Extraction, FieldKind, Operator, TestKind, ValueType
from fastwrap.plan.index_keys import DOWNWARD, own_keys, written_name
from fastwrap.plan.tables import NONE, THE_SOURCE, Edge, Obstacle, Rule, Step, Tables, Test, Watch

DOCUMENT = 0  # the number of that pattern

_INWARD = (Axis.SELF_AXIS, Axis.CHILD_AXIS, *DOWNWARD)
_LEAVING = (Operator.STEP, Operator.TOP, Operator.WITH_ID)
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


def steps_of(tables: Tables, path: int) -> Iterator[Step]:
    for number in range(path, len(tables.steps)):
        yield tables.steps[number]
        if tables.steps[number].is_last:
            return


def branches_of(tables: Tables, path: int) -> Iterator[int]:
    """Yield the path itself, and the other paths of its union."""
    while path != NONE:
        yield path
        path = tables.steps[path].alternative


def rules_of(tables: Tables, parent: int | None = None) -> Iterator[tuple[int, Edge]]:
    """Yield the number and the edge of each rule, or of each rule of one parent pattern."""
    for edge in tables.edges:
        if parent in (None, edge.parent):
            for number in range(edge.first_rule, edge.first_rule + edge.rule_count):
                yield number, edge


def obstacle_in_fields(tables: Tables) -> Obstacle | None:
    if any(field.kind != FieldKind.INSTANCES and field.pattern == DOCUMENT for field in tables.fields):
        return Obstacle("the record holds a value of the whole page")
    return None


def tags_of(tables: Tables, step: Step) -> list[int]:
    return [step.tag] if step.tag >= 0 else tables.numbers[step.first_tag : step.first_tag + step.tag_count]


def _names(tables: Tables, step: Step) -> list[bytes]:
    return [tables.strings[tables.tags[tag]] for tag in tags_of(tables, step)]


def written_tags(tables: Tables, step: Step) -> list[int]:
    """Return the tags that a step's elements may have, if each is worth seeking as a start tag in the page."""
    is_findable = all(len(name) > 1 and name not in _IMPLIED for name in _names(tables, step))
    return tags_of(tables, step) if is_findable else []


def _watch(tables: Tables, rule: Rule, *, is_single: bool) -> Watch | None:
    if rule.extraction != Extraction.SUBELEM or rule.condition_count or tables.steps[rule.path].alternative != NONE:
        return None
    steps = [*steps_of(tables, rule.path)]
    if steps[0].tag == THE_SOURCE:
        return None
    findable = [step for step in steps if written_tags(tables, step)]
    tags = written_tags(tables, findable[-1]) if findable else []
    watch = Watch(tables.add_numbers(tags), len(tags))
    keys = own_keys(tables, findable[-1].test) if findable and findable[-1].test != NONE else ()
    if len(keys) == 1:
        (key,) = keys
        word = key.word if key.word.isascii() else b""
        watch = watch._replace(attribute=tables.string(key.attribute), word=tables.string(word))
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


def obstacle_to_locality(tables: Tables) -> Obstacle | None:
    """Return what, if anything, lets a rule see more than the subtree of its parent and the tags before it."""
    own_rules = {tables.rules[number].path for number, _ in rules_of(tables, DOCUMENT)}
    if tables.dropped:
        return Obstacle("@drop looks at the whole page")
    if any(rule.extraction in (Extraction.SUBHTML, Extraction.SUBITEM) for rule in tables.rules):
        return Obstacle("subitem and subhtml need the whole page")
    if not all(_looks_back_only(tables, test) for test in tables.tests):
        return Obstacle("a selector tests a text, or what comes later in the page")
    stays_inside = all(
        step.axis in _INWARD or (step.axis == Axis.ROOT_AXIS and index in own_rules)
        for index, step in enumerate(tables.steps)
    )
    if not stays_inside or any(each.operator in _LEAVING for each in tables.expressions):
        return Obstacle("a selector can leave its parent")
    if any(goal.pattern != NONE for goal in tables.goals):
        return Obstacle("a condition refers to another pattern")
    return obstacle_in_fields(tables)


def plan_watches(tables: Tables, singles: Container[int]) -> list[Watch] | Obstacle:
    """`singles` are the patterns of one rule whose first instance alone is used."""
    if obstacle := obstacle_to_locality(tables):
        return obstacle
    watches = []
    for number, edge in rules_of(tables, DOCUMENT):
        if not (watch := _watch(tables, tables.rules[number], is_single=edge.pattern in singles)):
            return Obstacle("a rule may match anywhere in the page", number)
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
