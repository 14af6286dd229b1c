"""The studio's HTTP interface, for one user on loopback."""

import secrets
from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from fastwrap._core import SpanKind, join_url
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.media import bare_type
from fastwrap.studio import rendering, table
from fastwrap.studio.actions import perform
from fastwrap.studio.clicks import offered_record
from fastwrap.studio.drafts import History, StaleError
from fastwrap.studio.effects import effect_on
from fastwrap.studio.results import Results
from fastwrap.studio.samples import Samples
from fastwrap.studio.suggestions import suggested
from fastwrap.studio.views import view

_POLICY = "Content-Security-Policy"
_OWN_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {"Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}


class Studio:
    """Its handlers never wait, so they run one at a time."""

    def __init__(self, history: History, samples: Samples, port: int, *, loads_remote: bool = False):
        self._history, self._samples, self._loads_remote = history, samples, loads_remote
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        # A page's CSS can read the URLs of its images, so those carry a key that opens nothing else.
        self._token, self._asset_key = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._results_of = lru_cache(3)(lambda draft: Results(draft, samples))
        self.url = f"http://{self._hosts[0]}/{self._token}/"
        own = [
            Route("/act", self._act, methods=["POST"]),
            Route("/page/{page:int}", self._page),
            Route("/preview/{page:int}", self._preview),
            Route("/fill", self._fill),
            Route("/effect", self._effect),
            Route("/table/{page:int}", self._table),
            Route("/suggestions/{page:int}", self._suggestions),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ]
        framed = [Route("/frame", self._frame), Route("/{page:int}", self._asset)]
        self.app = Starlette(
            routes=[Mount(f"/{self._token}", routes=own), Mount(f"/{self._asset_key}", routes=framed)],
            middleware=[Middleware(BaseHTTPMiddleware, dispatch=self._guard)],
            exception_handlers={
                FastwrapError: lambda _, error: JSONResponse(
                    {"refused": str(error), "isStale": isinstance(error, StaleError)}
                )
            },
        )

    async def _guard(self, request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
        host, key = request.headers.get("host"), request.scope["path"][1:].partition("/")[0].encode()
        is_ours = host in self._hosts and request.headers.get("origin", f"http://{host}") == f"http://{host}"
        if not is_ours or not any(
            secrets.compare_digest(key, each.encode()) for each in (self._token, self._asset_key)
        ):
            return PlainTextResponse("Open the address that fastwrap studio printed.", 403)
        response = await onward(request)
        response.headers.update(_HEADERS)
        response.headers.setdefault(_POLICY, _OWN_POLICY)
        return response

    @property
    def _results(self) -> Results:
        return self._results_of(self._history.last_good)

    def _number(self, page: int) -> int:
        if page >= len(self._samples.captures):
            raise FastwrapError(f"there is no page {page}")
        return page

    async def _act(self, request: Request) -> Response:
        action = await request.json()
        page = self._number(action["page"])
        outcome = perform(self._history, self._samples, action)
        shown = view(self._history, self._samples, self._results, page, outcome.pattern)
        if outcome.mark and outcome.mark.kind == SpanKind.NODE:
            shown["meantNode"] = outcome.mark.first
        if action.get("new"):
            shown["record"] = offered_record(outcome, self._samples)
        try:
            self._history.keep_unsaved()
        except FastwrapError as error:
            shown["warning"] = f"Save often, since no copy of your work can be kept: {error}"
        return JSONResponse(shown)

    async def _table(self, request: Request) -> Response:
        draft, records = self._results.draft, self._results.records(self._number(request.path_params["page"]))
        if not draft.wrapper:
            return JSONResponse({"columns": [], "lines": []})
        shape = draft.wrapper.compiled.shape
        rows = table.rows_for(shape, draft.ancestry(request.query_params.get("pattern", "")))
        if "csv" in request.query_params:
            return Response(table.as_csv(shape, rows, records), media_type="text/csv")
        return JSONResponse(table.as_table(shape, rows, records))

    async def _suggestions(self, request: Request) -> Response:
        found = suggested(self._samples, self._number(request.path_params["page"]))
        return JSONResponse(
            [
                {
                    "name": draft_field.name,
                    "sample": draft_field.sample[:200],
                    "parts": [(field.name, field.sample[:200]) for field in draft_field.fields],
                }
                for draft_field in found
            ]
        )

    async def _preview(self, request: Request) -> Response:
        return JSONResponse(self._results.preview(self._number(request.path_params["page"])))

    async def _fill(self, _request: Request) -> Response:
        return JSONResponse(self._results.fill())

    async def _effect(self, request: Request) -> Response:
        """Say what the last step did to a field."""
        if len(steps := self._history.done[-2:]) < 2 or any(step.error for step in steps):
            return JSONResponse("")
        before, after = map(self._results_of, steps)
        return JSONResponse(effect_on(request.query_params.get("pattern", ""), before, after))

    def _locate(self, page: int, base: str | None, url: str) -> str:
        address = join_url(base, url) or ""
        if self._loads_remote and address.startswith(("http:", "https:")) and not self._samples.asset(page, address):
            return quote(address, safe="%/:?#&=+,;@")
        return f"/{self._asset_key}/{page}?address={quote(address, safe='')}"

    async def _page(self, request: Request) -> Response:
        page = self._number(request.path_params["page"])
        sample = self._samples.sample(page)
        base = self._samples.base(page, sample.page.css("base::attr(href)"))
        styles = [join_url(base, each) or "" for each in sample.page.css("link[rel=stylesheet i]::attr(href)")]
        at_hand = [
            style
            for style in styles
            if self._samples.asset(page, style) or (self._loads_remote and style.startswith("http"))
        ]
        return JSONResponse(
            {
                "frame": f"/{self._asset_key}/frame",
                "nodes": [*rendering.nodes(sample, partial(self._locate, page, base))],
                "lacksStyles": 2 * len(at_hand) < len(styles),
            }
        )

    async def _frame(self, request: Request) -> Response:
        sources = f"http://{request.headers['host']}/{self._asset_key}/ data:" + (
            " http: https:" if self._loads_remote else ""
        )
        policy = (
            f"sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline' {sources}; img-src {sources}; "
            f"font-src {sources}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
        )
        return HTMLResponse("<!doctype html>", headers={_POLICY: policy, "X-DNS-Prefetch-Control": "off"})

    async def _asset(self, request: Request) -> Response:
        page, address = self._number(request.path_params["page"]), request.query_params.get("address", "")
        if not (found := self._samples.asset(page, address)):
            return Response(status_code=404)
        body, kind = found
        media_type = bare_type(kind)
        if media_type == "text/css":
            body = rendering.located_css(text_of(body, kind), partial(self._locate, page, address)).encode()
        return Response(body, media_type=media_type, headers={_POLICY: "sandbox; default-src 'none'"})
