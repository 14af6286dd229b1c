"""Makes archives and pages that tempt the reader and the prefilter to skip too much, and runs with and without them."""

import gzip
import io
import struct
from contextlib import contextmanager
from itertools import pairwise

import fastwrap
from fastwrap._core import allow_skipping
from fastwrap.sources.compression import zstd

TITLE = '@one title\ntitle(S, X) <- document(_, S), subelem(S, css("title"), X).'


@contextmanager
def without_skipping():
    allow_skipping(False)
    try:
        yield
    finally:
        allow_skipping(True)


def outcome(wrapper, source, **options):
    """Return the rows and the report of a run. `source` is a path or the bytes of a file."""
    source = io.BytesIO(source) if isinstance(source, bytes) else source
    stream = fastwrap.stream(wrapper, source, on_fault=lambda _: None, **options)
    return list(stream), {name: value for name, value in stream.report.as_json().items() if "second" not in name}


def assert_same_without_skipping(wrapper, source, **options):
    found = outcome(wrapper, source, **options)
    with without_skipping():
        expected = outcome(wrapper, source, **options)
    assert found == expected, (wrapper.text, options)
    return found


def record(url, body, *, status=200, content_type="text/html", kind="response", head="", length_error=0):
    block = f"HTTP/1.1 {status} X\r\n{head}Content-Type: {content_type}\r\n\r\n".encode() + body
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2020-01-02T03:04:05Z\r\n"
    return f"{header}Content-Length: {len(block) + length_error}\r\n\r\n".encode() + block + b"\r\n\r\n"


def _with_false_end(url, inner_member, filler):
    """Return an image that holds its own inflated size, followed by a member: all that marks a member's end."""
    size = len(record(url, filler + bytes(8) + inner_member + filler, content_type="image/png"))
    return record(url, filler + struct.pack("<II", 0, size) + inner_member + filler, content_type="image/png")


def _random_records(rng, number, pack):
    """Return what one member holds."""
    size = 300_000 if pack is zstd.compress else 20_000
    url, noise = f"http://{rng.choice('abc')}.example/{number}", rng.randbytes(rng.randrange(size, size + 3))
    page = b"<title>%d</title>%b" % (number, noise.hex().encode())
    inner = pack(record(url + "/inner", b"<title>inner</title>"))
    return rng.choice(
        [
            lambda: record(url, page),
            lambda: record(url, page, status=404),
            lambda: record(url, page, kind="metadata"),
            lambda: record(url, page, content_type="application/octet-stream"),
            lambda: record(url, gzip.compress(page), head="Content-Encoding: gzip\r\n"),
            lambda: record(url, page, head=f"Link: {'x' * rng.choice([900, 9000])}\r\n"),
            lambda: record(url, b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page, status=100),
            lambda: record(url, noise, content_type="image/png"),
            lambda: record(url, noise + inner * 3, content_type="application/warc"),
            lambda: record(url, noise, content_type="image/png") + record(url, b"<title>second</title>"),
            lambda: record(url, noise, content_type="image/png", length_error=rng.randrange(-9, 9)),
            lambda: _with_false_end(url, inner, noise),
        ]
    )()


def random_archive(rng, pack):
    """Return members of all kinds, some of them cut short or misdeclared."""
    members = []
    for number in range(rng.randrange(40, 60) if pack is gzip.compress else 12):
        member = pack(_random_records(rng, number, pack))
        members.append(member[: rng.randrange(len(member))] if rng.random() < 0.03 else member)
    return b"".join(members)


def compare_on_random_archive(rng, pack):
    wrapper = fastwrap.compile(rng.choice(["", '@match host "a.example"\n']) + TITLE)
    options = rng.choice([{}, {"url": "//b"}, {"status": "404"}])
    return assert_same_without_skipping(wrapper, random_archive(rng, pack), **options)


_FIELDS = [
    *map(fastwrap.many, [".fjord_card", "#deal-1", "[data-sku]", "video", "[class*=jord_c]", "[title=fjord i]"]),
    *map(fastwrap.many, ["#deal-1 p", "video, .fjord_card", "//p[@id='deal-1']/..", "p:not(.fjord_card)"]),
    fastwrap.one("meta[title=fjord]::attr(id)"),
    fastwrap.many("link[class~=fjord_card]::attr(class)"),
    fastwrap.many("p").containing("fjord3"),
    fastwrap.many("i").after("Big fjord3", within=None),
    fastwrap.many().matching(r"fjord3\w*"),
    fastwrap.items("Event"),
    fastwrap.items("Recipe").json("name"),
]
_PIECES = [
    *"<p>x <div> </div> <svg> </svg> <!-- --> <table> <template> <select>".split(),
    *"<pre> <VIDEO> <textarea> <script> </script>".split(),
    "<!doctype html>",
    "<!--" + "x" * 3000 + "-->",
]
_JOINTS = (
    "<b> </b> <!--a--> &shy; &shy &#173 &#xad; \xad \0 <b>&shy <svg><![CDATA[ ]]> <wbr> <script>a</script> -".split(" ")
)


def _disguised(rng, word, escapes):
    """Return a word with up to one character written in another way, or changed."""
    at = rng.randrange(len(word))
    named = {"_": "&lowbar;", "-": "&hyphen;"}.get(word[at], word[at].upper())
    spellings = [word[at], "z", named, *(escape % ord(word[at]) for escape in escapes)]
    word = word[:at] + rng.choice(spellings) + word[at + 1 :]
    return word.replace("fj", "&fjlig;") if rng.random() < 0.2 else word


def random_page(rng):
    def value(word):
        return _disguised(rng, word, ["&#%d;", "&#x%X;", "&#0%d"])

    def item_type():
        return rng.choice(["", "https://schema.org/", "s:"]) + rng.choice(["Event", "Festival", "Recipe", "Person"])

    def script():
        kind = _disguised(rng, item_type(), ["\\u%04x", "&#%d;"])
        tail = rng.choice(["}", "}", ', "a": "<b>&quot;"}', ", // a\n}", ", "])
        opening = f"<script type{rng.choice(['=', ' = '])}'{value('application/ld+json')}' id='>'>"
        return f'{opening}{{"@context": {{"s": "https://schema.org/"}}, "@type": "{kind}", "name": "n"{tail}</script>'

    def divided(word):
        cuts = sorted(rng.sample(range(len(word) + 1), rng.randrange(3)))
        pieces = [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]
        return "".join(
            (value(piece) if piece and rng.random() < 0.3 else piece) + rng.choice(_JOINTS) for piece in pieces
        )

    makers = [
        lambda: f"<p>Big {divided('fjord3')}<i>i</i>",
        lambda: f"<p>Big <table>{divided('fjord3').replace('<b>', '<tr><td>x</td></tr>')}</table>",
        lambda: f"<{rng.choice(['p', 'link'])} class='a {value('fjord_card')}'>",
        lambda: f"<p ID={value('deal-1')}>",
        lambda: f"<meta title='{value('fjord')}' id=m>",
        lambda: "<p DATA-SKU>",
        lambda: f"<p itemscope itemType='{value(item_type())}'><i itemprop=name>n</i>",
        lambda: "<p itemscope><meta itemprop=@type content=Event>",
        lambda: f"<p prefix='s: https://schema.org/' typeof = '{value(item_type())}'><i property=name>n</i>",
        script,
        script,
    ]
    parts = [*(rng.choice(makers)() for _ in range(rng.randrange(3))), *rng.choices(_PIECES, k=rng.randrange(6))]
    rng.shuffle(parts)
    return "".join(parts) + _PIECES[-1] * 2


def random_picky_wrapper(rng):
    """Return a wrapper that finds nothing on most random pages."""
    fields = rng.sample(_FIELDS, rng.choice([1, 1, 2]))
    return fastwrap.build({f"field{number}": field for number, field in enumerate(fields)})


_TEXT_HOLDERS = "a|b|p|li|td|div|table|nobr|option|x-y|svg|title|form|h1, i|b > p|div + p|a:nth-child(2)|body".split(
    "|"
)


def random_wrapper_of_tags(rng):
    """Return a wrapper that reads the text of only some tags."""

    def field(depth):
        found = rng.choice([fastwrap.many, fastwrap.one])(rng.choice(_TEXT_HOLDERS))
        choices = [
            lambda: found,
            lambda: found.attribute(rng.choice(["outerhtml", "owntext", "markdown", "class", "tagname"])),
            lambda: found.matching(r"\w+"),
            lambda: found.containing("x"),
            lambda: found.range(2, 3),
        ]
        nested = [lambda: found.fields(first=field(depth + 1), second=field(depth + 1))] * 2
        return rng.choice(choices + nested if depth < 2 else choices)()

    return fastwrap.build({f"field{number}": field(0) for number in range(rng.choice([1, 1, 2]))})
