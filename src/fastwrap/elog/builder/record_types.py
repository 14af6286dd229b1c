"""Reads a dataclass, a TypedDict or a pydantic model as the fields of a wrapper, and makes its objects from records."""

import dataclasses
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Any, Literal, NamedTuple, NotRequired, get_args, get_origin, get_type_hints

from fastwrap._core import RecordMaker
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.elog import program as elog
from fastwrap.elog.builder.definition import Definition
from fastwrap.elog.builder.field import Field, definition_of, many, one
from fastwrap.elog.builder.python_types import ELOG_TYPES, Annotation, read_annotation

_DEFINE_AT_TOP = "define the classes and the fields that they name at the top level of a module"
_PRICE_KEYS = {"amount", "currency"}


class _Attribute(NamedTuple):
    name: str
    annotation: Annotation
    has_default: bool


def _is_model(kind: Any) -> bool:
    return hasattr(kind, "__pydantic_fields__")  # also a dataclass of pydantic


def _is_typed_dict(kind: Any) -> bool:
    return issubclass(kind, dict) and hasattr(kind, "__required_keys__")  # also one of typing_extensions


def is_record_type(kind: Any) -> bool:
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or _is_model(kind) or _is_typed_dict(kind))


def _has_field(annotation: Any) -> bool:
    return isinstance(annotation, Field) or any(map(_has_field, get_args(annotation)))


def _misplaced(kind: type, name: str) -> FastwrapError:
    return FastwrapError(
        f"{kind.__name__}.{name} does not say where its value is; "
        f'write its whole type as Annotated[..., one("selector")], as an argument of the constructor'
    )


def _declared_attributes(kind: Any) -> Iterator[_Attribute]:
    if _is_model(kind):
        for name, info in kind.__pydantic_fields__.items():
            annotation = read_annotation(info.annotation)
            metadata = (*annotation.metadata, *info.metadata)
            yield _Attribute(name, annotation._replace(metadata=metadata), not info.is_required())
        return
    try:
        try:
            hints = get_type_hints(kind, include_extras=True)
        except NameError:  # a class that is defined in a function may still name itself
            hints = get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)
    except NameError as error:
        raise FastwrapError(f"the annotations of {kind.__name__} cannot be read: {error}; {_DEFINE_AT_TOP}") from None
    if _is_typed_dict(kind):
        for name, hint in hints.items():
            may_be_absent = name in kind.__optional_keys__ or get_origin(hint) is NotRequired
            yield _Attribute(name, read_annotation(hint), may_be_absent)
        return
    if "__dataclass_fields__" not in vars(kind) and vars(kind).get("__annotations__"):
        raise FastwrapError(f"{kind.__name__} has attributes of its own, so it needs its own @dataclass")
    for field in dataclasses.fields(kind):
        if isinstance(field.default, Field) or (not field.init and _has_field(hints[field.name])):
            raise _misplaced(kind, field.name)
        if field.init:
            has_default = field.default is not dataclasses.MISSING or field.default_factory is not dataclasses.MISSING
            yield _Attribute(field.name, read_annotation(hints[field.name]), has_default)


def _given_field(attribute: _Attribute) -> Field | None:
    annotation = attribute.annotation
    for given in reversed(annotation.metadata):
        if isinstance(given, Field):
            return given
    for given in reversed(annotation.metadata):
        if isinstance(given, str | elog.Selector):
            return many(given) if annotation.kind is list else one(given)
    return one() if is_record_type(annotation.kind) and not attribute.has_default else None


def _extracted_attributes(kind: type) -> Iterator[tuple[_Attribute, Definition]]:
    """Yield the attributes that have a field. The others keep their defaults."""
    for attribute in _declared_attributes(kind):
        if field := _given_field(attribute):
            yield attribute, definition_of(field, attribute.name)
        elif not attribute.has_default or any(map(_has_field, attribute.annotation.arguments)):
            raise _misplaced(kind, attribute.name)


def _choices_of(annotation: Annotation) -> dict[Any, Any] | None:
    """Return the results of an Enum or a Literal, by the value that gives each."""
    if isinstance(annotation.kind, type) and issubclass(annotation.kind, Enum):
        return {member.value: member for member in annotation.kind}
    return {value: value for value in annotation.arguments} if annotation.kind is Literal else None


def _is_price_class(definition: Definition, annotation: Annotation) -> bool:
    """Return whether a field of `.price()` is declared as a class with an `amount` and a `currency`."""
    if definition.type_name() != "price" or not is_record_type(annotation.kind):
        return False
    return {attribute.name for attribute in _declared_attributes(annotation.kind)} == _PRICE_KEYS


def _has_own_fields(definition: Definition, annotation: Annotation) -> bool:
    """Return whether the matches of a field are records, whose fields come from the annotated class."""
    return is_record_type(annotation.kind) and (definition.result_type or definition.type_name()) in ("", "url")


def _item_of(annotation: Annotation) -> Annotation:
    """Return the annotation of a list's items, or of a dict's values."""
    return read_annotation(annotation.arguments[-1] if annotation.arguments else Any)


def _with_type(definition: Definition, annotation: Annotation, name: str) -> Definition:
    """Give a field of single values the type that its annotation names, or check the type that it has."""
    if choices := _choices_of(annotation):
        annotation = Annotation(type(next(iter(choices))))
    wanted = ELOG_TYPES.get(annotation.kind)
    if wanted is None:
        return definition
    if definition.function and not definition.result_type and definition.type_name() != "local_datetime":
        return definition._replace(result_type=wanted[0])
    found = definition.result_type or definition.type_name() or "text"
    if found == "text" and wanted[0] != "text" and not definition.function:
        return definition.with_type(elog.Type(wanted[0]))
    if found not in wanted and (found, annotation.kind) != ("record", dict):
        raise FastwrapError(f"{name} is declared as {annotation.kind.__name__}, but its field has the type {found}")
    return definition


def _fitted(definition: Definition, annotation: Annotation, name: str, around: tuple[type, ...]) -> Definition:
    """Return a field's definition with the type or the members that its annotation asks for."""
    if definition.is_map:
        if annotation.kind not in (dict, Any) or annotation.arguments[:1] not in ((), (str,), (Any,)):
            raise FastwrapError(f"{name} is made by .pairs(), so declare it as a dict with keys of str")
        value = _fitted(definition.members["value"], _item_of(annotation), f"a value of {name}", around)
        return definition._replace(members={**definition.members, "value": value})
    if not definition.is_one:
        if annotation.kind not in (list, Any):
            raise FastwrapError(f"{name} gives a list; declare it as a list, or use one(...) or .first()")
        annotation = _item_of(annotation)
    elif annotation.kind is list and not definition.function and definition.type_name() != "json":
        raise FastwrapError(f"{name} is declared as a list, but gives one value; use many(...)")
    if _has_own_fields(definition, annotation):
        if annotation.kind is around[-1]:
            return Definition(definition.is_one, definition.open_stages(), is_recursive=True)
        if annotation.kind in around:
            raise FastwrapError(
                f"{name} leads back to {annotation.kind.__name__}; only a class itself can be recursive"
            )
        return Definition(definition.is_one, definition.open_stages(), members=definitions_of(annotation.kind, around))
    if is_record_type(annotation.kind) and definition.type_name() == "record":
        raise FastwrapError(
            f"{name} gets its fields from {annotation.kind.__name__}, so leave out .fields() and .recursive()"
        )
    is_known = (
        annotation.kind in (*ELOG_TYPES, Any) or _choices_of(annotation) or _is_price_class(definition, annotation)
    )
    is_plain_dict = isinstance(annotation.kind, type) and _is_typed_dict(annotation.kind)
    if not (is_known or is_plain_dict or _is_model(around[-1])):
        raise FastwrapError(f"{name} is declared as {annotation.kind!r}, which no field can give")
    return _with_type(definition, annotation, name)


def definitions_of(kind: type, around: tuple[type, ...] = ()) -> dict[str, Definition]:
    """Return the fields of a class. `around` are the classes whose records it is nested in."""
    return {
        attribute.name: _fitted(definition, attribute.annotation, f"{kind.__name__}.{attribute.name}", (*around, kind))
        for attribute, definition in _extracted_attributes(kind)
    }


def _chosen(choices: dict[Any, Any], name: str, is_optional: bool, value: object) -> Any:
    if value not in choices and not is_optional:
        raise PageError(f"{name} is {value!r}, which is none of {', '.join(map(repr, choices))}")
    return choices.get(value)


def _checked_json(kind: type, value: object) -> object:
    return value if isinstance(value, kind) else None


def _with_exact_amount(make: Callable[[Any], Any], price: dict[str, Any]) -> Any:
    return make(price | {"amount": Decimal(f"{price['amount']:.15g}")})


def _missing(name: str, definition: Definition, annotation: Annotation) -> str:
    """Return the message for a value that is required and was not found."""
    if annotation.kind is datetime and definition.type_name() in ("", "datetime"):
        return f"{name} is missing, or is no time with a zone; for a time with none, use .local_datetime() or zone="
    return f"{name} is missing, or does not have its type; if that is to be expected, add | None or a default"


def _converted_items(convert: Callable[[Any], Any] | None, name: str, missing: str | None, values: Any) -> Any:
    """Convert the items of a list, or the values of a dict, in place. `missing` is None if an item may be None."""
    for place in values if isinstance(values, dict) else range(len(values)):
        try:
            if convert and values[place] is not None:
                values[place] = convert(values[place])
            if missing and values[place] is None:
                raise PageError(missing)
        except PageError as error:
            raise PageError(f"{name}[{place!r}]: {error}") from None
    return values


def _converter(
    definition: Definition, annotation: Annotation, name: str, is_optional: bool, makers: dict[type, RecordMaker]
) -> Callable[[Any], Any] | None:
    """Return the function that turns an extracted value into the declared one, or None if the value can stay."""
    if definition.is_map or not definition.is_one:
        item = _item_of(annotation)
        item_definition = definition.members["value"] if definition.is_map else definition._replace(is_one=True)
        convert = _converter(item_definition, item, "the value", item.allows_none, makers)
        missing = None if item.allows_none else _missing("the value", item_definition, item)
        return partial(_converted_items, convert, name, missing) if convert or missing else None
    if _has_own_fields(definition, annotation):
        return maker_for(annotation.kind, makers).make
    if _is_price_class(definition, annotation):
        return _price_converter(annotation.kind)
    if choices := _choices_of(annotation):
        return partial(_chosen, choices, name, is_optional)
    is_json = definition.type_name() == "json" and not definition.function and annotation.kind in (dict, list)
    return partial(_checked_json, annotation.kind) if is_json else None


def _validated(model: Any, /, **values: Any) -> Any:
    validate = getattr(model, "model_validate", None) or model.__pydantic_validator__.validate_python
    return validate(values, by_alias=False, by_name=True)


def _new_maker(kind: type, names: list[str]) -> RecordMaker:
    if _is_model(kind):
        return RecordMaker(partial(_validated, kind), False)
    positional = (
        [field.name for field in dataclasses.fields(kind) if not field.kw_only]
        if dataclasses.is_dataclass(kind)
        else []
    )
    return RecordMaker(kind, positional == names)


def _price_converter(kind: type) -> Callable[[Any], Any]:
    attributes = {attribute.name: attribute for attribute in _declared_attributes(kind)}
    maker = _new_maker(kind, list(attributes))
    for key, (_, annotation, has_default) in attributes.items():
        missing = f"{kind.__name__}.{key} is not known; name a locale with a country, or add | None or a default"
        maker.add(key, None, has_default, None if annotation.allows_none else missing)
    return partial(_with_exact_amount, maker.make) if attributes["amount"].annotation.kind is Decimal else maker.make


def maker_for(kind: type, makers: dict[type, RecordMaker]) -> RecordMaker:
    """Return what makes an object of a class from its record. `makers` holds those that are made so far."""
    if kind in makers:
        return makers[kind]
    attributes = list(_extracted_attributes(kind))
    maker = makers[kind] = _new_maker(kind, [attribute.name for attribute, _ in attributes])
    for (key, annotation, has_default), definition in attributes:
        name = f"{kind.__name__}.{key}"
        convert = _converter(definition, annotation, name, has_default or annotation.allows_none, makers)
        maker.add(key, convert, has_default, None if annotation.allows_none else _missing(name, definition, annotation))
    return maker
