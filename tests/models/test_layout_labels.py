"""Tables under their labels, values beside theirs, and what must be refused."""

import json

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

import fastwrap
from testbed.documents import KINDS, flat, outcome
from testbed.timetables import clock, in_rows, pdf, schedule

from ..bulk.making import cli
from ..conftest import ROOT
from .test_layout import MODELS, TABLE, TIMETABLE, cells, needs_browser, stops, text

PRICES = 'locale = "en"\n[item.name]\ncount = 1\nlabel = "item"\n[item.price]\ncount = 1\ntype = "number"\n'
INVOICE = """locale = "en"
[invoice]
has_many = "line"
number = { count = 1, label = "Invoice no." }
total.type = "number"
[line]
item.count = 1
amount = { count = 1, type = "number" }
"""
GOODS = [("Kettle", 31.5), ("Bread bin", 18.0), ("Whisk", 4.25), ("Salad bowl", 12.9)]
ROWS = [(name, f"{price:.2f}") for name, price in GOODS]


def read(model, document, **options):
    return flat(fastwrap.LayoutReader(fastwrap.parse_model(model), **options).extract(document))


def lines(rows, top=760):
    def draw(page):
        for row, own in enumerate(rows):
            for column, cell in enumerate(own):
                text(page, 40 + 150 * column, top - 14 * row, cell)

    return draw


@pytest.mark.parametrize("kind", KINDS)
def test_generated_documents(kind):
    for seed in range(25):
        wanted, found = outcome(kind, seed)
        assert found == wanted, seed


def test_a_footnotes_mark_is_no_digit_and_raised_cents_are():
    def draw(page):
        lines([("Item", "Price"), ("Kettle", "31"), ("Whisk", "4"), ("Bowl", "12")])(page)
        text(page, 200, 750, "2", size=6)
        text(page, 195, 736, "25", size=6)

    assert read(PRICES, pdf(draw)) == [("Kettle", 31), ("Whisk", 4.25), ("Bowl", 12)]


@pytest.mark.parametrize("is_accent_first", [True, False])
def test_an_accent_that_is_drawn_by_itself(is_accent_first):
    def draw(page):
        lines([("Item", "Price"), *ROWS[:2], ("", "2.00")])(page)
        parts = [(54.8, "`"), (54.5, "e")]
        for x, part in [(40, "Cr"), *((x - 5, it) for x, it in parts[:: 1 if is_accent_first else -1]), (54.5, "me")]:
            text(page, x, 718, part)

    assert read(PRICES, pdf(draw))[-1] == ("Crème", 2)


def invoice(number, label="Invoice no.: {}"):
    head = [tuple(label.format(number).split("|")), (), ("Item", "Amount")]
    return lines([*head, *ROWS, ("Total", f"{number}.50")])


@pytest.mark.parametrize("label", ["Invoice no.: {}", "Invoice No|{}", "INVOICE NO {}"])
def test_values_beside_their_labels(label):
    assert read(INVOICE, pdf(invoice(71, label), invoice(72, label))) == [
        (str(number), number + 0.5, *good) for number in (71, 72) for good in GOODS
    ]


@pytest.mark.parametrize(
    "rows", [[("Item:", "Kettle"), ("Colour:", "red"), ("Price:", "$31.50")], [("Item", "Price"), ROWS[0]]]
)
def test_a_document_with_one_record(rows):
    assert read(PRICES, pdf(lines(rows))) == GOODS[:1]


def test_a_table_goes_on_with_no_header_and_other_text_does_not():
    prose = [("Terms of delivery",), ("Phone", "ask at the desk"), ("Returns", "within a week")]
    document = pdf(lines([("Item", "Price"), *ROWS]), lines([("Price list, page 2",), (), *ROWS]), lines(prose))
    assert read(PRICES, document) == GOODS * 2


def test_tables_side_by_side_and_headings_in_them():
    assert read(
        PRICES, pdf(lines([("Item", "Price") * 2, *(a + b for a, b in zip(ROWS, ROWS[::-1], strict=True))]))
    ) == [each for pair in zip(GOODS, GOODS[::-1], strict=True) for each in pair]

    def draw(page):
        lines([("Item", "Price"), (), *ROWS[:2], (), *ROWS[2:]])(page)
        text(page, 40, 746, "Storage", "Helvetica-Bold")
        text(page, 40, 704, "Cooking", "Helvetica-Bold")

    found = flat(fastwrap.LayoutReader(MODELS / "prices.toml").extract(pdf(draw)))
    assert found == [("Storage" if index < 2 else "Cooking", *good, None) for index, good in enumerate(GOODS)]


@needs_browser
def test_a_headed_table_in_html():
    rows = "".join(f"<tr><td>{name} with a handle of oiled beech<td>7<td>{price}" for name, price in ROWS)
    html = f"<table width=260><tr><th>Item<th>Stock<th>Price{rows}</table>"
    assert read(PRICES, html) == [(f"{name} with a handle of oiled beech", price) for name, price in GOODS]


def test_a_mapping_by_labels_is_saved_and_applied(tmp_path):
    (tmp_path / "m.toml").write_text(INVOICE)
    (tmp_path / "a.pdf").write_bytes(pdf(invoice(1)))
    assert (
        cli("layout", "m.toml", "a.pdf", "--save-mapping", "m.json", cwd=tmp_path).rows[0]["invoice"][0]["total"] == 1.5
    )
    assert (
        "invoice.total stands beside its label"
        in cli("layout", "m.toml", "a.pdf", "--explain", cwd=tmp_path).out.decode()
    )
    assert read(INVOICE, pdf(invoice(2)), mapping=tmp_path / "m.json")[0] == ("2", 2.5, *GOODS[0])
    with pytest.raises(fastwrap.PageError, match="does not fit"):
        read(INVOICE, pdf(lines(ROWS)), mapping=tmp_path / "m.json")


def test_a_label_above_a_table_does_not_own_rows_that_name_their_owner():
    model = TIMETABLE.read_text().replace('length = "1..14"', 'label = "from"')
    document = pdf(lambda page: (text(page, 40, 800, "From: Zoo"), in_rows(page, TABLE)))
    assert read(model, document) == [(stop, *time, None) for stop, times in TABLE for time in times]


def test_the_text_behind_a_scan():
    def draw(page):
        page.drawImage(ImageReader(Image.new("L", (9, 9), 240)), 0, 0, 595, 842)
        (unseen := page.beginText()).setTextRenderMode(3)
        for row, own in enumerate([("Item", "Price"), *ROWS]):
            for column, cell in enumerate(own):
                unseen.setTextOrigin(40 + 150 * column, 760 - 16 * row)
                unseen.textOut(cell)
        page.drawText(unseen)

    assert read(PRICES, pdf(draw)) == GOODS


def test_times_that_are_one_space_apart_and_a_stop_with_a_house_number():
    table = schedule(["1200 Main St", "Mill Lane", "Zoo", "Old Bridge"], first_hour=13)
    assert stops(cells([(stop, " ".join(clock(time, "{}.{:02}") for time in times)) for stop, times in table])) == table


@pytest.mark.parametrize("title", ["Departures from Mill Lane", "Stop: Mill Lane", "Line 7 to Zoo"])
def test_a_row_of_minutes_for_each_hour(title):
    hours = {hour: [*range(hour % 5, 60, 20)] for hour in range(6, 14)}
    document = cells([(title,), *((hour, *(f"{it:02}" for it in own)) for hour, own in hours.items())], step=20)
    if "Zoo" in title:
        with pytest.raises(fastwrap.PageError, match="no good mapping"):
            stops(document)
    else:
        assert stops(document) == [("Mill Lane", [(hour, it) for hour, own in hours.items() for it in own])]


def test_a_heading_that_qualifies_a_table():
    model = TIMETABLE.read_text().replace("[stop]\n", '[days]\nhas_many = "stop"\nname.pattern = "<day>"\n[stop]\n')

    def draw(page):
        for top, day in ((760, "Weekdays"), (600, "Saturday")):
            text(page, 40, top + 20, day, "Helvetica-Bold", 12)
            in_rows(page, TABLE, top=top)

    assert [each[:2] for each in read(model, pdf(draw))[::36]] == [("Weekdays", TABLE[0][0]), ("Saturday", TABLE[0][0])]


@pytest.mark.parametrize(
    ("model", "document"),
    [
        ("timetable", ROOT / "examples/prices/nursery.pdf"),
        (
            "timetable",
            cells(
                [
                    (name, price)
                    for (name, _), price in zip(TABLE, "9.50 4.20 14.00 3.10 12.50 6.00".split(), strict=True)
                ]
            ),
        ),
        ("timetable", cells([(name, f"{4 + index / 4:.2f}") for index, (name, _) in enumerate(TABLE * 2)])),
        ("timetable", cells([(name, 2013) for name, _ in TABLE])),
        ("prices", pdf(lambda page: in_rows(page, TABLE, form="{}.{:02}"))),
    ],
    ids=["price list", "menu", "sorted prices", "years", "times"],
)
def test_a_document_of_another_kind_is_refused(model, document):
    with pytest.raises(fastwrap.PageError, match="no good mapping"):
        fastwrap.LayoutReader(MODELS / f"{model}.toml").extract(document)


def test_real_tables(corpus):
    for path in corpus.glob("pdf_tables/*.truth.json"):
        truth = json.loads(path.read_text())
        model = "".join(
            f"[row.c{index}]\n"
            + f"label = {json.dumps(label, ensure_ascii=False)}\n" * bool(label)
            + "count = 1\n" * all(it[index] for it in truth["rows"])
            for index, label in enumerate(truth["header"])
        )
        found = read(model, path.with_name(truth["document"]), pages=truth["page"])
        wanted, got = (
            [["".join(filter(str.isalnum, (it or "").lower())) for it in row] for row in rows if any(row[1:])]
            for rows in (truth["rows"], found)
        )
        assert got == wanted, path


def test_a_statement_with_repeated_dates_and_signs_after_its_amounts():
    model = """locale = "en"
    [row]
    date = { count = 1, type = "date" }
    debit.type = "number"
    credit.type = "number"
    text.count = 1"""
    rows = [("2024-03-01", "Rent", "9.00-", ""), ("", "Water", "", "4.00"), ("", "Gas", "2.00 DR", "")]
    found = read(model, pdf(lines([("Date", "Text", "Debit", "Credit"), *rows])))
    assert found == [
        ("2024-03-01", -9, None, "Rent"),
        ("2024-03-01", None, 4, "Water"),
        ("2024-03-01", -2, None, "Gas"),
    ]
    with pytest.raises(fastwrap.PageError, match="“01 Mar 24” is no value for date"):
        read(model, pdf(lines([("Date", "Text", "Debit"), *[("01 Mar 24", "Rent", "9.00")] * 3])))


def test_forms_with_no_colons_and_a_rate_in_a_label():
    model = 'locale = "en"\n[policy]\nholder.count = 1\ncover = {}\nvat.type = "number"'
    form = [("Holder", "Jo Marsh"), ("Cover", "Buildings and"), ("", "contents"), ("VAT 20%", "8.50"), ()]
    assert read(model, pdf(lines(form * 2))) == [("Jo Marsh", "Buildings and contents", 8.5)] * 2
