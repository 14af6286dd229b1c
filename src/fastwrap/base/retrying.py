"""Trying again after a failure that may pass."""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

Result = TypeVar("Result")

LONGEST_WAIT = 300  # seconds that Retry-After or Crawl-delay may ask for


class RetryableError(Exception):
    """An attempt has failed, and another may not. The other side may have said how many seconds to `wait`."""

    def __init__(self, problem: str, wait: float | None = None):
        super().__init__(problem)
        self.wait = wait


def may_pass(status: int) -> bool:
    """Whether another try may get a better answer."""
    return status in (408, 429) or status >= 500


def retry_after(header: str | None) -> float | None:
    """In seconds."""
    from email.utils import parsedate_to_datetime

    try:
        if header is None or header.strip().isdigit():
            return None if header is None else int(header)
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None


def retried(
    attempt: Callable[[], Result], pauses: Sequence[float], pause: Callable[[float], object] = time.sleep
) -> Result:
    """The last failure is raised, and says how many tries there were."""
    for usual in pauses:
        try:
            return attempt()
        except RetryableError as failure:
            pause(usual if failure.wait is None else failure.wait)
    try:
        return attempt()
    except RetryableError as failure:
        raise RetryableError(f"{failure}, on {len(pauses) + 1} tries", failure.wait) from None
