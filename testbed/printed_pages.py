"""Prints the corpus's real tables and paragraphs to PDF in many styles, as labelled data for the table finder.

A table is a list of cells. A cell is its first and last row, its first and last column, and its text.
"""

import html
import json
import random
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import count, groupby, pairwise, product
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from .corpus import is_tuning_name, pages_in, sites_in

_TABLES_OF_A_SITE = 4
_BORDERS = (
    "td, th { border: 1px solid }",
    "td, th { border-bottom: 1px solid #888 }",
    "table { border-block: 1.5px solid } tr:first-child > * { border-bottom: 1px solid }",
    "tr:nth-child(odd) { background: #ddd }",
    "tr:first-child > * { border-bottom: 1px solid }",
    "",
)


class LabelledPdf(NamedTuple):
    name: str
    data: bytes
    answers: list  # each is a right list of the document's tables


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text or "")).lower()


def _span(element, name):
    written = element.attributes.get(name) or ""
    return max(1, int(written)) if written.isdecimal() else 1


def cells_of(table):
    """Place the cells of a selectolax table on its grid."""
    cells, first_free_row = [], Counter()  # by column
    for row, row_element in enumerate(table.css("tr")):
        column = 0
        for element in row_element.css("td, th"):
            column = next(free for free in count(column) if first_free_row[free] <= row)
            last_row, last_column = row + _span(element, "rowspan") - 1, column + _span(element, "colspan") - 1
            cells.append((row, last_row, column, last_column, " ".join(element.text(separator=" ").split())))
            for covered in range(column, last_column + 1):
                first_free_row[covered] = max(first_free_row[covered], last_row + 1)
    return cells


def _comparable(text):
    """A cell of signs alone, such as a dash, still counts as filled."""
    if not text or text.isspace():
        return ""
    return letters(text) or "(signs)"


def _neighbours_in(cells):
    rows, columns = defaultdict(dict), defaultdict(dict)  # the numbers of the filled cells, by their place along each
    texts = [_comparable(cell[4]) for cell in cells]
    for number, (first_row, last_row, first_column, last_column, _) in enumerate(cells):
        if texts[number]:
            for row, column in product(range(first_row, last_row + 1), range(first_column, last_column + 1)):
                rows[row][column] = columns[column][row] = number
    for direction, strips in (("right", rows), ("down", columns)):
        steps = set()  # two merged cells are neighbours once, however many rows or columns they share
        for strip in strips.values():
            steps.update(pairwise(number for number, _ in groupby(strip[place] for place in sorted(strip))))
        yield from ((texts[number], direction, texts[following]) for number, following in steps)


def neighbours(tables):
    """Count each filled cell with the next one to its right and below it. ICDAR 2013 scores tables by these pairs."""
    return Counter(relation for cells in tables for relation in _neighbours_in(cells))


def competition_pdfs(corpus, is_tuning):
    for path in sorted(corpus.glob("pdf_tables/*.cells.json")):
        name = path.name.removesuffix(".cells.json")
        if is_tuning_name(name) == is_tuning:
            yield LabelledPdf(name, path.with_name(f"{name}.pdf").read_bytes(), json.loads(path.read_bytes()))


def _is_data_table(cells):
    filled = [cell for cell in cells if letters(cell[4])]
    rows, columns = Counter(cell[0] for cell in filled), {cell[2] for cell in filled}
    is_short = all(len(cell[4]) < 250 and cell[4].isascii() for cell in cells)
    is_full = len(filled) >= 0.6 * len(rows) * len(columns) and sum(size > 1 for size in rows.values()) > 1
    return is_short and is_full and len(rows) <= 25 and 2 <= len(columns) <= 9


def _material(corpus, is_tuning):
    """Return some data tables of each site, and paragraphs."""
    pages = [page for name in ("articles", "news", "blogs", "products") for page in pages_in(corpus, name)]
    pages += [page for name in ("swde", "listings") for site in sites_in(corpus, name) for page in site.pages[:2]]
    tables, paragraphs, counts = {}, {}, Counter()
    for page in pages:
        if page.is_for_tuning == is_tuning:
            tree = LexborHTMLParser(page.html())
            tree.strip_tags(["script", "style", "select"])
            texts = (" ".join(paragraph.text().split()) for paragraph in tree.css("p")[:6])
            paragraphs |= dict.fromkeys(text for text in texts if 80 < len(text) < 700 and text.isascii())
            for cells in map(tuple, map(cells_of, tree.css("table:not(:has(table))"))):
                if counts[page.site] < _TABLES_OF_A_SITE and cells not in tables and _is_data_table(cells):
                    tables[cells] = None
                    counts[page.site] += 1
    return list(tables), list(paragraphs)


def _table_markup(cells):
    rows = [""] * (cells[-1][0] + 1)
    for top, bottom, left, right, text in cells:
        rows[top] += f"<td rowspan={bottom + 1 - top} colspan={right + 1 - left}>{html.escape(text)}"
    return "<table><tr>" + "<tr>".join(rows) + "</table>"


def _document(cells, paragraphs, chance):
    def prose():
        texts = [html.escape(text) for text in chance.sample(paragraphs, chance.randint(1, 3))]
        tags = chance.choice(("<p>", "<p>", "<li>"))
        return f"<div style='columns: {chance.choice((1, 1, 2, 3))}'>{tags}{tags.join(texts)}</div>"

    style = f"""
        body {{ font: {chance.randint(8, 12)}pt {chance.choice(("serif", "sans-serif"))}; margin: 2cm }}
        div {{ text-align: {chance.choice(("left", "justify"))} }} li {{ margin-left: 1.5em }}
        table {{ border-collapse: collapse; margin: 1.5em 0; width: {chance.choice(("auto", "100%", "70%"))} }}
        td {{ padding: {chance.choice((1, 2, 3, 5))}px {chance.choice((8, 10, 16))}px }}
        td {{ vertical-align: {chance.choice(("top", "top", "middle"))} }}
        td + td {{ text-align: {chance.choice(("left", "left", "center", "right"))} }}
        tr:first-child {{ font-weight: {chance.choice(("bold", "normal"))} }} {chance.choice(_BORDERS)}"""
    return f"<!doctype html><style>{style}</style>{prose()}{_table_markup(cells)}{prose()}"


def printed_pdfs(corpus, is_tuning, copies=1):
    """Yield documents with one table each. Their look depends on the machine's fonts."""
    from .browser import chromium

    tables, paragraphs = _material(corpus, is_tuning)
    chance = random.Random(0)
    with chromium() as browser:
        tab = browser.new_page()
        for number, cells in enumerate(tables * copies):
            tab.set_content(_document(cells, paragraphs, chance))
            yield LabelledPdf(f"printed-{number}", tab.pdf(format="A4", print_background=True), [[cells]])
