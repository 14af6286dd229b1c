"""Passing over records and pages changes neither the rows nor the report."""

import gzip
import io
import json
import random
import weakref
from contextlib import suppress

import lz4.frame
import pytest

import fastwrap
from fastwrap.sources.compression import GZIP, Blocks, Feed, zstd
from testbed import random_programs, skipping, tag_soup
from testbed.skipping import assert_same_without_skipping, record

from ..conftest import EFFORT
from .making import cli

URL = "http://a.example/"


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress])
def test_random_archives(pack):
    rng = random.Random(1)
    assert sum(len(skipping.compare_on_random_archive(rng, pack)[0]) for _ in range(30 * EFFORT)) > 30


def test_random_pages_with_disguised_words_and_items():
    rng = random.Random(2)
    for _ in range(60 * EFFORT):
        archive = b"".join(record(URL, skipping.random_page(rng).encode()) for _ in range(150))
        assert_same_without_skipping(skipping.random_picky_wrapper(rng), archive)


def test_a_page_without_the_word_of_a_landmark_is_not_parsed():
    wrapper = fastwrap.build({"price": fastwrap.one("td").after("Price")}, limits=fastwrap.Limits(attributes=20))
    crowded = f"<p {'a ' * 50}>"  # which is refused if it is parsed
    assert wrapper.extract(f"{crowded}<b>P</b>rize, rice and <b>Pri</b>ze") == {"price": None}
    assert wrapper.extract("<table><tr><th><b>P</b>ri&shy;c<!-- -->e<td>5") == {"price": "5"}


def test_random_wrappers():
    rng = random.Random(3)
    for _ in range(200 * EFFORT):
        pages = [random_programs.random_page(rng)[: rng.choice([30, 100, None])] for _ in range(20)]
        archive = b"".join(record(URL, page.encode()) for page in pages)
        with suppress(fastwrap.WrapperError):  # a few would write nothing
            assert_same_without_skipping(fastwrap.compile(random_programs.random_wrapper(rng)), archive)


def test_text_outside_the_named_tags_is_not_needed():
    rng, eligible = random.Random(4), 0
    for _ in range(300 * EFFORT):
        wrapper = skipping.random_wrapper_of_tags(rng)
        eligible += wrapper.compiled.planned(None).plan.tables.text_tags is not None
        assert_same_without_skipping(
            wrapper, b"".join(record(URL, f"<hr>{tag_soup.random_soup(rng)}".encode()) for _ in range(30))
        )
    assert eligible > 100


def test_real_archives(corpus):
    for path in sorted(corpus.glob("archives/*arc*")):
        for options in {}, {"url": "[a-m]$"}:
            assert_same_without_skipping(fastwrap.compile(skipping.TITLE), path, **options)


@pytest.mark.parametrize(
    "field",
    [fastwrap.many("li.wprm-recipe-ingredient"), fastwrap.many("link[rel=alternate]::attr(href)")]
    + [fastwrap.many("li").fields(label=fastwrap.one("a")), fastwrap.many("p, td").attribute("outerhtml")]
    + [fastwrap.items(name) for name in ("Event", "Recipe", "Organization")],
)
def test_real_pages(corpus, field):
    assert_same_without_skipping(
        fastwrap.build({"field": field}), [corpus / "products/pages", corpus / "articles/pages"]
    )


def test_a_reader_that_stops_early_frees_its_window_at_once():
    blocks = Blocks(Feed(io.BytesIO(gzip.compress(b"a") * 3)), GZIP, 1)
    assert blocks.take().data == b"a"
    reference = weakref.ref(blocks)
    del blocks
    assert reference() is None


def test_a_damaged_page_is_still_a_fault():
    members = [gzip.compress(record(URL, b"<title>T</title>" + b"x" * 50_000)) for _ in range(40)]
    members[30] = members[30][:-8] + b"\0\0\0\0" + members[30][-4:]
    rows, report = assert_same_without_skipping(fastwrap.compile(skipping.TITLE), b"".join(members))
    assert (len(rows), len(report["faults"])) == (39, 1)


@pytest.mark.parametrize("level", ["<div>", "<table><tr><td>", "<div class=a>x<b>y</b>"])
@pytest.mark.parametrize("count", [4100, 100_000])
def test_a_page_that_is_too_deep_is_refused_though_it_cannot_match(level, count):
    with pytest.raises(fastwrap.PageError, match="nested deeper"):
        fastwrap.build({"card": fastwrap.many(".card")}).extract(f"<body>{level * count}</body>")


def test_a_page_over_a_limit_gives_the_same_whatever_came_before():
    wrapper = fastwrap.build({"card": fastwrap.many(".card")}, limits=fastwrap.Limits(attributes=20))
    crowded = f"<p {'a ' * 50}>"
    first = wrapper.extract(crowded)
    for _ in range(50):
        wrapper.extract("<p class=card>")
    assert wrapper.extract(crowded) == first == {"card": []}


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("zst", zstd.compress)])
def test_bench_says_what_was_skipped(tmp_path, suffix, pack):
    page = b"<title>T</title>" + b"<p>x</p>" * 50_000
    path = tmp_path / f"a.warc.{suffix}"
    path.write_bytes(b"".join(pack(record(f"{URL}{number}", page + b" " * number)) for number in range(20)))

    def figures(selector):
        rule = f'v(S, X) <- document(_, S), subelem(S, css("{selector}"), X).'
        return json.loads(cli("bench", "-e", rule, path, "--url", "/1?9$", "--json").out)

    rare, common = figures(".card"), figures("p")
    assert rare["skipped_shares"]["inflating"] >= 0.8
    assert (rare["skipped_shares"]["parsing"], common["skipped_shares"]["parsing"]) == (1, 0)
    assert 'css("p")' in common["obstacles"]["parsing"]


def test_bench_skips_the_hosts_that_a_run_would(tmp_path):
    page, path = b"<title>T</title>" + b"x" * 100_000, tmp_path / "a.warc.gz"
    hosts = ["a"] * 49 + ["b"]
    path.write_bytes(
        b"".join(gzip.compress(record(f"http://{host}.example/", page + b" " * at)) for at, host in enumerate(hosts))
    )
    figures = json.loads(cli("bench", "-e", f'@match host "b.example"\n{skipping.TITLE}', path, "--json").out)
    assert figures["pages"] == 1
    assert figures["skipped_shares"]["inflating"] >= 0.8


@pytest.mark.parametrize("pack", [zstd.compress, lz4.frame.compress])
@pytest.mark.parametrize("missing", [1, 2, 5, 30])
@pytest.mark.parametrize("size", [300, 400_000])
def test_a_cut_frame_with_no_checksum_does_not_swallow_the_next_page(pack, missing, size):
    first, second, third = (pack(record(URL, b"<title>%d</title>" % number)) for number in range(3))
    image = pack(record(URL, random.Random(1).randbytes(size), content_type="image/png"))
    archive = first + image[:-missing] + second + third
    rows, report = assert_same_without_skipping(fastwrap.compile(skipping.TITLE), archive)
    assert [row["title"] for row in rows] == ["0", "1", "2"]
    assert [fault["offset"] for fault in report["faults"]] == [len(first)]


def test_read_reports_a_fault_between_the_pages_around_it():
    members = [gzip.compress(record(f"{URL}{number}", b"<title>T</title>")) for number in range(3)]
    members[1] = members[1][:-8] + bytes(4) + members[1][-4:]
    seen = []
    for page in fastwrap.read(b"".join(members), on_fault=lambda _: seen.append("fault")):
        seen.append(page.url)
    assert seen == [f"{URL}0", "fault", f"{URL}2"]
