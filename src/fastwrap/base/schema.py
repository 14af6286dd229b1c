"""The shape of an extractor's records, and how they become rows: which keys a row has, and what each is called."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Literal, NamedTuple

from fastwrap.base.errors import FastwrapError

OWN_TEXT = "_text"


class Member(NamedTuple):
    """A key of one kind of object."""

    name: str
    type: str = "text"  # or a wrapper's type, object, map (of the two keys of `object`), or span: a start and an end
    many: bool = False
    object: str = ""  # the name of its members in `Schema.objects`
    role: Literal["instances", "text", "attribute"] = "instances"
    is_inherited: bool = False  # the rows below its object repeat it
    is_tallied: bool = True
    origin: Any = None  # what its extractor knows it by


TRUNCATED = Member("_truncated", "boolean", role="attribute")
PROVENANCE = (
    Member("_source", role="attribute"),
    Member("_url", role="attribute"),
    Member("_date", "datetime", role="attribute"),
    Member("_offset", "integer", role="attribute"),
    TRUNCATED,
)
PROVENANCE_NAMES = tuple(member.name for member in PROVENANCE)
PRICE = (Member("amount", "number", is_tallied=False), Member("currency", is_tallied=False))
PAGE_NUMBER = Member("_page", "integer")
WRAPPER = Member("_wrapper", role="attribute")
RECORD_LENGTH = Member("_length", "integer", role="attribute")


class Key(NamedTuple):
    """One place in the output. The cells of a tape refer to these by number."""

    member: Member  # under the name that it has there
    owner: str
    name_in_owner: str | None  # None if it is the instance itself, which is a row though it has no keys
    members: range = range(0)  # the keys of its objects


class Schema:
    """`levels` are the keys that lead from the record, an object called `root`, to the one that a row is.

    `keys` describes the record as far as its rows need it: an object above the rows has the keys that they inherit, and
    last the key that leads on. It starts with the record, the provenance and the page's number.
    """

    def __init__(self, objects: Mapping[str, Sequence[Member]], root: str, levels: Sequence[Member] = ()):
        self.objects, self.root, self.levels = objects, root, levels
        self.row_object = levels[-1].object if levels else root
        record = Member("document", "object", object=root)
        self.keys = [Key(member, "", member.name) for member in (record, *PROVENANCE, PAGE_NUMBER)]
        self.leading: tuple[Member, ...] = PROVENANCE  # what each row of a run starts with
        self.kept_keys = range(0)
        self._ranges: dict[str, range] = {}
        self._steps: list[int] = []
        self.column_keys: list[int] = []
        self._add_levels()
        self.columns = tuple(self.keys[number].member for number in self.column_keys)
        for number, key in enumerate(self.keys):  # it grows on the way
            if key.member.type in ("object", "map") and not key.members:
                self._give_members(number, self._range_of(key.member.object))
            elif key.member.type == "price" and not key.members:
                self._give_members(number, self._add([Key(member, "", member.name) for member in PRICE]))

    def with_kept(self, members: Sequence[Member]) -> "Schema":
        """With columns of the input after the provenance. All keys keep their numbers."""
        taken = {member.name for member in (*PROVENANCE, *self.columns)}
        if clash := next((member.name for member in members if member.name in taken), None):
            raise FastwrapError(f"cannot keep the column {clash}, since the rows have their own; rename one of them")
        wider = copy(self)
        wider.keys, wider.leading = self.keys.copy(), (*PROVENANCE, *members)
        wider.kept_keys = wider._add([Key(member, "", member.name) for member in members])
        return wider

    def _add(self, keys: Sequence[Key]) -> range:
        self.keys += keys
        return range(len(self.keys) - len(keys), len(self.keys))

    def _give_members(self, number: int, members: range) -> None:
        self.keys[number] = self.keys[number]._replace(members=members)

    def _range_of(self, name: str) -> range:
        if name not in self._ranges:
            self._ranges[name] = self._add([Key(member, name, member.name) for member in self.objects[name]])
        return self._ranges[name]

    def _add_levels(self) -> None:
        """An inherited key whose name is taken, or that is no pattern's, gets that of its object in front."""
        own = self.objects.get(self.row_object) or self.levels[-1:]
        taken, holder, owner = {member.name for member in own}, 0, self.root
        for step in self.levels:
            inherited = []
            for member in (each for each in self.objects[owner] if each.is_inherited and each.name != step.name):
                clashes = member.role != "instances" or member.name in taken
                name = f"{self.keys[holder].member.name}.{member.name}" if clashes else member.name
                taken.add(name)
                inherited.append(Key(member._replace(name=name), owner, member.name))
            members = self._add([*inherited, Key(step, owner, step.name)])
            self._give_members(holder, members)
            self.column_keys += members[:-1]
            holder, owner = members[-1], step.object
            self._steps.append(holder)
        if self.objects.get(self.row_object):
            members = self._range_of(self.row_object)
        else:
            members = self._add([Key(own[0]._replace(many=False, role="text"), self.row_object, None)])
        self._give_members(holder, members)
        self.column_keys += members
        self.row_key = holder

    @cached_property
    def tallied(self) -> dict[int, str]:
        """The report's name for each key: with its object's in front, if several objects have such a key."""
        numbers = dict.fromkeys([*self._steps, *self.column_keys, *range(len(self.keys))])
        keys = {number: key for number in numbers if (key := self.keys[number]).owner and key.member.is_tallied}
        owners = Counter(name for name, _ in {(key.member.name, key.owner) for key in keys.values()})
        return {
            number: key.member.name
            if key.owner == self.root or (owners[key.member.name] == 1 and key.member.name != OWN_TEXT)
            else f"{key.owner}.{key.member.name}"
            for number, key in keys.items()
        }
