"""A PDF is read as a page."""

import gzip
import io
import json
import random
import sys

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

import fastwrap
from fastwrap import build, many, one
from testbed import fuzz_targets
from testbed.raw_pdfs import line, raw_pdf, rows_at, stream, text_at

TABLES = build({"table": many("table").fields(row=many("tr").fields(cell=many("td, th")))})
PLACES = (60, 220, 320)
STOCK = [["Item", "Count", "Price"], ["Oak shelf", "4", "24.50"], ["Pine stool", "12", "18.00"], ["Lamp", "7", "9.25"]]
PROSE = "the harbour office counts all of the boats that come in during the night and writes them down in its book "


def tables(data):
    return [[row["cell"] for row in table["row"]] for table in TABLES.extract(data)["table"]]


def texts(data, selector="body > *"):
    return build({"v": many(selector)}).extract(data)["v"]


def column_of_prose(x, top, first_word, count=8):
    words = [first_word, *(PROSE * count).split()]
    return "".join(text_at(x, top + 12 * at, " ".join(words[8 * at : 8 * at + 8])) for at in range(count))


def by_reportlab(rows, style, **options):
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Table(rows, style=style, **options)])
    return file.getvalue()


@pytest.mark.parametrize(
    "style",
    [
        [],
        [("GRID", (0, 0), (-1, -1), 0.5, "black")],
        [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
        [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", "white"]), ("ALIGN", (1, 0), (-1, -1), "RIGHT")],
    ],
)
@pytest.mark.parametrize("corner", ["Item", ""])
def test_a_table_with_wrapped_and_empty_cells(style, corner):
    rows = [[corner, "Count", "Price"], *STOCK[1:], ["Tea table with\nbrass legs", "", "96.25"], ["Rug", "1", "40.00"]]
    data = by_reportlab(rows, [("VALIGN", (0, 0), (-1, -1), "TOP"), *style], colWidths=90)
    assert tables(data) == [[[cell.replace("\n", " ") for cell in row] for row in rows]]
    assert texts(data, "th") == rows[0]


def test_merged_cells_and_a_header_of_two_levels():
    rows = [["Area", "Town", "Sales", ""], ["", "", "2020", "2021"]]
    rows += [["North", "Leeds", "1", "2"], ["", "York", "3", "4"], ["", "Hull", "5", "6"], ["South", "Bath", "7", "8"]]
    spans = [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 4))]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    data = by_reportlab(rows, style + [("SPAN", *span) for span in spans])
    [table] = fastwrap.load("tables").extract(data)["table"]
    assert [row["cell"][:2] for row in table["row"]] == [["North", town] for town in ("Leeds", "York", "Hull")] + [
        ["South", "Bath"]
    ]
    assert texts(data, "th[colspan='2']") == ["Sales"]
    assert texts(data, "th[rowspan='2']") == ["Area", "Town"]


def test_two_tables_on_a_page_and_cells_by_their_header():
    data = raw_pdf(rows_at(100, PLACES, STOCK) + column_of_prose(60, 190, "Then", 3) + rows_at(260, PLACES, STOCK[:3]))
    assert tables(data) == [STOCK, STOCK[:3]]
    prices = build({"price": many("tbody tr").cell("Price").number("en")})
    assert prices.extract(data)["price"] == [24.5, 18, 9.25, 24.5, 18]


@pytest.mark.parametrize("repeated_rows", [0, 1])
def test_a_table_continues_on_the_next_page(repeated_rows):
    rows = [STOCK[0], *([f"Part {number}", str(number), f"{number}.50"] for number in range(100))]
    data = by_reportlab(rows, [("GRID", (0, 0), (-1, -1), 0.5, "black")], repeatRows=repeated_rows)
    assert tables(data) == [rows]
    assert sorted(set(fastwrap.Page(data).css("tr::attr(data-page)"))) == ["1", "2", "3"]


def test_columns_of_prose_are_read_one_after_the_other():
    body = column_of_prose(320, 140, "Second") + column_of_prose(50, 140, "First")
    data = raw_pdf(text_at(50, 110, "Harbour news", 18, "B") + body)
    assert [text.split()[0] for text in texts(data)] == ["Harbour", "First", "Second"]
    assert texts(data, "h1") == ["Harbour news"]
    assert tables(data) == []


def test_main_text_has_all_but_the_running_headers_and_footers():
    def page(number):
        margins = text_at(50, 40, "Annual report") + text_at(290, 810, str(number))
        return margins + column_of_prose(50, 140, f"Start{number}") + text_at(50, 300, f"Share: {number}")

    data = raw_pdf(page(1), page(2))
    assert texts(data, "header, footer") == ["Annual report", "1", "Annual report", "2"]
    assert fastwrap.load("text").extract(data)["text"].split() == " ".join(texts(data, "p")).split()
    assert len(texts(data, "p")) == 4


def test_values_and_headings_in_the_margin_are_content():
    def page(number):
        margins = text_at(50, 60, f"Chapter {number}", 18, "B") + text_at(50, 90, f"Employee no: {4710 + number}")
        return margins + column_of_prose(50, 140, "Start") + text_at(50, 800, f"Due {100 + number}.50")

    assert texts(raw_pdf(page(1), page(2)), "header, footer") == []


def test_an_invoice_with_an_address_above_its_table_and_totals_below():
    address = rows_at(100, (60, 320), [("Bill to", "No: 17"), ("Acme Ltd", "Date: 3 March"), ("Leeds", "")], step=12)
    rules = "".join(line(55, 154 + 16 * row, 370, 154 + 16 * row) for row in range(4))
    totals = [["", "Subtotal", "51.75"], ["", "Tax", "10.35"], ["", "Total", "62.10"]]
    assert tables(raw_pdf(address + rules + rows_at(150, PLACES, STOCK + totals))) == [STOCK + totals]


def test_a_section_label_a_footnote_mark_and_a_watermark():
    rows = [["", "2024", "2023"], ["Revenue", "", ""], ["Products", "12,345", "11,002"], ["Services", "4,210", "3,900"]]
    mark = text_at(245.1, 144.5, "1", 8.5)
    watermark = "0.8 g BT /F 60 Tf 0.9 0.4 -0.4 0.9 100 660 Tm (DRAFT) Tj ET 0 g"
    grid = "".join(line(x, 88, x, 153) for x in (55, 215, 315, 370)) + line(55, 88, 370, 88) + line(55, 153, 370, 153)
    for drawing in ("", grid):
        data = raw_pdf(watermark + " " + rows_at(100, PLACES, rows) + mark + drawing)
        [table] = fastwrap.load("tables").extract(data)["table"]
        assert [row["cell"][:2] for row in table["row"]] == [
            ["Revenue", ""],
            ["Products", "12,345"],
            ["Services", "4,210^1"],
        ]


def test_a_pdf_has_its_first_heading_as_title_and_no_guessed_author():
    data = raw_pdf(
        text_at(50, 110, "Harbour news", 18, "B") + text_at(50, 130, "By Oslo") + column_of_prose(50, 160, "A")
    )
    record = fastwrap.load("text").extract(data)
    assert (record["title"], record["authors"], record["kind"]) == ("Harbour news", [], None)


def test_lists_and_places():
    items = ["• Rope", "• Sails & masts <new>", "1. Cast off", "2. Steer"]
    data = raw_pdf("".join(text_at(60, 200 + 14 * at, item) for at, item in enumerate(items)))
    assert texts(data, "ul > li") == ["Rope", "Sails & masts <new>"]
    assert texts(data, "ol > li") == ["Cast off", "Steer"]
    assert build({"v": one("li").attribute("data-box")}).extract(data)["v"].split()[:2] == ["60", "192"]


def test_a_label_stays_with_its_value():
    data = raw_pdf(text_at(60, 200, "Amount due") + text_at(400, 200, "23.54") + text_at(60, 214, "Thank you"))
    assert texts(data) == ["Amount due 23.54", "Thank you"]


def test_numbers_that_are_drawn_in_parts():
    """All the hours come first in the page's content, and the first digit of 1500 is kerned."""
    hours = "".join(text_at(x, 200 + 14 * row, "11") for row in range(3) for x in (200, 228))
    minutes = "".join(text_at(x + 11.12, 200 + 14 * row, f".2{row}") for row in range(3) for x in (200, 228))
    stops = "".join(text_at(60, 200 + 14 * row, name) for row, name in enumerate(["Mill", "Zoo", "Quay"]))
    data = raw_pdf(stops + hours + minutes + "BT /F 10 Tf 60 300 Td [(1) -100 (500)] TJ ET")
    assert tables(data) == [[["Mill", "11.20", "11.20"], ["Zoo", "11.21", "11.21"], ["Quay", "11.22", "11.22"]]]
    assert texts(data, "p") == ["1500"]


def test_a_type_3_font_as_dvips_writes_it():
    names = "abc"
    font = (
        "/T <</Type/Font/Subtype/Type3/FontBBox[0 0 40 60]/FontMatrix[1 0 0 1 0 0]/FirstChar 97/LastChar 99"
        f"/Widths[42 42 42]/Encoding<</Differences[97/a/b/c]>>/CharProcs<<{''.join(f'/{n} 3 0 R' for n in names)}>>>>"
    )
    glyph = stream("42 0 0 0 40 60 d1 0 0 40 60 re f")
    data = raw_pdf("BT /T 0.12 Tf 60 600 Td (abc) Tj 19 0 Td (cab) Tj ET", objects=[glyph], fonts=font)
    assert texts(data) == ["abc cab"]


def test_a_filled_form_field_is_read():
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.drawString(60, 606, "Name:")
    canvas.acroForm.textfield(name="name", value="Harbour office", x=110, y=600, height=20)
    canvas.save()
    assert " ".join(texts(file.getvalue())) == "Name: Harbour office"


@pytest.mark.parametrize(("off", "shown"), [("4 0 R", ["Final"]), ("", ["Final", "Draft"])])
def test_a_layer_that_is_switched_off_is_not_read(off, shown):
    content = f"/OC /A BDC {text_at(60, 200, 'Final')} EMC /OC /Z BDC {text_at(60, 300, 'Draft')} EMC"
    data = raw_pdf(
        content,
        objects=["<</Type/OCG/Name(final)>>", "<</Type/OCG/Name(draft)>>"],
        catalog=f"/OCProperties<</OCGs[3 0 R 4 0 R]/D<</OFF[{off}]>>>>",
        resources="/Properties<</A 3 0 R/Z 4 0 R>>",
    )
    assert texts(data) == shown


def test_white_text_is_read_only_on_a_colour():
    content = f"0 0 0.5 rg 50 630 200 30 re f 1 g {text_at(60, 200, 'Shown')} {text_at(60, 300, 'Hidden')}"
    assert texts(raw_pdf(content)) == ["Shown"]


def warc_record(url, content_type, body):
    block = b"HTTP/1.1 200 OK\r\nContent-Type: %b\r\n\r\n%b" % (content_type, body)
    head = b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: %b\r\nContent-Length: %d\r\n\r\n" % (url, len(block))
    return gzip.compress(head + block + b"\r\n\r\n")


@pytest.mark.parametrize(("types", "found"), [("html", "hh"), ("pdf", "ppp"), ("html,pdf", "hhppp")])
def test_the_type_option_takes_pdfs_from_archives_and_folders(tmp_path, types, found):
    pdf, html = raw_pdf(text_at(60, 200, "p")), b"<html><p>h"
    records = [(b"application/pdf", pdf), (b"application/octet-stream", pdf), (b"application/octet-stream", html)]
    (tmp_path / "a.warc.gz").write_bytes(b"".join(warc_record(b"https://a.example/", *each) for each in records))
    (tmp_path / "b.pdf").write_bytes(pdf)
    (tmp_path / "c.html").write_bytes(html)
    assert "".join(sorted(row["v"] for row in fastwrap.stream(build({"v": one("p")}), tmp_path, types=types))) == found


@pytest.mark.parametrize("field", [one("title"), one("[data-page='1']"), one("p").containing("boats")])
def test_a_run_skips_nothing_of_a_pdf_by_its_raw_bytes(tmp_path, field):
    file = io.BytesIO()
    canvas = Canvas(file, pageCompression=1)
    canvas.drawString(60, 600, "boats")
    canvas.setSubject(random.Random(0).randbytes(50_000).hex())
    canvas.save()
    (tmp_path / "a.warc.gz").write_bytes(3 * warc_record(b"https://a.example/", b"application/pdf", file.getvalue()))
    wrapper = build({"v": field})
    rows = fastwrap.stream(wrapper, tmp_path, types="pdf")
    assert [row["v"] for row in rows] == 3 * [wrapper.extract(file.getvalue())["v"]]


@pytest.mark.filterwarnings("ignore::fastwrap.FaultWarning")
def test_each_bad_pdf_is_one_fault(tmp_path):
    good, encrypted = raw_pdf(text_at(60, 200, "fine")), io.BytesIO()
    canvas = Canvas(encrypted, encrypt=StandardEncryption("secret"))
    canvas.drawString(60, 600, "private")
    canvas.save()
    huge = io.BytesIO()
    canvas = Canvas(huge, pageCompression=1)
    for _ in range(20):
        for at in range(70):
            canvas.drawString(20, 100 + 10 * at, "x" * 90)
        canvas.showPage()
    canvas.save()
    assert len(huge.getvalue()) < 50_000
    files = {"cut": good[:60], "encrypted": encrypted.getvalue(), "good": good, "limit": huge.getvalue()}
    for name, data in (files | {"no visible text": raw_pdf(line(1, 1, 9, 9))}).items():
        (tmp_path / f"{name}.pdf").write_bytes(data)
    wrapper = build({"v": one("p")}, limits=fastwrap.Limits(page_bytes=50_000))
    report = fastwrap.run(wrapper, tmp_path / "*.pdf", tmp_path / "out.jsonl", types="pdf")
    assert [json.loads(row)["v"] for row in (tmp_path / "out.jsonl").read_text().splitlines()] == ["fine"]
    assert len(report.faults) == 4
    for fault in report.faults:
        assert fault.source.removesuffix(".pdf").rpartition("/")[2] in fault.message


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(fastwrap.PageError, match=r"pip install 'fastwrap\[pdf\]'"):
        TABLES.extract(raw_pdf(text_at(60, 200, "x")))


def test_no_word_is_lost_or_repeated_whatever_the_layout():
    chance = random.Random(0)
    for _ in range(300):
        fuzz_targets.pdf(chance.randbytes(chance.randint(4, 400)))


def test_rows_of_close_figures_are_no_prose():
    stops = ["Quay", "Mill Lane", "Zoo", "St Mary's Hospital", "Airport Terminal 1"]
    rows = [[stop, *(f"{hour:02}{10 + 7 * at}" for hour in range(6, 14))] for at, stop in enumerate(stops)]
    assert tables(raw_pdf(rows_at(100, (60, *range(153, 430, 36)), rows, has_header=False))) == [rows]


def test_a_small_footer_under_a_table_is_no_row():
    footer = text_at(60, 172, "shop.example/stock", 7) + text_at(320, 172, "1/3", 7)
    assert tables(raw_pdf(rows_at(100, PLACES, STOCK) + footer)) == [STOCK]


def test_cells_that_stand_a_space_apart_are_parted_by_the_cells_above():
    rows = [*STOCK, ["Bookcase with two drawers of teak", "3", "80.00"]]
    assert tables(raw_pdf(rows_at(100, PLACES, rows))) == [rows]
