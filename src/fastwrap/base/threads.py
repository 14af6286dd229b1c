"""Waiting for many slow calls at once."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def fulfil(future: "Future[Result]", call: Callable[..., Result], *arguments: object) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)


def side_by_side(
    function: Callable[[Item], Result], items: Iterable[Item], *, at_once: int, ahead: int
) -> Generator[Result, None, None]:
    """Like `map`. An executor would hold up Ctrl-C for as long as one of its calls waits for a busy server."""
    calls: SimpleQueue[tuple[Future[Result], Item] | None] = SimpleQueue()
    under_way: deque[Future[Result]] = deque()
    threads: list[threading.Thread] = []

    def serve() -> None:
        while call := calls.get():
            fulfil(call[0], function, call[1])

    try:
        for item in items:
            if len(threads) < at_once:
                threads.append(threading.Thread(target=serve, daemon=True))
                threads[-1].start()
            under_way.append(Future())
            calls.put((under_way[-1], item))
            if len(under_way) >= ahead:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    finally:
        for future in under_way:
            future.cancel()
        for _ in threads:
            calls.put(None)
    for thread in threads:
        thread.join()
