"""Counts the clicks that the studio needs for a shop's name, price and image, and for a forum's posts.

It acts as a user would on the first pages of the corpus: it names a field, clicks its value, and presses one more
button if the result is too small. `--shots FOLDER` keeps a screenshot of each page.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import fastwrap
from testbed.archives import warc_member
from testbed.browser import PRESS, chromium, studio
from testbed.corpus import CORPUS, pages_in, sites_in

# Each script returns the middle of what a user would click, after scrolling to it.
_TOOLS = """
    const frame = document.getElementById("page"), page = frame.contentDocument;
    const middle = (node) => {
        if (!node) return null;
        (node.data ? node.parentNode : node).scrollIntoView({block: "center", behavior: "instant"});
        const range = page.createRange();
        range.selectNode(node);
        const top = range.getClientRects()[0]?.top ?? 0;
        if (top < 0 || top > frame.clientHeight - 40) frame.contentWindow.scrollBy(0, top - 100);
        const [box] = range.getClientRects(), {x, y} = frame.getBoundingClientRect();
        return box && [x + box.left + Math.min(box.width / 2, 20), y + box.top + Math.min(box.height / 2, 20)];
    };
    const leaves = [], walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (walker.currentNode.data.trim() && walker.currentNode.parentNode.checkVisibility()) leaves.push(walker.currentNode);
    const names = leaves.filter((leaf) => leaf.parentNode.closest("h1") && page.title.includes(leaf.data.slice(0, 12)));
    const name = names.toSorted((one, other) => other.length - one.length)[0], headline = name?.parentNode;
    const isLater = (node) => headline.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
"""  # noqa: E501
_NAME = f"() => {{ {_TOOLS} return name && [middle(name), name.data] }}"
_PRICE = f"""(units) => {{ {_TOOLS}
    const isShort = ({{data}}) => data.length < 30;
    const isPrice = ({{data}}) => RegExp(`^${{units}}(..)?$`).test(data.replace(/\\D/g, ""));
    const prices = leaves.filter(isShort).filter(isPrice);
    return middle(prices.find(isLater) ?? prices.at(-1)) }}"""
_IMAGE = f"""(file) => {{ {_TOOLS}
    const images = [...page.images].filter((image) => image.checkVisibility());
    return middle(images.find((image) => decodeURIComponent(image.src).includes(file))) }}"""
_TEXT = f"(words) => {{ {_TOOLS} return middle(leaves.find(({{data}}) => data.includes(words))) }}"


def _point(user, name, place):
    user.name(name)
    user.tab.mouse.click(*place(), delay=PRESS)
    user.wait()


def _value(user, name):
    return json.loads(user.shown("JSON") or "{}").get(name)


def _clicks_for(user, name, place, is_right):
    """Return the number of clicks after which the field is right, or None if two are not enough."""
    _point(user, name, place)
    if is_right(_value(user, name)):
        return 1
    for button in ("Whole record", "↑ Parent") if name == "post" else ("↑ Parent",):
        if user.tab.get_by_role("button", name=button).count():
            user.press(button)
            return 2 if is_right(_value(user, name)) else None
    return None


def _squeezed(text):
    return "".join((" ".join(text) if isinstance(text, list) else str(text)).split())


def _shop(user, page):
    """Return None if the page shows no headline, price or main image to click."""
    price = page.fields["price"][0]
    units, digits = re.sub(r"\D", "", re.sub(r"\.\d\d?$", "", price)), re.sub(r"\D", "", price)
    image = re.search(rb"""og:image["'][^>]*?/([^/"'?.]{4,})[^/"']*["']\s*/?>""", page.html())
    file, run = image and image[1].decode(), user.tab.evaluate
    if not file or not run(_NAME) or not run(_PRICE, units) or not run(_IMAGE, file):
        return None

    def is_whole_price(_value):
        typed = fastwrap.compile(f"{user.shown('Elog')}@type price number").extract(page.html())["price"]
        return typed is not None and re.sub(r"\D", "", f"{typed:.2f}").rstrip("0") == digits.rstrip("0")

    headline = _squeezed(run(_NAME)[1])
    return [
        _clicks_for(user, "name", lambda: run(_NAME)[0], lambda value: _squeezed(value) == headline),
        _clicks_for(user, "price", lambda: run(_PRICE, units), is_whole_price),
        _clicks_for(user, "image", lambda: run(_IMAGE, file), lambda value: isinstance(value, str) and file in value),
    ]


def _forum(user, page):
    texts = [record["text"][0] for record in page.records if record.get("text")]
    if len(texts) < 2:
        return None
    words = " ".join(texts[1].split()[:4])

    def are_the_posts(found):
        """Nearly every labelled post is in a record of its own, with its date."""
        found = found if isinstance(found, list) else []
        held = {next((post for post in found if _squeezed(text)[:25] in _squeezed(post)), None) for text in texts}
        dates = [_squeezed(date) for record in page.records[1:2] for date in record.get("date", ())]
        has_dates = all(date in _squeezed(found) for date in dates)
        return has_dates and len(held - {None}) >= 0.85 * len(set(texts)) and len(found) <= 1.15 * len(page.records)

    if not user.tab.evaluate(_TEXT, words):
        return None
    return [_clicks_for(user, "post", lambda: user.tab.evaluate(_TEXT, words), are_the_posts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=Path)
    parser.add_argument("--shops", type=int, default=10)
    parser.add_argument("--forums", type=int, default=5)
    arguments = parser.parse_args()
    shops = [page for page in pages_in(CORPUS, "products") if page.fields["price"]]
    forums = [site.pages[0] for site in sites_in(CORPUS, "forums")]
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for task, pages, left in ((_shop, shops, arguments.shops), (_forum, forums, arguments.forums)):
            for page in pages:
                if not left:
                    break
                archive = Path(folder, "page.warc.gz")
                archive.write_bytes(warc_member(page.url or "https://site.example/", page.html(), "text/html"))
                with studio(browser, archive) as user:
                    if (clicks := task(user, page)) is None:
                        continue
                    left -= 1
                    print(
                        f"{page.site:32}",
                        *(count or "more" for count in clicks),
                        user.shown("Table")[:150].split("\n")[1:2],
                    )
                    if arguments.shots:
                        user.tab.screenshot(path=arguments.shots / f"{page.site}.png")


if __name__ == "__main__":
    main()
