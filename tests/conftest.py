import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from testbed.corpus import CORPUS, NO_CORPUS, read_page

ROOT = Path(__file__).resolve().parent.parent
EFFORT = int(os.environ.get("FASTWRAP_TEST_EFFORT", "1"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300 * EFFORT,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """Real pages and archives, which belong to their publishers and so are not in the repository."""
    if not CORPUS.is_dir():
        pytest.skip(NO_CORPUS)
    return CORPUS


def pages_in(corpus, *folders):
    """A twentieth of them, for each unit of effort."""
    paths = sorted(path for folder in folders for path in (corpus / folder).rglob("*.htm*"))
    for path in paths[:: max(1, 20 // EFFORT)]:
        yield read_page(path)
