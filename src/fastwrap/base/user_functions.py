"""A user's Python function that a run sends to its workers: a `post` for rows, or the function of a field."""

import functools
import io
import sys
from collections.abc import Callable
from typing import Any

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.schema import PROVENANCE_NAMES

Row = dict[str, Any]
Change = Callable[[Row], Row | None]


def after_post(post: Change, row: Row, source: str, url: str | None) -> Row | None:
    """Return what `post` makes of a row outside a run. It gets the keys that a run would add, and they are removed."""
    provenance = dict.fromkeys(PROVENANCE_NAMES) | {"_source": source, "_url": url, "_truncated": False}
    try:
        changed = post(provenance | row)
        if not isinstance(changed, dict | None):
            raise TypeError(f"it must return a dict or None, not {type(changed).__name__}")
    except Exception as error:
        raise PageError(f"post failed: {type(error).__name__}: {error}") from error
    return None if changed is None else {key: value for key, value in changed.items() if key not in provenance}


def _loaded(pickled: bytes, role: str) -> "UserFunction":
    import cloudpickle

    return UserFunction(cloudpickle.loads(pickled), role, pickled)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    cached: Callable[..., Any] = functools.lru_cache(**parameters)(function)
    return cached


def _is_script(module_name: str) -> bool:
    return module_name == "__main__" or module_name not in sys.modules


def _pickled(function: Callable[[Any], Any]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            """A function with `lru_cache` would go by its name, which a worker cannot find in a script."""
            if isinstance(value, functools._lru_cache_wrapper) and _is_script(value.__module__):
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump(function)
    return file.getvalue()


class UserFunction:
    """A function that reaches the workers by value, so a lambda or a function of the main script will do."""

    def __init__(self, function: Callable[[Any], Any], role: str = "post", pickled: bytes = b""):
        if not callable(function):
            raise TypeError(f"{role} must be a function, not {type(function).__name__}")
        self.function, self.role, self.pickled = function, role, pickled

    def for_workers(self) -> "UserFunction":
        """Pickle the function now, so that a failure comes before the run starts."""
        try:
            return UserFunction(self.function, self.role, self.pickled or _pickled(self.function))
        except Exception as error:
            raise FastwrapError(f"{self.role} cannot be sent to the workers: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (self.for_workers().pickled, self.role)

    def identity(self) -> str:
        """Return a digest that changes when the function, or anything that it uses, does."""
        import hashlib

        from fastwrap.base.fingerprint import fingerprint

        try:
            return fingerprint(self.function)
        except RecursionError:
            return hashlib.sha256(self.for_workers().pickled).hexdigest()
