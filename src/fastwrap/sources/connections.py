"""Shares out the requests that a whole run may have under way to each web server."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fastwrap.sources.locations import host_and_port, is_http


class ConnectionBudget:
    """It lives in the main process, which reserves connections for a job before it sends the job to a worker."""

    def __init__(self, per_server: int):
        self._per_server = per_server
        self._changed = threading.Condition()
        self._in_use = Counter[str]()
        self._users = Counter[str]()  # who hold connections to a server, or wait for some

    @contextmanager
    def reserved(self, locations: Iterable[str], *, wants_many: bool = False) -> Iterator[int]:
        """Wait for one connection, or a fair share of all, to each web server among the locations. Yield how many."""
        servers = {host_and_port(location) for location in set(locations) if is_http(location)}
        with self._changed:
            self._users.update(servers)
            rivals = max((self._users[server] for server in servers), default=1)
            share = max(1, self._per_server // rivals) if wants_many else 1
            self._changed.wait_for(lambda: all(self._in_use[server] + share <= self._per_server for server in servers))
            self._in_use.update(dict.fromkeys(servers, share))
        try:
            yield share
        finally:
            with self._changed:
                self._in_use.subtract(dict.fromkeys(servers, share))
                self._users.subtract(servers)
                self._changed.notify_all()
