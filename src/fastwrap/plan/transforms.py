"""Plans the expression of a `subvalue`."""

import math
import re
from collections.abc import Callable, Sequence

from fastwrap._core import Operator, as_page_text
from fastwrap.elog import program as elog
from fastwrap.elog.regex import read_regex, unusable, with_named_groups
from fastwrap.elog.source import Mistake
from fastwrap.plan.regexes import plan_regex
from fastwrap.plan.selectors import SelectorPlanner
from fastwrap.plan.tables import NONE, Tables, add

_PLAIN = {
    "lower": Operator.LOWER,
    "upper": Operator.UPPER,
    "unique": Operator.UNIQUE,
    "first": Operator.FIRST,
    "either": Operator.FALLBACK,
    "combine": Operator.COMBINE,
    "page_url": Operator.PAGE_URL,
    "nothing": Operator.FALLBACK,
    "text_without": Operator.TEXT_WITHOUT,
}
_WITH_TEXT = {"strip": Operator.STRIP, "join": Operator.JOIN}
_REFERENCE = re.compile(r"\\(?:([0-9]{1,2})|g<(\w+)>|([\\nrt]))")
_FACTOR = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}


def _escaped(text: str) -> str:
    return "".join(each if each.isalnum() else f"\\x{{{ord(each):x}}}" for each in text)


def _template(replacement: str, names: Sequence[str]) -> list[str | int]:
    """Texts and the numbers of groups, as re.sub reads it."""
    pieces: list[str | int] = []
    at = 0
    for found in _REFERENCE.finditer(replacement):
        group = found[1] or found[2]
        if group and not (int(group) <= len(names) if group.isdecimal() else group in names):
            raise Mistake(f"the replacement refers to {found[0]}, and there is no such group", replacement)
        number = group and (int(group) if group.isdecimal() else names.index(group) + 1)
        pieces += [replacement[at : found.start()], number if group else _ESCAPES[found[3]]]
        at = found.end()
    return [piece for piece in (*pieces, replacement[at:]) if piece != ""]


class TransformPlanner:
    """`way_to` gives the edges from the rule's parent down to a pattern."""

    def __init__(self, tables: Tables, reader: Callable[[elog.Type], int], way_to: Callable[[str], list[int]]):
        self._tables, self._reader, self._way_to = tables, reader, way_to
        self.rows: dict[elog.Expression, int] = {}  # inner ones first

    def _string(self, text: elog.Expression | str) -> int:
        assert isinstance(text, elog.Text | str)
        return self._tables.string((text if isinstance(text, str) else text.value).encode())

    def _regex(self, sought: elog.Expression, groups: Sequence[int] = ()) -> int:
        if isinstance(sought, elog.Text):
            written = sought.value
            text = _escaped(written)
            if "\xa0" in written:  # the page's text has a plain space for it
                text = text.replace(r"\x{a0}", r"[\x{a0} ]")
        else:
            assert isinstance(sought, elog.Regex)
            written, (text, _) = sought.text, with_named_groups(sought.text, {group: f"G{group}" for group in groups})
        if not any(token.kind in ("char", "class", "dot") for token in read_regex(text)):
            raise unusable(written, 0, "empty matches do not count; combine() adds text at an end")
        return plan_regex(self._tables, text, variables={f"G{group}": NONE for group in groups})

    def _replace(self, subject: int, sought: elog.Expression, replacement: elog.Expression) -> int:
        assert isinstance(replacement, elog.Text)
        is_regex = isinstance(sought, elog.Regex)
        names = with_named_groups(sought.text, {})[1] if isinstance(sought, elog.Regex) else []
        pieces = _template(replacement.value, names) if is_regex else [replacement.value]
        groups = sorted({piece for piece in pieces if isinstance(piece, int)} - {0})
        items = [self._string(piece) if isinstance(piece, str) else ~[0, *groups].index(piece) for piece in pieces]
        return self._tables.expression(Operator.REPLACE, subject, items=items, table_row=self._regex(sought, groups))

    def _map(self, subject: int, texts: Sequence[elog.Expression]) -> int:
        # A lexicon has no empty phrase, so every key gets a sign in front.
        entries: dict[str, int] = {}
        for key, value in zip(texts[::2], texts[1::2], strict=False):
            assert isinstance(key, elog.Text)
            entries |= dict.fromkeys([f"={key.value}", f"={as_page_text(key.value)}"], self._string(value))
        default = [self.plan(texts[-1])] if len(texts) % 2 else []
        return self._tables.expression(Operator.MAP, subject, *default, table_row=add(self._tables.lexicons, entries))

    def _measure(self, subject: int, texts: Sequence[elog.Expression]) -> int:
        written = [text.value for text in texts if isinstance(text, elog.Text)]
        factors = dict(zip(written[::2], written[1::2], strict=True))
        for unit, factor in factors.items():
            if not unit.strip() or not _FACTOR.fullmatch(factor) or not 0 < float(factor) < math.inf:
                raise Mistake('a unit is followed by its factor, a number above 0, as in "cm", "0.01"', factor)
        spellings = {unit.lower(): factor for unit, factor in factors.items()} | factors
        lexicon = add(self._tables.lexicons, {unit: self._string(factor) for unit, factor in spellings.items()})
        units = elog.Regex("(?i)" + "|".join(map(_escaped, sorted(factors, key=len, reverse=True))))
        return self._tables.expression(
            Operator.MEASURE,
            subject,
            items=[lexicon, self._reader(elog.Type("number"))],
            table_row=self._regex(units),
            number=float({*map(float, factors.values())} == {1}),  # a bare number is clear only then
        )

    def _call(self, function: str, arguments: Sequence[elog.Expression]) -> int:
        tables = self._tables
        if function in _PLAIN:
            return tables.expression(_PLAIN[function], *map(self.plan, arguments))
        subject, rest = self.plan(arguments[0]), arguments[1:]
        if function in _WITH_TEXT:
            return tables.expression(_WITH_TEXT[function], subject, name=self._string(rest[0]) if rest else NONE)
        if function == "split":
            return tables.expression(Operator.SPLIT, subject, table_row=self._regex(rest[0]))
        if function == "measure":
            return self._measure(subject, rest)
        return self._map(subject, rest) if function == "map" else self._replace(subject, *rest)

    def _row(self, expression: elog.Expression) -> int:
        tables = self._tables
        match expression:
            case elog.Text():
                return tables.expression(Operator.CONSTANT_TEXT, name=self._string(expression))
            case elog.Instances(pattern):
                return tables.expression(Operator.INSTANCES_BELOW, items=self._way_to(pattern))
            case elog.Selector():
                return SelectorPlanner(tables).plan_values(expression.branches())
            case elog.Call(function, arguments):
                return self._call(function, arguments)
            case elog.Typed(subject, kind):
                operator = Operator.ABSOLUTE if kind.kind == "url" else Operator.TYPED
                return tables.expression(operator, self.plan(subject), table_row=self._reader(kind))
        assert isinstance(expression, elog.Source)
        return tables.expression(Operator.CONTEXT)

    def plan(self, expression: elog.Expression) -> int:
        self.rows[expression] = row = self._row(expression)
        return row
