"""A page as a list of harmless nodes. The browser builds them one by one, so they keep the engine's numbers."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio.fields import LAZY_SOURCES, is_an_address

Locate = Callable[[str], str]  # from a URL in a page to where the browser may load it

# The frame's sandbox and its content policy stop these too, but for hints such as preconnect.
_INERT = frozenset(
    "script iframe frame frameset object embed applet meta base link source track audio video portal fencedframe "
    "template animate set".split()
)
_DROPPED = re.compile(
    r"on.*|data-studio.*|srcset|srcdoc|ping|action|formaction|target|autofocus|integrity|is|disabled|inert|name|loading"
)
_NAME = re.compile("[a-z][a-z0-9-]*")
_CSS_URL = re.compile(r"""(?i)url\(\s*(?:"([^"]*)"|'([^']*)'|([^'"()\s]*))\s*\)|(?<=@import)\s*["']([^"']*)["']""")


def located_css(css: str, locate: Locate) -> str:
    def replacement(found: re.Match[str]) -> str:
        url = "".join(found.groups(""))
        return found[0] if url.startswith(("data:", "#")) else f' url("{locate(url)}")'

    return _CSS_URL.sub(replacement, css)


def _attributes(name: str, written: dict[str, str], locate: Locate) -> Iterator[tuple[str, str]]:
    for key, value in written.items():
        if key == "style":
            yield key, located_css(value, locate)
        elif key in ("src", "background") or (key == "href" and name in ("link", "image")):
            yield key, value if value.startswith("data:") else locate(value)
        elif key == "href":
            yield key, value if value.startswith("#") else "#"
        elif _NAME.fullmatch(key) and not _DROPPED.fullmatch(key):
            yield "viewBox" if key == "viewbox" else key, value


def _element(sample: SamplePage, node: int, locate: Locate) -> dict[str, Any]:
    name, written = sample.names[node], sample.attributes[node]
    if name == "link" and written.get("rel", "").lower().strip() == "stylesheet":
        written = {key: written[key] for key in ("rel", "href", "media") if key in written}
    elif name == "details":
        written = written | {"open": ""}
    elif name == "img" and (
        lazy := next(filter(is_an_address, (written.get(source, "") for source in LAZY_SOURCES)), None)
    ):
        written = written | {"src": lazy}
    elif name in _INERT or not _NAME.fullmatch(name):
        return {"name": "span", "attributes": {}}
    shown: dict[str, Any] = {"name": name, "attributes": dict(_attributes(name, written, locate))}
    return shown | {"css": located_css(sample.page.elementtext(node), locate)} if name == "style" else shown


def nodes(sample: SamplePage, locate: Locate) -> Iterator[dict[str, Any]]:
    shown_to = 0
    for node, name in enumerate(sample.names):
        start, end = sample.start[node], sample.end[node]
        gap = sample.text[shown_to:start] if end > start else ""
        shown_to = max(shown_to, end if not name else start if gap else 0)
        own = _element(sample, node, locate) if name else {"text": sample.text[start:end], "start": start}
        if name and sample.is_boilerplate[node]:
            own["isBoilerplate"] = True
        yield own | {"parent": sample.parent[node], "gap": gap}
