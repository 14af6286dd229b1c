"""Tables under their labels, values beside theirs, and what must be refused."""

import json

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

import fastwrap
from testbed.documents import KINDS, PROSE, flat, outcome
from testbed.raw_pdfs import line, raw_pdf, rows_at, text_at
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


@needs_browser
def test_merged_cells_and_cells_of_several_blocks_in_html():
    model = 'locale = "en"\n[row]\nroom.count = 1\nitem.count = 1\nprice = { count = 1, type = "number" }'
    html = """<table cellspacing=9><tr><th>Room<th>Item<th>Price
        <tr><td rowspan=2 valign=bottom>Kitchen<td><p>Kettle<p>Steel<td>31.50<tr><td>Whisk<td>4.25
        <tr><td>Hall<td>Mirror<br>Oval<td valign=top>18.00</table>"""
    assert read(model, html) == [
        ("Kitchen", "Kettle Steel", 31.5),
        ("Kitchen", "Whisk", 4.25),
        ("Hall", "Mirror Oval", 18),
    ]


REGIONS = {"North": ROWS[:3], "South": ROWS[2:], "East": ROWS[:1], "West": ROWS}


@pytest.mark.parametrize("heads", [("Region", "Item", "Price"), ("Zone", "Ware", "Cost")], ids=["labels", "none"])
@pytest.mark.parametrize("owner", ["[row.region]", '[group]\nhas_many = "row"\n[group.region]'], ids=["flat", "nested"])
@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_centred_merged_cell_belongs_to_each_of_its_rows(heads, owner, is_ruled):
    content, top = rows_at(100, (60, 200, 300), [heads]), 116
    for region, rows in REGIONS.items():
        content += text_at(60, top + 8 * (len(rows) - 1), region) + rows_at(top, (200, 300), rows, has_header=False)
        content += line(55, top - 12, 360, top - 12) if is_ruled else ""
        top += 16 * len(rows)
    model = f'{owner}\ncount = 1\n[row.item]\ncount = 1\n[row.price]\ncount = 1\ntype = "number"'
    wanted = [(region, name, float(price)) for region, rows in REGIONS.items() for name, price in rows]
    assert read(model, raw_pdf(content)) == wanted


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


def price_list(*rows):
    """A name in capitals makes its row bold."""
    lines = (
        text_at(x, 116 + 16 * number, cell, font="B" if row[0].isupper() else "F")
        for number, row in enumerate(rows)
        for x, cell in zip((60, 300), row, strict=True)
    )
    return raw_pdf(rows_at(100, (60, 300), [("Item", "Price")]) + "".join(lines))


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS[:2], ("MELLOMSUM", "49.50"), *ROWS[2:], ("I ALT", "66.65")],
        [*ROWS, ("Yhteensä", "66.65")],
        [*ROWS[:3], ("DELSUM", "53.75"), ROWS[3], ("DELSUM", "12.90"), ("I ALT", "66.65")],
        [*ROWS, ("NETTO", "66.65"), ("MWST", "13.33"), ("BRUTTO", "79.98")],
    ],
)
def test_a_row_that_sums_those_above_is_no_item(rows):
    assert read(PRICES, price_list(*rows)) == GOODS


@pytest.mark.parametrize(
    "items",
    [
        [("Small", 10), ("Medium", 20), ("Large", 30)],
        [("Tea", 2), ("Coffee", 3), ("COCOA", 5), ("Juice", 4)],
        [("Tea", 2), ("Coffee", 3), ("Cake", 5), ("Juice", 4), ("Wine", 14)],
    ],
)
def test_prices_that_add_up_by_chance_are_items(items):
    assert read(PRICES, price_list(*((name, f"{price}.00") for name, price in items))) == items


def test_an_invoice_with_one_item_and_spaces_in_its_numbers():
    rows = [("Désignation", "Qté", "Montant"), ("Conseil", "2", "9 653,00"), ("Sous-total", "", "9 653,00")]
    document = raw_pdf(text_at(60, 100, "Facture n° 7") + rows_at(160, (60, 300, 400), [*rows, ("TVA", "", "675,71")]))
    assert flat(fastwrap.LayoutReader(MODELS / "invoice.toml").extract(document)) == [("7", None, "Conseil", 2, 9653)]


def test_a_row_is_an_item_if_only_its_quantity_is_a_sum():
    rows = [*((name, "1", price) for name, price in ROWS), ("Cups", "4", "9.60")]
    model = PRICES + '[item.quantity]\ntype = "integer"\n'
    assert len(read(model, raw_pdf(rows_at(100, (60, 200, 300), [("Item", "Quantity", "Price"), *rows])))) == 5


def test_a_heading_over_two_columns_is_a_part_of_both_labels():
    labels = ("import tons", "import value", "export tons", "export value")
    model = 'locale = "en"\n[row.port]\ncount = 1\n'
    model += "".join(f'[row.c{at}]\ntype = "integer"\nlabel = "{label}"\n' for at, label in enumerate(labels))
    rows = [("Hull", 11, 52, 33, 74), ("Leith", 25, 16, 87, 48), ("Cork", 9, 30, 61, 12)]
    table = [("Port", "Tons", "Value", "Tons", "Value"), *([*map(str, row)] for row in rows)]
    groups = text_at(226, 100, "Import", font="B") + text_at(386, 100, "Export", font="B")
    assert read(model, raw_pdf(groups + rows_at(116, (60, 200, 262, 360, 422), table))) == rows


@pytest.mark.parametrize("marks", [",.", ".,"])
def test_an_invoices_own_numbers_settle_their_notation(marks):
    def written(number):
        return f"{number:,.2f}".translate(str.maketrans(",.", marks))

    rows = [("Description", "Qty", "Amount"), ("Nails", f"1{marks[0]}500", written(1234.5)), ("Glue", "2", written(8))]
    totals = rows_at(300, (220, 400), [("Total:", written(1242.5)), ("Grand total:", written(1491))], has_header=False)
    document = raw_pdf(text_at(60, 100, "Invoice # A-2041 of 3 May 2024") + rows_at(160, (60, 300, 400), rows) + totals)
    assert flat(fastwrap.LayoutReader(MODELS / "invoice.toml").extract(document)) == [
        ("A-2041", 1491, "Nails", 1500, 1234.5),
        ("A-2041", 1491, "Glue", 2, 8),
    ]


def test_a_total_without_its_label_is_null():
    rows = rows_at(160, (60, 400), [("Description", "Amount"), *ROWS])
    record = fastwrap.LayoutReader(MODELS / "invoice.toml").extract(raw_pdf(text_at(60, 140, "Quay 321", 14) + rows))
    assert [(each["number"], each["total"], len(each["line"])) for each in record["invoice"]] == [(None, None, 4)]


def test_infer_still_needs_a_locale_for_numbers():
    with pytest.raises(fastwrap.FastwrapError, match="needs a locale"):
        fastwrap.Inferrer(MODELS / "invoice.toml")


def test_a_few_names_in_a_report_are_no_proceedings():
    pairs = [("Costs of the harbour", "Annual Review"), ("Ships and their cargo", "Working Paper")] * 2
    content = "".join(
        text_at(50, 100 + 170 * at, f"{title} in part {at}", font="B")
        + text_at(50, 112 + 170 * at, name)
        + "".join(text_at(50, 134 + 170 * at + 12 * line, PROSE, 9) for line in range(10))
        for at, (title, name) in enumerate(pairs)
    )
    with pytest.raises(fastwrap.PageError, match="only by chance"):
        fastwrap.LayoutReader(MODELS / "proceedings.toml").extract(raw_pdf(content))


def test_a_stop_that_starts_inside_a_word_keeps_its_times():
    names = ["-Mill Lane", "-Old Bridge", 'Zoo "West Gate"', "-High Street"]
    rows = [(name, *(f"{hour}:0{at}" for hour in (7, 8, 9))) for at, name in enumerate(names)]
    record = fastwrap.LayoutReader(TIMETABLE).extract(
        raw_pdf(rows_at(100, (60, 200, 250, 300), rows, has_header=False))
    )
    assert [(stop["name"], len(stop["time"])) for stop in record["stop"]] == [(name.lstrip("-"), 3) for name in names]


@pytest.mark.parametrize("header", [[("Item", "Price")], []], ids=["labels", "none"])
def test_a_pattern_that_matches_a_part_of_a_number_gives_all_of_it(header):
    document = pdf(lines([*header, *ROWS, ("Range cooker", "1,249.00"), ("Kitchen", "1,012,130.50")]))
    prices = [row[2] for row in flat(fastwrap.LayoutReader(MODELS / "prices.toml").extract(document))]
    assert prices == [*(price for _, price in GOODS), 1249, 1012130.5]


def test_a_table_goes_on_past_a_running_footer_and_header():
    def page(rows):
        margins = rows_at(30, (30, 280), [("3 May, 11:16", "list")], has_header=False)
        margins += rows_at(825, (30, 540), [("shop.example/list", "1/2")], has_header=False)
        return margins + rows_at(70, (60, 300), rows, has_header=False, step=16)

    assert read(PRICES, raw_pdf(page([("Item", "Price"), *ROWS * 11]), page(ROWS))) == GOODS * 12


def test_a_form_with_its_labels_over_its_boxes():
    model = "[member]\nname.count = 1\ntown.count = 1\nclub = {}\nemail = {}"
    rows = [("Name", "Town"), ("Jo Marsh", "Ely"), ("Club", "Email"), ("Rovers", "jo@example.org")]
    content = "".join(rows_at(100 + 40 * at, (60, 300), rows[2 * at : 2 * at + 2]) for at in range(2))
    assert read(model, raw_pdf(content)) == [("Jo Marsh", "Ely", "Rovers", "jo@example.org")]


def test_cards_with_a_line_between_the_name_and_the_price():
    goods = [*GOODS, ("Teapot", 22.4), ("Colander", 9.95)]
    content = ""
    for at, (name, price) in enumerate(goods):
        x, y = 60 + 170 * (at % 3), 100 + 110 * (at // 3)
        content += text_at(x, y, name, 13, "B") + text_at(x, y + 24, "In stock") + text_at(x, y + 48, f"${price:.2f}")
    found = flat(fastwrap.LayoutReader(MODELS / "prices.toml").extract(raw_pdf(content)))
    assert [row[1:3] for row in found] == goods


@pytest.mark.parametrize("is_header", [False, True])
def test_a_row_of_words_ends_a_table_only_if_it_stands_out(is_header):
    rows = [(name, "3", price) for name, price in ROWS]
    words = rows_at(180, (60, 200, 300), [("Teapot", "sold out", "on request")], has_header=is_header)
    above = rows_at(100, (60, 200, 300), [("Item", "Stock", "Price"), *rows])
    below = rows_at(196, (60, 200, 300), rows, has_header=False)
    assert read(PRICES, raw_pdf(above + words + below)) == (GOODS if is_header else GOODS * 2)
