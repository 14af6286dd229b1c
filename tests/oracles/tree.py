"""The page as docs/reference/language.md describes it, from selectolax's tree and with no code of fastwrap."""

import re
import unicodedata
from dataclasses import dataclass, field

from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

BLANK = " \t\n\r\f\xa0"
BLOCKS = set(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing main menu nav ol optgroup option p
    plaintext pre section summary table tbody td textarea tfoot th thead title tr ul xmp""".split()
)
VERBATIM = {"pre", "listing", "xmp", "plaintext", "textarea"}
HIDDEN = {"script", "style", "iframe", "noembed", "noframes"}


def composed(text):
    """NFC, but for the compatibility ideographs."""
    return re.sub("[^\uf900-\ufaff\U00020000-\U0010ffff]+", lambda run: unicodedata.normalize("NFC", run[0]), text)


def namespace_inside(name, outer):
    if outer == "svg" and name in ("title", "desc", "foreignobject"):
        return "html"
    if outer == "math" and name in ("mi", "mo", "mn", "ms", "mtext", "annotation-xml"):
        return "html"
    return name if outer == "html" and name in ("svg", "math") else outer


@dataclass(eq=False)
class Node:
    name: str
    parent: "Node | None"
    number: int
    is_leaf: bool = False
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)
    raw: str = ""
    start: int | None = None
    end: int | None = None
    last: int = 0

    def descendants(self):
        for child in self.children:
            yield child
            yield from child.descendants()

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []


class Tree:
    def __init__(self, html):
        self.nodes, self._text, self._gap, self._ink_end = [], [], "", 0
        self._document, self._by_element = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS), {}
        self._element(self._document.root, None, set())
        self.text = "".join(self._text)
        for node in self.nodes:
            if node.start is None:
                node.start = node.end = min(max(node.end, node.parent.start), node.parent.end) if node.parent else 0

    def _node(self, name, parent, **details):
        node = Node(name, parent, len(self.nodes), last=len(self.nodes), **details)
        self.nodes.append(node)
        if parent:
            parent.children.append(node)
        return node

    def _element(self, element, parent, around, namespace="html"):
        name = element.tag.encode().lower().decode()
        attributes = {key.encode().lower().decode(): value or "" for key, value in element.attributes.items()}
        node = self._by_element[element.mem_id] = self._node(name, parent, attributes=attributes)
        is_icon_text = namespace == "svg" and name in ("title", "desc")
        around = around | {"script" if is_icon_text else name}
        is_block = name in BLOCKS and not (name == "title" and self._has_no_nodes(element, around))
        self._gap = "\n" if is_block else self._gap
        run, child = "", element.first_child
        if name == "template" and attributes.get("shadowrootmode", "").lower() in ("open", "closed"):
            child = next((fragment.first_child for fragment in element.template_fragments()), child)
        while child is not None:
            if child.is_text_node:
                run += child.text_content or ""
            elif child.is_element_node:
                self._run(run, node, around)
                run = ""
                self._element(child, node, around, namespace_inside(name, namespace))
            child = child.next
        self._run(run, node, around)
        self._gap = "\n" if is_block else self._gap
        node.last, node.end = len(self.nodes) - 1, self._ink_end

    @staticmethod
    def _has_no_nodes(element, around):
        has_elements = any(child.is_element_node for child in element.iter())
        return not has_elements and (around & HIDDEN or not element.text().strip(BLANK))

    def _run(self, run, element, around):
        if around & HIDDEN:
            for holder in [element, *element.ancestors()]:
                holder.raw += run
            return
        leaf = self._node("content", element, is_leaf=True) if run.strip(BLANK) else None
        if leaf:
            leaf.end = self._ink_end  # in case it has only soft hyphens
        for character in run if element.name == "plaintext" else composed(run.replace("\xad", "")):
            if character in BLANK and not around & VERBATIM:
                self._gap = self._gap or " "
                continue
            if self._gap and self._text and self._text[-1] != "\n":
                self._text.append(self._gap)
            self._gap = ""
            self._text.append(character)
            if character not in BLANK:
                self._ink_end = leaf.end = len(self._text)
                holder = leaf
                while holder and holder.start is None:
                    holder.start, holder = len(self._text) - 1, holder.parent

    def css(self, selector):
        return {self._by_element[element.mem_id] for element in self._document.css(str(selector))}

    def xpath(self, expression):
        """By lxml, on a copy of the elements."""
        copies = {}
        for node in (node for node in self.nodes if not node.is_leaf):
            copies[node] = etree.Element(node.name, node.attributes, number=str(node.number))
            if node.parent:
                copies[node.parent].append(copies[node])
        return {self.nodes[int(each.get("number"))] for each in copies[self.nodes[0]].xpath(expression)}

    def elementtext(self, node):
        is_raw = node.name in ("script", "style") or (node.name in ("title", "desc") and not node.children)
        return node.raw.strip(BLANK) if is_raw else self.text[node.start : node.end]

    def describe(self):
        return self.text, [
            (n.name, n.parent.number if n.parent else -1, n.last, n.start, n.end, n.attributes, self.elementtext(n))
            for n in self.nodes
        ]


def describe(page):
    """A fastwrap.Page in the form of Tree.describe."""
    columns = zip(page.parent.tolist(), page.last.tolist(), page.start.tolist(), page.end.tolist(), strict=True)
    return page.text, [(page.name(n), *rest, page.attributes(n), page.elementtext(n)) for n, rest in enumerate(columns)]
