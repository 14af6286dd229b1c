"""Plans which items a `subitem` takes."""

import re

from fastwrap._core import ANY_TYPED_ITEM, OUTERMOST_ITEMS
from fastwrap.base.errors import did_you_mean
from fastwrap.concepts.item_types import direct_subtypes, with_subtypes
from fastwrap.elog.source import Mistake
from fastwrap.plan.tables import Tables, add

_VOCABULARY = re.compile(r"(?i)(?:https?://)?(?:www\.)?(?:schema|data-vocabulary)\.org/|schema:")


def plan_item_types(tables: Tables, written: str | None) -> int:
    """A lexicon of their types in lower case, or a constant."""
    if written is None:
        return OUTERMOST_ITEMS
    name = written[found.end() :] if (found := _VOCABULARY.match(written)) else written
    if not re.fullmatch(r"[^\s|,]+", name):
        raise Mistake('expected one type, such as "Product"', written)
    known = next((subtype for subtype in direct_subtypes() if subtype.lower() == name.lower()), None)
    if not known and written.isalnum() and (hint := did_you_mean(name, direct_subtypes())):
        raise Mistake(
            f'schema.org has no type {name}{hint} If pages use it all the same, write "schema:{name}"', written
        )
    if known == "Thing":
        return ANY_TYPED_ITEM
    return add(tables.lexicons, {subtype.encode().lower().decode(): 0 for subtype in with_subtypes(known or name)})
