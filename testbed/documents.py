"""Seeded tables, statements and timetables as PDFs, each with its model and its records."""

import random
from collections import Counter
from typing import NamedTuple

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth

import fastwrap
from testbed import EXAMPLE_MODELS
from testbed.timetables import pdf

FONTS = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
THINGS = [
    "Oak shelf",
    "Café chair",
    "Lamp",
    '"Nordic" stool',
    "Tea table for 4",
    "Wall mirror",
    "Rug 200 x 140",
    "Vase",
]
TAILS = ["with brass fittings and a drawer", "in smoked glass, sold by the pair", "as shown in the winter catalogue"]
STOPS = ["Harbour Gate", "Mill Lane", "St. Anne's Church", "North Park 2", "Zoo", "Old Bridge", "Market", "High Street"]
PROSE = "The figures on this page were checked in March 2024 against the ledgers of all 12 branches, and may change."


class Column(NamedTuple):
    head: str
    cells: list[str]
    is_figure: bool


class Case(NamedTuple):
    document: bytes
    model: object
    records: list[tuple]
    columns: list[Column]


class Setter:
    """Draws columns in a style of its own."""

    def __init__(self, chance):
        self.chance, self.font, self.size = chance, chance.choice([*FONTS]), chance.choice([7, 8, 9, 10])
        self.tracking = self.size * chance.choice([0, 0, 0, 0.04, 0.08])
        self.gutter, self.padding = (self.size * chance.choice(each) for each in ([1, 1.5, 3], [0, 0, 0.3, 0.8]))
        self.rules = chance.choice(["none", "none", "head", "rows", "grid", "stripes"])
        self.figures, self.heads = (
            chance.choice(["right", "right", "left", "centre"]),
            chance.choice([None, None, "left", "centre"]),
        )
        self.vertical, self.repeats_heads = chance.choice([0, 0, 0.5, 1]), chance.random() < 0.5
        self.head_font = chance.choice([FONTS[self.font], FONTS[self.font], self.font])

    def width(self, text, font):
        return stringWidth(text, font, self.size) + self.tracking * len(text)

    def _lines(self, text, font, width):
        return simpleSplit(text, font, self.size, width) if self.width(text, font) > width else [text] * bool(text)

    def _draw_row(self, page, cells, font, alignments, edges, top, *, vertical):
        leading, count = 1.2 * self.size, max(1, *map(len, cells))
        page.setFont(font, self.size)
        for lines, alignment, (left, right) in zip(cells, alignments, edges, strict=True):
            for index, line in enumerate(lines):
                spare = right - left - self.width(line, font)
                x = left + spare * {"left": 0, "centre": 0.5, "right": 1}[alignment]
                y = top - self.padding / 2 - self.size - leading * (index + vertical * (count - len(lines)))
                page.drawString(x, y + 0.1 * self.size, line, charSpace=self.tracking)

    def _decorate(self, page, edges, top, height, number):
        xs = [left - self.gutter / 2 for left, _ in edges] + [edges[-1][1] + self.gutter / 2]
        page.setLineWidth(0.4)
        if self.rules in ("rows", "grid") or (self.rules == "head" and number < 0):
            page.line(xs[0], top - height, xs[-1], top - height)
        for x in xs if self.rules == "grid" else ():
            page.line(x, top, x, top - height)
        if self.rules == "stripes" and number % 2:
            page.setFillGray(0.9)
            page.rect(xs[0], top - height, xs[-1] - xs[0], height, stroke=0, fill=1)
            page.setFillGray(0)

    def document(self, columns, title, rows_on_a_page=99, ending=(PROSE,)):
        widest = [max(self.width(cell, self.font) for cell in column.cells) for column in columns]
        limit = self.size * self.chance.choice([16, 22, 40])
        cells = [[self._lines(cell, self.font, limit) for cell in column.cells] for column in columns]
        heads = [
            self._lines(column.head, self.head_font, max(5 * self.size, it))
            for column, it in zip(columns, widest, strict=True)
        ]
        edges, left = [], 50
        for head, own in zip(heads, cells, strict=True):
            widths = [self.width(it, self.head_font) for it in head] + [
                self.width(it, self.font) for cell in own for it in cell
            ]
            edges.append((left, left + max(widths, default=self.size)))
            left = edges[-1][1] + self.gutter
        alignments = [self.figures if column.is_figure else "left" for column in columns]
        rows = [*enumerate(zip(*cells, strict=True))]

        def draw(page, first):
            page.setFont(FONTS[self.font], self.size + 4)
            page.drawString(50, 800, title)
            top, own = 770, rows[first : first + rows_on_a_page]
            for number, row in [(-1, heads)] * (not first or self.repeats_heads) + own:
                height = 1.2 * self.size * max(1, *map(len, row)) + self.padding
                self._decorate(page, edges, top, height, number)
                look = (
                    (self.head_font, [self.heads or alignment for alignment in alignments])
                    if number < 0
                    else (self.font, alignments)
                )
                self._draw_row(page, row, *look, edges, top, vertical=1 if number < 0 else self.vertical)
                top -= height
            page.setFont(self.font, self.size)
            for number, text in enumerate(ending if first + rows_on_a_page >= len(rows) else ()):
                page.drawString(50, top - (2.5 + 1.5 * number) * self.size, text)
            page.drawString(300, 30, f"Page {first // rows_on_a_page + 1}")

        pages = (lambda page, first=first: draw(page, first) for first in range(0, len(rows), rows_on_a_page))
        return pdf(*pages, size=(max(left + 50, 700), 842))


def _names(chance, count):
    return [f"{chance.choice(THINGS)} {chance.choice(TAILS) * (chance.random() < 0.3)}".strip() for _ in range(count)]


def _notation(chance):
    locale, sign = chance.choice(["en", "en", "de"]), chance.choice(["", "", "$", " €"])
    negative = chance.choice(["-{}", "({})"])

    def spelled(number):
        if number is None:
            return ""
        text = f"{abs(number):,.2f}".translate({44: 46, 46: 44} if locale == "de" else {})
        text = sign + text if sign == "$" else text + sign
        return negative.format(text) if number < 0 else text

    return locale, spelled


def _amount(chance):
    return round(10 ** chance.uniform(0, 4), 2)


def _model(locale, entity, attributes):
    return fastwrap.parse_model(
        f'locale = "{locale}"\n' + "".join(f"[{entity}.{it}]\n{own}\n" for it, own in attributes.items())
    )


def table(chance):
    count, (locale, spelled) = chance.randint(3, 16), _notation(chance)
    names, stock = _names(chance, count), [chance.choice([None, *range(0, 400, 50)]) for _ in range(count)]
    prices = [_amount(chance) * chance.choice([1, 1, 1, 1, -1]) for _ in range(count)]
    others = [
        Column("Unit price", [*map(spelled, prices)], True),
        Column("In stock", ["" if each is None else str(each) for each in stock], True),
        Column("Weight in kg", [str(chance.randint(1, 90)) for _ in range(count)], True),
        Column("Origin", chance.choices(["Norway", "New Zealand", "Peru", ""], k=count), False),
    ]
    chance.shuffle(others)
    attributes = {
        "name": 'count = 1\nlabel = "article"',
        "price": 'count = 1\ntype = "number"\nlabel = "unit price"',
        "stock": 'type = "integer"\nlabel = "in stock"',
    }
    columns = [Column("Article", names, False), *others]
    document = Setter(chance).document(columns, "Furniture")
    return Case(document, _model(locale, "row", attributes), [*zip(names, prices, stock, strict=True)], columns)


def statement(chance):
    count, (locale, spelled), records = chance.randint(4, 40), _notation(chance), []
    balance, form = 5000, chance.choice(["2024-03-{:02}", "{} Mar 2024" if locale == "en" else "{:02}.03.2024"])
    for index, name in enumerate(_names(chance, count)):
        debit, credit = (None, _amount(chance)) if chance.random() < 0.15 else (_amount(chance), None)
        balance = round(balance + (credit or 0) - (debit or 0), 2)
        records.append((f"2024-03-{index // 2 + 1:02}", name, debit, credit, balance))
    days, names, *figures = zip(*records, strict=True)
    columns = [
        Column("Date", [form.format(int(day[-2:])) for day in days], False),
        Column("Description", names, False),
    ]
    columns += [
        Column(head, [*map(spelled, figure)], True)
        for head, figure in zip(("Debit", "Credit", "Balance"), figures, strict=True)
    ]
    attributes = {"date": 'count = 1\ntype = "date"', "description": "count = 1"}
    attributes |= dict.fromkeys(("debit", "credit", "balance"), 'type = "number"')
    document = Setter(chance).document(columns, "Current account", 15)
    return Case(document, _model(locale, "row", attributes), records, columns)


def timetable(chance):
    stops, form = (
        chance.sample(STOPS, chance.randint(4, 8)),
        chance.choice(["{}:{:02}", "{:02}.{:02}", "{}.{:02}", "{:02}{:02}", "{} {:02}"]),
    )
    first, headway, step = chance.randint(300, 900), chance.choice([10, 20, 35, 60]), chance.randint(2, 7)
    trips = [
        [
            divmod(first + headway * trip + step * index, 60) if chance.random() > 0.1 else None
            for index in range(len(stops))
        ]
        for trip in range(chance.randint(3, 8))
    ]
    setter, blank = Setter(chance), chance.choice(["", "|", "-"])
    cells = [[form.format(*each) if each else blank for each in trip] for trip in trips]
    if chance.random() < 0.6:
        setter.gutter = chance.choice([setter.gutter, 0.4 * setter.size]) if " " not in form else setter.gutter
        columns = [Column("", stops, False), *(Column("", cell, True) for cell in cells)]
    else:
        columns = [Column(stop, [trip[index] for trip in cells], True) for index, stop in enumerate(stops)]
    records = [(stop, *trip[index], None) for index, stop in enumerate(stops) for trip in trips if trip[index]]
    return Case(setter.document(columns, "Line 7"), EXAMPLE_MODELS / "timetable.toml", records, columns)


def invoice(chance):
    """Its heads and its totals are in English, or in a language that the model has no labels for."""
    count, (_, spelled) = chance.randint(1, 20), _notation(chance)
    names, quantities = _names(chance, count), [chance.randint(1, 12) for _ in range(count)]
    prices = [_amount(chance) for _ in range(count)]
    amounts = [round(quantity * price, 2) for quantity, price in zip(quantities, prices, strict=True)]
    net, tax = round(sum(amounts), 2), round(sum(amounts) * chance.choice([0.07, 0.19, 0.24]), 2)
    english = ["Description", "Qty", "Unit price", "Amount", "Subtotal", "VAT", "Total"]
    words = chance.choice([english, ["Tuote", "Määrä", "Hinta", "Yhteensä", "Veroton", "ALV", "Maksettava"]])
    cells = [names, [*map(str, quantities)], [*map(spelled, prices)], [*map(spelled, amounts)]]
    columns = [Column(head, own, own is not names) for head, own in zip(words, cells, strict=False)]
    ending = [f"{word}: {spelled(number)}" for word, number in zip(words[4:], (net, tax, net + tax), strict=True)]
    number = f"A-{chance.randint(1000, 9999)}"
    document = Setter(chance).document(columns, f"Invoice {number}", 12, ending)
    read_quantities = quantities if words is english else [None] * count
    records = [(number, round(net + tax, 2), *line) for line in zip(names, read_quantities, amounts, strict=True)]
    return Case(document, EXAMPLE_MODELS / "invoice.toml", records, columns)


KINDS = (table, statement, timetable, invoice)


def flat(record):
    """A tuple for each innermost record."""
    own = tuple(
        str(it) if hasattr(it, "isoformat") else it
        for key, it in record.items()
        if key != "_score" and not isinstance(it, list)
    )
    lists = [each for each in record.values() if isinstance(each, list)]
    return [own + rest for each in lists[0] for rest in flat(each)] if lists else [own]


def outcome(kind, seed):
    """The records that are expected, and those that are found; None if the document is refused."""
    case = kind(random.Random(seed))
    try:
        return Counter(case.records), Counter(flat(fastwrap.LayoutReader(case.model).extract(case.document)))
    except fastwrap.PageError:
        return Counter(case.records), None
