"""Reads a dataclass, a TypedDict or a pydantic model as the fields of a wrapper, and makes its objects from records."""

import dataclasses
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any, Literal, NamedTuple, NotRequired, get_origin, get_type_hints

from fastwrap._core import RecordMaker
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.elog import program as elog
from fastwrap.elog.builder.definition import Definition
from fastwrap.elog.builder.field import Field, definition_of, many, one
from fastwrap.elog.builder.python_types import ELOG_TYPES, Annotation, read_annotation


class _Attribute(NamedTuple):
    name: str
    annotation: Annotation
    has_default: bool


def _is_model(kind: Any) -> bool:
    return hasattr(kind, "model_fields") and hasattr(kind, "model_validate")


def _is_typed_dict(kind: Any) -> bool:
    return issubclass(kind, dict) and hasattr(kind, "__required_keys__")  # also one of typing_extensions


def is_record_type(kind: Any) -> bool:
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or _is_model(kind) or _is_typed_dict(kind))


def _declared_attributes(kind: Any) -> Iterator[_Attribute]:
    if _is_model(kind):
        for name, info in kind.model_fields.items():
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
        raise FastwrapError(f"the annotations of {kind.__name__} cannot be read: {error}") from None
    if _is_typed_dict(kind):
        for name, hint in hints.items():
            may_be_absent = name in kind.__optional_keys__ or get_origin(hint) is NotRequired
            yield _Attribute(name, read_annotation(hint), may_be_absent)
        return
    for field in dataclasses.fields(kind):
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
        elif not attribute.has_default:
            raise FastwrapError(
                f"{kind.__name__}.{attribute.name} does not say where its value is; "
                f'write it as Annotated[..., one("selector")], or give it a default'
            )


def _item_of(annotation: Annotation) -> Annotation:
    """Return the annotation of a list's items, or of a dict's values."""
    return read_annotation(annotation.arguments[-1] if annotation.arguments else Any)


def _with_type(definition: Definition, annotation: Annotation, name: str) -> Definition:
    """Give a field of single values the type that its annotation names, or check the type that it has."""
    wanted = ELOG_TYPES.get(annotation.kind)
    if wanted is None:
        return definition
    if definition.function and not definition.result_type and definition.type_name() != "local_datetime":
        return definition._replace(result_type=wanted[0])
    found = definition.result_type or definition.type_name() or "text"
    if found == "text" and wanted[0] != "text" and not definition.function:
        return definition._replace(type=elog.Type(wanted[0]))
    if found not in wanted and (found, annotation.kind) != ("record", dict):
        raise FastwrapError(f"{name} is declared as {annotation.kind.__name__}, but its field has the type {found}")
    return definition


def _fitted(definition: Definition, annotation: Annotation, name: str, around: tuple[type, ...]) -> Definition:
    """Return a field's definition with the type or the members that its annotation asks for."""
    if definition.is_map:
        if annotation.kind not in (dict, Any):
            raise FastwrapError(f"{name} is made by .pairs(), so declare it as a dict")
        value = _fitted(definition.members["value"], _item_of(annotation), f"a value of {name}", around)
        return definition._replace(members={**definition.members, "value": value})
    if not definition.is_one:
        if annotation.kind not in (list, Any):
            raise FastwrapError(f"{name} gives a list; declare it as a list, or use one(...) or .first()")
        annotation = _item_of(annotation)
    elif annotation.kind is list and not definition.function and definition.type_name() != "json":
        raise FastwrapError(f"{name} is declared as a list, but gives one value; use many(...)")
    if is_record_type(annotation.kind) and (definition.result_type or definition.type_name()) in ("", "url"):
        if annotation.kind is around[-1]:
            return Definition(definition.is_one, definition.open_stages(), is_recursive=True)
        if annotation.kind in around:
            raise FastwrapError(f"{name} leads back to {annotation.kind.__name__}; a class can hold only itself so")
        return Definition(definition.is_one, definition.open_stages(), members=definitions_of(annotation.kind, around))
    if is_record_type(annotation.kind) and definition.type_name() == "record":
        raise FastwrapError(f"{name} gets its fields from {annotation.kind.__name__}, so leave out .fields()")
    is_known = annotation.kind in (*ELOG_TYPES, Any, Literal) or _is_enum(annotation.kind)
    is_plain_dict = isinstance(annotation.kind, type) and _is_typed_dict(annotation.kind)
    if not (is_known or is_plain_dict or _is_model(around[-1])):
        raise FastwrapError(f"{name} is declared as {annotation.kind!r}, which no field can give")
    return _with_type(definition, annotation, name)


def _is_enum(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Enum)


def definitions_of(kind: type, around: tuple[type, ...] = ()) -> dict[str, Definition]:
    """Return the fields of a class. `around` are the classes whose records it is nested in."""
    return {
        attribute.name: _fitted(definition, attribute.annotation, f"{kind.__name__}.{attribute.name}", (*around, kind))
        for attribute, definition in _extracted_attributes(kind)
    }


def _enum_member(kind: type[Enum], name: str, value: object) -> Enum:
    try:
        return kind(value)
    except ValueError:
        raise PageError(f"{name} has the value {value!r}, which is no {kind.__name__}") from None


def _converted_items(convert: Callable[[Any], Any] | None, allows_none: bool, name: str, values: Any) -> Any:
    items = values.values() if isinstance(values, dict) else values
    if not allows_none and any(item is None for item in items):
        raise PageError(
            f"a value of {name} is missing or does not have its type; to allow that, add | None to the type"
        )
    if convert is None:
        return values
    converted = [None if item is None else convert(item) for item in items]
    return dict(zip(values, converted, strict=True)) if isinstance(values, dict) else converted


def _converter(
    definition: Definition, annotation: Annotation, name: str, makers: dict[type, RecordMaker]
) -> Callable[[Any], Any] | None:
    """Return the function that turns an extracted value into the declared one, or None if the value can stay."""
    if definition.is_map or not definition.is_one:
        item = _item_of(annotation)
        item_definition = definition.members["value"] if definition.is_map else definition._replace(is_one=True)
        convert = _converter(item_definition, item, name, makers)
        if convert is None and item.allows_none:
            return None
        return partial(_converted_items, convert, item.allows_none, name)
    if is_record_type(annotation.kind) and (definition.result_type or definition.type_name()) in ("", "url"):
        return maker_for(annotation.kind, makers).make
    return partial(_enum_member, annotation.kind, name) if _is_enum(annotation.kind) else None


def _validated(model: Any, /, **values: Any) -> Any:
    return model.model_validate(values, by_alias=False, by_name=True)


def maker_for(kind: type, makers: dict[type, RecordMaker]) -> RecordMaker:
    """Return what makes an object of a class from its record. `makers` holds those that are made so far."""
    if kind in makers:
        return makers[kind]
    attributes = list(_extracted_attributes(kind))
    takes_in_order = dataclasses.is_dataclass(kind) and [attribute.name for attribute, _ in attributes] == [
        field.name for field in dataclasses.fields(kind) if not field.kw_only
    ]
    maker = makers[kind] = RecordMaker(partial(_validated, kind) if _is_model(kind) else kind, takes_in_order)
    for attribute, definition in attributes:
        name = f"{kind.__name__}.{attribute.name}"
        convert = _converter(definition, attribute.annotation, name, makers)
        maker.add(attribute.name, name, convert, attribute.has_default, attribute.annotation.allows_none)
    return maker
