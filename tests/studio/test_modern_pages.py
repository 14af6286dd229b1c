"""Stray clicks, overlays, links, images and the table."""

import csv
import json

import pytest

from testbed.browser import studio

from ..serving import serving
from .test_building import SHOP, saved_rows

CARDS = "<html lang=en><h1>All lamps</h1>" + "".join(
    f"<div class=card><a href=/p/{index}><b>{name}</b></a> "
    f"<img src='data:,' data-src=/i/{index}.jpg width=40 height=40>"
    f"<i>{price}</i> <u>since {2000 + index} in shop {index}</u></div>"
    for index, (name, price) in enumerate([("Arc", "$5"), ("Bell", "ask us"), ("Dome", ""), ("=Ember", "$8")])
)


def record(user):
    return json.loads(user.shown("JSON"))


def with_cards(user):
    user.add("card")
    user.click("$5")
    user.press("div.card")


def test_scrollbars_and_blank_space_are_no_matches(opened):
    with opened(f"{CARDS}<div style='height: 3000px'></div>") as user:
        user.add("price")
        user.click("$5")
        text, box = user.shown("Elog"), user.tab.locator("#page").bounding_box()
        right = box["x"] + box["width"]
        user.tab.mouse.click(right - 6, box["y"] + 40, delay=50)
        user.tab.mouse.click(right - 99, box["y"] + box["height"] - 20)
        user.wait()
        assert (user.status.startswith("There is nothing there"), user.shown("Elog")) == (True, text)


def test_links_images_and_steps(opened, tmp_path):
    with opened(CARDS) as user:
        with_cards(user)
        user.add("url", "card")
        user.click("Bell")
        user.choose("Value", "link")
        assert user.tab.get_by_role("button", name="url", exact=True).count() == 1
        assert user.tab.get_by_label("Inside").input_value() == "card"
        user.add("picture", "card")
        user.click_element("img")
        user.add("name", "card", kind="Link")
        user.click("Arc")
        user.choose("Value", "text")
        user.choose("Clean up", "replace")
        user.tab.get_by_label("Text to look for").fill("A")
        user.press("Apply")
        user.choose("Clean up", "upper")
        [row] = saved_rows(user, tmp_path / "a.elog", tmp_path / "a.warc.gz")
    assert row["card"][0] == {"url": "https://a.example/p/0", "picture": "https://a.example/i/0.jpg", "name": "RC"}


def test_the_fill_rate_counts_values_and_the_table_covers_all_pages(opened):
    with opened(CARDS, CARDS.replace("All", "More")) as user:
        user.add("title", how_many="one")
        user.click("All lamps")
        with_cards(user)
        user.add("title", "card")
        user.click("Arc")
        user.add("price", "card")
        user.click("$5")
        user.choose("Type", "number")
        user.press("50%")
        lines = [line.split("\t") for line in user.shown("Table").splitlines()]
        assert lines[:3] == [
            ["page", "document.title", "title", "price"],
            ["1", "All lamps", "Arc", "5.0"],
            ["1", "All lamps", "Bell", "–"],
        ]
        user.tab.get_by_role("cell", name="More lamps").first.click()
        user.wait()
        assert user.on_page("h1") == ["More lamps"]
        with user.tab.expect_download() as download:
            user.tab.get_by_text("Download CSV").click()
        rows = csv.DictReader(download.value.path().read_text().splitlines())
        assert [row["title"] for row in rows] == ["Arc", "Bell", "Dome", "'=Ember"] * 2


def test_following_a_link_and_leaving_a_record_out_lose_no_value(browser):
    with studio(browser, SHOP) as user:
        user.add("product")
        user.click("$89.50")
        user.press("↑ Parent")
        user.add("name", "product")
        user.click("Bell pendant")
        user.press("Follow a link")
        user.click("Arc floor lamp")
        user.press("product")
        assert record(user)["product"][0]["name"] == "Arc floor lamp"
        user.press("Undo")
        user.press("product")
        user.tab.get_by_label("Leave out").check()
        user.wait()
        assert record(user) == {"name": ["Arc floor lamp", "Bell pendant", "Crème desk lamp"]}


def test_clicks_on_matches(opened):
    with opened(
        "<h1>Lamps</h1><p>Brass<p>Steel<p>Oak<table>" + "".join(f"<tr><td>row {index}" for index in range(5))
    ) as user:
        user.add("heading", how_many="many")
        user.click("Lamps")
        user.click("Lamps")
        assert "only match" in user.status
        user.add("material", how_many="one")
        user.click("Brass")
        user.click("Steel")
        assert "Steel" in user.on_page("[data-studio]:not([data-studio=spare])")
        assert "Brass" not in user.on_page("[data-studio]:not([data-studio=spare])")
        user.add("row")
        user.click("row 0")
        user.click("row 2")
        assert "4 matches here, and had 5" in user.status
        assert record(user) == {"heading": ["Lamps"], "material": "Steel", "row": ["row 0", "row 1", "row 3", "row 4"]}


def test_dragged_digits_and_their_correction(opened):
    with opened(CARDS) as user:
        with_cards(user)
        user.add("part", "card")
        user.drag_over("since 2001 in shop 1", "2001")
        assert ".+?" not in user.shown("Elog")
        assert [each["part"] for each in record(user)["card"]] == ["2000", "2001", "2002", "2003"]
        user.click("Bell")
        assert [each["part"] for each in record(user)["card"]] == ["Arc", "Bell", "Dome", "=Ember"]


@pytest.mark.parametrize("layer", ["position: fixed; background: #0008", "position: absolute"])
def test_what_lies_over_or_is_shut_can_be_pointed_at(opened, layer):
    shut = "<details><summary>More</summary><p>Inside</p></details><button disabled>Sold out</button>"
    with opened(f"{CARDS}{shut}<div style='inset: 0; {layer}'></div>") as user:
        for name, text in (("a", "All lamps"), ("b", "Inside"), ("c", "Sold out")):
            user.add(name, how_many="one")
            user.click(text)
        assert record(user) == {"a": "All lamps", "b": "Inside", "c": "Sold out"}


def test_suggestions_and_search(opened):
    item = '<script type=application/ld+json>{"@type": "Product", "sku": "L-7"}</script>'
    with opened(f"{item}<h1>Arc</h1><div style='height: 3000px'></div><p>Far below") as user:
        user.press("Suggest fields")
        user.tab.get_by_label("Name for sku").fill("code")
        user.press("Add sku")
        assert record(user) == {"code": "L-7"}
        user.tab.get_by_label("Search the page").fill("far")
        assert user.on_page("p", "element.getBoundingClientRect().top < 800") == [True]


@pytest.mark.parametrize("is_remote", [True, False])
def test_the_plain_view_is_for_pages_that_lack_their_styles(browser, tmp_path, is_remote):
    with serving(lambda _: (200, {"Content-Type": "text/css"}, b"h1 { font-size: 77px }")) as url:
        (tmp_path / "a.html").write_text(f"<link rel=stylesheet href={url}/a.css><h1>Arc</h1>")
        with studio(browser, tmp_path / "a.html", *["--remote"] * is_remote) as user:
            size = ["77px" if is_remote else "24px"]
            assert any(
                user.tab.wait_for_timeout(50) or user.on_page("h1", "getComputedStyle(element).fontSize") == size
                for _ in range(200)
            )


def test_suggested_fields_can_be_changed_and_stay_on_their_page(browser):
    with studio(browser, SHOP) as user:
        user.press("Suggest fields")
        user.press("Add product")
        user.press("url")
        user.choose("Value", "text")
        user.press("product")
        user.press("Follow a link")
        user.click("Arc floor lamp")
        user.press("Suggest fields")
        user.press("Add sku")
        assert record(user)["product"][0] == {
            "price": 1249,
            "title": "Arc floor lamp",
            "url": "Arc floor lamp",
            "details": {"sku": "ARC"},
        }
