"""The title, the authors, the date and the rest of the ready wrapper `text`."""

import json
from datetime import date

import pytest

import fastwrap
from fastwrap import build, many

TEXT = fastwrap.load("text")
TITLE = "Why the old lamps still burn"
BODY = "".join(
    f"<p>{start} made in a small workshop by the river, and it has lit our kitchen on every dark evening for years.</p>"
    for start in ("The lamp was", "Its shade was", "Even the cord was", "A second one was")
)


def script(item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def record_of(head="", byline="", after="", language="en", url=None):
    menu = "<nav><a href=/>Home</a> <a href=/news>News</a></nav>"
    article = f"<article><h1>{TITLE}</h1>{byline}<div class=entry-content>{BODY}</div></article>"
    return TEXT.extract(f"<html lang='{language}'><head>{head}</head><body>{menu}{article}{after}", url=url)


def test_the_whole_record():
    head = f"""<title>{TITLE} | Lumen Weekly</title><meta property=og:site_name content="Lumen Weekly">
        <meta name=description content="Tom &amp; his  lamps"><meta name=ROBOTS content="NoAI, max-snippet:20">
        <link rel=license href=/terms><link rel=canonical href=/lamps>"""
    byline = "<p class=byline>By Anna Berg · <time datetime=2024-03-05>March 5, 2024</time></p>"
    record = record_of(head, byline, language="EN_gb", url="https://a.example/")
    assert record.pop("text") == fastwrap.Page(f"<h1>{TITLE}</h1>{BODY}").text
    assert record == {
        "title": TITLE,
        "authors": ["Anna Berg"],
        "date": date(2024, 3, 5),
        "site_name": "Lumen Weekly",
        "description": "Tom & his lamps",
        "kind": "article",
        "license": "https://a.example/terms",
        "language": "en-GB",
        "robots": ["noai", "max-snippet:20"],
        "canonical": "https://a.example/lamps",
    }


def test_what_a_page_does_not_say_is_empty():
    record = record_of(language="")
    assert [record[key] for key in ("date", "site_name", "description", "license", "language")] == [None] * 5
    assert record["authors"] == record["robots"] == []


@pytest.mark.parametrize(
    ("head", "byline", "authors"),
    [
        ("", "<p class=byline>By Anna Berg, Tom Hale and Maria Ruiz</p>", ["Anna Berg", "Tom Hale", "Maria Ruiz"]),
        ("", "<p class=author>Von Ursula von Berg und Jan Koch, 5. März 2024</p>", ["Ursula von Berg", "Jan Koch"]),
        ("", "<p class=byline>By Tom Hale, Jr. | Updated May 3, 2021</p>", ["Tom Hale, Jr."]),
        ("", "<p class=byline>By Anna Berg, Hamburg</p>", ["Anna Berg"]),
        ("<meta name=author content='Anna Berg &amp; Tom Hale'>", "", ["Anna Berg", "Tom Hale"]),
        ("<meta property=article:author content=https://social.example/anna>", "", []),
        (
            script({"@graph": [{"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Anna Berg"}]}),
            "",
            ["Anna Berg"],
        ),
    ],
)
def test_authors(head, byline, authors):
    assert record_of(head, byline)["authors"] == authors


@pytest.mark.parametrize(
    ("head", "byline", "url"),
    [
        ("<meta property=article:published_time content=2024-03-05T23:30:00-05:00>", "", None),
        (script({"@type": "Article", "dateModified": "2025-01-02", "datePublished": "2024-03-05"}), "", None),
        (
            "<meta property=article:published_time content=2024-03-05><meta name=updated content=2025-01-02>",
            "<p class=date><time datetime=2025-01-02>January 2, 2025</time></p>",
            None,
        ),
        ("", "<p class=date>5. März 2024</p>", None),
        ("", "<p class=date>5 de marzo de 2024</p>", None),
        ("", "<p class=date>05.03.24</p>", None),
        ("", "<p class=date><span>03/05/2024</span><span>10:15</span></p>", None),
        ("", "<p class=meta>Updated May 1, 2025 · Published March 5, 2024</p>", None),
        ("", "", "https://a.example/2024/03/05/lamps"),
    ],
)
def test_the_date_is_that_of_the_first_publication(head, byline, url):
    related = (
        "<ul class=related><li><a href=/a>Another story about lamps</a> <time datetime=2025-08-20>Aug 20</time></ul>"
    )
    assert record_of(head, byline, related, url=url)["date"] == date(2024, 3, 5)


@pytest.mark.parametrize(
    ("written", "tag"),
    [("zh_hant_tw", "zh-Hant-TW"), ("DE", "de"), ("es-419", "es-419"), ("und", None), ("{{x}}", None)],
)
def test_the_language_is_a_normalised_tag(written, tag):
    assert record_of(language=written)["language"] == tag


def test_robots_directives():
    head = "<meta name=robots content='noindex nofollow,max-snippet: 5, unavailable_after: Sunday, 01-Sep-24, noai'>"
    wanted = ["noindex", "nofollow", "max-snippet: 5", "unavailable_after: sunday, 01-sep-24", "noai"]
    assert record_of("<meta name=citation content=x>" * 300 + head)["robots"] == wanted


def test_an_empty_page_is_of_no_kind():
    assert TEXT.extract("")["kind"] is None


def test_the_licence_of_a_picture_is_not_the_pages():
    assert record_of(after="<figure><a rel=license href=/cc>CC BY</a></figure>")["license"] is None


def test_only_the_whole_page_has_pagedata():
    assert len(build({"data": many("*").attribute("pagedata")}).extract(BODY)["data"]) == 2  # `html` and `body`


def test_infer_gives_the_same_values():
    html = f"<title>{TITLE}</title><article><h1>{TITLE}</h1><p class=byline>By Anna Berg, May 3, 2021</p>{BODY}"
    [article], record = fastwrap.Inferrer("article").extract(html)["article"], TEXT.extract(html)
    assert article.pop("_score") > 0.5
    assert article == {key: record[key] for key in ("title", "authors", "date", "text")}
    assert article["authors"] == ["Anna Berg"]


@pytest.mark.parametrize(
    ("language", "written", "authors"),
    [("zh-CN", "王小明 李华", ["王小明", "李华"]), ("ja", "山田 太郎", ["山田 太郎"])],
)
def test_a_space_divides_chinese_names_and_not_a_japanese_one(language, written, authors):
    assert record_of(head=f'<meta name=author content="{written}">', language=language)["authors"] == authors
    assert record_of(byline=f"<div class=author>作者：{written}</div>", language=language)["authors"] == authors


@pytest.mark.parametrize("label", ["Join Date:", "Joined", "Member since", "Registered:"])
def test_the_day_on_which_a_member_joined_is_not_the_pages_date(label):
    record = record_of(byline=f"<p class=author><b>Anna Berg</b><br>{label} Mar 3, 2011<br>Posts: 3</p>")
    assert (record["authors"], record["date"]) == (["Anna Berg"], None)
