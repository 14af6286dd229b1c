"""The columns of a run's rows, in a form that every sink can read."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from fastwrap._core import ColumnKind
from fastwrap.elog.shape import Key, Layout, Shape
from fastwrap.errors import FastwrapError

if TYPE_CHECKING:
    import pyarrow as pa

# For each column in preorder: its length, validity bitmap, offsets and values.
Buffers = list[tuple[int, bytes, bytes, bytes]]

_MOST_COLUMNS = 10_000


class Member(NamedTuple):
    name: str
    type: Literal["text", "object"] = "text"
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
        return pa.list_(fields[0]) if self.kind == ColumnKind.LIST_COLUMN else pa.string()

    def arrow_array(self, buffers: Buffers) -> "pa.Array":
        """Takes its own buffers and its children's from the front of the list."""
        import pyarrow as pa

        length, validity, offsets, values = buffers.pop(0)
        children = [child.arrow_array(buffers) for child in self.children]
        own = {ColumnKind.STRUCT_COLUMN: [], ColumnKind.LIST_COLUMN: [offsets]}.get(self.kind, [offsets, values])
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
            if member.type != "object":
                return Node(ColumnKind.STRING_COLUMN, member.name)
            inside = (*around, member.object)
            return Node(
                ColumnKind.STRUCT_COLUMN, member.name, tuple(node(m, inside) for m in self.objects[member.object])
            )

        return Node(ColumnKind.STRUCT_COLUMN, "", tuple(node(member, (self.row_object,)) for member in self.columns))


def schema_of(shape: Shape, layout: Layout) -> Schema:
    def member(key: Key) -> Member:
        if key.holds == "instances" and shape.keys[key.pattern]:
            return Member(str(key.name), "object", not key.one, str(key.pattern))
        return Member(str(key.name), "text", not key.one, role=key.holds)

    objects = {str(name): tuple(map(member, keys)) for name, keys in shape.keys.items()}
    name, pattern = (layout.levels[-1].name, layout.levels[-1].pattern) if layout.levels else ("document", "document")
    return Schema(str(name), tuple(member(column.key) for column in layout.columns), objects, str(pattern))
