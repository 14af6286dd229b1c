"""Waiting for many slow calls at once."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, wait
from contextlib import closing
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOOK_SECONDS = 0.2


def fulfil(future: Future[Result], call: Callable[..., Result], *arguments: object) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)


class Threads:
    """An executor would hold up Ctrl-C, and the end of the program, while one of its calls waits for a server."""

    def __init__(self, most: int):
        self._most = most
        self._calls: SimpleQueue[tuple[Future[Any], Callable[..., Any], tuple[Any, ...]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._idle = threading.Semaphore(0)
        self._starting = threading.Lock()
        self._is_closed = False

    def _serve(self) -> None:
        while call := self._calls.get():
            future, function, arguments = call
            if self._is_closed:
                future.cancel()
            fulfil(future, function, *arguments)
            del call, future, arguments  # so that no result outlives its use
            self._idle.release()

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        future = Future[Result]()
        with self._starting:
            if self._is_closed:
                raise CancelledError
            self._calls.put((future, function, arguments))
            if not self._idle.acquire(blocking=False) and len(self._threads) < self._most:
                self._threads.append(threading.Thread(target=self._serve, daemon=True))
                self._threads[-1].start()
        return future

    def close(self) -> None:
        """The calls that have not begun are cancelled."""
        with self._starting:
            self._is_closed = True
            for _ in self._threads:
                self._calls.put(None)

    def join(self) -> None:
        self.close()
        for thread in () if sys.is_finalizing() else self._threads:
            thread.join()


def result_of(future: Future[Result]) -> Result:
    """It looks up now and then, since some libraries set Ctrl-C to restart a wait."""
    while not future.done():
        wait([future], _LOOK_SECONDS)
    return future.result()


def side_by_side(
    function: Callable[[Item], Result], items: Iterable[Item], *, at_once: int, ahead: int
) -> Generator[Result, None, None]:
    """Like `map`."""
    under_way: deque[Future[Result]] = deque()
    with closing(Threads(at_once)) as threads:
        for item in items:
            under_way.append(threads.submit(function, item))
            if len(under_way) >= ahead:
                yield result_of(under_way.popleft())
        while under_way:
            yield result_of(under_way.popleft())
    threads.join()
