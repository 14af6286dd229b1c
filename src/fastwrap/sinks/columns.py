"""A schema as a tree of columns, which is how Arrow, Parquet and CSV see a row."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from fastwrap._core import ColumnKind
from fastwrap.base.errors import FastwrapError
from fastwrap.base.schema import PRICE, Member, Schema

if TYPE_CHECKING:
    import pyarrow as pa

# For each column in preorder: its length, validity bitmap, offsets and values.
Buffers = list[tuple[int, bytes, bytes, bytes]]

_MOST_COLUMNS = 10_000
_DEEPEST = 62  # objects and lists inside each other; Arrow's C interface refuses more
_FIXED_WIDTH = {
    "integer": ColumnKind.INTEGER_COLUMN,
    "number": ColumnKind.NUMBER_COLUMN,
    "date": ColumnKind.DATE_COLUMN,
    "datetime": ColumnKind.TIME_COLUMN,
    "duration": ColumnKind.DURATION_COLUMN,
    "boolean": ColumnKind.BOOLEAN_COLUMN,
    "decimal": ColumnKind.DECIMAL_COLUMN,
    "local_datetime": ColumnKind.LOCAL_TIME_COLUMN,
}


class Column(NamedTuple):
    kind: ColumnKind
    name: str
    children: tuple["Column", ...] = ()

    def flattened(self, list_depth: int = 0) -> list[tuple[int, int, int]]:
        inner_depth = list_depth + (self.kind in (ColumnKind.LIST_COLUMN, ColumnKind.MAP_COLUMN))
        below = [column for child in self.children for column in child.flattened(inner_depth)]
        return [(self.kind, 1 + len(below), list_depth), *below]

    def depth(self) -> int:
        """Return how many levels Arrow nests for it. A map is a list of structs."""
        own_levels = 2 if self.kind == ColumnKind.MAP_COLUMN else 1
        return max((own_levels + child.depth() for child in self.children), default=0)

    def dotted_names(self) -> Iterator[str]:
        for child in self.children:
            if child.kind == ColumnKind.STRUCT_COLUMN:
                yield from (f"{child.name}.{name}" for name in child.dotted_names())
            else:
                yield child.name

    @lru_cache(1024)  # noqa: B019 (a column is a small value, and equal ones share an entry)
    def arrow_type(self) -> "pa.DataType":
        import pyarrow as pa

        fields = [pa.field(child.name, child.arrow_type()) for child in self.children]
        if self.kind == ColumnKind.STRUCT_COLUMN:
            return pa.struct(fields)
        if self.kind == ColumnKind.LIST_COLUMN:
            return pa.list_(fields[0])
        if self.kind == ColumnKind.MAP_COLUMN:
            return pa.map_(fields[0].type, fields[1].type)
        return {
            ColumnKind.INTEGER_COLUMN: pa.int64(),
            ColumnKind.NUMBER_COLUMN: pa.float64(),
            ColumnKind.DECIMAL_COLUMN: pa.decimal128(18, 6),
            ColumnKind.DATE_COLUMN: pa.date32(),
            ColumnKind.TIME_COLUMN: pa.timestamp("us", "UTC"),
            ColumnKind.LOCAL_TIME_COLUMN: pa.timestamp("us"),
            ColumnKind.DURATION_COLUMN: pa.duration("us"),
            ColumnKind.BOOLEAN_COLUMN: pa.bool_(),
        }.get(self.kind, pa.string())

    def arrow_array(self, buffers: Iterator[tuple[int, bytes, bytes, bytes]]) -> "pa.Array":
        """Takes its own buffers, and then its children's."""
        import pyarrow as pa

        length, validity, offsets, values = next(buffers)
        children = [child.arrow_array(buffers) for child in self.children]
        if self.kind == ColumnKind.MAP_COLUMN:
            children = [pa.StructArray.from_arrays(children, fields=list(self.arrow_type().field(0).type))]
        own = [] if self.kind == ColumnKind.STRUCT_COLUMN else [offsets] if children else [offsets, values]
        own = [values] if self.kind in _FIXED_WIDTH.values() else own
        wrapped = [pa.py_buffer(buffer) for buffer in (validity, *own)]
        return pa.Array.from_buffers(self.arrow_type(), length, wrapped, children=children or None)

    def record_batch(self, buffers: Buffers) -> "pa.RecordBatch":
        import pyarrow as pa

        return pa.RecordBatch.from_struct_array(self.arrow_array(iter(buffers)))


def _too_deep() -> FastwrapError:
    return FastwrapError(f"the output would nest over {_DEEPEST} levels of objects and lists; write JSON Lines")


def row_column(schema: Schema, leading: Sequence[Member]) -> Column:
    """The row as a struct. An object inside one of its own kind becomes JSON text."""
    count = 0

    def column(member: Member, around: tuple[str, ...]) -> Column:
        nonlocal count
        count += 1
        if len(around) > _DEEPEST + 1:
            raise _too_deep()
        if count > _MOST_COLUMNS:
            raise FastwrapError(f"the output would have over {_MOST_COLUMNS:,} columns; write JSON Lines")
        if member.type == "object" and member.object in around:
            return Column(ColumnKind.JSON_COLUMN, member.name)
        if member.many:
            item = column(member._replace(name="element", many=False), around)
            return Column(ColumnKind.LIST_COLUMN, member.name, (item,))
        if member.type == "span":
            return Column(ColumnKind.LIST_COLUMN, member.name, (Column(ColumnKind.INTEGER_COLUMN, "element"),))
        if member.type == "price":
            return Column(ColumnKind.STRUCT_COLUMN, member.name, tuple(column(member, around) for member in PRICE))
        if member.type == "map":
            pair = zip(("key", "value"), schema.objects[member.object], strict=True)
            return Column(
                ColumnKind.MAP_COLUMN,
                member.name,
                tuple(column(member._replace(name=name), around) for name, member in pair),
            )
        if member.type != "object":
            return Column(_FIXED_WIDTH.get(member.type, ColumnKind.STRING_COLUMN), member.name)
        children = tuple(column(each, (*around, member.object)) for each in schema.objects[member.object])
        return Column(ColumnKind.STRUCT_COLUMN, member.name, children)

    children = tuple(column(member, (schema.row_object,)) for member in (*leading, *schema.columns))
    if any(child.depth() > _DEEPEST for child in children):
        raise _too_deep()
    return Column(ColumnKind.STRUCT_COLUMN, "", children)
