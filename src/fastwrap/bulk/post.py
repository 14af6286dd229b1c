"""A user's function on each row."""

import hashlib
import inspect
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
        self.function, self._pickled = function, pickled

    def for_workers(self) -> "Post":
        import cloudpickle

        try:
            return Post(self.function, cloudpickle.dumps(self.function))
        except Exception as error:
            raise FastwrapError(f"post cannot be sent to the workers: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _loaded, (self._pickled,)

    def identity(self) -> str:
        """By its source and the values that it uses, since a pickle may differ from one process to the next."""
        try:
            used = inspect.getclosurevars(self.function)
            values = (
                *used.nonlocals.values(),
                *(used.globals[name] for name in sorted(used.globals)),
                self.function.__defaults__,
            )
            closure = [repr(sorted(map(repr, each)) if isinstance(each, set) else each) for each in values]
            known = repr(
                [inspect.getsource(self.function), [each for each in closure if " at 0x" not in each]]
            ).encode()
        except (OSError, TypeError, ValueError):
            known = self._pickled
        return hashlib.sha256(known).hexdigest()
