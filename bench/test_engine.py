"""pytest bench [--pages FOLDER]"""

import pytest

import fastwrap

from .jobs import JOBS
from .kernels import KERNELS
from .pages import UTF8, rows_page


@pytest.mark.benchmark(group="flattening")
@pytest.mark.parametrize("repair", [False, True], ids=["scanner", "selectolax"])
def test_flattening(benchmark, pages, repair):
    assert benchmark(lambda: sum(len(fastwrap.Page(page, None, UTF8, repair=repair)) for page in pages)) > len(pages)


@pytest.mark.parametrize("rows", [10_000, 100_000])
@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel(benchmark, kernel, rows):
    benchmark.group = f"{rows:,} rows"
    wrapper, page = fastwrap.compile(KERNELS[kernel]), fastwrap.Page(rows_page(rows))
    assert len(benchmark(wrapper.extract, page)["v"]) >= rows // 10


@pytest.mark.benchmark(group="wrappers")
@pytest.mark.parametrize("job", JOBS)
def test_wrapper(benchmark, pages, job):
    extract = JOBS[job]["fastwrap"]
    assert len(benchmark(lambda: [extract(page) for page in pages])) == len(pages)
