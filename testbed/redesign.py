"""Changes to a page of the kind that sites make, which leave its values as they are."""

import base64
import hashlib
import re

from selectolax.lexbor import LexborHTMLParser

BANNER = """<div class="notice"><h2>Summer sale</h2><p>Save <b>$5.00</b> today. <a href="/sale">See all</a></p>
<table><tr><td>Ends<td><span>Sunday</span></table><ul><li>Free shipping<li>Free returns</ul></div>"""


def with_generated_classes(html, build):
    """Gives each element a class as a style compiler would: one for each place in the template, new in each build."""
    tree = LexborHTMLParser(html)
    for element in tree.css("body *"):
        own = element.attrs.get("class") or ""
        place = f"{build} {element.parent.tag} {element.tag} {own} {element.attrs.get('id')}"
        digest = hashlib.sha256(place.encode()).digest()
        code = base64.b32encode(digest).decode().lower()[:6]
        element.attrs["class"] = (
            f"{own} " + [f"css-{code}", f"_{code}", f"c{digest.hex()[:6]}", f"sc-{code}"][digest[-1] % 4]
        )
    return tree.html


def _is_labelled_row(element):
    cells = [cell.tag for cell in element.iter() if cell.tag in ("td", "th")]
    return cells == ["th", "td"] or (
        re.match(r"\s*[^\W\d][\w -]{1,25}:\s*\S", element.text()) and len(element.text()) < 600
    )


def redesigned(html):
    """Adds a banner and a wrapper element, and reverses each group of rows that have a label and a value."""
    tree = LexborHTMLParser(html)
    for parent in reversed(tree.css("body *")):
        rows = [child for child in parent.iter() if child.tag in ("tr", "li", "div", "p") and _is_labelled_row(child)]
        for row, other in zip(rows, [row.clone() for row in reversed(rows)], strict=True):
            row.replace_with(other)
    tree.body.inner_html = f'{BANNER}<div class="page-wrapper">{tree.body.inner_html}</div>'
    return tree.html


_OTHER_TAGS = {"table": "section", "tr": "article", "b": "em", "strong": "em", "font": "span", "span": "label"}
_OTHER_TAGS |= {"h1": "h2", "h2": "h3", "i": "u"} | dict.fromkeys("tbody td th li ul dt dd dl p".split(), "div")


def rebuilt(html):
    """With other tags, and other classes and ids."""

    def renamed(found):
        return f'{found[1]}="{" ".join("n" + word[::-1] for word in found[2].split())}"'

    html = re.sub(r'\b(class|id)="([^"]*)"', renamed, LexborHTMLParser(html).html)
    return re.sub(r"<(/?)(\w+)", lambda found: f"<{found[1]}{_OTHER_TAGS.get(found[2], found[2])}", html)
