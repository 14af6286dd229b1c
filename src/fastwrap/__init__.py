"""Turn web pages into records with Elog wrappers."""

from fastwrap.errors import FastwrapError, PageError, WrapperError
from fastwrap.instances import Instance, InstanceBase
from fastwrap.limits import Limits
from fastwrap.page import Page
from fastwrap.wrapper import Wrapper, compile, load  # noqa: A004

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
]
