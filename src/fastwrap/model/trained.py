"""A trained model as a file: JSON that holds all its evidence, with the word lists and the weights."""

import hashlib
import json
import math
from typing import Any

from fastwrap._infer import LONGEST_MATCH, StepKind
from fastwrap.base.errors import FastwrapError, ModelError
from fastwrap.model.axioms import check_axiom
from fastwrap.model.description import (
    Attribute,
    Axiom,
    Bounds,
    Distribution,
    Entity,
    Evidence,
    Model,
    Subject,
    entities_of,
)
from fastwrap.model.token_patterns import Marks, Phrases, Step

FORMAT, VERSION = "fastwrap trained model", 1

_KINDS: dict[str, Any] = {
    kind.__name__.lower(): kind
    for kind in (Model, Entity, Subject, Attribute, Evidence, Axiom, Bounds, Distribution, Phrases, Marks, Step)
}
_STEPS = {  # how many parts each may have, and how many numbers it has
    "flag": (range(1), 1),
    "number": (range(1), 3),
    "sequence": (range(1, 5000), 0),
    "choice": (range(1, 5000), 0),
    "repeat": (range(1, 2), 2),
    "cut": (range(1), 1),
    "touch": (range(1), 0),
    "unless": (range(1, 2), 0),
}


def _plain(value: Any) -> Any:
    """A part of a model is an object that says what it `is`, without the members that have their default."""
    if isinstance(value, StepKind):
        return value.name.removesuffix("_STEP").lower()
    if hasattr(value, "_asdict"):
        members = {key: own for key, own in value._asdict().items() if own != value._field_defaults.get(key, ...)}
        return {"is": type(value).__name__.lower(), **{key: _plain(own) for key, own in members.items()}}
    if isinstance(value, tuple):
        return [*map(_plain, value)]
    if isinstance(value, dict):
        return {"is": "table", "entries": value}
    return {"is": "infinity"} if value == math.inf else value


def _step(kind: str, parts: tuple[Any, ...] = (), numbers: tuple[int, ...] = ()) -> Step:
    """The kernels trust what they are given."""
    sizes, count = _STEPS[kind]
    most = 2 * LONGEST_MATCH if kind == "repeat" else 2**31
    if len(parts) not in sizes or len(numbers) != count or not all(0 <= int(number) < most for number in numbers):
        raise ValueError(f"a {kind} step is wrong")
    return Step(StepKind[f"{kind.upper()}_STEP"], parts, numbers)


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restored, value))
    if not isinstance(value, dict):
        return value
    if (kind := value.pop("is")) in ("table", "infinity"):
        return dict(value["entries"]) if kind == "table" else math.inf
    return (_step if kind == "step" else _KINDS[kind])(**{key: _restored(own) for key, own in value.items()})


def _checksum(plain: Any) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def digest_of(model: Model) -> str:
    """A run's folder stores it. A key that is added later has its default, and so does not change it."""
    return _checksum(_plain(model))


def trained_text(model: Model) -> str:
    plain = _plain(model)
    stored = {"format": FORMAT, "version": VERSION, "sha256": _checksum(plain), "model": plain}
    whole = json.dumps(stored, ensure_ascii=False)
    return whole.replace('{"is": "evidence"', '\n{"is": "evidence"') + "\n"  # a line for each, to be compared


def parse_trained(text: str, file: str) -> Model:
    try:
        stored = json.loads(text)
        if stored.get("format") != FORMAT:
            raise ModelError(f"{file}: this is not a domain model; the model comes first, then the inputs", file)
        if stored["version"] != VERSION:
            raise ModelError(f"{file}: this model has version {stored['version']}, which needs a later fastwrap", file)
        if stored["sha256"] != _checksum(stored["model"]):
            raise ValueError("it has been changed")
        model: Model = _restored(stored["model"])
        for entity in entities_of(model):
            for axiom in entity.axioms:
                check_axiom(axiom.rule, [*entity.attributes])
        return model
    except ModelError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, FastwrapError) as error:
        raise ModelError(f"{file}: this is no whole trained model ({error}); train it again", file) from None
