"""What the fuzzers check. Each target takes any bytes, and fails by raising or by crashing."""

import gzip
import random
import zlib
from contextlib import suppress

import brotli
import turbohtml

import fastwrap
from fastwrap._core import Decoded, FlatPage
from fastwrap.base.events import Capture, Selection
from fastwrap.elog.parser import parse
from fastwrap.elog.printer import spell_program
from fastwrap.engine.explanation import Explanation
from fastwrap.sources.archives import read_archive
from fastwrap.sources.compression import Block, zstd
from fastwrap.sources.framing import WARC, RecordReader
from tests.conftest import ROOT
from tests.engine.random_programs import random_page, random_wrapper
from tests.engine.random_selectors import Vocabulary
from tests.engine.tag_soup import random_soup

LIMITS = fastwrap.Limits(page_bytes=1 << 16, work=2_000_000)
PAGE = (
    random_page(random.Random(4)) + (ROOT / "examples/lixto/sale.html").read_text() + '<script>{"a": [1.0]}</script>'
).encode()
EVERYTHING = fastwrap.compile(
    r"""
    @locale "en"
    @type n number
    @type d date
    e(S, X) <- document(_, S), subelem(S, css("body > *, tr, :nth-child(2)"), X).
    h(S, X) <- e(_, S), subatt(S, outerhtml, X).
    n(S, X) <- e(_, S), subatt(S, owntext, X).
    d(S, X) <- e(_, S), subcell(S, "x", X).
    t(S, X) <- e(_, S), subtext(S, "\var[X]", X), isNumber(X), notafter(S, X, *, 10).
    u(S, X) <- e(_, S), subtext(S, "\var[X]", X), isDate(X).""",
    limits=LIMITS,
)


def _arrays(flat):
    names = flat.tag_names()
    tags = [names[tag] for tag in memoryview(flat.column("tag")).cast("i")]
    columns = [bytes(flat.column(name)) for name in ("parent", "last", "start", "end")]
    return (
        tags,
        columns,
        flat.text(),
        [(flat.attributes(n), tag == "script" and flat.raw_content(n)) for n, tag in enumerate(tags)],
    )


def _is_outvoted(html, scanned, repaired):
    """selectolax departs from the standard in a few places. There the scanner must have a third parser on its side."""
    ours, theirs = ([tag for tag in arrays[0] if tag != "content"] for arrays in (scanned, repaired))
    elements = turbohtml.parse(html.decode(errors="replace")).select(":not(template *)")
    return ours != theirs and [tag.lower() for tag in ours] == [element.tag.lower() for element in elements]


def scanner(html):
    with suppress(fastwrap.PageError):
        scanned, repaired = (_arrays(FlatPage(Decoded(html), LIMITS, always_repair)) for always_repair in (False, True))
        assert scanned == repaired or _is_outvoted(html, scanned, repaired)
        EVERYTHING.extract(html, content_type="text/html; charset=utf-8")


def elog(data):
    text = data.decode(errors="replace")
    if "@concept" in text and ("file" in text or "sqlite" in text):
        return
    with suppress(fastwrap.FastwrapError):
        wrapper = fastwrap.compile(text, limits=LIMITS)
        printed = spell_program(parse(wrapper.text))
        assert spell_program(parse(printed)) == printed
        assert list(Explanation(wrapper.compiled.first_page(), Decoded(PAGE)).lines()) is not None
        wrapper.instances(PAGE)
        wrapper.extract(PAGE, "https://x.example/")


def http(data):
    blocks = iter([Block(data[: len(data) // 2], 0), Block(data[len(data) // 2 :], len(data) // 2)])
    records = RecordReader(blocks, WARC, is_plain=True, largest=LIMITS.page_bytes, stop=None)
    for event in read_archive(records, WARC, "fuzz", Selection(page_bytes=LIMITS.page_bytes)):
        assert not isinstance(event, Capture) or len(event.body) <= LIMITS.page_bytes


def _http_seeds():
    page = b"<title>a page</title>" * 3
    for coding, pack in [
        ("identity", bytes),
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
    ]:
        for transfer, body in [
            ("identity", pack(page)),
            ("chunked", b"%x\r\n%b\r\n0\r\n\r\n" % (len(pack(page)), pack(page))),
        ]:
            head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
            head += f"Content-Encoding: {coding}\r\nTransfer-Encoding: {transfer}\r\n"
            block = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body
            header = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2020-01-02T03:04:05Z\r\nContent-Length: %d\r\n\r\n"
            yield header % len(block) + block + b"\r\n\r\n"


def seeds(target):
    rng = random.Random(0)
    if target == "http":
        return list(_http_seeds())
    if target == "scanner":
        return [random_soup(rng).encode() for _ in range(500)] + [PAGE, b"<p>-$1,200.5 on 3rd May 2021, 2021-01-02"]
    vocabulary, rule = Vocabulary(fastwrap.Page(PAGE), rng), 'v(S, X) <- document(_, S), subelem(S, {}("{}"), X).'
    texts = [rule.format(kind, getattr(vocabulary, kind)().replace('"', "'")) for kind in ("css", "xpath") * 40]
    texts += [random_wrapper(rng) for _ in range(40)] + [path.read_text() for path in ROOT.glob("examples/*/*.elog")]
    return [text.encode() for text in [*texts, EVERYTHING.text]]
