"""`maintext` and `mainmarkdown`, and the ready wrappers."""

import json
from unittest.mock import ANY

import pytest

import fastwrap
from fastwrap import build, many, one

from ..bulk.making import cli
from ..conftest import ROOT

MAIN = build({"text": one().attribute("maintext"), "markdown": one().attribute("mainmarkdown")})
SENTENCES = {
    "en": "The lamp was made in a small workshop, and it has lit our kitchen for years. ",
    "ru": "Лампу сделали в маленькой мастерской, и она много лет освещает нашу кухню. ",
    "zh": "这盏灯是在一个小作坊里制作的，多年来一直照亮我们的厨房。",
    "ar": "صُنع المصباح في ورشة صغيرة، وقد أضاء مطبخنا لسنوات طويلة. ",
    "hi": "यह दीया एक छोटी कार्यशाला में बना था और बरसों से हमारी रसोई को रोशन कर रहा है। ",
    "th": "โคมไฟนี้ทำขึ้นในโรงงานเล็กๆ และให้แสงสว่างแก่ครัวของเรามาหลายปีแล้ว ",
}


def links(count, word):
    return "".join(f"<li><a href=/{index}>OUT {word} {index}</a>" for index in range(count))


def page_around(content, sentence):
    word = sentence[:7]
    return f"""<title>OUT</title><div class=cookie-banner><p>OUT {sentence}</p><button>OUT</button></div>
        <header><nav><ul>{links(8, word)}</ul></nav></header>{content}
        <aside class=related><h3>OUT {word}</h3><ul>{links(4, sentence[:30])}</ul></aside>
        <footer><p>OUT {sentence}</p><ul>{links(5, word)}</ul></footer>"""


def kinds_of_content(sentence):
    """Each with how many texts it has to give."""
    word, text = sentence[:12], f"{sentence * 3}"
    paragraphs = "".join(f"<p>{index} IN {text}" for index in range(4))
    comments = "".join(f"<li class=comment><a href=/u>OUT</a><p>OUT {index} {sentence}" for index in range(3))
    post = "<div class=post><div class=user><a href=/u>{0}</a></div><div class=message>{1} IN {2}</div></div>"
    card = "<li class=product-card><a href=/p><h3>{1} IN {0}</h3></a><p>{1} {2}</p><span class=price>$5</span>"
    table = f"<table><tr><th>IN<th>{word}<tr><td>IN<td>1<tr><td><a href=/a>IN</a><td></table>"
    cards = "".join(card.format(word, index, sentence) for index in range(9))
    return {
        "article": (f"<article><h1>{word}</h1>{paragraphs}</article><ol id=comments>{comments}</ol>", 4),
        "forum": (
            f"<div id=thread><h1>{word}</h1>{''.join(post.format(word, index, text) for index in range(6))}</div>",
            6,
        ),
        "listing": (
            f"<main><h1>{word}</h1><ul>{cards}</ul></main>",
            9,
        ),
        "product": (f"<main class=product><h1>{word}</h1><div class=description>{paragraphs}{table}</div></main>", 7),
        "manual": (f"<div class=docs><h1>{word}</h1>{paragraphs}<pre>IN = 1\n  x()</pre><h2>IN</h2><p>{text}</div>", 6),
    }


@pytest.mark.parametrize("kind", kinds_of_content(""))
@pytest.mark.parametrize("language", SENTENCES)
def test_each_kind_of_page_in_each_script(language, kind):
    content, count = kinds_of_content(SENTENCES[language])[kind]
    found = MAIN.extract(page_around(content, SENTENCES[language]))
    assert [(each.count("IN"), each.count("OUT")) for each in found.values()] == [(count, 0)] * 2


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("Just words.", "Just words."),
        ("<h1>Tea</h1><p>Hot.<p>Wet.", "Tea\nHot.\nWet."),
        (
            "<nav><a href=/>Home</a></nav><main><h1>Tea</h1><p>It is hot.</p></main><footer>© Us</footer>",
            "Tea\nIt is hot.",
        ),
        ("<ul><li><a href=a>First</a><li><a href=b>Second</a></ul>", "First\nSecond"),
    ],
)
def test_small_pages(html, text):
    assert MAIN.extract(html)["text"] == text


def test_the_main_content_of_each_of_several_elements():
    text = SENTENCES["en"] * 2
    html = "".join(
        f"<div class=comment><ul class=share>{links(3, 'x')}</ul><p>{index} {text}</div>" for index in range(2)
    )
    found = build({"v": many(".comment").attribute("maintext")}).extract(html)["v"]
    assert found == [f"{index} {text}".strip() for index in range(2)]


def test_pictures_stay_with_the_content():
    figure = "<figure><img src=/a.png><figcaption class=credit>Photo</figcaption></figure>"
    content = f"<article><p>{SENTENCES['en'] * 4}</p>{figure}<p>{SENTENCES['en'] * 5}</article>"
    markdown = MAIN.extract(page_around(content, "<img src=/b.png>" + SENTENCES["en"]))["markdown"]
    assert ("(/a.png)" in markdown, "b.png" in markdown) == (True, False)


PAGE = """<html lang=de><svg><title>Icon</title></svg><title>Tee</title><link rel="Canonical x" href=/tee>
    <meta property=og:title content=T><meta name=viewport content=x>
    <p itemscope itemtype=https://schema.org/Thing>Sehr <a href=h rel=next itemprop=url>heiß</a>."""
HEAD = {"title": "Tee", "authors": [], "language": "de", "robots": [], "canonical": "https://a.example/tee"}
HEAD |= dict.fromkeys(("date", "site_name", "description", "license")) | {"kind": ANY}


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("text", HEAD | {"text": "Sehr heiß."}),
        ("markdown", HEAD | {"markdown": "Sehr [heiß](https://a.example/h)."}),
        ("links", {"link": [{"url": "https://a.example/h", "text": "heiß", "rel": "next"}]}),
        (
            "items",
            {
                "item": [{"type": ["Thing"], "json": json.dumps({"@type": "Thing", "url": "https://a.example/h"})}],
                "opengraph": {"og:title": "T"},
            },
        ),
    ],
)
def test_ready_wrappers(name, record):
    assert fastwrap.load(name).extract(PAGE, "https://a.example/") == record


def test_a_ready_wrapper_is_run_and_printed_by_name_and_a_file_wins(tmp_path):
    archive = ROOT / "examples/shop/shop.warc.gz"
    assert cli("run", "text", archive, "-o", "text", cwd=tmp_path).status == 0
    assert cli("run", "text", archive, cwd=tmp_path).rows[2]["text"].startswith("Arc floor lamp")
    (tmp_path / "links").write_bytes(cli("show", "text").out)
    assert cli("run", "links", archive, cwd=tmp_path).rows == cli("run", "text", archive).rows
    assert [
        line.split()[0] for line in cli("show").out.decode().splitlines()
    ] == "items links markdown tables text article product recipe".split()
    assert "did you mean text" in cli("show", "txt").err
    assert "the ready ones are" in cli("run", "txt", archive).err


def test_the_headline_and_whole_sentences_stay_and_a_link_that_skips_the_menu_goes():
    paragraphs = "".join(f"<p>{index} {SENTENCES['en'] * 3}" for index in range(5))
    html = f"""<body><a class=skip-link href=#c>OUT to content</a><header><nav><ul>{links(8, "a")}</ul></nav>
        <h1>Lamps</h1></header><main>{paragraphs} Press <button>Save</button> to go on.</main>"""
    text = MAIN.extract(html)["text"]
    assert text.startswith("Lamps\n")
    assert text.endswith("Press Save to go on.")


def test_a_short_post_among_long_ones_is_kept():
    post = (
        "<div class=message><a class=user href=/u>ann</a><div class=message-body><div class=text>{}</div></div></div>"
    )
    texts = [f"First. {SENTENCES['en'] * 3}", "Try 2.", f"Third. {SENTENCES['en'] * 2}"]
    assert "\nTry 2.\n" in MAIN.extract(page_around("".join(map(post.format, texts)), SENTENCES["en"]))["text"]


def test_a_second_copy_of_the_article_is_dropped():
    article = "".join(f"<p>{index} IN {SENTENCES['en'] * 3}" for index in range(4))
    assert MAIN.extract(f"<div class=wide>{article}</div><div class=narrow>{article}</div>")["text"].count("IN") == 4
    priced = f"<div>{article}<p>{SENTENCES['en']} Price: <!-- -->{{}}</div>"
    assert MAIN.extract(priced.format(10) + priced.format(20))["text"].count("IN") == 8
