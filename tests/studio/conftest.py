import os
import shutil

import pytest

from testbed.browser import chromium


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("FASTWRAP_NEEDS_BROWSER"):
        pytest.skip("the studio's tests need chromium on the PATH")
    with chromium() as started:
        yield started
