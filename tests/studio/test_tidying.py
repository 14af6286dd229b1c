"""The list of fields, the inspector and the table."""

import csv

import fastwrap
from testbed.browser import PRESS, studio

from .test_building import SHOP
from .test_modern_pages import CARDS, record, with_cards

FIFTY = fastwrap.build({f"field{number}": "h1" for number in range(50)}).text


def field_names(user):
    return user.tab.locator("#tree .name").all_inner_texts()[1:]


def test_fifty_fields_are_deleted_by_key_by_row_and_several_at_once(opened):
    with opened(CARDS, wrapper=FIFTY) as user:
        user.press("field49")
        box = user.tab.get_by_label("Name in the output").bounding_box()
        assert box["y"] + box["height"] < user.tab.viewport_size["height"]
        user.tab.keyboard.press("Delete")
        user.wait()
        user.press("Delete field48")
        user.press("field2")
        user.tab.get_by_role("button", name="field46", exact=True).click(modifiers=["Shift"], delay=PRESS)
        user.tab.get_by_role("button", name="field0", exact=True).click(modifiers=["Control"], delay=PRESS)
        user.tab.keyboard.press("Delete")
        user.wait()
        assert field_names(user) == list(record(user)) == ["field1", "field47"]
        user.press("Undo")
        assert len(field_names(user)) == 48


def test_a_click_on_another_field_just_after_typing_is_not_dropped(opened):
    with opened(CARDS, wrapper=fastwrap.build({"a": "h1", "b": "u"}).text) as user:
        user.press("a")
        for round_ in range(4):
            user.tab.get_by_label("Name in the output").fill(f"name{round_}")
            user.press(other := field_names(user)[(round_ + 1) % 2])
            assert user.tab.locator("#tree .current .name").inner_text() == other
        assert list(record(user)) == ["name2", "name3"]


def test_enter_confirms_and_escape_takes_back(opened):
    with opened(CARDS, wrapper=fastwrap.build({"title": "h1"}).text) as user:
        user.press("title")
        user.tab.get_by_label("Name in the output").fill("mistake")
        user.tab.keyboard.press("Escape")
        user.choose("Clean up", "replace")
        user.tab.get_by_label("Text to look for").fill("All ")
        user.tab.keyboard.press("Enter")
        user.wait()
        assert record(user) == {"title": "lamps"}


def test_taking_a_field_in_again_restores_its_settings(opened):
    with opened(CARDS) as user:
        with_cards(user)
        user.name("name")
        user.click("Arc")
        user.press("card")
        user.tab.get_by_label("Name in the output").fill("lamp")
        user.tab.keyboard.press("Enter")
        user.wait()
        before = record(user)
        for _ in range(2):
            user.tab.get_by_label("Leave out").click(delay=PRESS)
            user.wait()
        assert record(user) == before
        assert before["lamp"][0] == {"name": "Arc"}


def test_save_does_not_hide_a_refused_name(opened):
    with opened(CARDS, wrapper=fastwrap.build({"a": "h1", "b": "u"}).text) as user:
        user.press("a")
        user.tab.get_by_label("Name in the output").fill("b")
        user.press("Save")
        assert user.status.startswith("Saved, but without your last change.")


def test_rules_are_shown_on_request_and_a_range_can_move_up(opened):
    with opened("<ul>" + "".join(f"<li>row {number}" for number in range(1, 7))) as user:
        user.name("row")
        user.click("row 1")
        assert not user.tab.get_by_label("First match").is_visible()
        user.show_rules()
        for number in "45":
            for end in ("First match", "Last match"):
                user.tab.get_by_label(end).fill(number)
                user.tab.keyboard.press("Enter")
                user.wait()
            assert record(user) == {"row": [f"row {number}"]}


def test_a_crawls_rows_name_their_own_pages(browser):
    with studio(browser, SHOP) as user:
        user.name("product")
        user.click("Bell pendant")
        user.press("Next-page link")
        user.click("Next")
        pages = [line.split("\t")[0] for line in user.shown("Table").splitlines()[1:]]
        with user.tab.expect_download() as download:
            user.tab.get_by_text("Download CSV").click()
        urls = [row["_url"] for row in csv.DictReader(download.value.path().read_text().splitlines())]
    assert [*map(pages.index, pages)] == [*map(urls.index, urls)] == [0, 0, 0, 3, 3]


def test_the_table_shows_lists_long_values_and_a_page_whose_list_is_empty(opened):
    long_title = "Nothing in stock " * 20 + "today"
    cards = fastwrap.many("div.card").fields(words=fastwrap.many("b, i"))
    with opened(CARDS, f"<h1>{long_title}</h1>", wrapper=fastwrap.build({"title": "h1", "card": cards}).text) as user:
        assert user.tab.locator("#preview tr").nth(1).locator("li").all_inner_texts() == ["Arc", "$5"]
        assert user.tab.get_by_role("cell", name="2 (no card)").is_visible()
        cell = user.tab.get_by_role("cell", name=long_title)
        cell.click(delay=PRESS)
        user.wait()
        assert cell.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")


def test_the_chosen_view_stays_and_a_cookie_recipe_is_no_pop_up(opened):
    steps = "".join(
        f"<p>Fold the butter into the cookie dough, then rest it for {minutes} minutes." for minutes in range(9)
    )
    page = (
        f"<article><h1>Biscuits</h1><div class=cookie-recipe>{steps}</div></article>"
        "<div class=cookie-banner>This site uses cookies. <a href=/ok>Accept</a></div>"
    )
    with opened(page, page) as user:
        assert user.on_page("[class^=cookie]", "element.checkVisibility()") == [True, False]
        user.tab.get_by_label("Plain view").check()
        user.wait()
        user.press("Next page")
        assert user.tab.get_by_label("Plain view").is_checked()


def test_the_elog_tab_colours_exactly_its_text(opened):
    text = '% <b>note</b>\n@one a\n\na(S, X) <- document(_, S), subtext(S, "5% \\" é", X).\n'
    with opened(CARDS, wrapper=text) as user:
        assert user.shown("Elog") == user.tab.locator("#colours").text_content() == text
        assert user.tab.locator("#colours .string, #colours .comment").all_text_contents() == [
            "% <b>note</b>",
            '"5% \\" é"',
        ]
