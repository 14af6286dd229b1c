"""Turn web pages into records with Elog wrappers."""

from typing import TYPE_CHECKING

from fastwrap.errors import FastwrapError, PageError, WrapperError
from fastwrap.instances import Instance, InstanceBase
from fastwrap.limits import Limits
from fastwrap.page import Page
from fastwrap.wrapper import Wrapper, compile, load  # noqa: A004

if TYPE_CHECKING:
    from fastwrap.bulk.api import read, run, stream

__version__ = "0.1.0"

__all__ = [
    "FastwrapError",
    "Instance",
    "InstanceBase",
    "Limits",
    "Page",
    "PageError",
    "Wrapper",
    "WrapperError",
    "compile",
    "load",
    "read",
    "run",
    "stream",
]


def __getattr__(name: str) -> object:
    """Readers and workers load on first use, which keeps `import fastwrap` quick."""
    if name in ("read", "run", "stream"):
        from fastwrap.bulk import api

        return getattr(api, name)
    raise AttributeError(f"module 'fastwrap' has no attribute {name!r}")
