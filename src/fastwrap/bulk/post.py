"""A user's function on each row."""

import functools
import hashlib
import io
from collections.abc import Callable
from typing import Any

from fastwrap.base.errors import FastwrapError

Row = dict[str, Any]
Change = Callable[[Row], Row | None]


def _loaded(pickled: bytes) -> "Post":
    import cloudpickle

    return Post(cloudpickle.loads(pickled), pickled)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    cached: Callable[..., Any] = functools.lru_cache(**parameters)(function)
    return cached


def _pickled(function: Change) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            """A function with `lru_cache` would go by its name, which a worker cannot find in the main script."""
            if isinstance(value, functools._lru_cache_wrapper) and value.__module__ == "__main__":
                return _cached, (value.__wrapped__, value.cache_parameters())
            return super().reducer_override(value)

    Pickler(file := io.BytesIO()).dump(function)
    return file.getvalue()


class Post:
    """It reaches the workers by value, so a lambda or a function of the main script will do."""

    def __init__(self, function: Change, pickled: bytes = b""):
        if not callable(function):
            raise TypeError(f"post is a function that takes a row, not {type(function).__name__}")
        self.function, self.pickled = function, pickled

    def for_workers(self) -> "Post":
        try:
            return Post(self.function, _pickled(self.function))
        except Exception as error:
            raise FastwrapError(f"post cannot be sent to the workers: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (self.pickled,)

    def identity(self) -> str:
        from fastwrap.bulk.fingerprint import fingerprint

        try:
            return fingerprint(self.function)
        except RecursionError:
            return hashlib.sha256(self.pickled).hexdigest()
