"""Wrappers built by clicks in a real browser."""

import json
import re

from testbed.browser import studio

from ..bulk.making import cli
from ..conftest import ROOT

AUCTION, SHOP = ROOT / "examples/lixto/auction.html", ROOT / "examples/shop/shop.warc.gz"


def saved_rows(user, wrapper, *inputs):
    """What a run gives for the saved wrapper, which must be what the studio showed."""
    user.press("Save")
    rows = cli("run", wrapper, *inputs, "-q").rows
    rows = [{key: value for key, value in row.items() if not key.startswith("_")} for row in rows]
    assert rows == json.loads("[{}]".format(re.sub(r"(?m)^}\n{", "},{", user.shown("JSON"))))
    return rows


def test_the_papers_auction(browser, tmp_path):
    with studio(browser, tmp_path / "auction.elog", AUCTION) as user:
        user.add("offers", how_many="one")
        user.click("5102")
        user.click("on Friday morning", shift=True)
        user.add("record", "offers", "many")
        user.click("5117")
        user.press("↑ Parent")
        user.add("description", "record")
        user.click("Slim notebook, two batteries")
        user.add("price", "record", "many")
        user.click("DM 35.00")
        user.show_rules()
        user.choose("Must contain", "isCurrency")
        user.tab.get_by_label("Only the first").check()
        user.wait()
        user.add("bids", "record", "many")
        user.click("6")
        user.press("before")
        user.drag_over("on Monday at noon", "on")
        user.press("after")
        user.click("GBP 1,750.00")
        user.tab.get_by_label("With this text").uncheck()
        user.wait()
        user.add("currency", "price")
        user.choose("What to find", "isCurrency")
        user.add("amount", "price")
        user.drag_over("GBP 1,750.00", "1,750.00")
        user.choose("Type", "number")
        assert "language" in user.tab.get_by_role("status").inner_text()
        user.tab.get_by_label("Language").fill("en")
        user.tab.keyboard.press("Enter")
        user.wait()
        user.choose("Type", "number")
        user.press("offers")
        user.tab.get_by_label("Leave out").check()
        user.wait()
        [row] = saved_rows(user, tmp_path / "auction.elog", AUCTION)
        assert "<amount>35.0</amount>" in user.shown("XML")
    assert [(each["description"], each["price"], each["bids"]) for each in row["record"]] == [
        ("Slim notebook, two batteries", {"currency": "GBP", "amount": 1750}, ["6"]),
        ("Leather notebook sleeve", {"currency": "DM", "amount": 35}, ["2"]),
        ("Rugged notebook, as new", {"currency": "GBP", "amount": 2400}, ["1"]),
    ]


def test_a_paginated_list_with_detail_pages(browser, tmp_path):
    with studio(browser, tmp_path / "shop.elog", SHOP) as user:
        user.add("product")
        user.click("Bell pendant")
        user.press("↑ Parent")
        user.add("name", "product")
        user.click("Bell pendant")
        user.add("Price in $", "product")
        user.click("$89.50")
        user.choose("Type", "number")
        user.press("Next-page link")
        user.click("Next")
        user.press("product")
        user.press("Follow a link")
        user.click("Arc floor lamp")
        user.add("material", "details")
        user.click("Brass")
        user.press("product")
        rows = saved_rows(user, tmp_path / "shop.elog", SHOP, "--start", "https://shop.example/")
    products = [each for row in rows for each in row["product"]]
    assert products[4] == {"name": "Ember & ash lantern", "Price in $": 27.25, "details": {"material": "Ash"}}
    assert [product["details"]["material"] for product in products] == ["Brass", "Glass", "Steel", "Copper", "Ash"]


def test_widening_narrowing_and_attributes(browser, tmp_path):
    (tmp_path / "a.html").write_text(
        "<ul><li class=lamp>Arc<li class='lamp ad'>Buy now<li class='lamp new'>Bell<li class='lamp new'>Dome</ul>"
        "<h4>😀 Ember</h4>"
    )
    with studio(browser, tmp_path / "a.html") as user:

        def lamps():
            return json.loads(user.shown("JSON"))["lamp"]

        user.add("lamp")
        user.click("Arc")
        user.click("Buy now")
        assert lamps() == ["Arc", "Bell", "Dome"]
        user.click("😀 Ember")
        assert lamps() == user.on_page("[data-studio]") == ["Arc", "Bell", "Dome", "😀 Ember"]
        user.add("word", "lamp")
        user.drag_over("😀 Ember", "Ember")
        assert lamps()[3] == {"word": "Ember"}
        user.press("Undo")
        user.press("Undo")
        user.press("lamp")
        user.show_rules()
        user.press("class=new (2)")
        assert lamps() == ["Bell", "Dome"]
        user.tab.get_by_label("First match").fill("2")
        user.tab.keyboard.press("Enter")
        user.wait()
        assert lamps() == ["Dome"]
        with user.tab.expect_download() as download:
            user.press("Save")
        assert download.value.path().read_text() == user.shown("Elog")


def test_text_and_clicks_stay_in_step(browser, tmp_path):
    typed = "% Our lamps.\nheading(S, X) <- document(_, S),  % any page\n    subelem(S, *.h1, X).  % the first\n"
    (wrapper := tmp_path / "a.elog").write_text(typed)
    with studio(browser, wrapper, SHOP) as user:
        user.add("price")
        user.click("$89.50")
        user.tab.reload()
        user.wait()
        assert user.shown("Elog").startswith(typed + "price(")
        user.press("28%")
        assert "/lamps/arc" in user.tab.locator("#pages option:checked").inner_text()
        text = user.shown("Elog")
        user.tab.get_by_label("Elog text").fill(text.replace("subelem", "subelm", 1))
        user.press("Next page")
        assert "did you mean subelem" in user.tab.get_by_role("alert").inner_text()
        user.tab.get_by_label("Elog text").fill(text.replace("h1", "dt"))
        user.press("Save")
        assert json.loads(user.shown("JSON"))["heading"] == ["Material", "In stock"]
        assert wrapper.read_text() == text.replace("h1", "dt")
        user.press("Undo")
        user.press("Undo")
        assert user.shown("Elog") == text
        wrapper.write_text("% changed elsewhere")
        user.press("Save")
        assert "the file has edits that this work lacks" in user.tab.get_by_role("status").inner_text()
        assert wrapper.read_text() == "% changed elsewhere"


def test_settings_are_neither_lost_nor_taken_when_wrong(browser, tmp_path):
    with studio(browser, wrapper := tmp_path / "a.elog", SHOP) as user:
        user.add("link")
        user.click("Bell pendant")
        user.show_rules()
        user.press("after")
        user.click("Next")
        assert "would leave no link" in user.tab.get_by_role("status").inner_text()
        user.choose("Value", "link")
        user.tab.get_by_text("New list of words").click()
        user.tab.get_by_label("Name of the list").fill("isCode")
        user.tab.get_by_label("Its words").fill("(")
        user.choose("Kind of list", "regex")
        user.press("Define")
        assert "cannot be used" in user.tab.get_by_role("status").inner_text()
        user.tab.get_by_label("Name in the output").fill("Lamp")
        user.tab.get_by_label("Only the first").click(delay=300)
        user.wait()
        assert json.loads(user.shown("JSON")) == {"Lamp": "https://shop.example/lamps/arc"}
        assert user.tab.get_by_label("Its words").input_value() == "("
        user.tab.get_by_label("Name in the output").fill("First")
        user.tab.keyboard.press("Control+s")
        user.wait()
        assert '"First"' in (saved := wrapper.read_text())
        user.shown("Elog")
        user.tab.get_by_label("Elog text").fill("link(")
        user.press("Save")
        assert wrapper.read_text() == saved
