"""From a model's file to its description."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any

from fastwrap._core import looks_binary
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import ModelError, did_you_mean
from fastwrap.concepts.locales import find_locale
from fastwrap.elog.builder.field import items
from fastwrap.engine.ready import ready_file, ready_files
from fastwrap.model.axioms import check_axiom
from fastwrap.model.clock import CLOCK_TYPES
from fastwrap.model.description import (
    KINDS,
    MANY,
    STATED,
    Attribute,
    Axiom,
    Bounds,
    Distribution,
    Entity,
    Model,
    Subject,
)
from fastwrap.model.entries import Entry, parse_toml
from fastwrap.model.evidence import Concepts, checked_regex, needs_locale, read_evidence, read_needs, read_signs
from fastwrap.model.sources import check_field
from fastwrap.model.trained import parse_trained

COMBINATIONS = ("odds", "matched mean", "full mean")

_LONGEST_MODEL = 1 << 20
_LONGEST_TRAINED = 64 << 20  # bytes, with its word lists
_MOST_ATTRIBUTES = 100
_SUBJECT_TYPES = ("datetime", "local_datetime", "duration", "boolean", "url", "price")
_TYPES = ("text", "integer", "number", "date", *_SUBJECT_TYPES)
_SETTINGS = ("locale", "combine", "beam", "concepts")
_RESERVED = ("has_many", "has_one", "axioms", "per_page")  # no attribute has such a name
_SUBJECT_KEYS = ("signs", "needs", "variants", "cards", "joint")
_SIGN_KEYS = {"in", "regex", "markup", "page", "precision", "group"}
_ENTITY_KEYS = (*_RESERVED, "schema", *_SUBJECT_KEYS)
_ATTRIBUTE_KEYS = (
    "type",
    "count",
    "length",
    "range",
    "distribution",
    "units",
    "synonyms",
    "inside",
    "alone",
    "filled",
    "map",
    "only",
    "sum_of",
    "usual_count",
    "differs_from",
    *KINDS,
)


def _bounds(entry: Entry, *, are_counts: bool = True) -> Bounds:
    """1, "0..3", "1.." or [0, 3]."""
    number = r"[0-9]+" if are_counts else r"-?[0-9]+(?:\.[0-9]+)?"
    written = "..".join(str(each.value) for each in entry.items())
    if found := re.fullmatch(rf" *({number}) *(?:(\.\.) *({number})?[n*]? *)?", written):
        open_end = MANY if are_counts else math.inf
        bounds = Bounds(float(found[1]), float(found[3]) if found[3] else open_end if found[2] else float(found[1]))
        if bounds.least <= bounds.most and (bounds.most or not are_counts):
            return bounds
    raise entry.error('expected a number or a range, such as 1, "0..3" or "1..", with the smaller end first')


def _distribution(entry: Entry) -> Distribution:
    members = entry.table(Distribution._fields)
    if len(members) < 2 or members["deviation"].number() <= 0:
        raise entry.error("expected a mean and a deviation above 0, as in { mean = 75, deviation = 12 }")
    return Distribution(members["mean"].number(), members["deviation"].number())


def _units(entry: Entry) -> Mapping[str, float]:
    if isinstance(entry.value, dict):
        return {unit: factor.number() for unit, factor in entry.table().items() if unit.strip()}
    return dict.fromkeys(entry.strings(), 1)


def _map(entry: Entry) -> Mapping[str, str]:
    return {
        each.casefold(): value for value, spellings in entry.table().items() for each in (value, *spellings.strings())
    }


def _only(entry: Entry) -> str:
    with entry.blamed():
        return checked_regex(entry.string()).regex


def _checked_name(entry: Entry) -> str:
    if not re.fullmatch(r"[^\W_][\w -]*", name := entry.path[-1]):
        raise entry.error("a name starts with a letter, and has only letters, digits, spaces, _ and -")
    return name


def _with_sum(attribute: Attribute, entry: Entry, children: list[Entity]) -> Attribute:
    """Return the attribute with the field that its key `sum_of` names, if it has that key."""
    if (named := entry.table().get("sum_of")) is None:
        return attribute
    numbers = {
        f"{other.owner}.{other.name}": other.field
        for child in children
        for other in child.attributes
        if other.type == "number" and not child.children
    }
    if attribute.type != "number" or not numbers:
        raise named.error('this is for a number that adds up a number of an entity in has_many, such as "line.amount"')
    return attribute._replace(sum_of=numbers[named.string(numbers)])


class _ModelReader:
    def __init__(self, top: Entry):
        self._top, self._entities = top, top.table()
        settings = {key: self._entities.pop(key) for key in _SETTINGS if key in self._entities}
        self._locale = settings["locale"].string() if "locale" in settings else None
        if self._locale and not find_locale(self._locale):
            raise settings["locale"].error('there is no such locale; write one such as "de" or "en-GB"')
        self._combine = settings["combine"].string(COMBINATIONS) if "combine" in settings else "odds"
        self._beam = int(settings["beam"].number(1, 1000)) if "beam" in settings else Model(()).beam
        self._concepts = Concepts(settings["concepts"].table() if "concepts" in settings else {}, self._locale)
        self._related: dict[str, Entry] = {}  # each entity that belongs to another, and where that is said

    def _attribute(self, entry: Entry, owner: str, *, is_of_subject: bool) -> Attribute:
        if "overrules" in entry.value:
            raise entry.error('overrules goes inside evidence, as in words = { match = "sold out", overrules = true }')
        kind = entry.table(_ATTRIBUTE_KEYS).get("type")
        clock = kind.value if kind and kind.string((*_TYPES, *CLOCK_TYPES)) in CLOCK_TYPES else None
        if clock:
            entry = entry._replace(value=CLOCK_TYPES[clock] | entry.value | {"type": CLOCK_TYPES[clock]["type"]})
        members = entry.table()
        for key, member in members.items():
            if not is_of_subject and (
                key in (*STATED, "usual_count", "differs_from") or (key == "type" and member.value in _SUBJECT_TYPES)
            ):
                raise member.error(
                    f'this is for what a whole page is about; put a line such as schema = "Product" under [{owner}]'
                )
        readers: dict[str, Any] = {
            "type": lambda each: each.string(_TYPES),
            "count": _bounds,
            "length": _bounds,
            "range": lambda each: _bounds(each, are_counts=False),
            "distribution": _distribution,
            "units": _units,
            "synonyms": lambda each: {
                word.casefold(): same.value and same.string() for word, same in each.table().items()
            },
            "inside": Entry.string,
            "differs_from": Entry.string,
            "map": _map,
            "only": _only,
            "usual_count": lambda each: int(each.number(2, 100)),
            "filled": lambda each: each.number(0.01, 0.99),
            "alone": lambda each: each.number(0, 0.99),
        }
        settings = {key: readers[key](member) for key, member in members.items() if key in readers}
        for key in ("type", "range", "distribution", "units"):
            may_lack_locale = key == "type" and (is_of_subject or settings.get(key) in ("number", "integer"))
            if settings.get(key, "text") != "text" and not self._locale and not may_lack_locale:
                raise members[key].error(needs_locale("this"))
            if key != "type" and key in settings and settings.get("type") == "date":
                raise members[key].error('this is for numbers; an axiom such as sent >= "2020-01-01" bounds a date')
            if key != "type" and key in settings and settings.get("type") in _SUBJECT_TYPES:
                raise members[key].error(f"this is for numbers, and not for a {settings['type']}")
        settings = {"cardinality" if key == "count" else key: value for key, value in settings.items()}
        return Attribute(
            _checked_name(entry), owner, evidence=read_evidence(members, self._concepts), clock=clock, **settings
        )

    def _members(self, name: str) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """An entity's attributes, and its other keys."""
        entry = self._entities[name]
        if not isinstance(entry.value, dict):
            hint = "; it belongs under the line of an entity" if name in _ENTITY_KEYS else did_you_mean(name, _SETTINGS)
            raise entry.error(f"there is no such key{hint or '; an attribute starts with a line such as [book.title]'}")
        members = entry.table()
        attributes = {k: entry for k, entry in members.items() if isinstance(entry.value, dict) and k not in _RESERVED}
        if "schema" in members and "schema" not in attributes:  # one sign may be written without the brackets of a list
            for key in ("signs", "needs"):
                if key in attributes and attributes[key].value.keys() <= _SIGN_KEYS:
                    del attributes[key]
        for key in (key for key in members if key not in attributes and key not in _ENTITY_KEYS):
            advice = (
                f"; it belongs to an attribute, under a line such as [{name}.title]" if key in _ATTRIBUTE_KEYS else ""
            )
            if key == "locale":
                advice += "; it must come before the first [table]"
            advice = (
                advice or did_you_mean(key, _ENTITY_KEYS) or f"; an attribute is a table, under a line [{name}.{key}]"
            )
            raise members[key].error(f"an entity has no such key{advice}")
        if not attributes:
            raise entry.error(f"an entity needs an attribute, under a line such as [{_checked_name(entry)}.name]")
        return attributes, {key: entry for key, entry in members.items() if key not in attributes}

    def _relatives(self, keys: dict[str, Entry], key: str) -> list[Entity]:
        return [self._entity(entry.string()) for entry in keys[key].items()] if key in keys else []

    def _axioms(self, entry: Entry, attributes: list[Attribute]) -> list[Axiom]:
        axioms = []
        for each in entry.items():
            members = each.table(Axiom._fields) if isinstance(each.value, dict) else {"rule": each}
            rule = members.get("rule", each).string()
            with each.blamed():
                check_axiom(rule, attributes)
            axioms.append(Axiom(rule, members["probability"].number(0, 1) if "probability" in members else 1.0))
        return axioms

    def _subject(self, keys: dict[str, Entry], attribute_names: list[str]) -> Subject | None:
        if "schema" not in keys:
            for key in keys.keys() & _SUBJECT_KEYS:
                raise keys[key].error('this key needs the type of the entity, as in schema = "Product"')
            return None
        if len(self._entities) > 1 or keys.keys() - {"schema", *_SUBJECT_KEYS}:
            raise keys["schema"].error("such an entity is the model's only one, and has no axioms and no per_page")
        with keys["schema"].blamed():
            check_field(items(keys["schema"].string()))
        card_attributes = [entry.string(attribute_names) for entry in keys["cards"].items()] if "cards" in keys else []
        return Subject(
            keys["schema"].string(),
            signs=tuple(read_signs(keys["signs"])) if "signs" in keys else (),
            variants=keys["variants"].strings() if "variants" in keys else (),
            needs=read_needs(keys["needs"]) if "needs" in keys else (),
            card_attributes=tuple(card_attributes),
            is_joint=keys["joint"].boolean() if "joint" in keys else True,
        )

    def _entity(self, name: str) -> Entity:
        own, keys = self._members(name)
        _checked_name(self._entities[name])
        parts, children = self._relatives(keys, "has_one"), self._relatives(keys, "has_many")
        attributes = [self._attribute(entry, name, is_of_subject="schema" in keys) for entry in own.values()]
        attributes = [_with_sum(attribute, own[attribute.name], children) for attribute in attributes]
        attributes += [attribute for part in parts for attribute in part.attributes]
        names = [attribute.name for attribute in attributes] + [entity.name for entity in parts + children]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise self._entities[name].error(f"with its relationships, it would have two keys named {repeated}")
        for attribute in attributes[: len(own)]:
            if attribute.inside:
                own[attribute.name].table()["inside"].string(
                    [a.name for a in attributes if a is not attribute] or [" "]
                )
            if "card" in own[attribute.name].value and "cards" not in keys:
                raise own[attribute.name].error(f'card needs a line such as cards = "price" under [{name}]')
            if attribute.differs_from:
                earlier = [*own][: attributes.index(attribute)]  # so that no two attributes wait for each other
                if attribute.differs_from not in earlier:
                    raise own[attribute.name].table()["differs_from"].error("this must name an earlier attribute")
        return Entity(
            name,
            tuple(attributes),
            tuple(pair for part in parts for pair in ((name, part.name), *part.parts)),
            (*children, *(child for part in parts for child in part.children)),
            (
                *(self._axioms(keys["axioms"], attributes) if "axioms" in keys else ()),
                *(axiom for part in parts for axiom in part.axioms),
            ),
            int(min(_bounds(keys["per_page"]).most, MANY)) if "per_page" in keys else MANY,
            self._subject(keys, [*own]),
        )

    def _note_relationships(self) -> None:
        for name in self._entities:
            keys = self._members(name)[1]
            for entry in (entry for key in ("has_one", "has_many") if key in keys for entry in keys[key].items()):
                if (other := entry.string(self._entities)) in self._related:
                    raise entry.error(f"{other} already belongs to {self._related[other].path[0]}")
                self._related[other] = entry
                owner = name
                while owner != other and owner in self._related:
                    owner = self._related[owner].path[0]
                if owner == other:
                    raise entry.error(f"{other} would belong to itself")

    def model(self) -> Model:
        if not 0 < sum(len(self._members(name)[0]) for name in self._entities) <= _MOST_ATTRIBUTES:
            raise self._top.error(
                f"a model has 1 to {_MOST_ATTRIBUTES} attributes, each under a line like [book.title]"
            )
        self._note_relationships()
        roots = tuple(self._entity(name) for name in self._entities if name not in self._related)
        return Model(roots, self._locale, self._combine, self._beam)


def parse_model(text: str, file: str = "<model>") -> Model:
    """Parse a domain model from TOML text.

    Args:
        text: The text of the model.
        file: The file name to show in error messages. Word lists and databases that the model names are looked for in
            the folder of this file.

    Returns:
        The model, for use with `Inferrer` or `LayoutReader`.

    Raises:
        ModelError: The model has a mistake, or is too long.

    Examples:
        >>> model = fastwrap.parse_model("lamp.name.in = 'h1'")
        >>> fastwrap.Inferrer(model).extract("<h1>Arc lamp</h1>")["lamp"][0]["name"]
        'Arc lamp'
    """
    if len(text) > _LONGEST_MODEL:
        raise ModelError(f"{file}: a model has at most {_LONGEST_MODEL:,} characters; put long lists in files", file)
    return _ModelReader(parse_toml(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), file)).model()


def _text_in(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return text_of(stream.read(_LONGEST_TRAINED))
    except OSError as error:
        hint = f"; the built-in ones are {', '.join(ready_files('.toml'))}" if file.isalpha() else ""
        raise ModelError(f"{file}: cannot read the model: {error.strerror}{hint}", file) from None


def load_model(path: str | os.PathLike[str]) -> Model:
    """Load a domain model from a file, or a built-in model by its name.

    Args:
        path: A TOML file, a trained model that `Inferrer.save` wrote, or one of the names "product", "article" and
            "recipe".

    Returns:
        The model, for use with `Inferrer` or `LayoutReader`.

    Raises:
        ModelError: The file cannot be read, is not a domain model, or has a mistake.

    Examples:
        >>> fastwrap.load_model("examples/sites/lamp.toml").locale
        'en'
    """
    file = os.fspath(ready_file(os.fspath(path), ".trained.json"))
    text = _text_in(file)
    if text.lstrip("\ufeff \r\n").startswith("{"):
        return parse_trained(text.removeprefix("\ufeff"), file)
    if text.lstrip().startswith(("<", "WARC/", "%PDF")) or looks_binary(text[:_LONGEST_MODEL].encode()):
        raise ModelError(f"{file}: this is not a domain model; the model comes first, then the inputs", file)
    return parse_model(text, file)


def model_of(given: Model | str | os.PathLike[str]) -> Model:
    if isinstance(given, str) and "\n" in given:
        raise TypeError("expected a model or the path of one; fastwrap.parse_model reads a model's text")
    return given if isinstance(given, Model) else load_model(given)
