import gzip
import json
import re
import time
from collections import Counter

import httpx
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import build, many, one
from fastwrap.sources.web import is_public

from ..serving import serving
from .making import cli, numbered, page, response, warc_record, write_archive

HTML = {"Content-Type": "text/html"}
SHOP = {
    "/": '<li><a href="a#top">A</a><li><a href=/b>B</a><li><a href=/gone>Gone</a></li><a rel=next href=/p2>next</a>',
    "/p2": "<base href=/x/><li><a href=../moved>C</a><li><a href=/a>A again</a></li><a rel=next href=/>first</a>",
    "/a": "<h1>Arc</h1><b>1.5</b>",
    "/b": "<h1>Bell</h1><b>n/a</b>",
    "/c": "<h1>Crème</h1><b>3</b>",
}
WRAPPER = build(
    {
        "item": many("li").fields(
            name="a", detail=one("a::attr(href)").follow().fields(title="h1", price=one("b").number("en"))
        )
    },
    next_page="a[rel=next]::attr(href)",
)
ARC = {"title": "Arc", "price": 1.5}
BELL = {"title": "Bell", "price": None}
RECORDS = [
    {"item": [{"name": "A", "detail": ARC}, {"name": "B", "detail": BELL}, {"name": "Gone", "detail": None}]},
    {"item": [{"name": "C", "detail": {"title": "Crème", "price": 3.0}}, {"name": "A again", "detail": ARC}]},
]  # fmt: skip
LINKS = build({"page": many("a::attr(href)").follow().fields(title="h1")})


def shop_answer(path):
    if path == "/moved":
        return 301, {"Location": "/c"}, b""
    return (200, HTML, SHOP[path].encode()) if path in SHOP else (404, HTML, b"<h1>Not found</h1>")


def site(answers, log):
    """Serves `answers`, a function of the path, and notes each request in `log`."""

    def answer(request):
        log.append((request.path, time.monotonic()))
        return answers(request.path)

    return serving(answer)


def own_keys(rows):
    return [{key: value for key, value in row.items() if not key.startswith("_")} for row in rows]


def test_a_live_shop_and_its_archive_give_every_record_once(tmp_path):
    log = []

    def busy_once(path):
        is_first = [each for each, _ in log].count("/b") == 1
        return (429, {"Retry-After": 1}, b"") if path == "/b" and is_first else shop_answer(path)

    with site(busy_once, log) as url:
        live = cli("run", "-e", WRAPPER.text, url, "--delay", 0.02)
    assert (live.status, own_keys(live.rows)) == (0, RECORDS)
    assert Counter(path for path, _ in log) == Counter([*SHOP, "/robots.txt", "/gone", "/moved", "/b"])
    refused, retried = (moment for path, moment in log if path == "/b")
    assert retried - refused >= 1
    assert "1 link (status 404)" in live.err

    members = [
        warc_record(url + path, response(body, status, "\r\n".join(f"{k}: {v}" for k, v in headers.items())))
        for path in ["/moved", "/gone", *reversed(SHOP)]
        for status, headers, body in [shop_answer(path)]
    ]
    for archive in [
        write_archive(tmp_path / "a.warc.gz", members),
        write_archive(tmp_path / "b.warc.gz", [b"".join(members)]),
    ]:
        archived = cli("run", "-e", WRAPPER.text, archive, "--start", url)
        assert (archived.status, own_keys(archived.rows)) == (0, RECORDS)
    assert [row["_url"] for row in archived.rows] == [row["_url"] for row in live.rows] == [f"{url}/", f"{url}/p2"]

    report = fastwrap.run(WRAPPER, archive, tmp_path / "o.parquet", rows="item")
    rows = own_keys(pq.read_table(tmp_path / "o.parquet").to_pylist())
    assert rows == RECORDS[1]["item"] + RECORDS[0]["item"]
    assert report.fields["price"][::3] == (4, 1)


def test_a_fetch_function_is_asked_once_for_each_page():
    asked = []

    def fetch(url):
        asked.append(url)
        return SHOP.get(url.removeprefix("https://x.example").replace("moved", "c"))

    assert list(WRAPPER.crawl("https://x.example/", fetch)) == RECORDS
    assert len(asked) == len(set(asked)) == 6


def test_a_fetch_function_may_return_responses():
    with site(shop_answer, []) as url, httpx.Client(follow_redirects=True, trust_env=False) as client:
        assert list(WRAPPER.crawl(url, client.get)) == RECORDS


def test_links_between_saved_pages_reach_only_the_inputs(tmp_path):
    (tmp_path / "site/é b").mkdir(parents=True)
    (tmp_path / "secret.html").write_text("<h1>secret")
    (tmp_path / "site/é b/index.html").write_text("<h1>B")
    (tmp_path / "site/a.html").write_text(
        f"<a href='é b/'></a><a href=/%C3%A9%20b></a><a href=../secret.html></a><a href=file://{tmp_path}/secret.html></a>"
    )
    assert next(fastwrap.stream(LINKS, tmp_path / "site"))["page"] == [{"title": "B"}] * 2


def test_auxiliary_pages_and_recursion_through_pages():
    wrapper = fastwrap.compile("""
        @aux link, more, onward
        @one name
        link(S, X)   <- document(_, S), subelem(S, css("a::attr(href)"), X).
        link(S, X)   <- friend(_, S), subelem(S, css("a::attr(href)"), X).
        friend(S, X) <- link(_, S), getDocument(S, X).
        name(S, X)   <- friend(_, S), subelem(S, *.h1, X).
        onward(S, X) <- document(_, S), subelem(S, *.u, X).
        more(S, X)   <- onward(_, S), getDocument(S, X).
        tag(S, X)    <- document(_, S), subelem(S, *.i, X).
        tag(S, X)    <- more(_, S), subelem(S, *.i, X).""")
    pages = {
        "": "<a href=a></a><i>1</i><u>b</u>",
        "a": "<h1>A</h1><a href=b></a>",
        "b": "<h1>B</h1><a href=a></a><i>2</i>",
    }
    [record] = wrapper.crawl("http://x.example/", lambda url: pages[url.rpartition("/")[2]])
    assert record == {"friend": [{"friend": [{"friend": [], "name": "B"}], "name": "A"}], "tag": ["1", "2"]}


def test_extract_reads_one_page_and_says_so():
    assert WRAPPER.extract("<a rel=next href=/p2>") == {"item": []}
    with pytest.raises(fastwrap.FastwrapError, match=r"Wrapper\.crawl"):
        WRAPPER.extract(SHOP["/"])


def test_robots_txt_and_pacing():
    log, robots = [], b"User-agent: *\nDisallow: /b\nCrawl-delay: 0.2"
    with site(lambda path: (200, {}, robots) if path == "/robots.txt" else shop_answer(path), log) as url:
        [record] = LINKS.crawl(url, delay=0)
        assert [path for path, _ in log] == ["/robots.txt", "/", "/a", "/gone", "/p2"]
        assert log[-1][1] - log[0][1] >= 0.8
        assert "robots.txt disallows" in cli("run", "-e", "h1", f"{url}/b").err
    assert record["page"][0] == {"title": "Arc"}


def test_a_crawl_stops_at_its_number_of_pages():
    log, faults = [], []
    with site(lambda path: (200, HTML, f"<a rel=next href={path}x>".encode()), log) as url:
        assert len(list(WRAPPER.crawl(url, max_pages=3, delay=0, on_fault=faults.append))) == 3
    assert (len(log), "--max-pages" in faults[0].message) == (4, True)


def test_links_and_redirects_stay_on_the_starting_host(tmp_path):
    elsewhere = []
    (tmp_path / "a.html").write_text("<h1>secret")
    with site(shop_answer, elsewhere) as other:
        targets = [f"{other}/a", other.replace("127.0.0.1", "localhost") + "/a", (tmp_path / "a.html").as_uri()]
        index = "".join(f"<a href={target}></a><a href=/{index}></a>" for index, target in enumerate(targets)).encode()

        def answers(path):
            return (302, {"Location": targets[int(path[1:])]}, b"") if path[1:].isdigit() else (200, HTML, index)

        with site(answers, []) as url:
            assert list(LINKS.crawl(url, delay=0)) == list(LINKS.crawl(url, delay=0, hosts="*")) == [{"page": []}]
            assert not elsewhere
            named = list(LINKS.crawl(url, delay=0, hosts=[other.removeprefix("http://")]))
    assert named == [{"page": [{"title": "Arc"}] * 2}]


def test_an_archive_leads_to_no_request_unasked_and_never_to_a_private_address(tmp_path):
    log = []
    with site(shop_answer, log) as url:
        archive = write_archive(tmp_path / "a.warc", [warc_record(f"{url}/", response(b"<a href=/a></a>"))])
        assert "1 link that is not in the inputs" in cli("run", "-e", LINKS.text, archive).err
        assert "1 link to a private address" in cli("run", "-e", LINKS.text, archive, "--web").err
        assert not log
        allowed = cli("run", "-e", LINKS.text, archive, "--web", "--start", url, "--delay", 0)
    assert allowed.rows[0]["page"] == [{"title": "Arc"}]


def test_which_addresses_are_public():
    private = [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ]
    assert not any(map(is_public, private))
    assert is_public("93.184.216.34")


def test_a_url_as_the_input_of_a_plain_wrapper():
    with site(shop_answer, []) as url:
        ran = cli("run", "-e", "h1", f"{url}/moved", f"{url}/gone", "--delay", 0)
    assert (ran.status, json.loads(ran.out)["value"], ran.rows[0]["_url"]) == (1, ["Crème"], f"{url}/c")
    assert "status 404" in ran.err


def test_a_site_as_wget_saves_it(tmp_path):
    (tmp_path / "mirror/shop.example/list").mkdir(parents=True)
    (tmp_path / "mirror/shop.example/a.html").write_text("<h1>A")
    (tmp_path / "mirror/shop.example/list/index.html").write_text("<a href=/a></a><a href=https://shop.example/a.html>")
    [row] = fastwrap.stream(LINKS, tmp_path / "mirror", start=["https://shop.example/list/"] * 2)
    assert row["page"] == [{"title": "A"}] * 2


def test_a_ban_is_a_fault():
    cut = fastwrap.Capture(b"<h1>Ha", "")
    answers = {"/": "<a href=cut></a><a href=ban></a>", "/cut": cut, "/ban": httpx.Response(403)}
    faults = []
    [record] = LINKS.crawl("http://x.example/", lambda url: answers[url[16:]], on_fault=faults.append)
    assert (record, [*map(str, faults)]) == (
        {"page": [{"title": "Ha"}]},
        ["http://x.example/ban: the server answered 403"],
    )


def test_a_cut_page_marks_its_row(tmp_path):
    detail = warc_record("http://x/a", response(b"<h1>Ha"), headers="WARC-Truncated: length")
    archive = write_archive(tmp_path / "a.warc", [warc_record("http://x/", response(b"<a href=a>")), detail])
    assert next(fastwrap.stream(LINKS, archive))["_truncated"]
    with site(lambda _: (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"<h1>x" * 99)[:-9]), []) as url:
        assert cli("run", "-e", "h1", url, "--delay", 0).rows[0]["_truncated"]


def test_a_link_leads_to_the_capture_that_is_nearest_in_time(tmp_path):
    members = [warc_record("http://x/a", response(b"<h1>%d" % year), year=year) for year in (2010, 2016, 2021)]
    members += [warc_record("http://x/", response(b"<a href=a></a>"), year=year) for year in (2020, 2011, 2015)]
    rows = fastwrap.stream(LINKS, write_archive(tmp_path / "a.warc.gz", members), url="/$")
    assert [row["page"][0]["title"] for row in rows] == ["2021", "2010", "2016"]


@pytest.mark.parametrize(
    "reference",
    [
        "WARC-Refers-To: <urn:uuid:1>",
        "WARC-Payload-Digest: sha1:ABC",
        "WARC-Refers-To-Target-URI: http://x/b\r\nWARC-Refers-To-Date: 2010-01-02T03:04:05Z",
    ],
)
def test_a_link_to_a_revisit_reaches_the_original(tmp_path, reference):
    keys = "WARC-Record-ID: <urn:uuid:1>\r\nWARC-Payload-Digest: sha1:ABC"
    members = [
        warc_record("http://x/", response(b"<a href=a></a>")),
        warc_record("http://x/a", response(b""), "revisit", reference),
        warc_record("http://x/b", response(b"<h1>Other"), year=2019),
        warc_record("http://x/b", response(b"<h1>Original"), headers=keys, year=2010),
    ]
    assert next(fastwrap.stream(LINKS, write_archive(tmp_path / "a.warc.gz", members)))["page"] == [
        {"title": "Original"}
    ]


@pytest.mark.parametrize("status", [501, 509, 522])
def test_any_server_error_is_tried_again_and_then_a_fault(status):
    log, faults = [], []
    with site(lambda path: (status, {"Retry-After": 0}, b"") if path == "/b" else shop_answer(path), log) as url:
        list(LINKS.crawl(url, delay=0, on_fault=faults.append))
    assert [path for path, _ in log].count("/b") == 4
    assert [fault.message for fault in faults] == [f"the server answered {status}, on 4 tries"]


@pytest.mark.parametrize(("agent", "is_obeyed"), [("fast", False), ("fastwrapper", False), ("FastWrap/1.0", True)])
def test_a_group_of_robots_txt_is_for_a_whole_name(agent, is_obeyed):
    log, robots = [], f"User-agent: {agent}\nDisallow: /b".encode()
    with site(lambda path: (200, {}, robots) if path == "/robots.txt" else shop_answer(path), log) as url:
        list(LINKS.crawl(url, delay=0))
    assert ("/b" not in dict(log)) == is_obeyed


def test_fallbacks_reach_across_pages():
    wrapper = fastwrap.compile("""
        @aux link, more
        @first name
        link(S, X) <- document(_, S), subelem(S, css("a::attr(href)"), X).
        more(S, X) <- link(_, S), getDocument(S, X).
        name(S, X) <- more(_, S), subelem(S, *.h1, X).
        name(S, X) <- document(_, S), subelem(S, *.b, X).""")
    for linked, expected in [("<h1>Far", "Far"), ("<h1></h1>", "Near")]:
        pages = {"http://x/": "<b>Near</b><a href=a></a>", "http://x/a": linked}
        assert list(wrapper.crawl("http://x/", pages.get)) == [{"name": [expected]}]


def paged_shop(path, count=30):
    """Each list links to two products, to a page that is gone, and to the next list."""
    lists = [
        f"<li><a href=/p{2 * index}>a</a><li><a href=/p{2 * index + 1}>b</a><li><a href=/gone>c</a></li>"
        f"<a rel=next href=/l{index + 1}>"
        for index in range(count)
    ]
    pages = {f"l{index}": html for index, html in enumerate(lists)} | {
        f"p{index}": f"<h1>{index}</h1>" for index in range(2 * count)
    }
    return write_archive(
        path, [warc_record(f"http://x/{name}", response(html.encode())) for name, html in pages.items()]
    )


@pytest.mark.parametrize("start", [(), "http://x/l5"])
@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "a.warc.zst"])
def test_a_crawl_on_several_cores_gives_the_rows_and_the_report_of_one(tmp_path, name, start):
    archive = paged_shop(tmp_path / name)
    alone = fastwrap.stream(WRAPPER, archive, rows="item", start=start)
    report = fastwrap.run(WRAPPER, archive, tmp_path / "out", rows="item", start=start, jobs=2, shard_bytes=500)
    assert pq.read_table(tmp_path / "out").to_pylist() == list(alone)
    assert (report.skipped, report.fields) == (alone.report.skipped, alone.report.fields)
    assert (report.rows, report.skipped) == (75 if start else 90, {"link that is not in the inputs": 2})


def test_a_crawl_resumes_and_takes_in_an_archive_that_is_back(tmp_path):
    inputs, out = [paged_shop(tmp_path / "a.warc.gz"), tmp_path / "late.warc"], tmp_path / "out"
    options = {"rows": "item", "start": "http://x/l0", "shard_bytes": 500, "on_fault": str}
    fastwrap.run(WRAPPER, inputs, out, **options)
    assert not (out / "_SUCCESS").exists()
    write_archive(inputs[1], [warc_record("http://x/gone", response(b"<h1>Back"))])
    assert fastwrap.run(WRAPPER, inputs, out, **options).resumed_pages == 0
    (out / "part-000002.parquet").unlink()
    assert 20 < fastwrap.run(WRAPPER, inputs, out, **options).resumed_pages < 30
    titles = [row["detail"]["title"] for row in pq.read_table(out).to_pylist()]
    assert titles == [title for index in range(30) for title in (str(2 * index), str(2 * index + 1), "Back")]


def test_a_link_costs_only_the_bytes_of_its_record():
    members = [
        gzip.compress(warc_record(f"http://x/{index}", response(page(str(index), 20_000)))) for index in range(60)
    ]
    index = warc_record("http://x/", response(b"".join(b"<a href=%d></a>" % index for index in range(60))))
    data, sent = b"".join([gzip.compress(index), *members]), []

    def answer(request):
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", f"bytes=0-{len(data)}"))
        body = data[int(wanted[1]) : int(wanted[2]) + 1]
        sent.append(len(body) if request.command == "GET" else 0)
        headers = {"ETag": '"1"', "Content-Range": f"bytes {wanted[1]}-{int(wanted[1]) + len(body) - 1}/{len(data)}"}
        return 206 if "Range" in request.headers else 200, headers, body

    with serving(answer) as url:
        [row] = fastwrap.stream(
            build({"v": many("a::attr(href)").follow().fields(t="title")}), f"{url}/a.warc.gz", start="http://x/"
        )
    assert [each["t"] for each in row["v"]] == numbered(60)
    assert sum(sent) < 5 * len(data)
