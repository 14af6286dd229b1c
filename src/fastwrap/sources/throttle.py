"""How one process slows down for a web server that is busy, or that has begun to refuse it."""

import threading
import time
from collections import defaultdict

from fastwrap.sources.locations import host_and_port
from fastwrap.sources.portions import BlockedError

REFUSAL_PAUSES = (1.0, 2.0, 4.0, 8.0)  # seconds between the last tries of a server that refuses everything

# Where nothing has been served yet, these many refusals in a row are a block, and not some forbidden files.
_MOST_REFUSED_FILES = 5
_MOST_REFUSALS = 30
_BLOCKED_SECONDS = 60  # for so long, a server that has been given up is not asked again


class Gate:
    """While it is shut, all threads wait here, and one at a time goes to ask again as a scout."""

    def __init__(self) -> None:
        self.served_url: str | None = None  # the last one that the server did not refuse
        self._changed = threading.Condition()
        self._opens_at: float | None = None
        self._blocked_until = 0.0
        self._refused_urls: list[str] = []  # since the last one that was served
        self._refused_scouts = 0

    def wait(self) -> bool:
        """Return once a request may go, and say whether it is the scout. Raises BlockedError."""
        with self._changed:
            while self._opens_at is not None:
                if time.monotonic() < self._blocked_until:
                    raise BlockedError
                if (left := self._opens_at - time.monotonic()) <= 0:
                    self._opens_at = time.monotonic() + 1
                    return True
                self._changed.wait(left)
            return False

    def shut(self, seconds: float) -> None:
        with self._changed:
            self._opens_at = max(self._opens_at or 0, time.monotonic() + seconds)

    def note_answer(self, served_url: str | None, *, is_scout: bool) -> None:
        """Note that the server is neither busy nor blocking. Only the scout's answer opens the gate."""
        with self._changed:
            self.served_url = served_url or self.served_url
            self._refused_urls, self._refused_scouts = [], 0
            if is_scout:
                self._opens_at = None
                self._changed.notify_all()

    def note_refusal(self, url: str, *, is_scout: bool) -> None:
        """Slow down if the refusals look like a block. Raises BlockedError once the last scout has been refused."""
        with self._changed:
            self._refused_urls.append(url)
            is_few = len(self._refused_urls) < _MOST_REFUSALS and len(set(self._refused_urls)) < _MOST_REFUSED_FILES
            if self.served_url is None and is_few:
                return
            if is_scout:
                self._refused_scouts += 1
            if self._refused_scouts < len(REFUSAL_PAUSES):
                self.shut(REFUSAL_PAUSES[self._refused_scouts])
                return
            self._blocked_until = time.monotonic() + _BLOCKED_SECONDS
            self._refused_scouts = 0
            self._changed.notify_all()
            raise BlockedError


_gates: defaultdict[str, Gate] = defaultdict(Gate)


def gate_for(url: str) -> Gate:
    return _gates[host_and_port(url)]


def forget_servers() -> None:
    """Give every server a fresh start, as a new run does."""
    _gates.clear()
