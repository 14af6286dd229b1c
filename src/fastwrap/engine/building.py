"""Holds `fastwrap.build`, which compiles the fields of the builder."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeVar, overload

from fastwrap.base.errors import WrapperError
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.elog.builder.field import Field, Fields, definition_of
from fastwrap.elog.builder.translation import Concepts, Design, error_for, settings_for, translate
from fastwrap.engine.wrapper import Record, Wrapper, wrapper_of
from fastwrap.plan.compiled import CompiledText

Result = TypeVar("Result")


def _compiled(design: Design, limits: Limits) -> CompiledText:
    text, functions = translate(design)
    return CompiledText(text, "<wrapper>", limits, None, functions)


@overload
def build(
    fields: type[Result],
    *,
    next_page: Field | str | None = None,
    drop: str | None = None,
    locale: str | None = None,
    concepts: Concepts | None = None,
    match_host: str | Iterable[str] = (),
    match_url: str | None = None,
    match_selector: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Wrapper[Result]: ...
@overload
def build(
    fields: Fields,
    *,
    next_page: Field | str | None = None,
    drop: str | None = None,
    locale: str | None = None,
    concepts: Concepts | None = None,
    match_host: str | Iterable[str] = (),
    match_url: str | None = None,
    match_selector: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Wrapper[Record]: ...


def build(
    fields: Fields | type,
    *,
    next_page: Field | str | None = None,
    drop: str | None = None,
    locale: str | None = None,
    concepts: Concepts | None = None,
    match_host: str | Iterable[str] = (),
    match_url: str | None = None,
    match_selector: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Wrapper[Any]:
    """Make a wrapper from fields that are written in Python.

    Args:
        fields: A dict of fields by name, in which a string is short for `one(string)`. Or a dataclass, a `TypedDict` or
            a pydantic model whose attributes are `Annotated` with their fields; `extract` then returns that type.
        next_page: A field that gives the URL of the next page, for `Wrapper.crawl`, `stream` and `run`.
        drop: A selector for elements that are removed from each page first.
        locale: The locale of all types and concepts that name none, such as `"de"`.
        concepts: Concepts for `Field.where`, by name. Each is a list of words, or `regex(...)`.
        match_host: In a run, read only the pages of these hosts.
        match_url: In a run, read only the pages whose URL has a match of this regular expression.
        match_selector: In a run, read only the pages on which this selector finds something.
        limits: The limits for each page.

    Raises:
        WrapperError: A field has a mistake. The message and the attribute `field` name it.
        FastwrapError: An annotation does not fit its field.

    Examples:
        >>> from dataclasses import dataclass
        >>> from typing import Annotated
        >>> @dataclass
        ... class Lamp:
        ...     name: Annotated[str, one("h1")]
        ...     price: Annotated[float | None, one(".price").number("en")]
        >>> build(Lamp).extract("<h1>Arc</h1><b class=price>$12.50</b>")
        Lamp(name='Arc', price=12.5)
    """
    if isinstance(fields, Mapping):
        record_type, definitions = None, {name: definition_of(field, name) for name, field in fields.items()}
    else:
        from fastwrap.elog.builder.record_types import definitions_of, is_record_type

        if not is_record_type(fields):
            raise TypeError(
                'build takes a dict of fields, as in build({"title": one("h1")}), '
                "or a dataclass, a TypedDict or a pydantic model"
            )
        record_type, definitions = fields, definitions_of(fields)
    link = None if next_page is None else definition_of(next_page, "next_page")
    settings = settings_for(drop, locale, concepts or {}, match_host, match_url, match_selector)
    design = Design(definitions, link, tuple(settings))
    try:
        return wrapper_of(_compiled(design, limits), record_type)
    except WrapperError as error:
        raise error_for(design, error, partial(_compiled, limits=limits)) from None
