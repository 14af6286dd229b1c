"""A click makes its value the output on its page, keeps the earlier examples, and says what it did elsewhere."""

import json

import pytest

import fastwrap
from testbed.browser import PRESS

from .test_modern_pages import CARDS, record


def values(user, pages, name):
    wrapper = fastwrap.compile(user.shown("Elog"))
    return [wrapper.extract(page, "https://a.example/")[name] for page in pages]


def product(body):
    return f"<html lang=en><nav><a href=/>Home</a></nav><main class=item><h1>Lamp</h1>{body}</main>"


@pytest.mark.parametrize("is_learned", [True, False])
def test_the_sale_price_replaces_the_old_price_and_other_pages_keep_theirs(opened, is_learned):
    plain, sale = "<p><span class=price>{}</span>", "<p><span class=price>{}</span> <b class=now>{}</b><p>Free delivery"
    pages = [
        *map(product, [plain.format("$10"), sale.format("$30", "$25"), plain.format("$12"), sale.format("$9", "$7")])
    ]
    wrapper = fastwrap.learn([(pages[0], {"price": "$10"})]).wrapper.text if is_learned else None
    with opened(*pages, wrapper=wrapper) as user:
        if is_learned:
            user.press("price")
        else:
            user.name("price")
            user.click("$10")
        user.press("Next page")
        user.click("$25")
        assert "2 of 4 pages are changed." in user.status
        assert values(user, pages, "price") == ["$10", "$25", "$12", "$7"]


def test_a_correction_that_empties_other_pages_says_so(opened):
    pages = [
        product("<p class=blurb>A lamp of brass, with a shade of green glass.</p>" + code)
        for code in ("<tt>L1</tt>", "", "")
    ]
    with opened(*pages, wrapper=fastwrap.build({"code": "p.blurb"}).text) as user:
        user.press("code")
        user.click("L1")
        assert "2 of 3 pages are now empty." in user.status


def test_a_learned_part_of_a_text_is_corrected_as_a_whole_field(opened):
    lines = [(f"Was ${10 + number}.50 in spring", f"Now only ${number + 1}.25 today") for number in range(4)]
    pages = [product(f"<p class=was>{was}</p><p class=now>{now}</p>") for was, now in lines]
    learned = fastwrap.learn([(page, {"price": f"{10 + number}.50"}) for number, page in enumerate(pages)]).wrapper
    assert "subtext" in learned.text
    with opened(*pages, wrapper=learned.text) as user:
        assert user.tab.locator("#tree .name").all_inner_texts() == ["page", "price"]
        user.press("price")
        user.drag_over(lines[0][1], "1.25")
        assert values(user, pages, "price") == ["1.25", "2.25", "3.25", "4.25"]
        assert "p.was" not in user.shown("Elog")


def test_fields_from_an_item_or_an_attribute_are_corrected_by_a_click(opened):
    def page(number):
        item = json.dumps({"@type": "Product", "name": f"Old {number}", "sku": f"L{number}"})
        links = f"<a class=up href=/up/{number}>Up</a> <a class=maker href=/maker/{number}>Maker</a>"
        return product(f'<script type="application/ld+json">{item}</script><h2>New {number}</h2>{links}')

    pages = [page(number) for number in range(3)]
    wrapper = """@one title, sku, link
@aux item
item(S, X) <- document(_, S), subitem(S, "Product", X).
title(S, X) <- item(_, S), subjson(S, "name", X).
sku(S, X) <- item(_, S), subjson(S, "sku", X).
link(S, X) <- document(_, S), subelem(S, css("a.up::attr(href)"), X).
"""
    with opened(*pages, wrapper=wrapper) as user:
        assert user.tab.locator("#tree .name").all_inner_texts() == ["page", "title", "sku", "link"]
        for name, text in (("title", "New 0"), ("link", "Maker")):
            user.press(name)
            user.click(text)
        assert [values(user, pages, name)[2] for name in ("title", "sku", "link")] == ["New 2", "L2", "/maker/2"]


def test_dragged_dates_give_one_rule_for_other_dates_too(opened):
    dates = ["8th March", "23rd April", "24th April", "1st June", "2nd September"]
    lines = [f"Doors open on {date} at seven" for date in dates]
    pages = [product(f"<p class=when>{line}</p>") for line in lines]
    with opened(*pages) as user:
        user.name("date")
        user.drag_over(lines[0], dates[0])
        assert values(user, pages, "date") == dates
        assert "March" not in user.shown("Elog")


def test_a_double_click_counts_as_one_click(opened):
    with opened(product("<p class=a>Brass and glass</p><p class=b>Steel and oak</p>")) as user:
        user.name("material")
        user.click("Brass and glass")
        left, _, height = user._place("Steel and oak", "oak")
        user.tab.mouse.dblclick(left + 5, height, delay=PRESS)
        user.wait()
        assert record(user) == {"material": "Steel and oak"}


def test_a_flag_is_not_an_images_address(opened):
    images = "<img class=big src=/a.jpg data-src=false width=50 height=50>"
    images += "<img data-src=/b.jpg><img id=none width=50 height=50>"
    with opened(product(images)) as user:
        user.name("image")
        user.click_element("img.big")
        assert record(user) == {"image": "https://a.example/a.jpg"}
        user.click_element("#none")
        assert "there is no image at that place" in user.status
        assert record(user) == {"image": "https://a.example/a.jpg"}


def test_a_type_says_which_language_it_chose_and_what_it_cannot_read(opened):
    with opened(CARDS) as user:
        user.name("price")
        user.click("$5")
        user.press("Put it in a record")
        user.choose("Type", "number")
        assert "The language is now en, as this page says." in user.status
        assert "1 of 4 records is now empty. For example, “ask us” cannot be read as a number" in user.status


def test_one_click_offers_the_record_and_later_fields_find_their_parent(opened):
    posts = "".join(
        f"<div class=post><div class=who><b>user{number}</b> <i>{number} May</i></div>"
        f"<div class=body><div><p>First line {number}</p><p>Second line {number}</p></div></div></div>"
        for number in range(4)
    )
    with opened(f"<h1>Flicker</h1><div class=thread>{posts}</div>") as user:
        user.name("post")
        user.click("Second line 1")
        user.press("Whole record")
        for name, text in (("title", "Flicker"), ("user", "user2"), ("date", "0 May")):
            user.name(name)
            user.click(text)
        expected = [{"user": f"user{number}", "date": f"{number} May"} for number in range(4)]
        assert record(user) == {"post": expected, "title": "Flicker"}


def test_a_click_on_a_part_of_a_price_takes_all_of_it(opened):
    teasers = "<div class=teaser><b class=cost><i>$</i><u>5</u></b></div>" * 3
    page = product(f"<meta property=og:type content=product><b class=cost><i>$</i><u>19</u><sup>.99</sup></b>{teasers}")
    with opened(page) as user:
        user.name("price")
        user.click("19")
        assert record(user) == {"price": "$19.99"}


def test_a_click_on_the_right_value_confirms_it_and_an_alt_click_removes_it(opened):
    pages = [product(f"<p><{tag} class=code>L{number}</{tag}>") for number, tag in enumerate("bbi")]
    with opened(*pages, wrapper=fastwrap.build({"code": ".code"}).text) as user:
        user.press("code")
        user.click("L0")
        assert (user.status.startswith("That is code already."), values(user, pages, "code")) == (
            True,
            ["L0", "L1", "L2"],
        )
        user.choose("Page", "2")
        user.tab.keyboard.down("Alt")
        user.click("L2")
        assert values(user, pages, "code") == ["L0", "L1", None]


def test_a_value_with_a_label_is_one_value_and_is_named_on_another_page(opened):
    def facts(rows):
        return "<table>" + "".join(f"<tr><td>{label}<td>{value}" for label, value in rows.items()) + "</table>"

    pages = [
        facts({"Colour": "red", "Brand": "Aurora"}),
        facts({"Brand": "Lumen", "Colour": "green"}),
        facts({"Colour": "blue"}),
    ]
    with opened(*pages) as user:
        user.name("brand")
        user.press("Next page")
        user.click("Lumen")
        assert values(user, pages, "brand") == ["Aurora", "Lumen", None]


def test_a_run_of_all_paragraphs_and_a_drag_over_a_whole_element(opened):
    with opened(product("<div class=body><p>One</p><p>Two</p></div><time>May 24, 2023</time>")) as user:
        user.add("body", how_many="one")
        user.click("One")
        user.click("Two", shift=True)
        user.name("date")
        user.drag_over("May 24, 2023", "May 24, 2023")
        assert record(user) == {"body": "One\nTwo", "date": "May 24, 2023"}


def test_the_next_page_link_is_known_by_its_words(opened):
    links = ["<a href=/1>Next</a>", "<a href=/0>Prev</a> <a href=/2>Next</a>", "<a href=/1>Prev</a>"]
    pages = [f"<h1>Page {number}</h1><div class=pager>{pager}</div>" for number, pager in enumerate(links)]
    with opened(*pages, wrapper=fastwrap.build({"title": "h1"}).text) as user:
        user.press("Next-page link")
        user.click("Next")
        user.choose("Page", "1")
        assert user.shown("Table").splitlines()[1:] == ["2\tPage 1", "3\tPage 2"]


def test_a_click_inside_a_value_narrows_it(opened):
    with opened(
        product("<p class=box><del>$30</del> <b>$25</b>"), wrapper=fastwrap.build({"price": "p.box"}).text
    ) as user:
        user.press("price")
        user.click("$25")
        assert record(user) == {"price": "$25"}


def test_a_learned_list_is_widened_and_a_meta_tag_gives_way(opened):
    page = product(
        "<meta property=og:title content=Arc><div class=box><p>One</p><p>Two</p></div><h3 class=x>Extra</h3>"
    )
    learned = fastwrap.learn([(page, {"title": "Arc", "items": ["One", "Two"]})]).wrapper
    with opened(page, wrapper=learned.text) as user:
        for name, text in (("items", "Extra"), ("title", "Lamp")):
            user.press(name)
            user.click(text)
        assert record(user) == {"title": "Lamp", "items": ["One", "Two", "Extra"]}


def test_a_link_is_followed_from_a_linked_page(opened):
    with opened("<a href=/1>Lamps</a>", "<p><a href=/2>Arc</a>", "<h1>Brass</h1>") as user:
        for text in ("Lamps", "Arc"):
            user.press("Follow a link")
            user.click(text)
        user.name("material")
        user.click("Brass")
        user.press("page")
        assert record(user) == {"details": {"details2": {"material": "Brass"}}}


def test_a_landmark_is_added_to_a_rule_with_other_variables(opened):
    wrapper = 'line(S, Y) <- document(_, S), subelem(S, css("p"), Y).\n'
    with opened("<p>First</p><h2>Middle</h2><p>Last</p>", wrapper=wrapper) as user:
        user.press("line")
        user.show_rules()
        user.press("before")
        user.click("Middle")
        assert record(user) == {"line": ["First"]}


def test_a_correction_keeps_a_rule_for_another_template(opened):
    rules = (f'price(S, X) <- document(_, S), subelem(S, css("{css}"), X).\n' for css in ("p.box del", "b.outlet"))
    page = product("<p class=box><del>$30</del> <ins>$25</ins>")
    with opened(page, wrapper="@one price\n" + "".join(rules)) as user:
        user.press("price")
        user.click("$25")
        assert values(user, [page, "<b class=outlet>$5</b>"], "price") == ["$25", "$5"]


def test_a_first_post_with_a_tag_of_its_own_is_added_whole(opened):
    def post(tag, name, number):
        head = f"<div class=head><a href=/u>user{number}</a> <span>{number} May</span></div>"
        return f"<{tag} class={name}>{head}<div class={name}-body><p>Message {number}</p></div></{tag}>"

    page = post("article", "opening", 1) + f"<section>{post('div', 'reply', 2)}{post('div', 'reply', 3)}</section>"
    with opened(page, wrapper=fastwrap.build({"post": fastwrap.many("div.reply").fields(user="a")}).text) as user:
        user.press("post")
        user.click("Message 1")
        assert record(user) == {"post": [{"user": f"user{number}"} for number in (1, 2, 3)]}


def test_a_click_on_an_advert_drops_the_adverts_of_other_pages_too(opened):
    def listing(page):
        cards = [f"<li class=card><h3>Lamp {page}{number}</h3><b>${number}</b></li>" for number in range(5)]
        cards.insert(page + 1, f"<li class='card sponsored'><h3>Insure {page}</h3><b>$1</b></li>")
        return f"<ul>{''.join(cards)}</ul>"

    pages = [*map(listing, range(3))]
    with opened(*pages, wrapper=fastwrap.build({"card": fastwrap.many("li.card").fields(name="h3")}).text) as user:
        user.press("card")
        user.click("Insure 0")
        expected = [[{"name": f"Lamp {page}{number}"} for number in range(5)] for page in range(3)]
        assert values(user, pages, "card") == expected


def test_a_click_on_a_value_that_its_type_cannot_read_says_so(opened):
    page = "<html lang=en><ul><li><h3>Arc</h3><b>12</b><li><h3>Bell</h3><b>7.5</b></ul>"
    wrapper = fastwrap.build({"lamp": fastwrap.many("li").fields(kg=fastwrap.one("b").integer("en"))})
    with opened(page, wrapper=wrapper.text) as user:
        user.press("kg")
        user.click("7.5")
        assert user.status == "That gives no value, since “7.5” cannot be read as a whole number."
        user.click("12")
        assert user.status.startswith("That is kg already.")
