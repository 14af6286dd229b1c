"""The columns of a run's rows, in a form that every sink can read."""

import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from fastwrap._core import ColumnKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.shape import Key, Layout, Shape

if TYPE_CHECKING:
    import pyarrow as pa

# For each column in preorder: its length, validity bitmap, offsets and values.
Buffers = list[tuple[int, bytes, bytes, bytes]]

_MOST_COLUMNS = 10_000
_FIXED_WIDTH = {
    "integer": ColumnKind.INTEGER_COLUMN,
    "number": ColumnKind.NUMBER_COLUMN,
    "date": ColumnKind.DATE_COLUMN,
}


class Member(NamedTuple):
    name: str
    type: str = "text"  # or integer, number, date, url, object, or span: a start and an end
    many: bool = False
    object: str = ""  # the name of its members in `Schema.objects`
    role: Literal["instances", "text", "attribute"] = "instances"


class Node(NamedTuple):
    """A column of Arrow's tree."""

    kind: ColumnKind
    name: str
    children: tuple["Node", ...] = ()

    def flattened(self) -> list[tuple[int, int]]:
        below = [column for child in self.children for column in child.flattened()]
        return [(self.kind, 1 + len(below)), *below]

    def arrow_type(self) -> "pa.DataType":
        import pyarrow as pa

        fields = [pa.field(child.name, child.arrow_type()) for child in self.children]
        if self.kind == ColumnKind.STRUCT_COLUMN:
            return pa.struct(fields)
        fixed = dict(zip(_FIXED_WIDTH.values(), (pa.int64(), pa.float64(), pa.date32()), strict=True))
        return pa.list_(fields[0]) if self.kind == ColumnKind.LIST_COLUMN else fixed.get(self.kind, pa.string())

    def for_pyarrow(self, value: Any) -> Any:
        """A Python value as pyarrow takes it for this column."""
        if value is None or not (self.children or self.kind == ColumnKind.JSON_COLUMN):
            return value
        if self.kind == ColumnKind.STRUCT_COLUMN:
            return {child.name: child.for_pyarrow(value[child.name]) for child in self.children}
        if self.kind == ColumnKind.LIST_COLUMN:
            return [*map(self.children[0].for_pyarrow, value)]
        return json.dumps(value, ensure_ascii=False, default=str)

    def arrow_array(self, buffers: Buffers) -> "pa.Array":
        """Takes its own buffers and its children's from the front of the list."""
        import pyarrow as pa

        length, validity, offsets, values = buffers.pop(0)
        children = [child.arrow_array(buffers) for child in self.children]
        own = {ColumnKind.STRUCT_COLUMN: [], ColumnKind.LIST_COLUMN: [offsets]}.get(self.kind, [offsets, values])
        own = [values] if self.kind in _FIXED_WIDTH.values() else own
        wrapped = [pa.py_buffer(buffer) for buffer in (validity, *own)]
        return pa.Array.from_buffers(self.arrow_type(), length, wrapped, children=children or None)


class Schema(NamedTuple):
    row_name: str
    columns: tuple[Member, ...]
    objects: dict[str, tuple[Member, ...]]
    row_object: str  # the object that a row is

    def tree(self) -> Node:
        """The row as a struct. An object inside one of its own kind becomes JSON text."""
        count = 0

        def node(member: Member, around: tuple[str, ...]) -> Node:
            nonlocal count
            count += 1
            if count > _MOST_COLUMNS:
                raise FastwrapError(f"the output would have over {_MOST_COLUMNS:,} columns; write JSON Lines")
            if member.object in around:
                return Node(ColumnKind.JSON_COLUMN, member.name)
            if member.many:
                return Node(
                    ColumnKind.LIST_COLUMN, member.name, (node(member._replace(name="element", many=False), around),)
                )
            if member.type == "span":
                return Node(ColumnKind.LIST_COLUMN, member.name, (Node(ColumnKind.INTEGER_COLUMN, "element"),))
            if member.type != "object":
                return Node(_FIXED_WIDTH.get(member.type, ColumnKind.STRING_COLUMN), member.name)
            inside = (*around, member.object)
            return Node(
                ColumnKind.STRUCT_COLUMN, member.name, tuple(node(m, inside) for m in self.objects[member.object])
            )

        return Node(ColumnKind.STRUCT_COLUMN, "", tuple(node(member, (self.row_object,)) for member in self.columns))


def schema_of(shape: Shape, layout: Layout) -> Schema:
    def member(key: Key) -> Member:
        if key.holds == "instances" and shape.keys[key.pattern]:
            return Member(str(key.name), "object", not key.one, str(key.pattern))
        kind = "text" if key.holds == "attribute" else str(shape.types.get(key.pattern, "text"))
        return Member(str(key.name), kind, not key.one, role=key.holds)

    objects = {str(name): tuple(map(member, keys)) for name, keys in shape.keys.items()}
    name, pattern = (layout.levels[-1].name, layout.levels[-1].pattern) if layout.levels else ("document", "document")
    return Schema(str(name), tuple(member(column.key) for column in layout.columns), objects, str(pattern))
