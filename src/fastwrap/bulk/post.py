"""A user's function on each row."""

import hashlib
from collections.abc import Callable
from typing import Any

from fastwrap.base.errors import FastwrapError

Row = dict[str, Any]
Change = Callable[[Row], Row | None]


def _loaded(pickled: bytes) -> "Post":
    import cloudpickle

    return Post(cloudpickle.loads(pickled), pickled)


class Post:
    """It reaches the workers by value, so a lambda or a function of the main script will do."""

    def __init__(self, function: Change, pickled: bytes = b""):
        if not callable(function):
            raise TypeError(f"post is a function that takes a row, not {type(function).__name__}")
        self.function, self.pickled = function, pickled

    def for_workers(self) -> "Post":
        import cloudpickle

        try:
            return Post(self.function, cloudpickle.dumps(self.function))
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
