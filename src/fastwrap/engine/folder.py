"""A folder of wrappers, each for some of a crawl's pages."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.schema import WRAPPER
from fastwrap.engine.page import Given, as_page
from fastwrap.engine.routing import Router
from fastwrap.engine.wrapper import Record, Wrapper, load, wrapper_of

if TYPE_CHECKING:
    from fastwrap.extractors.protocol import Extractor
    from fastwrap.sources.selection import Selection

MOST_WRAPPERS = 50_000


class WrapperFolder:
    r"""A set of named wrappers that sends each page to one wrapper, chosen by the `@match` lines.

    `run`, `stream` and `check` take a `WrapperFolder` in place of a wrapper. It can be pickled, and shared by threads.

    If several wrappers match a page, a wrapper that names the host is preferred, then the wrapper with more
    `@match url` lines, then the wrapper with more tests of the page, then the first by name. One wrapper may have no
    `@match` line, and gets the pages that no other wrapper matches.

    Args:
        wrappers: The wrappers by name. A name cannot be empty, contain `/`, or start with `.` or `_`.
        limits: The page limits.

    Attributes:
        wrappers: The wrappers by name, sorted by name.
        limits: The page limits.

    Raises:
        FastwrapError: There is no wrapper, a name is not allowed, a wrapper follows links, or two wrappers have no
            `@match` line.

    Examples:
        >>> shop = fastwrap.compile('@match host "shop.example"\n' + fastwrap.build({"name": "h1"}).text)
        >>> folder = fastwrap.WrapperFolder({"shop": shop})
        >>> folder.extract("<h1>Arc</h1>", "https://shop.example/arc")
        {'_wrapper': 'shop', 'name': 'Arc'}
        >>> print(folder.choose("<h1>Arc</h1>", "https://other.example/"))
        None
    """

    def __init__(self, wrappers: Mapping[str, Wrapper[Any]], limits: Limits = DEFAULT_LIMITS):
        self.wrappers: dict[str, Wrapper] = {name: wrapper_of(wrappers[name].compiled) for name in sorted(wrappers)}
        self.limits = limits.checked()
        if not wrappers:
            raise FastwrapError("there is no wrapper")
        for name, wrapper in self.wrappers.items():
            if not name or name.startswith((".", "_")) or "/" in name:
                raise FastwrapError(f"{name!r} cannot name a wrapper; that has no /, and starts with no . or _")
            if wrapper.compiled.follows_links:
                raise FastwrapError(f"{name} follows links, so it must be run by itself")
        if len(open_ones := [name for name, wrapper in self.wrappers.items() if not wrapper.compiled.match]) > 1:
            raise FastwrapError(
                f"{open_ones[0]} and {open_ones[1]} both have no @match, so both would take any page; "
                'give each a line such as @match host "shop.example"'
            )
        self._compiled = {name: wrapper.compiled for name, wrapper in self.wrappers.items()}
        self._router = Router(self._compiled)

    def __repr__(self) -> str:
        return f"<WrapperFolder of {len(self.wrappers):,}>"

    def choose(self, page: Given, url: str | None = None, content_type: str | None = None) -> str | None:
        """Return the name of the wrapper that matches a page, or `None` if no wrapper matches.

        Args:
            page: The page, in any form that `Wrapper.extract` takes.
            url: The page's URL, which the `@match host` and `@match url` lines test.
            content_type: The page's `Content-Type` header.

        Raises:
            PageError: The page is binary or exceeds a limit.
        """
        return self._router.choose_for(as_page(page, url, content_type, self.limits))

    def extract(self, page: Given, url: str | None = None, content_type: str | None = None) -> Record | None:
        """Extract a page's record with the wrapper that matches the page.

        Args:
            page: The page, in any form that `Wrapper.extract` takes.
            url: The page's URL, which the `@match host` and `@match url` lines test.
            content_type: The page's `Content-Type` header.

        Returns:
            The record, with the wrapper's name under the key `_wrapper`, or `None` if no wrapper matches.

        Raises:
            PageError: The page is binary or exceeds a limit.
        """
        page = as_page(page, url, content_type, self.limits)
        name = self._router.choose_for(page)
        return None if name is None else {WRAPPER.name: name} | self.wrappers[name].extract(page)

    def __fastwrap_extractor__(self, rows: str | None, selection: "Selection") -> tuple["Extractor", "Selection"]:
        """For fastwrap's own bulk runs."""
        from fastwrap.engine.extractor import RoutedExtractor

        if selection.starts:
            raise FastwrapError("a folder of wrappers follows no links, so give its pages as inputs and not as a start")
        extractor = RoutedExtractor(self._compiled, rows, self.limits)
        return extractor, extractor.narrowed(selection._replace(may_fetch=False))


def wrapper_files(folder: str | os.PathLike[str]) -> list[Path]:
    try:
        return sorted(
            it for it in Path(folder).iterdir() if it.suffix.lower() == ".elog" and not it.name.startswith(".")
        )
    except OSError as error:
        raise FastwrapError(f"{os.fspath(folder)}: cannot read the folder: {error.strerror}") from None


def load_folder(path: str | os.PathLike[str], *, limits: Limits = DEFAULT_LIMITS) -> WrapperFolder:
    """Compile every `.elog` file in a folder, and return the wrappers as a `WrapperFolder`.

    Each wrapper is named after its file, without the extension. Subfolders and hidden files are not read.

    Args:
        path: The folder, which may hold at most 50,000 wrappers.
        limits: The page limits for all the wrappers.

    Raises:
        WrapperError: One of the files does not compile.
        FastwrapError: The folder cannot be read, has no wrapper or too many, or breaks a rule of `WrapperFolder`.
    """
    if not (files := wrapper_files(path)):
        raise FastwrapError(
            f"{os.fspath(path)} has no .elog file; the wrapper or their folder comes first, then the pages"
        )
    if len(files) > MOST_WRAPPERS or len({file.stem for file in files}) < len(files):
        raise FastwrapError(
            f"{os.fspath(path)}: a folder has at most {MOST_WRAPPERS:,} wrappers, each with its own name"
        )
    return WrapperFolder({file.stem: load(file, limits=limits) for file in files}, limits)
