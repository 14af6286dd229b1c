"""Amounts and totals that a document's own arithmetic finds or confirms."""

import pytest

import fastwrap
from testbed.raw_pdfs import raw_pdf, rows_at, text_at

from .test_layout import MODELS

LINES = [("Kettle", "2", "31.50", "63.00"), ("Bread bin", "1", "18.20", "18.20"), ("Whisk", "3", "4.25", "12.75")]
AMOUNTS = [63, 18.2, 12.75]
ENGLISH = ("Description", "Qty", "Unit price", "Amount")
TURKISH = ("Kalem", "Adet", "Birim fiyat", "Tutar")


def invoice_page(heads, totals, lines=LINES, title="Invoice no. A-17"):
    table = rows_at(160, (60, 200, 260, 340, 400, 460)[: len(heads)], [heads, *lines])
    return text_at(60, 100, title) + table + rows_at(300, (240, 340), totals, has_header=False)


def read(*pages):
    invoices = fastwrap.LayoutReader(MODELS / "invoice.toml").extract(raw_pdf(*pages))["invoice"]
    return [(found["number"], found["total"], [line["amount"] for line in found["line"]]) for found in invoices]


@pytest.mark.parametrize("heads", [ENGLISH, TURKISH])
@pytest.mark.parametrize(
    ("totals", "total"),
    [
        ([("Ara toplam", "93.95"), ("KDV", "18.79"), ("Genel toplam", "112.74")], 112.74),
        ([("KDV", "18.79"), ("Genel toplam", "112.74")], 112.74),
        ([("Ara", "93.95"), ("Iskonto", "20.00"), ("KDV", "14.79"), ("Genel", "88.74")], 88.74),
        ([("Ara", "93.95"), ("KDV", "18.79"), ("Genel", "112.74"), ("Avans", "-50.00"), ("Kalan", "62.74")], 112.74),
        ([("Total", "93.95"), ("KDV", "18.79"), ("Genel toplam", "112.74")], 112.74),
        ([("Toplam", "93.95")], 93.95),
        ([("Ara toplam", "93.95"), ("KDV", "18.79")], None),
    ],
    ids=["tax", "no subtotal", "discount", "payment", "label of the net", "no tax", "cut short"],
)
def test_the_amounts_and_the_total_need_no_labels(heads, totals, total):
    assert read(invoice_page(heads, totals)) == [("A-17", total, AMOUNTS)]


def test_a_balance_of_zero_is_no_total():
    totals = [("Subtotal", "93.95"), ("Discount", "10.00"), ("Total", "83.95"), ("Kalan", "0.00")]
    assert read(invoice_page(ENGLISH, totals)) == [("A-17", 83.95, AMOUNTS)]


def test_cash_is_no_total():
    page = invoice_page(ENGLISH, [("Total", "93.95"), ("Cash", "100.00"), ("Change", "6.05")])
    assert read(page) == [("A-17", 93.95, AMOUNTS)]


def test_an_owner_keeps_its_name_as_a_label_if_a_column_has_the_same():
    model = fastwrap.parse_model("""order = { has_many = "line", total = { type = "number", sum_of = "line.amount" } }
        line = { description.count = 1, amount = { count = 1, type = "number", label = "total" } }""")
    page = invoice_page((*ENGLISH[:3], "Total"), [("Subtotal", "93.95"), ("Discount", "-9.00"), ("Total", "84.95")])
    assert [order["total"] for order in fastwrap.LayoutReader(model).extract(raw_pdf(page))["order"]] == [84.95]


def test_the_most_precise_label_gives_the_total():
    totals = [("Grand total", "93.95"), ("Earlier bill", "12.10"), ("Please pay", "106.05")]
    assert read(invoice_page(ENGLISH, totals)) == [("A-17", 93.95, AMOUNTS)]


def test_of_net_tax_and_gross_columns_the_net_one_has_the_amounts():
    lines = [(*row, f"{0.2 * net:.2f}", f"{1.2 * net:.2f}") for row, net in zip(LINES, AMOUNTS, strict=True)]
    page = invoice_page((*TURKISH, "KDV", "Brut"), [("Net", "93.95"), ("KDV", "18.79"), ("Brut", "112.74")], lines)
    assert read(page) == [("A-17", 112.74, AMOUNTS)]


def test_a_label_over_the_wrong_column_is_overruled():
    page = invoice_page(("Omschrijving", "Aantal", "Bedrag", "Regelsom"), [("Subtotaal", "93.95")])
    assert read(page) == [("A-17", 93.95, AMOUNTS)]


def test_a_tax_code_after_an_amount():
    lines = [(*row[:3], f"{row[3]}T") for row in LINES]
    assert read(invoice_page(ENGLISH, [("Total", "93.95")], lines)) == [("A-17", 93.95, AMOUNTS)]


def test_each_invoice_of_a_document_has_its_own_total():
    first = invoice_page(TURKISH, [("KDV", "18.79"), ("Genel", "112.74")])
    second = invoice_page(TURKISH, [("KDV", "16.24"), ("Genel", "97.44")], LINES[:2], "Invoice no. A-18")
    assert read(first, second) == [("A-17", 112.74, AMOUNTS), ("A-18", 97.44, AMOUNTS[:2])]


def test_amounts_that_the_totals_contradict_are_refused():
    with pytest.raises(fastwrap.PageError, match="add up to no figure"):
        read(invoice_page(ENGLISH, [("Subtotal", "493.95"), ("VAT", "98.79"), ("Total", "592.74")]))


@pytest.mark.parametrize("word", ["Total", "All"])
def test_a_report_with_a_sum_is_no_invoice(word):
    with pytest.raises(fastwrap.PageError, match="no good mapping"):
        read(invoice_page(("Ware", "Shops", "Mean", "Sales"), [(word, "93.95")], title="Sales in March"))


@pytest.mark.parametrize(
    ("total", "message"),
    [
        ('type = "number"\nsum_of = "line.cost"', "line.amount"),
        ('sum_of = "line.amount"', "this is for a number that adds up"),
    ],
)
def test_sum_of_must_join_two_numbers(total, message):
    with pytest.raises(fastwrap.ModelError, match=message):
        fastwrap.parse_model(f'[bill]\nhas_many = "line"\n[bill.total]\n{total}\n[line.amount]\ntype = "number"')
