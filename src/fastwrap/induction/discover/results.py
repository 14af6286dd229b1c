"""Holds what `discover` returns, and saves it."""

import os
from pathlib import Path
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.engine.folder import WrapperFolder, wrapper_files
from fastwrap.induction.discover.report import report_html
from fastwrap.induction.discover.template import Template
from fastwrap.sinks.files import OVERWRITE, save_text, writing


class Discovered(NamedTuple):
    """The result of `discover`: the templates of a crawl, with their wrappers.

    Attributes:
        templates: The templates, starting with the one that has the most pages. Each has a `name`, a number of
            `pages`, a `host`, a `sample` and a `wrapper`.
        failed: The number of pages and inputs that could not be read.
    """

    templates: list[Template]  # the largest first
    failed: int  # pages and inputs

    def folder(self) -> WrapperFolder:
        """Return the wrappers as a `WrapperFolder` for `run`, `stream` or `check`, without writing any file.

        Raises:
            FastwrapError: No template has a wrapper.
        """
        wrappers = {template.name: template.wrapper for template in self.templates if template.wrapper}
        return WrapperFolder(wrappers, next(iter(wrappers.values())).limits if wrappers else DEFAULT_LIMITS)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write each wrapper to a file `NAME.elog` in a folder, where `NAME` is the name of its template.

        Args:
            folder: The folder, which is created if it does not exist.
            overwrite: Whether to replace the folder's wrappers. If true, every other wrapper in the folder is deleted,
                unless there is no new one.

        Raises:
            FastwrapError: The folder already has wrappers and `overwrite` is false, or the folder cannot be written.
        """
        writer = FolderWriter(folder, overwrite=overwrite)
        for template in self.templates:
            writer.write(template)
        writer.finish()

    def save_report(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write an HTML file with each template's share of the pages, and sample rows of its wrapper.

        Raises:
            FastwrapError: The file exists and `overwrite` is false, or it cannot be written.
        """
        save_text(path, report_html(self.templates), overwrite=overwrite)


class FolderWriter:
    """Writes wrappers to a folder one at a time. The folder's earlier wrappers stay until `finish`."""

    def __init__(self, folder: str | os.PathLike[str], *, overwrite: bool):
        self._folder, self._overwrite = Path(folder), overwrite
        self._has_written = False
        self._earlier = set(wrapper_files(folder) if os.path.lexists(folder) else ())
        if self._earlier and not overwrite:
            raise FastwrapError(
                f"{os.fspath(folder)} has wrappers; choose another folder, or replace them all with {OVERWRITE}"
            )

    def write(self, template: Template) -> None:
        if template.wrapper:
            path = self._folder / f"{template.name}.elog"
            with writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                template.wrapper.save(path, overwrite=self._overwrite)
            self._earlier.discard(path)
            self._has_written = True

    def finish(self) -> None:
        """Delete the earlier wrappers, unless nothing has taken their place."""
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            for path in self._earlier if self._has_written else ():
                path.unlink()
