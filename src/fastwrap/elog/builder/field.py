"""`Field`, whose methods describe what to extract, and the functions that start a field."""

import operator
from collections.abc import Callable, Mapping
from string import Formatter
from types import EllipsisType
from typing import Any, Literal

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Merged, Stage, WrittenConditions
from fastwrap.elog.builder.constants import Scalar, constant_text
from fastwrap.elog.builder.definition import Definition, as_expression, computing
from fastwrap.elog.builder.selectors import Landmark, as_landmark, as_selector, regex
from fastwrap.elog.regex import with_named_groups

Fields = Mapping[str, "Field | str"]

_MILLION = 1_000_000  # a distance is held in millionths
_ITSELF_AND_ALL_INSIDE = (elog.Path(()), elog.Path(("*",)))


def _text(text: str, role: str) -> elog.Text:
    if not isinstance(text, str):
        raise TypeError(f"{role} is a str, not {type(text).__name__}")
    return elog.Text(text)


def _text_or_regex(sought: str | elog.Regex, role: str) -> elog.Expression:
    return sought if isinstance(sought, elog.Regex) else _text(sought, f"{role} is regex(...) or")


def _context(side: Literal["before", "after"], landmark: Landmark, characters: int | None) -> elog.Context:
    """Return the condition that a landmark stands on that side of the match."""
    if characters is None:
        farthest = elog.Distance(100 * _MILLION)
    else:
        farthest = elog.Distance(characters * _MILLION, in_characters=characters != 0)
    return elog.Context(side, "X", as_landmark(landmark), elog.Distance(0), farthest)


class Field:
    """A description of one value, or of a list of values, to extract.

    Start a field with `one` or `many`, and give it to `build`. Each method returns a new field, and works on what the
    calls before it have found. First select and filter, then clean the text, and give the type or the fields last.

    `a | b` uses `b` if `a` finds nothing, finds only an empty text, or finds a value that fails its type. For that last
    case, give each side its type.

    `a + b` is a list of the elements that either field finds, each once and in the order of the page. Clean the texts
    and give the type afterwards, as in `(a + b).lower()`. If the sides clean their own texts, the order may differ.

    Examples:
        >>> html = "<dl><dt>Weight<dd>1,200 g<dt>Colour<dd>Red</dl>"
        >>> build({"grams": one("dd").after("Weight").integer("en")}).extract(html)
        {'grams': 1200}
    """

    def __init__(self, definition: Definition):
        self._definition = definition

    def __repr__(self) -> str:
        return f"<Field: {'one' if self._definition.is_one else 'many'} {self._definition.type_name() or 'text'}>"

    def __or__(self, other: "Field | str") -> "Field":
        return Field(self._definition.or_else(definition_of(other, "after |")))

    def __ror__(self, other: str) -> "Field":
        return Field(definition_of(other, "before |").or_else(self._definition))

    def __add__(self, other: "Field") -> "Field":
        if not isinstance(other, Field):
            raise TypeError("+ takes two fields; to add a text to a value, use combine()")
        return Field(self._definition.merged_with(definition_of(other, "after +")))

    def _then(self, extraction: elog.Extraction | Merged) -> "Field":
        return Field(self._definition.then(Stage(extraction)))

    def _where(self, condition: elog.Condition | WrittenConditions) -> "Field":
        return Field(self._definition.where(condition))

    def _call(self, function: str, *arguments: elog.Expression) -> "Field":
        return Field(self._definition.transformed(lambda subject: elog.Call(function, (subject, *arguments))))

    def _ended(self, **ending: Any) -> "Field":
        return Field(Definition(self._definition.is_one, self._definition.open_stages())._replace(**ending))

    def _typed(self, kind: str, *options: str | None) -> "Field":
        if options and "%" in (options[0] or ""):
            raise FastwrapError(f"the first argument is a locale; give a format as format={options[0]!r}")
        return self._ended(type=elog.Type(kind, *(option or "" for option in options)))

    # Selecting

    def select(self, selector: str | elog.Selector) -> "Field":
        """Take the matches of a selector inside each match.

        Args:
            selector: A CSS selector or an XPath.
        """
        return self._then(elog.SubElem(as_selector(selector)))

    def attribute(self, name: str) -> "Field":
        """Take the value of an attribute of each element.

        Args:
            name: A written attribute such as `href`, or a computed one such as `innerhtml`, `maintext` or `markdown`.
        """
        return self._then(elog.SubAtt(name))

    def sections(self, heading: str | elog.Selector) -> "Field":
        """Take each heading inside a match, together with the siblings that follow it up to the next heading.

        Text before the first heading is in no section. Start from `many(...)`, since `one(...)` gives only the first
        section.

        Args:
            heading: A selector that tests one element, such as `h2`, `h2, h3` or `tr.group`. If each heading is
                wrapped in an element of its own, select that element, as in `div:has(> h2)`.

        Examples:
            >>> parts = many("article").sections("h2").fields(heading="h2", text=many("p"))
            >>> build({"part": parts}).extract("<article><h2>A</h2><p>1<p>2<h2>B</h2><p>3</article>")
            {'part': [{'heading': 'A', 'text': ['1', '2']}, {'heading': 'B', 'text': ['3']}]}
        """
        stages = (Stage(elog.SubSplit(path, as_selector(heading)), is_nested=True) for path in _ITSELF_AND_ALL_INSIDE)
        return self._then(Merged(tuple((stage,) for stage in stages)))

    def runs(self, first: str | elog.Selector, last: str | elog.Selector) -> "Field":
        """Take each shortest run of siblings inside a match that starts and ends with certain elements.

        Args:
            first: A selector that tests the first element of a run, such as `tr.title`.
            last: A selector that tests the last element of a run.

        Examples:
            >>> build({"entry": many("div").runs("b", "i")}).extract("<div><b>A</b> to <i>1</i> ad <b>B</b> <i>2</i>")
            {'entry': ['A to 1', 'B 2']}
        """
        stages = (Stage(elog.SubSq(path, as_selector(first), as_selector(last))) for path in _ITSELF_AND_ALL_INSIDE)
        return self._then(Merged(tuple((stage,) for stage in stages)))

    def cell(self, column: str | int) -> "Field":
        """Take a cell of each table row. `rowspan` and `colspan` are counted.

        Args:
            column: The text of the column's header, or the column's number from 1.

        Examples:
            >>> build({"price": many("tr").cell("Price")}).extract("<table><tr><th>Name<th>Price<tr><td>Arc<td>12")
            {'price': ['12']}
        """
        return self._then(elog.SubCell(column if isinstance(column, str) else operator.index(column)))

    def matching(self, pattern: str, **groups: "Field") -> "Field":
        r"""Take the matches of a regular expression in each text.

        If the expression has one group, that group is the value. Several named groups make a record.

        Args:
            pattern: A regular expression in RE2's syntax.
            **groups: What to do with the group of that name, as in `width=one().integer()`.

        Examples:
            >>> build({"id": one("p").matching(r"No\. (\d+)")}).extract("<p>Case No. 42")
            {'id': '42'}
        """
        text = regex(pattern).text
        whole, names = with_named_groups(text, {})
        named = {name: number for number, name in enumerate(names, 1) if name}
        if unknown := groups.keys() - named.keys():
            raise FastwrapError(f"{pattern} has no group named {unknown.pop()}")
        if len(names) < 2 and not groups:
            return self._then(elog.SubText(elog.Regex(with_named_groups(text, {1: "X"})[0])))
        if len(named) < 2 and not groups:
            advice = "name them for a record, or write (?:...) for all but the one that is the value"
            raise FastwrapError(f"{pattern} has {len(names)} groups; {advice}")
        members = {}
        for name, number in named.items():
            group = elog.SubText(elog.Regex(rf"\A(?:{with_named_groups(text, {number: 'X'})[0]})\z"))
            rest = definition_of(groups.get(name, one()), name)
            members[name] = rest._replace(stages=(Stage(group), *rest.stages))
        return self._then(elog.SubText(elog.Regex(whole)))._ended(members=members)

    def json(self, expression: str) -> "Field":
        """Read each text as JSON, and take what an expression selects.

        A list gives its items, and a null gives nothing. Strings and numbers become texts, and an object becomes JSON
        text that a further `json` can read. For a Python dict or list, use `json_value`.

        Args:
            expression: A JMESPath expression, such as `offers[0].price`.
        """
        return self._then(elog.SubJson(expression))

    def items(self, type: str | None = None) -> "Field":  # noqa: A002
        """Take the schema.org items inside each element, as JSON text.

        Args:
            type: The type of the items, such as `"Product"`. Subtypes count too. With `None`, every item is taken
                that is not inside another item.
        """
        if type is not None and not isinstance(type, str):
            raise TypeError(f'a type is a name such as "Product", not {type.__class__.__name__}')
        return self._then(elog.SubItem(type))

    def html(self) -> "Field":
        """Parse each text as HTML, so that selectors can look inside it."""
        return self._then(elog.SubHtml())

    def follow(self) -> "Field":
        """Take the page that each URL leads to. Such a wrapper runs with `Wrapper.crawl`, `stream` or `run`."""
        return self._then(elog.GetDocument())

    # Filtering

    def after(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep the matches that come after a landmark.

        Args:
            landmark: The words of a label, or `css(...)`, `xpath(...)` or `regex(...)`.
            within: How many characters may stand between the two. With 0 they are next to each other, and with `None`
                the distance does not matter.
        """
        return self._where(_context("before", landmark, within))

    def before(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep the matches that come before a landmark.

        Args:
            landmark: As for `after`.
            within: As for `after`.
        """
        return self._where(_context("after", landmark, within))

    def not_after(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep the matches that `after` would drop.

        Args:
            landmark: As for `after`.
            within: As for `after`.

        Examples:
            >>> text = many("p").not_after("Comments", within=None)
            >>> build({"text": text}).extract("<p>Story<h3>Comments</h3><p>First<p>Second")
            {'text': ['Story']}
        """
        return self._where(elog.Not(_context("before", landmark, within)))

    def not_before(self, landmark: Landmark, *, within: int | None = 0) -> "Field":
        """Keep the matches that `before` would drop.

        Args:
            landmark: As for `after`.
            within: As for `after`.
        """
        return self._where(elog.Not(_context("after", landmark, within)))

    def containing(self, landmark: Landmark) -> "Field":
        """Keep the matches that have a landmark inside them.

        Args:
            landmark: Whole words, or `css(...)`, `xpath(...)` or `regex(...)`.
        """
        return self._where(elog.Contains("X", as_landmark(landmark)))

    def without(self, landmark: Landmark) -> "Field":
        """Keep the matches that have no such landmark inside them.

        Args:
            landmark: Whole words, or `css(...)`, `xpath(...)` or `regex(...)`.
        """
        return self._where(elog.Not(elog.Contains("X", as_landmark(landmark))))

    def where(self, conditions: str) -> "Field":
        """Keep the matches that meet some Elog conditions, such as concepts and comparisons.

        Args:
            conditions: Conditions with commas between them. `X` is the match, and `S` is what it was found in.

        Examples:
            >>> cheap = many("li").where("isNumber(X, N), N < 100")
            >>> build({"cheap": cheap}, locale="en").extract("<li>1,200<li>95<li>sold")
            {'cheap': ['95']}
        """
        return self._where(WrittenConditions(_text(conditions, "a condition").value))

    def range(self, first: int, last: int) -> "Field":
        """Keep the matches at some positions. Positions count from 1, or from -1 at the end.

        Args:
            first: The position of the first match to keep.
            last: The position of the last match to keep. `range(2, -1)` drops only the first match.
        """
        return Field(self._definition.in_range(first, last))

    def first(self) -> "Field":
        """Give the first value, or `None`, in place of a list."""
        if self._definition.is_map:
            raise FastwrapError(".pairs() gives one dict already")
        return Field(self._definition._replace(is_one=True))

    def unique(self) -> "Field":
        """Keep each text only the first time that it occurs."""
        found = as_expression(self._definition.open_stages())
        return Field(Definition(self._definition.is_one, computing(elog.Call("unique", (found,)))))

    # Cleaning

    def drop(self, selector: str | elog.Selector) -> "Field":
        """Take the text of each element without some of the elements inside it. Other fields still see those.

        Hidden elements are left out too. Only text remains, so name all the elements in one selector, as in `"b, i"`.

        Args:
            selector: A selector for the elements to leave out.

        Examples:
            >>> build({"reply": one("div").drop("blockquote")}).extract("<div><blockquote>Why?</blockquote>Because.")
            {'reply': 'Because.'}
        """
        return self._then(elog.SubValue(elog.Call("text_without", (as_selector(selector),))))

    def replace(self, old: str | elog.Regex, new: str) -> "Field":
        r"""Replace every occurrence of something in each text.

        Args:
            old: A text, or `regex(...)`.
            new: The replacement. After a regular expression, `\1` or `\g<name>` stands for a group.
        """
        return self._call("replace", _text_or_regex(old, "what is replaced"), _text(new, "a replacement"))

    def strip(self, characters: str | None = None) -> "Field":
        """Remove characters from both ends of each text.

        Args:
            characters: The characters to remove. The default is whitespace.
        """
        return self._call("strip") if characters is None else self._call("strip", _text(characters, "what is stripped"))

    def lower(self) -> "Field":
        """Turn each text into lower case."""
        return self._call("lower")

    def upper(self) -> "Field":
        """Turn each text into upper case."""
        return self._call("upper")

    def split(self, separator: str | elog.Regex | None = None) -> "Field":
        """Split each text into parts. The parts are trimmed, and empty parts are dropped.

        Args:
            separator: A text, or `regex(...)`. The default splits at whitespace.
        """
        separator = elog.Regex(r"\s+") if separator is None else separator
        return self._call("split", _text_or_regex(separator, "a separator"))

    def join(self, separator: str = " ") -> "Field":
        """Join all texts that are not empty into one text.

        Args:
            separator: The text to put between them.
        """
        found = as_expression(self._definition.open_stages())
        return Field(Definition(True, computing(elog.Call("join", (found, _text(separator, "a separator"))))))

    def map(self, table: Mapping[str, Scalar], default: "Scalar | EllipsisType | None" = ...) -> "Field":
        """Look each text up in a table.

        Args:
            table: The value for each text. All values have one type, which becomes the type of the field.
            default: The value for any other text. With `None`, such a text is dropped. If no default is given, the
                text stays as it is.

        Examples:
            >>> build({"in_stock": one("b").map({"In stock": True}, default=False)}).extract("<b>Sold out</b>")
            {'in_stock': False}
        """
        values = [value for value in (*table.values(), default) if value is not ... and value is not None]
        kinds = {constant_text(value)[1] for value in values}
        if "number" in kinds:
            kinds.discard("integer")
        if len(kinds) != 1 or None in table.values():
            raise FastwrapError("a map needs values that are all of one type, such as texts or numbers, and not None")
        arguments: list[elog.Expression] = []
        for key, value in table.items():
            arguments += [_text(key, "a key of a map"), constant_text(value)[0]]
        if default is not ...:
            arguments.append(elog.Call("nothing") if default is None else constant_text(default)[0])
        mapped = self._call("map", *arguments)
        return mapped._typed(kind) if (kind := kinds.pop()) else mapped

    def measure(self, factors: Mapping[str, float]) -> "Field":
        """Add up the numbers in each text, each multiplied by the factor of its unit. Give the result a numeric type.

        A text gives nothing if it has any other word.

        Args:
            factors: The factor for each unit.

        Examples:
            >>> build({"minutes": one("p").measure({"h": 60, "min": 1}).integer()}).extract("<p>1 h 30 min")
            {'minutes': 90}
        """
        return self._call("measure", *(elog.Text(str(part)) for unit in factors.items() for part in unit))

    def default(self, value: "Scalar | None") -> "Field":
        """Give a fixed value if nothing is found.

        Args:
            value: The value. It also replaces an empty text, unless that is one of a list. If it is neither a text nor
                `None`, give the field its type first.
        """
        if value is None:
            return self | constant(None)
        kind = self._definition.type_name().replace("url", "")
        if not kind and not isinstance(value, str):
            raise FastwrapError(f"the default {value!r} is no text; give the field its type first")
        if isinstance(value, str) and kind in ("number", "integer", "decimal", "fraction", "boolean", "price"):
            raise FastwrapError(f"the default {value!r} is a text, and the field has the type {kind}")
        if kind == "integer" and isinstance(value, float) and not value.is_integer():
            raise FastwrapError(f"the default {value!r} is no integer")
        text, own_kind = constant_text(value)
        if (kind, own_kind) == ("datetime", "local_datetime"):
            raise FastwrapError(f"the time {value} has no zone; give it one, as with tzinfo=datetime.UTC")
        return self | Field(Definition(self._definition.is_one, computing(text), elog.Type(kind) if kind else None))

    # Types

    def number(self, locale: str | None = None) -> "Field":
        """Read each text as a `float`. Text around the number is ignored, and an ambiguous number is `None`.

        Args:
            locale: The notation, such as `"de"` or `"en-IN"`. The default is the wrapper's locale, or else the page's.
        """
        return self._typed("number", locale)

    def integer(self, locale: str | None = None) -> "Field":
        """Read each text as an `int`. A number with a fraction is `None`.

        Args:
            locale: As for `number`.
        """
        return self._typed("integer", locale)

    def decimal(self, locale: str | None = None) -> "Field":
        """Read each text as an exact `Decimal`, for money.

        The result has at least two places, so `3` gives `Decimal('3.00')`.
        A number is `None` if it has more than 12 digits before the point, 6 after it, or 15 in all.

        Args:
            locale: As for `number`.

        Examples:
            >>> build({"price": one("b").decimal("de")}).extract("<b>1.249,90 €</b>")
            {'price': Decimal('1249.90')}
        """
        return self._typed("decimal", locale)

    def fraction(self, locale: str | None = None) -> "Field":
        """Read each text as a `float`, like `number`, but also read fractions such as `1/2`, `1 1/2` and `1½`.

        Args:
            locale: As for `number`.

        Examples:
            >>> build({"cups": many("li").fraction("en")}).extract("<li>1 1/2 cups<li>¾ cup<li>2 cups<li>2-3 cups")
            {'cups': [1.5, 0.75, 2.0, None]}
        """
        return self._typed("fraction", locale)

    def price(self, locale: str | None = None) -> "Field":
        """Read each text as a dict with a float `amount` and the ISO code of its `currency`.

        Args:
            locale: As for `number`. A locale with a country also says which currency `$` is.
        """
        return self._typed("price", locale)

    def date(self, locale: str | None = None, *, format: str | None = None) -> "Field":  # noqa: A002
        """Read each text as a `date`.

        Args:
            locale: As for `number`. It gives the month names and the order of day and month.
            format: A format as for `strptime`, such as `"%d.%m.%y"`.
        """
        return self._typed("date", locale, format)

    def datetime(
        self,
        locale: str | None = None,
        *,
        format: str | None = None,  # noqa: A002
        zone: str | None = None,
    ) -> "Field":
        """Read each text as a `datetime` in UTC. A time is `None` if its zone is not known.

        Args:
            locale: As for `date`.
            format: As for `date`.
            zone: The zone of the times that name none, such as `"Europe/Berlin"`.
        """
        return self._typed("datetime", locale, format, zone)

    def local_datetime(self, locale: str | None = None, *, format: str | None = None) -> "Field":  # noqa: A002
        """Read each text as a `datetime` with no zone: the time as the page writes it. A zone in the text is ignored.

        Args:
            locale: As for `date`.
            format: As for `date`.

        Examples:
            >>> build({"published": one("p").local_datetime()}).extract("<p>2026-03-01T09:30:00")
            {'published': datetime.datetime(2026, 3, 1, 9, 30)}
        """
        return self._typed("local_datetime", locale, format)

    def duration(self, locale: str | None = None, *, format: str | None = None) -> "Field":  # noqa: A002
        """Read each text as a `timedelta`. `PT1H30M`, `1:30:00` and `1 hr 30 mins` need no format.

        Args:
            locale: As for `number`. It gives the names of the units.
            format: A format with `%H`, `%M`, `%S` or `%f`. `0:19` needs one, since it may be hours or minutes.

        Examples:
            >>> build({"length": one("p").duration(format="%M:%S")}).extract("<p>0:19")
            {'length': datetime.timedelta(seconds=19)}
        """
        return self._typed("duration", locale, format)

    def boolean(self) -> "Field":
        """Read `true`, `yes`, `on`, `1` and their opposites as a `bool`. For other words, use `map`."""
        return self._typed("boolean")

    def url(self) -> "Field":
        """Make each link absolute, by the page's URL and its `<base>`."""
        return self._typed("url")

    def json_value(self, expression: str = "@") -> "Field":
        """Read each text as JSON, and give one object as a `dict` or one array as a `list`, with its nulls.

        Any other JSON value is `None`. Arrow, Parquet, CSV and XML hold the value as JSON text.

        Args:
            expression: A JMESPath expression that selects the object or the array. The default is the whole text.

        Examples:
            >>> build({"stock": one("script").json_value("stock")}).extract("<script>a = {stock: [4, null]}</script>")
            {'stock': [4, None]}
        """
        # `json` gives the items of a list, so a list around the value leaves it whole.
        return self.json(f"[{_text(expression, 'an expression').value}]")._typed("json")

    def apply(
        self, function: Callable[[Any], Any], *, returns: type | Literal["local_datetime"] | None = None
    ) -> "Field":
        """Pass each value through a Python function. This comes last, after any type.

        The function is not called for `None`, and may return `None`. If it raises an exception, the page is refused
        with a `PageError`. A `Decimal` result can have at most 6 places, and a `dict` or a `list` is stored as JSON.

        Args:
            function: A function from a value to its replacement. In `run` it is pickled and called in the workers.
            returns: The type of the result: `str`, `int`, `float`, `Decimal`, `bool`, `date`, `datetime`,
                `timedelta`, `dict` or `list`, or `"local_datetime"` for a `datetime` with no zone. The default is the
                function's return annotation, or else the type that the field had before.

        Examples:
            >>> stars = one("p").apply(lambda text: text.count("★"), returns=int)
            >>> build({"stars": stars}).extract("<p>★★★☆☆")
            {'stars': 3}
        """
        from fastwrap.elog.builder.python_types import type_of_result

        if not callable(function):
            raise TypeError(f"apply takes a function, not {type(function).__name__}")
        if self._definition.function or self._definition.type_name() in ("record", "price"):
            raise FastwrapError("apply takes a single value, once; for a record or a price, give run a post function")
        result_type = type_of_result(function, returns, self._definition.type_name())
        return Field(self._definition._replace(function=function, result_type=result_type))

    # Records

    def fields(self, fields: Fields | None = None, /, **more: "Field | str") -> "Field":
        """Make each match a record. The selectors of its fields look inside the match.

        Args:
            fields: The fields by name, for names that cannot be keywords.
            **more: The fields by name. A string is short for `one(string)`.

        Examples:
            >>> build({"lamp": many("li").fields(name="b", price="i")}).extract("<li><b>Arc</b> <i>12</i><li><b>Bell")
            {'lamp': [{'name': 'Arc', 'price': '12'}, {'name': 'Bell', 'price': None}]}
        """
        if not isinstance(fields, Mapping | None):
            raise TypeError("fields takes a dict or keywords; to use a class, annotate an attribute with it")
        given = {**(fields or {}), **more}
        return self._ended(members={name: definition_of(field, name) for name, field in given.items()})

    def pairs(self, key: "Field | str", value: "Field | str") -> "Field":
        """Give one dict, with an entry for each match.

        Args:
            key: The field for an entry's key. A match with no key is skipped.
            value: The field for an entry's value. With `one(...)`, the first match of a repeated key counts. With
                `many(...)`, each key has a list of the values of all its matches.

        Examples:
            >>> html = "<table><tr><th>Colour<td>Red<tr><th>Size<td>M<tr><th>Colour<td>Blue</table>"
            >>> build({"facts": many("tr").pairs("th", many("td"))}).extract(html)
            {'facts': {'Colour': ['Red', 'Blue'], 'Size': ['M']}}
        """
        members = {"key": definition_of(key, "key"), "value": definition_of(value, "value")}
        return self._ended(is_one=False, members=members, is_map=True)

    def recursive(self) -> "Field":
        """Make each match a record with the same fields as the record that this field is in, to any depth.

        Examples:
            >>> thread = many("body > div").fields(text="p", replies=many(":scope > div").recursive())
            >>> build({"comment": thread}).extract("<div><p>Hi<div><p>Hello</div></div>")
            {'comment': [{'text': 'Hi', 'replies': [{'text': 'Hello', 'replies': []}]}]}
        """
        return self._ended(is_recursive=True)


def definition_of(field: Field | str, name: str) -> Definition:
    if not isinstance(field, Field | str):
        raise TypeError(f"the field {name} must be one(...), many(...) or a selector, not {type(field).__name__}")
    return (one(field) if isinstance(field, str) else field)._definition


def _first_stages(selector: str | elog.Selector | None) -> tuple[Stage, ...]:
    return () if selector is None else (Stage(elog.SubElem(as_selector(selector))),)


def one(selector: str | elog.Selector | None = None) -> Field:
    """Start a field that gives its first value, or `None` if it finds nothing.

    Args:
        selector: A CSS selector or an XPath. A string that starts with `/`, `./`, `..`, `(`, `@`, an axis or a function
            is an XPath. With no selector, the field starts from the element of its record.
    """
    return Field(Definition(True, _first_stages(selector)))


def many(selector: str | elog.Selector | None = None) -> Field:
    """Start a field that gives a list of all its values.

    Args:
        selector: As for `one`.
    """
    return Field(Definition(False, _first_stages(selector)))


def items(type: str | None = None) -> Field:  # noqa: A002
    """Start a field with the schema.org items in JSON-LD, microdata and RDFa. This is short for `many().items(type)`.

    Args:
        type: As for `Field.items`.

    Examples:
        >>> html = '<script type="application/ld+json">{"@type": "Product", "sku": "A1"}</script>'
        >>> build({"sku": items("Product").json("sku").first()}).extract(html)
        {'sku': 'A1'}
    """
    return many().items(type)


def constant(value: "Scalar | None") -> Field:
    """Start a field that has the same value on every page.

    Args:
        value: A text, a number, a bool, a date, a time, a duration or `None`.
    """
    text, kind = (elog.Call("nothing"), "") if value is None else constant_text(value)
    return Field(Definition(True, computing(text), elog.Type(kind) if kind else None))


def page_url() -> Field:
    """Start a field with the URL of the page."""
    return Field(Definition(True, computing(elog.Call("page_url"))))


def combine(template: str, /, **parts: Field | str) -> Field:
    """Start a field that puts the texts of several fields together. The value is `None` if any part finds nothing.

    Args:
        template: A text with the names of the parts in braces.
        **parts: The fields by name. The first value of each is used.

    Examples:
        >>> build({"price": combine("{whole}.{cents}", whole="b", cents="i").number()}).extract("<b>12</b> <i>50</i>")
        {'price': 12.5}
    """
    pieces = []
    for literal, name, specification, conversion in Formatter().parse(template):
        if literal:
            pieces.append(elog.Text(literal))
        if name is not None and (name not in parts or specification or conversion):
            raise FastwrapError(f"each {{name}} in {template!r} must be just the name of a part, and {name!r} is not")
        if name is not None:
            pieces.append(as_expression(definition_of(parts[name], name).open_stages()))
    return Field(Definition(True, computing(elog.Call("combine", tuple(pieces or [elog.Text("")])))))
