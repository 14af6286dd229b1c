"""The kernels survive a failed allocation, and free all that they allocate."""

import ctypes
import gc
import gzip
import re

import pytest

import fastwrap
from fastwrap import _core, _infer, _pdf, items, many, one, xpath

from .conftest import ROOT

PAGE = """<!doctype html><html lang=en><title>Arc lamp</title><body class=a><body id=b><nav><a href=/>Home</a></nav>
<script type=application/ld+json>{"@type": "Product", "name": "Arc lamp", "offers": {"price": "12.50"}}</script>
<main itemscope itemtype=https://schema.org/Offer><h1 itemprop=name>Arc <b>lamp</h1></b>
<p>Price: <x-price>$12.50</x-price>
<table>late<tr><th>Size<th colspan=2>Stock<tr><td>S<td>1<td>2</table><p data-more='<i>new</i>'>On 3 March 2024</main>"""
WRAPPER = {
    "price": one("x-price").price(),
    "date": one("main").date(),
    "link": one("a::attr(href)").url(),
    "stock": many("tr").fields(count=one().cell("Stock")),
    "item": items("Product").fields(price=one().json("offers.price")),
    "earlier": many(xpath("//td/preceding::*[1]")),
    "markdown": one("html").attribute("mainmarkdown"),
    "page": one("html").attribute("pagedata"),
    "table": one("table").attribute("tabledata"),
}


def extracting(_folder):
    wrapper = fastwrap.build(WRAPPER)
    return lambda: wrapper.extract(PAGE.encode("cp1252"), "https://shop.example/")


def writing_columns(_folder):
    wrapper = fastwrap.build(WRAPPER)
    return lambda: wrapper.extract_arrow([PAGE, PAGE]).to_pylist()


def reading_an_archive(tmp_path):
    response = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{PAGE}"
    record = f"WARC/1.1\r\nWARC-Type: response\r\nContent-Length: {len(response)}\r\n\r\n{response}\r\n\r\n"
    (archive := tmp_path / "shop.warc.gz").write_bytes(gzip.compress(record.encode()) * 2)

    def raise_again(fault):
        assert "MemoryError" in str(fault)
        raise MemoryError

    return lambda: [bytes(page.body) for page in fastwrap.read(archive, on_fault=raise_again)]


def inferring(tmp_path):
    (model := tmp_path / "lamp.toml").write_text(
        'locale = "en"\n[lamp.name]\nin = "h1"\n[lamp.price]\ntype = "number"\n'
    )
    inferrer = fastwrap.Inferrer(model)
    return lambda: inferrer.extract(PAGE)


def reading_a_pdf(_folder):
    reader = fastwrap.LayoutReader(ROOT / "examples/models/prices.toml")
    document = (ROOT / "examples/prices/nursery.pdf").read_bytes()
    return lambda: reader.extract(document)


@pytest.mark.parametrize(
    ("module", "job_in", "numbers"),
    [
        (_core, extracting, range(1, 10_000)),
        (_core, writing_columns, range(1, 10_000, 3)),
        (_core, reading_an_archive, range(1, 10_000)),
        (_infer, inferring, range(1, 10_000)),
        (_pdf, reading_a_pdf, [1, 2, 3, 5, 8, 13, 21, 55, 144, 377, 10**9]),  # it is slow, and allocates often
    ],
)
def test_any_allocation_may_fail(tmp_path, module, job_in, numbers):
    """Each allocation fails in turn. The job must say so, and the buffers must then serve the next job."""
    job = job_in(tmp_path)
    expected, failures = job(), 0
    for number in numbers:
        _core.free_idle_workspaces()
        module.fail_allocation(number)
        try:
            result = job()
        except (MemoryError, fastwrap.PageError) as error:
            result = repr(error)
        finally:
            module.fail_allocation(0)
        if result == expected:
            break
        assert re.search("MemoryError|not enough memory", str(result))
        assert job() == expected
        failures += 1
    assert failures > 0
    assert result == expected


def test_the_kernels_have_leaked_nothing(capfd):
    check_leaks = getattr(ctypes.CDLL(None), "__lsan_do_recoverable_leak_check", None)
    if not check_leaks:
        pytest.skip("leaks are looked for by `make test-sanitized`")
    _core.free_idle_workspaces()
    gc.collect()
    check_leaks()
    leaks = capfd.readouterr().err.split("\n\n")
    # Python and its libraries leak too. All memory of the kernels comes from `resized`.
    assert [leak for leak in leaks if re.search(r"fastwrap\w+_resized", leak)] == []
