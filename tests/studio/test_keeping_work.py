"""No tab, key or signal loses work."""

import json
import signal

import pytest

from testbed.browser import User, studio

from ..conftest import ROOT
from .test_building import AUCTION, SHOP

HEADING = 'heading(S, X) <- document(_, S), subelem(S, css("h1"), X).\n'


def test_a_second_tab_overwrites_nothing(browser, tmp_path):
    (wrapper := tmp_path / "a.elog").write_text(HEADING)
    with studio(browser, wrapper, SHOP) as first:
        second = User(first.tab.context.new_page(), first.url)
        second.press("heading")
        first.add("price")
        first.click("$89.50")
        first.press("Save")
        second.press("Delete")
        assert "has changed since" in second.status
        first.add("name")
        first.click("Bell pendant")
        first.press("Save")
        saved, typed = wrapper.read_text(), second.shown("Elog") + "% mine\n"
        second.tab.get_by_label("Elog text").fill(typed)
        second.press("Save")
        assert (wrapper.read_text(), second.shown("Elog")) == (saved, typed)
        assert all(name in saved for name in ("heading(", "price(", "name("))
        second.press("Use my text")
        second.press("Save")
        assert wrapper.read_text() == typed


def test_a_double_click_removes_one_thing(browser, tmp_path):
    (wrapper := tmp_path / "a.elog").write_text(HEADING + HEADING.replace("h1", "a") + HEADING.replace("h1", "span"))
    with studio(browser, wrapper, SHOP) as user:
        user.press("heading")
        user.show_rules()
        user.tab.get_by_label("Remove this way").first.dblclick(delay=80)
        user.wait()
        assert user.shown("Elog").count("heading(") == 2


def test_work_outlives_a_closed_terminal(browser, tmp_path):
    with studio(browser, tmp_path / "a.elog", SHOP, state=tmp_path) as user:
        user.add("price")
        user.click("$89.50")
        text = user.shown("Elog")
        user.server.send_signal(signal.SIGHUP)
        user.server.wait()
    with studio(browser, tmp_path / "a.elog", SHOP, state=tmp_path) as user:
        user.add("other")
        user.click("Bell pendant")
        user.press("Restore it")
        user.press("Save")
    assert ((tmp_path / "a.elog").read_text(), [*(tmp_path / "fastwrap").iterdir()]) == (text, [])


def test_typing_survives_a_reload_and_undo_covers_pointing(browser, tmp_path):
    with studio(browser, tmp_path / "a.elog", SHOP) as user:
        user.add("price")
        user.click("$89.50")
        text = user.shown("Elog")
        user.tab.get_by_label("Elog text").fill(text + "% half a li")
        user.tab.reload()
        user.wait()
        assert user.shown("Elog") == text + "% half a li"
        for expected in (text, ""):
            user.tab.get_by_label("Elog text").press("Control+z")
            user.wait()
            assert user.tab.get_by_label("Elog text").input_value() == expected


@pytest.mark.parametrize("is_typed_first", [True, False])
def test_the_inspector_keeps_typing_and_focus(browser, is_typed_first):
    with studio(browser, SHOP) as user:
        user.add("price")
        user.click("$89.50")
        user.show_rules()
        user.tab.get_by_label("First match").fill("2")
        user.server.send_signal(signal.SIGSTOP if is_typed_first else signal.SIGCONT)  # holds the answer back
        user.tab.keyboard.press("Tab")
        if not is_typed_first:
            user.wait()
        user.tab.keyboard.type("2")
        user.server.send_signal(signal.SIGCONT)
        user.wait()
        user.tab.keyboard.press("Enter")
        user.wait()
        assert json.loads(user.shown("JSON")) == {"price": ["$89.50"]}


def test_saving_keeps_the_mode_and_the_line_ends(browser, tmp_path):
    (wrapper := tmp_path / "a.elog").write_bytes(HEADING.replace("\n", "\r\n").encode("utf-8-sig"))
    wrapper.chmod(0o640)
    with studio(browser, wrapper, SHOP) as user:
        user.add("price")
        user.click("$89.50")
        user.press("Save")
        assert wrapper.read_bytes() == user.shown("Elog").replace("\n", "\r\n").encode("utf-8-sig")
    assert wrapper.stat().st_mode & 0o777 == 0o640


def test_a_field_that_another_uses_is_not_deleted(browser):
    with studio(browser, ROOT / "examples/lixto/auction.elog", AUCTION) as user:
        user.press("price")
        user.press("Delete")
        assert user.status.startswith("bids uses price")


def test_a_mistake_hides_neither_the_word_file_nor_the_last_preview(browser, tmp_path):
    (tmp_path / "words.txt").write_text("Bell\n")
    good = '@concept isOurs file "words.txt"\nours(S, X) <- document(_, S), subtext(S, "\\var[Y]", X), isOurs(Y).\n'
    (tmp_path / "a.elog").write_text(good.replace("subtext", "subtxt"))
    with studio(browser, tmp_path / "a.elog", SHOP) as user:
        for text in (good, good + "more("):
            user.shown("Elog")
            user.tab.get_by_label("Elog text").fill(text)
            user.press("page")
            assert json.loads(user.shown("JSON")) == {"ours": ["Bell"]}
        assert ":3:" in user.tab.get_by_role("alert").inner_text()


def test_a_tab_that_is_behind_keeps_what_is_typed(browser, tmp_path):
    (wrapper := tmp_path / "a.elog").write_text(HEADING)
    with studio(browser, wrapper, SHOP) as first:
        second = User(first.tab.context.new_page(), first.url)
        second.press("heading")
        first.add("price")
        first.click("$89.50")
        second.tab.get_by_label("Name in the output").fill("Title")
        second.press("Save")
        assert list(json.loads(second.shown("JSON"))) == ["Title", "price"]


@pytest.mark.parametrize("is_of_last_release", [False, True])
def test_restored_work_does_not_silently_replace_newer_edits(browser, tmp_path, is_of_last_release):
    (wrapper := tmp_path / "a.elog").write_text(HEADING)
    with studio(browser, wrapper, SHOP, state=tmp_path) as user:
        user.add("price")
        user.click("$89.50")
        text = user.shown("Elog")
    if is_of_last_release:
        next((tmp_path / "fastwrap").glob("*.base")).unlink()
    wrapper.write_text(newer := HEADING + "% newer\n")
    with studio(browser, wrapper, SHOP, state=tmp_path) as user:
        user.press("Restore it")
        user.press("Save")
        assert (user.status.startswith("Not saved"), wrapper.read_text()) == (True, newer)
        user.press("Overwrite the file")
        assert wrapper.read_text() == text


def test_a_second_studio_leaves_the_first_ones_live_work_alone(browser, tmp_path):
    with studio(browser, tmp_path / "a.elog", SHOP, state=tmp_path) as first:
        first.add("price")
        first.click("$89.50")
        with studio(browser, tmp_path / "a.elog", SHOP, state=tmp_path) as second:
            assert not second.tab.get_by_role("button", name="Discard it").count()
    with studio(browser, tmp_path / "a.elog", SHOP, state=tmp_path) as third:
        assert third.tab.get_by_role("button", name="Restore it").count()


def test_after_an_outside_edit_either_version_can_be_kept(browser, tmp_path):
    (wrapper := tmp_path / "a.elog").write_text(HEADING)
    with studio(browser, wrapper, SHOP) as user:
        user.add("price")
        user.click("$89.50")
        text = user.shown("Elog")
        wrapper.write_text(newer := HEADING + "% newer\n")
        user.press("Save")
        assert (user.status.startswith("Not saved"), wrapper.read_text()) == (True, newer)
        user.press("Load the file")
        assert user.shown("Elog") == newer
        user.press("Undo")
        wrapper.write_text(HEADING + "% newest\n")
        user.press("Next page")
        user.press("Overwrite the file")
        assert wrapper.read_text() == text
