import os
import shutil

import pytest

from testbed.archives import warc_member
from testbed.browser import chromium, studio


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("FASTWRAP_NEEDS_BROWSER"):
        pytest.skip("the studio's tests need chromium on the PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def opened(browser, tmp_path):
    """Return a function that opens the studio on some pages, and perhaps on a wrapper's text."""

    def open_pages(*pages, wrapper=None):
        members = (
            warc_member(f"https://a.example/{index}", page.encode(), "text/html") for index, page in enumerate(pages)
        )
        (tmp_path / "a.warc.gz").write_bytes(b"".join(members))
        if wrapper:
            (tmp_path / "a.elog").write_text(wrapper)
        return studio(browser, tmp_path / "a.elog", tmp_path / "a.warc.gz")

    return open_pages
