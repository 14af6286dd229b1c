"""What the fuzzers check. Each target takes any bytes, and fails by raising or by crashing."""

import gzip
import io
import json
import random
import sys
import zlib
from collections import Counter
from contextlib import suppress
from functools import cache

import brotli
import jmespath
import turbohtml

import fastwrap
from fastwrap._core import FlatPage, PageBatch, join_url
from fastwrap.base.urls import joined_by_library
from fastwrap.diagnostics.explanation import Explanation
from fastwrap.elog.parser import parse
from fastwrap.elog.printer import serialise_program
from fastwrap.layout.grids import grids_on
from fastwrap.layout.headers import guessed_headers
from fastwrap.layout.pdf import pdf_pages
from fastwrap.layout.pieces import Typeset
from fastwrap.sources.archives import read_archive
from fastwrap.sources.compression import GZIP_MAGIC, ZSTD_MAGIC, Blocks, Feed, detect_codec, zstd
from fastwrap.sources.framing import WARC, RecordReader
from fastwrap.sources.reader import in_batches
from fastwrap.sources.selection import Selection
from testbed import ROOT, skipping
from testbed.awkward_pages import AWKWARD_CONTENT
from testbed.random_json import random_document
from testbed.random_markup import random_markup
from testbed.random_programs import random_page, random_wrapper
from testbed.random_selectors import Vocabulary
from testbed.raw_pdfs import line, raw_pdf, rows_at, text_at
from testbed.tag_soup import random_soup

LIMITS = fastwrap.Limits(page_bytes=1 << 16, work=2_000_000)
UTF8 = "text/html; charset=utf-8"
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


CONTENT = fastwrap.build(
    {
        "item": fastwrap.items(),
        "name": fastwrap.items("Thing").items("Thing").json("a[0].name"),
        "markdown": fastwrap.many("html, li, td").attribute("markdown"),
        "main": fastwrap.many("html, li, td").attribute("mainmarkdown"),
        "text": fastwrap.many("html, li, td").attribute("maintext"),
        "table": fastwrap.many("table").attribute("tabledata"),
        "data": fastwrap.many().attribute("pagedata"),
    },
    drop="del",
    limits=LIMITS,
)

QUERIES = {
    "whole": "@",
    "path": "a.b[-1]",
    "members": "*.a[]",
    "flat": "[][].a",
    "filtered": "[?a == 'a' || b > `1` && contains(c, 'b')].a",
    "chosen": "[a, not_null(b, c)][:2]",
    "keys": "keys(a)",
}
SCRIPTS = fastwrap.build(
    {"script": fastwrap.many("script").fields({name: fastwrap.many().json(query) for name, query in QUERIES.items()})}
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
        scanned, repaired = (
            _arrays(FlatPage(html, None, UTF8, LIMITS, always_repair)) for always_repair in (False, True)
        )
        assert scanned == repaired or _is_outvoted(html, scanned, repaired)
        EVERYTHING.extract(html, "https://x.example/a/b", UTF8)


def content(html):
    with suppress(fastwrap.PageError):
        found = CONTENT.extract(html, "https://x.example/a/b", UTF8)
        assert all(isinstance(json.loads(each), dict) for each in found["item"] + found["table"] + found["data"])


def elog(data):
    text = data.decode(errors="replace")
    if "@concept" in text and ("file" in text or "sqlite" in text):
        return
    with suppress(fastwrap.FastwrapError):
        wrapper = fastwrap.compile(text, limits=LIMITS)
        printed = serialise_program(parse(wrapper.text))
        assert serialise_program(parse(printed)) == printed
        assert list(Explanation(wrapper.compiled.first_page(), fastwrap.Page(PAGE)).lines()) is not None
        wrapper.instances(PAGE)
        wrapper.extract(PAGE, "https://x.example/")


class Pieces(io.BytesIO):
    def __init__(self, data, size):
        super().__init__(data)
        self._size = size

    def read(self, _size=-1):
        return super().read(self._size)


def _read(data, read_bytes):
    feed, pages = Feed(Pieces(data, read_bytes), read_bytes=read_bytes), PageBatch()
    records = RecordReader(Blocks(feed, detect_codec(feed)), WARC, largest=LIMITS.page_bytes, stop=sys.maxsize)
    events = read_archive(records, pages, "fuzz", Selection(page_bytes=LIMITS.page_bytes, for_links=True))
    return [page._replace(stored_size=0) for batch in in_batches(events, pages) for page in batch]


@cache
def _skipping_wrappers(seed):
    rng = random.Random(seed)
    return skipping.random_picky_wrapper(rng), skipping.random_wrapper_of_tags(rng), fastwrap.compile(skipping.TITLE)


def _compare_skipping(data):
    """Put the data into a page, into an image that is stored as it is, and between members."""
    rng, url = random.Random(data), "http://a.example/"
    picky, of_tags, title = _skipping_wrappers(rng.randrange(40))
    page, middle = skipping.random_page(rng).encode(), rng.randrange(200)
    skipping.assert_same_without_skipping(picky, skipping.record(url, page[:middle] + data + page[middle:]))
    skipping.assert_same_without_skipping(of_tags, skipping.record(url, b"<hr>" + data))
    image = gzip.compress(skipping.record(url, bytes(13_000) + data + bytes(50), content_type="image/png"), 0)
    last = gzip.compress(skipping.record(url, b"<title>last</title>"))
    skipping.assert_same_without_skipping(title, last + image + rng.choice([b"", data]) + last)


def records(data):
    """The same bytes at once, in small pieces, and in members; and with and without skipping."""
    _compare_skipping(data)
    with suppress(OSError):
        whole = _read(data, 1 << 20)
        assert all(len(page.body) <= LIMITS.page_bytes for page in whole)
        assert whole == _read(data, 37) or data.startswith((GZIP_MAGIC, ZSTD_MAGIC))
        _read(gzip.compress(data[: len(data) // 2], 1) + gzip.compress(data, 1), 1 << 20)


def links(data):
    base, _, link = data.decode(errors="replace").partition("\n")
    assert join_url(base, link) == joined_by_library(joined_by_library(None, base), link)


def _refuse(_constant):
    raise ValueError


def scripts(data):
    """Any text is read or passed over, and strict JSON gives the strings that `json` and jmespath give."""
    record = SCRIPTS.extract(b"<script>" + data + b"</script><script type=application/ld+json>" + data, None, UTF8)
    try:
        document = json.loads(data.decode(), parse_constant=_refuse)
        json.dumps(document, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return
    if b"<" not in data:
        for name, query in QUERIES.items():
            with suppress(TypeError, ValueError):
                found = jmespath.search(query, document)
                if isinstance(found, list) and all(isinstance(each, str) for each in found):
                    assert record["script"][0][name] == found


_MARKS = [letter for letter in map(chr, range(0xC0, 0x100)) if letter.isalpha()]  # one for each word
_PDF_PARTS = fastwrap.build({"text": fastwrap.one("body"), "cell": fastwrap.many("table").attribute("tabledata")})


def pdf(data):
    """Any drawing code is read or refused. As places of words and rules, the bytes give each word exactly once."""
    with suppress(fastwrap.PageError):
        _PDF_PARTS.extract(raw_pdf(data.decode("latin-1")))
    content, words = [], []
    for kind, x, y, size in zip(*[iter(data)] * 4, strict=False):
        left, top = 30 + (x % 6 * 80 if kind & 8 else 2 * x), 110 + (y % 24 * 13 if kind & 16 else 2 * y)
        if kind % 8 < 2:
            content.append(line(left - 4, top + 3, left - 4 + kind % 2 * 2 * size, top + 3 + (1 - kind % 2) * size))
        elif len(words) < len(_MARKS):
            words.append(_MARKS[len(words)])
            text = ("{}", "{} 100.5", "12{}345", "a {} and some more words,", "• {}", "A {}")[kind % 8 - 2]
            content.append(text_at(min(left, 400), top, text.format(words[-1]), 10 if size < 200 else size % 9 + 5))
    if words:
        document = raw_pdf("".join(content))
        assert sorted(letter for letter in _PDF_PARTS.extract(document)["text"] if letter in _MARKS) == words
        _tables_under_guessed_headers(document)


def _tables_under_guessed_headers(document):
    """`layout` tells the table finder of headers. No word may then be in two cells."""
    [page] = pdf_pages(document, None)
    grids = grids_on(page, guessed_headers(Typeset(page, 0)))
    in_cells = Counter(word.text for grid in grids for cell in grid.header + grid.body for word in cell.words)
    assert in_cells <= Counter(word.text for word in page.words)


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
    if target == "records":
        return [*_http_seeds(), *(2 * record for record in _http_seeds()), *map(gzip.compress, _http_seeds())]
    if target == "pdf":
        table = rows_at(100, (60, 200), [("Item", "Price"), ("Lamp", "9.25"), ("Rug", "40")]) + line(50, 104, 300, 104)
        return [table.encode(), *(rng.randbytes(size) for size in range(8, 800, 16))]
    if target == "links":
        return [b"https://x.example/a/b?c#d\n" + link for link in (b"../e f?g#h", b"//Y.example:8/%2e", b"mailto:i")]
    if target == "scripts":
        lenient = b"/* <![CDATA[ */ var s = {a: ['&amp;', 0x1f, undefined,], b: `x`}; f(JSON.parse('[1]')) // ]]>"
        return [lenient, *(json.dumps(random_document(rng)).encode() for _ in range(200))]
    if target == "content":
        marked = [make(0.0005)[:1400] for make in AWKWARD_CONTENT.values()]
        return [each.encode() for each in (*marked, *(random_markup(rng) for _ in range(300)))]
    if target == "scanner":
        return [random_soup(rng).encode() for _ in range(500)] + [PAGE, b"<p>-$1,200.5 on 3rd May 2021, 2021-01-02"]
    vocabulary, rule = Vocabulary(fastwrap.Page(PAGE), rng), 'v(S, X) <- document(_, S), subelem(S, {}("{}"), X).'
    texts = [rule.format(kind, getattr(vocabulary, kind)().replace('"', "'")) for kind in ("css", "xpath") * 40]
    texts += [random_wrapper(rng) for _ in range(40)] + [path.read_text() for path in ROOT.glob("examples/*/*.elog")]
    return [text.encode() for text in [*texts, EVERYTHING.text]]
