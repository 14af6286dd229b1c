"""The shape of the records that a model describes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.schema import Member, Schema
from fastwrap.model.description import Attribute, Entity, Model, entities_of

Record = dict[str, Any]

_DOCUMENT = "_document"


def record_of(entity: Entity, values: Mapping[str, Sequence[Any]]) -> Record:
    """With each attribute's values, an object for each 1:1 part, and an empty list for each 1:N relationship."""
    objects: dict[str, Record] = {entity.name: {}} | {part: {} for _, part in entity.parts}
    for attribute in entity.attributes:
        own = list(values.get(attribute.name, ()))
        objects[attribute.owner][attribute.name] = own if attribute.is_list else own[0] if own else None
    for owner, part in entity.parts:
        objects[owner][part] = objects[part]
    return objects[entity.name] | {child.name: [] for child in entity.children}


def _list_of(entity: Entity) -> Member:
    return Member(entity.name, "object", True, entity.name)


def schema_of(model: Model, rows: str | None, extras: Callable[[Entity], dict[str, tuple[Member, ...]]]) -> Schema:
    """A row is a document's record, or an instance of the entity `rows` with its ancestors' attributes.

    `extras` gives further members of an entity's object, and the objects that they need.
    """
    objects = {_DOCUMENT: tuple(map(_list_of, model.roots))}
    entities = entities_of(model)
    for entity in entities:
        for name in (entity.name, *(part for _, part in entity.parts)):
            attributes = (attribute for attribute in entity.attributes if attribute.owner == name)
            parts = (part for owner, part in entity.parts if owner == name)
            objects[name] = (
                *(
                    Member(
                        attribute.name,
                        "text" if attribute.type == "url" else attribute.type,
                        attribute.is_list,
                        is_inherited=True,
                    )
                    for attribute in attributes
                ),
                *(Member(part, "object", False, part, is_inherited=True, is_tallied=False) for part in parts),
            )
        objects[entity.name] += tuple(map(_list_of, entity.children))
        for name, members in extras(entity).items():
            objects[name] = objects.get(name, ()) + tuple(member._replace(is_tallied=False) for member in members)
    names = [entity.name for entity in entities]
    if rows is not None and rows not in names:
        raise FastwrapError(f"--rows takes an entity: {', '.join(names)}{did_you_mean(rows, names)}")
    levels = [_list_of(entity) for entity in entities if any(each.name == rows for each in entity.family())]
    return Schema(objects, _DOCUMENT, levels)


def path_of(entity: Entity, attribute: Attribute) -> list[str]:
    """The keys that lead from an instance to one of its attributes."""
    owners, path = {part: owner for owner, part in entity.parts}, [attribute.owner, attribute.name]
    while path[0] != entity.name:
        path.insert(0, owners[path[0]])
    return path[1:]
