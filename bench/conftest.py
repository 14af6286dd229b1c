import pytest

from .pages import from_folder, generated


def pytest_addoption(parser):
    parser.addoption("--pages", metavar="FOLDER", help="measure on the HTML files in this folder")


@pytest.fixture(scope="session")
def pages(request):
    folder = request.config.getoption("--pages")
    return from_folder(folder) if folder else generated()
