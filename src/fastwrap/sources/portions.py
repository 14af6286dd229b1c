"""What a server or a store gives when it is asked for some bytes of a file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from fastwrap.base.retrying import RetryableError, retried

Result = TypeVar("Result")

CLOSED_EARLY = "the connection was closed before the end of the file"

_PAUSES = (0.2, 1, 2, 5, 15)


class UnreachableError(OSError):
    """A read that failed, and may succeed later. Even a refusal can pass, as when a signature has run out."""


class GaveUpError(UnreachableError):
    """It was tried again and again."""


class ForbiddenError(UnreachableError):
    """The server refuses this one file."""

    def __init__(self) -> None:
        super().__init__("the server answered 403")


class BlockedError(UnreachableError):
    """The server refuses everything, so the run must stop asking."""

    def __init__(self) -> None:
        super().__init__(
            "the server answered 403 to request after request, so the run stops here; if that is its rate limit, "
            "wait and lower --connections; a run into a folder resumes"
        )


class ChangedError(OSError):
    def __init__(self) -> None:
        super().__init__("it changed during the run, so some of its rows are missing or are of the new file")


def with_retries(attempt: Callable[[], Result]) -> Result:
    try:
        return retried(attempt, _PAUSES)
    except RetryableError as failure:
        raise GaveUpError(str(failure)) from None


@dataclass
class Portion:
    """Bytes that are on their way. They may start before those that were asked for, and stop anywhere."""

    take: Callable[[int], bytes]  # up to so many; raises RetryableError
    close: Callable[[], None]
    at: int = 0  # the place in the file of the next byte
    stop: int | None = None  # None if it runs to the end of a file of no stated size
    file_size: int | None = None
    version: str = ""  # changes when the file does
    is_range: bool = True  # otherwise the server sends only whole files
    has_end_mark: bool = True  # otherwise a closed connection is all that ends it

    def read(self, size: int) -> bytes:
        """Fewer bytes if the rest have failed to come, and none only at its end."""
        parts: list[bytes] = []
        left = size if self.stop is None else min(size, self.stop - self.at)
        try:
            while left > 0 and (part := self.take(left)):
                parts.append(part)
                left -= len(part)
            if left > 0 and self.stop is not None:
                raise RetryableError(CLOSED_EARLY)
        except RetryableError:
            if not parts:
                raise
            self.stop = self.at + sum(map(len, parts))  # so that the rest is asked for anew
        self.at += len(data := b"".join(parts))
        return data
