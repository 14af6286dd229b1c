"""The shape of the records that a model describes."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.schema import Member, Schema
from fastwrap.model.description import Attribute, Entity, Model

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


def _member(attribute: Attribute) -> Member:
    return Member(attribute.name, attribute.type, attribute.is_list)


def _list_of(entity: Entity) -> Member:
    return Member(entity.name, "object", True, entity.name)


class Records:
    """The rows for a document's record: itself, or one for each instance of the entity `rows`."""

    def __init__(
        self,
        model: Model,
        rows: str | None,
        extras: Callable[[Entity], dict[str, tuple[Member, ...]]] = lambda _: {},
    ):
        """`extras` gives further members of an entity's object, and the objects that they need."""
        objects = {_DOCUMENT: tuple(map(_list_of, model.roots))}
        self._entities = model.entities()
        for entity in self._entities:
            for name in (entity.name, *(part for _, part in entity.parts)):
                objects[name] = (
                    *(_member(each) for each in entity.attributes if each.owner == name),
                    *(Member(part, "object", False, part) for owner, part in entity.parts if owner == name),
                )
            objects[entity.name] += tuple(map(_list_of, entity.children))
            objects |= {name: objects.get(name, ()) + members for name, members in extras(entity).items()}
        names = [entity.name for entity in self._entities]
        if rows is not None and rows not in names:
            raise FastwrapError(f"--rows takes an entity: {', '.join(names)}{did_you_mean(rows, names)}")
        self._levels = [entity.name for entity in self._entities if any(e.name == rows for e in entity.family())]
        self._columns = self._flat_columns(objects)
        columns = tuple(member._replace(name=name) for name, (_, member) in self._columns.items())
        self.schema = Schema(rows or "document", columns, objects, rows or _DOCUMENT)
        self._roots = model.roots
        self._tallied = {e.name: [(self._field(e, a), path_of(e, a)) for a in e.attributes] for e in self._entities}

    def _flat_columns(self, objects: dict[str, tuple[Member, ...]]) -> dict[str, tuple[int, Member]]:
        """A row has its own keys, and its ancestors' attributes; a name that is taken gets its entity's in front."""
        own = objects[self._levels[-1] if self._levels else _DOCUMENT]
        above = [
            (level, name, member)
            for level, name in enumerate(self._levels[:-1], 1)
            for member in objects[name]
            if not (member.name.startswith("_") and any(each.name == member.name for each in own))
            and not (member.many and member.type == "object")
        ]
        taken = [member.name for member in own] + [member.name for *_, member in above]
        columns = {
            member.name if taken.count(member.name) == 1 else f"{name}.{member.name}": (level, member)
            for level, name, member in above
        }
        return columns | {member.name: (len(self._levels), member) for member in own}

    def rows(self, record: Record) -> list[Record]:
        lines = [[record]]
        for name in self._levels:
            lines = [[*line, each] for line in lines for each in line[-1][name]]
        return [{name: line[level][member.name] for name, (level, member) in self._columns.items()} for line in lines]

    def _field(self, entity: Entity, attribute: Attribute) -> str:
        is_shared = sum(each.name == attribute.name for other in self._entities for each in other.attributes) > 1
        return f"{entity.name}.{attribute.name}" if is_shared or attribute.name == entity.name else attribute.name

    def empty_tally(self) -> dict[str, list[int]]:
        names = [name for entity, own in self._tallied.items() for name in (entity, *(field for field, _ in own))]
        return {name: [0, 0, 0, 0] for name in names}

    def count(self, record: Record, tally: dict[str, list[int]], entities: Sequence[Entity] | None = None) -> None:
        """Note, for each field, how many objects have it and how many of them have it filled."""
        for entity in self._roots if entities is None else entities:
            instances = record[entity.name]
            tally[entity.name][0] += 1
            tally[entity.name][1] += bool(instances)
            for field, path in self._tallied[entity.name]:
                counts = tally[field]
                counts[0] += len(instances)
                counts[1] += sum(reduce(getitem, path, each) not in (None, []) for each in instances)
            for instance in instances if entity.children else ():
                self.count(instance, tally, entity.children)


def path_of(entity: Entity, attribute: Attribute) -> list[str]:
    """The keys that lead from an instance to one of its attributes."""
    owners, path = {part: owner for owner, part in entity.parts}, [attribute.owner, attribute.name]
    while path[0] != entity.name:
        path.insert(0, owners[path[0]])
    return path[1:]
