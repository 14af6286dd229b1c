"""The errors that a user's wrapper, page or input can cause."""

from collections.abc import Iterable


class FastwrapError(Exception):
    """Something the user can mend. Its text is complete without a traceback."""


class WrapperError(FastwrapError):
    """A wrapper that cannot be compiled. `line` and `column` count from 1, and are None if no place is at fault."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None, column: int | None = None):
        super().__init__(message)
        self.file = file
        self.line = line
        self.column = column


class ModelError(FastwrapError):
    """A domain model that cannot be read. `key` is dotted, and it and `line` are None if no place is at fault."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None, key: str | None = None):
        super().__init__(message)
        self.file = file
        self.line = line
        self.key = key


class PageError(FastwrapError):
    """A page that is refused. The wrapper stays usable."""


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
