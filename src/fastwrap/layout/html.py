"""Lays out an HTML page in headless Chromium, and returns its visible words with their boxes and styles.

words.js runs in the page and collects the words. The browser's requests come to `_answer`, which serves the page itself
and any assets that were saved with it, and lets the rest through only if the network is permitted.
"""

import io
import json
import os
import queue
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from PIL import Image

from fastwrap._core import FlatPage, Syntax, as_page_text
from fastwrap.base.errors import PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.crawl.library import address_of
from fastwrap.layout.archived_styles import StyleSheets, style_sheets_beside
from fastwrap.layout.boxes import MOST_WORDS, Box, RenderedPage, Style, Word
from fastwrap.sources.assets import saved_asset

WINDOW = {"width": 1280, "height": 1000}

_POINTS_PER_PIXEL = 0.75
_MILLISECONDS = 30_000  # the timeout of each step in the browser
_LARGEST_PICTURE = {"width": 4000, "height": 16_000}
_SCRIPT = files(__package__).joinpath("words.js").read_text().partition("export default")[2].strip("; \n")
_SAVED = "http://saved.invalid/"  # the address of a page that is not loaded under its own
# Routing does not see sockets, prefetches and WebRTC, so without the network no name or address resolves at all.
_OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class Permissions(NamedTuple):
    scripts: bool = False
    network: bool = False


class _Job(NamedTuple):
    html: bytes
    media_type: str
    url: str
    folder: Path | None  # where a saved page's styles may lie
    most_bytes: int  # of each saved asset
    style_sheets: StyleSheets
    permissions: Permissions
    with_image: bool


def _answer(route: Any, job: _Job, served: list[str]) -> None:
    """Answer one request of the browser. `served` collects the navigations, so that only the first gets the page."""
    request = route.request
    if request.is_navigation_request() and request.frame.parent_frame is None:
        # A later navigation is a redirect by the page. "No content" leaves the page where it is.
        if served:
            route.fulfill(status=204)
        else:
            route.fulfill(body=job.html, content_type=f"{job.media_type}; charset=utf-8")
        served.append(request.url)
    elif archived := job.style_sheets.get(address_of(request.url)):
        route.fulfill(body=archived.body, content_type=archived.content_type)
    elif request.url.startswith(_SAVED):
        name = unquote(urlsplit(request.url).path).lstrip("/")
        if job.folder and (asset := saved_asset(job.folder / name, [job.folder], job.most_bytes, scripts=True)):
            route.fulfill(body=asset[0], content_type=asset[1])
        else:
            route.abort()
    elif job.permissions.network:
        route.continue_()
    else:
        route.abort()


class _Chromium:
    """Runs the browser in a thread of its own, as Playwright is bound to one and cannot run beside an event loop."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._playwright: Any = None
        self._browsers: dict[bool, Any] = {}
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            work, future = self._jobs.get()
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    def _browser(self, has_network: bool) -> Any:
        try:
            from playwright.sync_api import Error, sync_playwright
        except ImportError:
            raise PageError("HTML needs a browser: pip install 'fastwrap[layout]'") from None
        if has_network not in self._browsers or not self._browsers[has_network].is_connected():
            self._playwright = self._playwright or sync_playwright().start()
            installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
            try:
                self._browsers[has_network] = self._playwright.chromium.launch(
                    executable_path=installed, chromium_sandbox=os.geteuid() != 0, args=[] if has_network else _OFFLINE
                )
            except Error as error:
                advice = "install chromium, or run: playwright install chromium"
                raise PageError(
                    f"cannot start Chromium: {error.message.splitlines()[0] if installed else advice}"
                ) from None
        return self._browsers[has_network]

    def _render(self, job: _Job) -> tuple[Any, bytes | None]:
        browser, served = self._browser(job.permissions.network), list[str]()
        from playwright.sync_api import Error, TimeoutError  # noqa: A004

        options = {
            "java_script_enabled": job.permissions.scripts,
            "service_workers": "block",
            "accept_downloads": False,
        }
        try:
            with closing(browser.new_context(viewport=WINDOW, **options)) as context:
                context.set_default_timeout(_MILLISECONDS)
                context.route("**/*", lambda route: _answer(route, job, served))
                page = context.new_page()
                page.goto(job.url)
                found = json.loads(page.wait_for_function(_SCRIPT, arg=MOST_WORDS).json_value())
                width, height, *_ = found
                size = {
                    "width": min(width, _LARGEST_PICTURE["width"]),
                    "height": min(height, _LARGEST_PICTURE["height"]),
                }
                return found, page.screenshot(full_page=True, clip={"x": 0, "y": 0, **size}) if job.with_image else None
        except TimeoutError:
            raise PageError(f"the browser did not finish the page in {_MILLISECONDS // 1000} seconds") from None
        except Error as error:
            raise PageError(f"the browser failed on this page: {error.message.splitlines()[0]}") from None

    def render(self, job: _Job) -> tuple[Any, bytes | None]:
        """Return what words.js found, and a screenshot if the job asks for one."""
        future: Future[tuple[Any, bytes | None]] = Future()
        self._jobs.put((lambda: self._render(job), future))
        return future.result()


@cache
def _chromium(_process: int) -> _Chromium:
    """Return this process's browser. The process id keys the cache, since a forked child lacks the thread."""
    return _Chromium()


def _word(found: list[Any], styles: list[tuple[Style, int]]) -> Word:
    """Convert a word from words.js to points. A horizontal word's box is made as high as its font size."""
    text, left, top, right, bottom, style_number, *rest = found
    style, angle = styles[style_number]
    if angle:
        top, bottom = top * _POINTS_PER_PIXEL, bottom * _POINTS_PER_PIXEL
    else:
        middle = (top + bottom) / 2 * _POINTS_PER_PIXEL
        top, bottom = middle - style.size / 2, middle + style.size / 2
    written = as_page_text(text)  # empty for a soft hyphen, which shows as a dash where it has a box
    return Word(written or "-", (left * _POINTS_PER_PIXEL, top, right * _POINTS_PER_PIXEL, bottom), style, angle, *rest)


def _sides_of(cell: list[float]) -> list[Box]:
    """Return a table cell's edges as ruling lines, whether or not they are drawn."""
    left, top, right, bottom = (edge * _POINTS_PER_PIXEL for edge in cell)
    return [(left, y, right, y) for y in (top, bottom)] + [(x, top, x, bottom) for x in (left, right)]


def html_page(page: Capture, permissions: Permissions, limits: Limits, *, with_image: bool = False) -> RenderedPage:
    flat = FlatPage(page.body, page.url, page.content_type, limits)  # the engine's limits protect the browser too
    media_type = "application/xhtml+xml" if flat.syntax == Syntax.XHTML_SYNTAX else "text/html"
    is_live = permissions.network and page.url is not None and page.url.startswith(("http://", "https://"))
    folder = Path(page.source).resolve().parent if page.offset is None and os.path.isfile(page.source) else None
    style_sheets = style_sheets_beside(page, limits)
    job = _Job(
        flat.utf8(),
        media_type,
        str(page.url) if is_live or style_sheets else _SAVED,
        folder,
        limits.page_bytes,
        style_sheets,
        permissions,
        with_image,
    )
    (width, height, found_styles, words, cells), picture = _chromium(os.getpid()).render(job)
    # Sizes are rounded to half points, and angles to whole degrees from -180 to 179.
    styles = [
        (Style(round(size * _POINTS_PER_PIXEL * 2) / 2, *rest), (round(angle) + 180) % 360 - 180)
        for size, *rest, angle in found_styles
    ]
    image = Image.open(io.BytesIO(picture)).convert("RGB") if picture else None
    width = image.width if image else width
    width, height = width * _POINTS_PER_PIXEL, height * _POINTS_PER_PIXEL
    rules = [side for cell in cells for side in _sides_of(cell)]
    return RenderedPage(1, width, height, [_word(word, styles) for word in words], rules, image)
