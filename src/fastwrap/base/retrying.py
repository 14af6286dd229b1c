"""Trying again after a failure that may pass."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


class SetbackError(Exception):
    """An attempt has failed, and another may not. The other side may have said how many seconds to `wait`."""

    def __init__(self, problem: str, wait: float | None = None):
        super().__init__(problem)
        self.wait = wait


def may_pass(status: int) -> bool:
    """Whether another try may get a better answer."""
    return status in (408, 429) or status >= 500


def retried(
    attempt: Callable[[], Result], pauses: Sequence[float], pause: Callable[[float], object] = time.sleep
) -> Result:
    """The last setback is raised, and says how many tries there were."""
    for usual in pauses:
        try:
            return attempt()
        except SetbackError as setback:
            pause(usual if setback.wait is None else setback.wait)
    try:
        return attempt()
    except SetbackError as setback:
        raise SetbackError(f"{setback}, on {len(pauses) + 1} tries", setback.wait) from None
