"""A wrapper, or a folder of them, in a bulk run."""

import json
import os
import re
from collections.abc import Mapping
from hashlib import sha256

from fastwrap._core import Engine, PageBatch, RowBuffers, ScannedPage, extract_routed
from fastwrap.base.events import Capture, NoWrapper
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Member, Schema
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.routing import Router, host_of
from fastwrap.extractors.protocol import Extractor
from fastwrap.plan.compiled import CompiledText
from fastwrap.sources.locations import without_secrets
from fastwrap.sources.selection import Selection


class WrapperExtractor(Extractor):
    def __init__(self, compiled: CompiledText, rows: str | None = None):
        self._compiled, self._rows = compiled, rows
        self.runs_only_kernels = not compiled.functions

    def schema(self) -> Schema:
        return self._compiled.planned(self._rows).plan.schema

    def identity(self) -> dict[str, object]:
        return self._compiled.identity(self._rows)

    def extract(self, pages: PageBatch, rows: RowBuffers, first: int) -> int:
        return self._compiled.planned(self._rows).engine.extract(pages, rows, first)


_NO_COMMON_SCHEMA = Schema({DOCUMENT: [Member("_row", is_tallied=False)]}, DOCUMENT)


def group_of(page: Capture) -> str:
    """Its host and the start of its path, or else its folder."""
    if not (host := host_of(page.url)):
        return os.path.dirname(page.source) or page.source
    first = re.match(r"[^/]*//[^/]*(/[^/?#]*/)", page.url or "")
    return host + re.sub("[0-9]+", "*", first[1] if first else "")


def _outline(schema: Schema) -> object:
    return len(schema.levels), [(key.member._replace(origin=None, object=""), key.members) for key in schema.keys]


class RoutedExtractor(Extractor):
    """For wrappers with @match. One that has no name is the only one, and its rows do not say so."""

    def __init__(self, wrappers: Mapping[str, CompiledText], rows: str | None, limits: Limits):
        self._wrappers, self._limits, self._router = wrappers, limits, Router(wrappers)
        self.runs_only_kernels = not any(compiled.functions for compiled in wrappers.values())
        having = {name for name, compiled_text in wrappers.items() if rows in compiled_text.shape.names()} or {
            *wrappers
        }
        self._rows = {name: rows if name in having else None for name in wrappers}
        self.branches = {
            name: compiled_text.shape.schema(self._rows[name]) for name, compiled_text in wrappers.items() if name
        }
        schemas = [*self.branches.values()] or [wrappers[""].shape.schema(rows)]
        self.branches_agree = all(_outline(schema) == _outline(schemas[0]) for schema in schemas)
        self._schema = schemas[0] if self.branches_agree else _NO_COMMON_SCHEMA

    def schema(self) -> Schema:
        return self._schema

    def narrowed(self, selection: Selection) -> Selection:
        """Let the reader pass over the bodies of pages whose hosts no wrapper names."""
        return selection._replace(wants_host=self._router.knows_host) if self._router.goes_by_host else selection

    def identity(self) -> dict[str, object]:
        if not self.branches:
            return self._wrappers[""].identity(self._rows[""])
        every = {name: compiled_text.identity(self._rows[name]) for name, compiled_text in self._wrappers.items()}
        return {"a wrapper of the folder, or --rows or --limit,": sha256(json.dumps(every).encode()).hexdigest()}

    def extract(self, pages: PageBatch, rows: RowBuffers, first: int) -> int:
        missed_addresses = []

        def choose(url: str, host: str, page: ScannedPage) -> tuple[str, Engine] | None:
            name = self._router.choose(url, host, page)
            if name is None or not self._wrappers[name].match:
                missed_addresses.append((url, host))
            return None if name is None else (name, self._wrappers[name].planned(self._rows[name]).engine)

        next_page, unmatched = extract_routed(pages, rows, first, self._limits, choose)
        for page in map(pages.__getitem__, unmatched):
            rows.note(NoWrapper(group_of(page), without_secrets(page.url) if page.url else page.source))
        if missed_addresses:
            rows.note(self._router.missed(missed_addresses))
        return next_page
