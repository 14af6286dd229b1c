"""What `discover` drafts, how it checks a draft, and what it shows of its run."""

import os
import random
import re
import signal

import pytest
from selectolax.lexbor import LexborHTMLParser

import fastwrap
from fastwrap.cli.progress import Progress
from fastwrap.induction.discover import api, tasks

from .bulk.making import cli, response, warc_record

WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper kestrel larch meadow north opal pine".split()


def words(seed, count):
    return " ".join(random.Random(seed).choices(WORDS, k=count))


def book(number, extra="", main='id="main"'):
    title = f"{words(number, 3).title()} {number}"
    return f"""<!doctype html><title>{title} - Books</title><header class=top><a href=/>Home</a></header>
    <div {main}><h1 class=css-1x9k2>{title}</h1><span class=cost>${10 + number}.50</span>
    <ul class=facts><li><b>Page Count</b>: {100 + number}<li><b>Publisher</b>: {words(number + 50, 2).title()}</ul>
    {extra}</div><footer class=bottom>Books Ltd</footer>"""


def archive(pages):
    return b"".join(warc_record(url, response(html.encode())) for url, html in pages)


def shop(make=book, host="books.example", count=10):
    return [(f"https://{host}/book/{number}", make(number)) for number in range(count)]


def only_wrapper(pages):
    [template] = fastwrap.discover(archive(pages)).templates
    return template.wrapper


def test_fields_have_standard_names_or_their_labels_and_lose_the_colon():
    assert only_wrapper(shop()).extract(book(40)) == {
        "title": f"{words(40, 3).title()} 40",
        "price_text": "$50.50",
        "price": 50.5,
        "page_count": 140,
        "publisher": words(90, 2).title(),
    }


def test_each_runner_up_can_be_switched_on_alone():
    def with_many_facts(number):
        return book(number, "".join(f"<p><b>{word.title()}:</b> {word[0]}{number}x</p>" for word in WORDS))

    wrapper = only_wrapper(shop(with_many_facts))
    row = wrapper.extract(with_many_facts(20))
    assert len(row) == 15
    rules, _, *blocks = wrapper.text.split("\n%% ")
    assert len(blocks) >= 3
    for block in blocks:
        name = re.match(r"\w+", block)[0]
        wider = fastwrap.compile(rules + re.sub("(?m)^% ", "", block.partition("\n")[2])).extract(with_many_facts(20))
        assert wider.pop(name)
        assert wider == row


@pytest.mark.parametrize("later", ["", "<p class=note><b>Isbn:</b> {long}</p>"])
def test_a_field_that_fails_on_further_pages_is_dropped(later):
    def changing(number):
        early = f"<p class=note><b>Isbn:</b> 978{number}0311</p>"
        return book(number, early if number < tasks.DRAFTED_FROM else later.format(long=words(number, 20)))

    assert "isbn" in only_wrapper(shop(changing, count=tasks.DRAFTED_FROM)).text
    assert "isbn" not in only_wrapper(shop(changing)).text


@pytest.mark.parametrize("path", ["book/{number}", "the-book-{word}/dp/{number}"])
def test_a_large_optional_block_does_not_split_a_template(path):
    reviews = "".join(f"<div class=review-{word}><span class=by-{word}>ok</span></div>" for word in WORDS)
    pages = [
        (f"https://books.example/{path.format(number=number, word=word)}", book(number, reviews * (number % 2)))
        for number, word in enumerate(WORDS)
    ]
    assert len(list(fastwrap.stream(only_wrapper(pages), archive(pages)))) == len(pages)


@pytest.mark.parametrize("main", ['id="main content"', 'class="main\xa0content"', 'class="a:b 1st"'])
@pytest.mark.parametrize("host", ["books.example", "[2001:db8::1]:8080"])
def test_a_wrapper_takes_its_own_pages(host, main):
    pages = shop(lambda number: book(number, main=main), host) + shop(host="other.example", count=3)
    rows = fastwrap.stream(fastwrap.discover(archive(pages)).folder(), archive(pages))
    assert [row["_url"] for row in rows] == [url for url, _ in pages]


def test_a_draft_that_fails_costs_only_itself(monkeypatch):
    def failing(samples):
        if "bad.example" in samples[0].page.url:
            raise ValueError("something unforeseen")
        return fields_of(samples)

    fields_of, faults = tasks.fields_of, []
    monkeypatch.setattr(tasks, "fields_of", failing)
    found = fastwrap.discover(archive(shop(host="bad.example") + shop(count=5)), on_fault=faults.append)
    assert [bool(template.wrapper) for template in found.templates] == [False, True]
    assert ["bad.example-1" in str(fault) and "something unforeseen" in str(fault) for fault in faults] == [True]


def test_a_template_is_handed_over_before_the_next_is_drafted():
    events = []
    fastwrap.discover(
        archive(shop() + shop(host="other.example", count=3)),
        on_template=lambda template: events.append(template.name),
        on_progress=events.append,
    )
    assert events[-4:] == ["books.example-1", "1 of 2 templates drafted", "other.example-1", "2 of 2 templates drafted"]


def test_progress_is_logged_every_few_seconds(monkeypatch, capsys):
    monkeypatch.setattr("time.monotonic", iter([0, 1, 6, 7, 12]).__next__)
    progress = Progress((), draws_bar=False, keeps_log=True)
    for line in "abcd":
        progress.show(line)
    monkeypatch.undo()
    assert capsys.readouterr().err == "fastwrap: b\nfastwrap: d\n"


def test_the_report_has_shares_and_rows_in_which_page_text_stays_text(tmp_path):
    def hostile(number):
        return book(number, f"<p><b>Note:</b> &lt;img src=x onerror=alert({number})&gt;</p>")

    pages = shop(hostile, count=6) + shop(host="small.example", count=2)
    (tmp_path / "in.warc").write_bytes(archive(pages))
    ran = cli("discover", "in.warc", "-o", "w", "--min-pages", "3", cwd=tmp_path)
    assert ran.status == 0, ran.err
    assert sorted(path.name for path in (tmp_path / "w").iterdir()) == ["books.example-1.elog", "discover-report.html"]
    report = LexborHTMLParser((tmp_path / "w/discover-report.html").read_text())
    cells = {cell.text().strip() for cell in report.css("td")}
    assert {"75.0%", "25.0%", "small.example-1 (no wrapper)", "<img src=x onerror=alert(5)>"} <= cells
    assert not report.css("img, script, link, [src], a:not([href^='#'])")


def test_a_recipes_steps_are_a_list_however_the_page_states_them():
    def recipe(number, steps):
        item = f'{{"@type": "Recipe", "name": "Soup {number}", "recipeInstructions": {steps}}}'
        return book(number, f'<script type="application/ld+json">{item}</script>')

    wrapper = only_wrapper(shop(lambda number: recipe(number, f'"Stir {number} times."')))
    in_sections = '[{"text": "Chop."}, {"name": "Broth", "itemListElement": [{"text": "Boil."}, {"text": "Salt."}]}]'
    assert wrapper.extract(recipe(1, in_sections))["instructions"] == ["Chop.", "Boil.", "Salt."]
    assert wrapper.extract(recipe(1, '"Stir."'))["instructions"] == ["Stir."]


def test_a_baseline_is_quiet_on_other_pages_of_unchanged_sites_and_sees_a_lost_field():
    wrapper = fastwrap.build({"item": fastwrap.many("li").fields(name="b", sale="i")})

    def report(seed, broken_host=None):
        chance, pages = random.Random(seed), []
        for host in range(150):
            for page in range(4):
                share_on_sale = chance.uniform(0.1, 0.9)  # it differs from page to page
                name = "" if host == broken_host else "<b>Arc</b>"
                records = (f"<li>{name}{'<i>sale</i>' if chance.random() < share_on_sale else ''}" for _ in range(40))
                pages.append((f"https://shop{host}.example/{page}", "".join(records)))
        rows = fastwrap.stream(wrapper, archive(pages))
        assert len(list(rows)) == len(pages)
        return rows.report

    assert fastwrap.shifts(report(1), report(2)) == []
    assert "name is filled in 0% on shop7.example, and was in 100%" in fastwrap.shifts(report(1), report(2, 7))


def with_price(markup):
    return lambda number: book(number).replace(f"<span class=cost>${10 + number}.50</span>", markup.format(10 + number))


@pytest.mark.parametrize(
    ("usual", "unseen", "price"),
    [
        ("<span class=price>${0}<sup>{0}</sup></span>", "<span class=price>$12<sup>38</sup></span>", 12.38),
        (
            "<span class=price>${}.00</span>",
            "<del><span class=price>$99.00</span></del> <span class=price>$33.00</span>",
            33,
        ),
        (
            "<span class=price>${}.00</span>",
            "<span class='price old'>$99.00</span> <span class=price>$33.00</span>",
            33,
        ),
        (
            "<div class=price><span>${}.00</span></div>",
            "<div class=price><del>$99.00</del> <span>$33.00</span></div>",
            33,
        ),
    ],
)
def test_the_price_is_whole_and_is_not_the_old_one(usual, unseen, price):
    assert only_wrapper(shop(with_price(usual))).extract(with_price(unseen)(0))["price"] == price


def test_a_postcode_keeps_its_zero_and_an_optional_row_is_kept():
    def page(number, code=None):
        weight = f"<dt>Weight<dd>{number} kg" if number != 1 else ""
        return book(number, f"<dl><dt>PLZ<dd>{code or 20000 + number}{weight}</dl>")

    row = only_wrapper(shop(page)).extract(page(20, "01067"))
    assert (row["plz"], row["weight"]) == ("01067", "20 kg")


def test_a_second_author_is_kept():
    def article(number):
        names = [f"Ann {WORDS[number].title()}", "Bo Lind"][: 2 if number == 7 else 1]
        byline = " and ".join(f"<a rel=author href=/people/{name[:2]}>{name}</a>" for name in names)
        head = f"<title>News {number}</title><article><h1>News {number}</h1>"
        return f"{head}<p class=byline>By {byline}<p>{words(number, 60)}."

    assert only_wrapper(shop(article)).extract(article(7))["author"] == ["Ann Heath", "Bo Lind"]


def test_a_baseline_allows_for_another_mix_of_templates_and_sees_lost_records():
    links = fastwrap.build({"item": fastwrap.many("li").fields(value="a::attr(href)")})
    texts = {"a.example": links.text, "b.example": fastwrap.build({"value": "h1"}).text}
    folder = fastwrap.WrapperFolder(
        {host: fastwrap.compile(f'@match host "{host}"\n{text}') for host, text in texts.items()}
    )

    def report(listings, details, records=12):
        pages = shop(lambda _: "<li><a href=https://a.example/x>x</a>" * records, "a.example", listings)
        rows = fastwrap.stream(folder, archive(pages + shop(book, "b.example", details)))
        assert len(list(rows)) == listings + details
        return rows.report

    assert fastwrap.shifts(report(60, 20), report(10, 200)) == []
    assert "a page on a.example has 1 records with the field value, and had 12" in fastwrap.shifts(
        report(60, 20), report(60, 20, 1)
    )


def test_colours_that_differ_only_in_case_do_not_tell_templates_apart(tmp_path):
    bodies = [
        "<body bgcolor='#ffffff'><p><b>{}</b><p><tt>{}</tt>",
        "<body bgcolor='#FFFFFF'><dl><dt><i>{}</i><dd><u>{}</u></dl>",
    ]
    for site, body in enumerate(bodies):
        for number in range(3):
            (tmp_path / f"{site}{number}.html").write_text(
                body.format(words(number, 2), number) + f"<h1>Page {number}</h1>"
            )
    rows = fastwrap.stream(fastwrap.discover(tmp_path).folder(), tmp_path)
    assert [row["_wrapper"] for row in rows] == ["template-1"] * 3 + ["template-2"] * 3


def test_a_name_that_is_no_link_is_an_author_too():
    def name(number):
        return f"{words(number, 1)}{number}"

    def post(number):
        is_guest = number % 7 == 3
        user = f"<span class=username>{name(number)}</span>"
        user = user if is_guest else f"<a class=username href=/u/{number}>{name(number)}</a>"
        body = f"<span class=date>Jun {number % 28 + 1}, 2021</span><div class=content>{words(number, 30)}.</div>"
        return f"<div class=post><div class=profile>{user}<span class=rank>Posts: {number}</span></div>{body}</div>"

    def thread(number):
        return f"<h1>{words(number, 4)}</h1><div id=posts>{''.join(map(post, range(8 * number, 8 * number + 8)))}</div>"

    posts = only_wrapper(shop(thread)).extract(thread(20))["post"]
    assert [post["author"] for post in posts] == [name(number) for number in range(160, 168)]


def die_on_one_host(limits, number, captures, match_lines):
    if "deadly" in captures[0].url:
        os.kill(os.getpid(), signal.SIGKILL)
    return tasks.draft_wrapper(limits, number, captures, match_lines)


def test_a_template_whose_worker_dies_is_reported(monkeypatch):
    monkeypatch.setattr(api, "draft_wrapper", die_on_one_host)
    pages = [page for host in ("a.example", "deadly.example", "z.example") for page in shop(host=host)]
    faults = []
    found = fastwrap.discover(archive(pages), jobs=2, on_fault=faults.append)
    assert sorted(template.host for template in found.templates if template.wrapper) == ["a.example", "z.example"]
    assert [fault.source for fault in faults if "worker died" in fault.message] == ["deadly.example-1"]
