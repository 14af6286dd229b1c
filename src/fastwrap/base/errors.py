"""The errors that a user's wrapper, page or input can cause."""

from collections.abc import Iterable


class FastwrapError(Exception):
    """The base of fastwrap's own errors. Each is about something that the user can fix, and its text says what."""


class WrapperError(FastwrapError):
    """A wrapper that cannot be compiled.

    Attributes:
        file: The name of the wrapper's file, or `None` for a wrapper from `build`.
        line: The line of the mistake, from 1, or `None` if no single place is at fault.
        column: The column of the mistake, from 1, or `None`.
        reason: The message without the place.
        field: For a wrapper from `build`, the dotted name of the field at fault, such as `"product.price"`.
    """

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        reason: str | None = None,
        field: str | None = None,
    ):
        super().__init__(message)
        self.file = file
        self.line = line
        self.column = column
        self.reason = reason or message
        self.field = field


class ModelError(FastwrapError):
    """A domain model that cannot be read.

    Attributes:
        file: The name of the model's file.
        line: The line of the mistake, or `None` if no single place is at fault.
        key: The dotted key that is at fault, or `None`.
    """

    def __init__(self, message: str, file: str | None = None, line: int | None = None, key: str | None = None):
        super().__init__(message)
        self.file = file
        self.line = line
        self.key = key


class PageError(FastwrapError):
    """A page that is refused, for example because it is binary or over a limit. The wrapper stays usable."""


def did_you_mean(wrong: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    from difflib import get_close_matches

    by_folded = {choice.lower(): choice for choice in choices}
    close = get_close_matches(wrong.lower(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]}?" if close else ""


def as_refusal(error: BaseException) -> PageError:
    """Whatever one page raises costs only that page. A panic in a Rust library is not even an `Exception`."""
    if isinstance(error, KeyboardInterrupt | SystemExit | GeneratorExit):
        raise error
    if isinstance(error, PageError):
        return error
    return PageError(f"the page could not be read: {type(error).__name__}: {error}")
