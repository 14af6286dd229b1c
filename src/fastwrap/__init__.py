"""Turn web pages into records with Elog wrappers."""

from importlib import import_module
from typing import TYPE_CHECKING

from fastwrap._core import Instance
from fastwrap.base.errors import FastwrapError, ModelError, PageError, WrapperError
from fastwrap.base.limits import Limits
from fastwrap.base.version import VERSION
from fastwrap.engine.instances import InstanceBase
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Wrapper, compile, load  # noqa: A004

if TYPE_CHECKING:
    from fastwrap.base.events import Capture, Fault, FaultWarning
    from fastwrap.bulk.api import read, run, stream
    from fastwrap.bulk.comparison import outliers, shifts
    from fastwrap.bulk.report import Report
    from fastwrap.bulk.streaming import RowStream
    from fastwrap.diagnostics.api import Benchmark, bench, explain
    from fastwrap.elog.builder.field import Field, combine, constant, items, many, one, page_url
    from fastwrap.elog.builder.selectors import css, label, regex, xpath
    from fastwrap.engine.building import build
    from fastwrap.engine.folder import WrapperFolder, load_folder
    from fastwrap.induction.api import Learned, learn
    from fastwrap.induction.checking import check
    from fastwrap.induction.discover.api import discover
    from fastwrap.induction.discover.results import Discovered
    from fastwrap.induction.examples import Example, Node, Span
    from fastwrap.infer.api import Inferrer
    from fastwrap.infer.sites import Site
    from fastwrap.layout.api import Layout, LayoutReader
    from fastwrap.model.description import Model
    from fastwrap.model.reading import load_model, parse_model
    from fastwrap.repairing.api import Repaired, repair

__version__ = VERSION

__all__ = [
    "Benchmark",
    "Capture",
    "Discovered",
    "Example",
    "FastwrapError",
    "Fault",
    "FaultWarning",
    "Field",
    "Inferrer",
    "Instance",
    "InstanceBase",
    "Layout",
    "LayoutReader",
    "Learned",
    "Limits",
    "Model",
    "ModelError",
    "Node",
    "Page",
    "PageError",
    "Repaired",
    "Report",
    "RowStream",
    "Site",
    "Span",
    "Wrapper",
    "WrapperError",
    "WrapperFolder",
    "bench",
    "build",
    "check",
    "combine",
    "compile",
    "constant",
    "css",
    "discover",
    "explain",
    "items",
    "label",
    "learn",
    "load",
    "load_folder",
    "load_model",
    "many",
    "one",
    "outliers",
    "page_url",
    "parse_model",
    "read",
    "regex",
    "repair",
    "run",
    "shifts",
    "stream",
    "xpath",
]

# These load on first use, which keeps `import fastwrap` quick.
_LAZY = {
    "fastwrap.elog.builder.selectors": ("css", "label", "regex", "xpath"),
    "fastwrap.elog.builder.field": ("Field", "combine", "constant", "items", "many", "one", "page_url"),
    "fastwrap.bulk.api": ("read", "run", "stream"),
    "fastwrap.engine.building": ("build",),
    "fastwrap.diagnostics.api": ("Benchmark", "bench", "explain"),
    "fastwrap.bulk.streaming": ("RowStream",),
    "fastwrap.bulk.report": ("Report",),
    "fastwrap.bulk.comparison": ("outliers", "shifts"),
    "fastwrap.engine.folder": ("WrapperFolder", "load_folder"),
    "fastwrap.induction.checking": ("check",),
    "fastwrap.induction.discover.api": ("discover",),
    "fastwrap.induction.discover.results": ("Discovered",),
    "fastwrap.infer.api": ("Inferrer",),
    "fastwrap.infer.sites": ("Site",),
    "fastwrap.layout.api": ("Layout", "LayoutReader"),
    "fastwrap.induction.api": ("Learned", "learn"),
    "fastwrap.induction.examples": ("Example", "Node", "Span"),
    "fastwrap.repairing.api": ("Repaired", "repair"),
    "fastwrap.model.description": ("Model",),
    "fastwrap.model.reading": ("load_model", "parse_model"),
    "fastwrap.base.events": ("Capture", "Fault", "FaultWarning"),
}


if not TYPE_CHECKING:  # a type checker would take any misspelled name for a lazy one

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                globals()[name] = value = getattr(import_module(module), name)
                return value
        raise AttributeError(f"module 'fastwrap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
