import json
import os
import shutil
from itertools import product
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import reportlab
from PIL import Image, ImageFont
from reportlab.lib.utils import ImageReader

import fastwrap
from testbed.timetables import STOPS, clock, in_columns, in_rows, pdf, schedule

from ..bulk.making import cli, response, warc_record
from ..conftest import ROOT
from ..serving import serving

MODELS = ROOT / "examples/models"
TIMETABLE = MODELS / "timetable.toml"
TABLE, LATER = schedule(), schedule(STOPS[::-1], first_hour=15)

needs_browser = pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("FASTWRAP_NEEDS_BROWSER"), reason="no chromium on the PATH"
)


def pairs(record):
    return [(stop["name"], [(time["hour"], time["minute"]) for time in stop["time"]]) for stop in record["stop"]]


def stops(document, **options):
    return pairs(fastwrap.LayoutReader(TIMETABLE, **options).extract(document))


def text(page, x, y, words, font="Helvetica", size=9):
    page.setFont(font, size)
    page.drawString(x, y, words)


def with_notes(page):
    text(page, 40, 800, "Line 7 Harbour Express", "Helvetica-Bold", 16)
    text(page, 40, 778, "Train number", "Helvetica-Bold")
    for column in range(6):
        text(page, 150 + 34 * column, 778, str(1201 + 2 * column), "Helvetica-Bold")
    in_rows(page, TABLE)
    for row in range(6):
        text(page, 128, 760 - 13.5 * row, "Dep" if row else "Arr")
    text(page, 40, 660, "Valid from 12.10.2024. The office opens at 9:30.", "Helvetica-Oblique", 7)


def turned(page):
    page.rotate(90)
    in_rows(page, TABLE, top=-60)


def two_line_heads(page):
    in_columns(page, [(stop.split(" ", 1)[-1], times) for stop, times in TABLE], step=70)
    for column, (stop, _) in enumerate(TABLE):
        page.drawCentredString(70 + 70 * column, 711, stop.split()[0] * (" " in stop))


def wrapped_name(page):
    for row, (stop, times) in enumerate(TABLE):
        in_rows(page, [("" if row == 4 else stop, times)], top=760 - 26 * row)
    text(page, 40, 761 - 104 + 4, "Old Town")
    text(page, 40, 761 - 104 - 6, "(Market)")


def under_headings(page):
    for row, (stop, times) in enumerate(TABLE):
        text(page, 40, 760 - 60 * row, stop, "Helvetica-Bold", 12)
        text(page, 40, 745 - 60 * row, ", ".join(map(clock, times[:3])))
        text(page, 40, 733 - 60 * row, ", ".join(map(clock, times[3:])))


LAYOUTS = {
    "rows": lambda page: in_rows(page, TABLE),
    "0745": lambda page: in_rows(page, TABLE, form="{:02}{:02}", step=24),
    "7.45, touching": lambda page: in_rows(page, TABLE, form="{:02}.{:02}", step=23.5),
    "7 45": lambda page: in_rows(page, TABLE, form="{} {:02}"),
    "columns": lambda page: in_columns(page, TABLE),
    "upright heads": lambda page: in_columns(page, TABLE, angle=90, step=30),
    "slanting heads": lambda page: in_columns(page, TABLE, angle=45, step=30),
    "notes": with_notes,
    "turned": turned,
    "two-line heads": two_line_heads,
    "wrapped name": wrapped_name,
    "under headings": under_headings,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_model_reads_each_layout(layout):
    assert stops(pdf(LAYOUTS[layout])) == TABLE


@pytest.mark.parametrize(
    "pages",
    [
        [lambda page: (in_rows(page, TABLE), in_rows(page, LATER, top=600))],
        [lambda page: (in_rows(page, TABLE, first=110, step=27), in_rows(page, LATER, left=310, first=110, step=27))],
        [lambda page: (in_columns(page, TABLE), in_columns(page, LATER, top=500))],
        [lambda page: (in_rows(page, TABLE), in_columns(page, LATER, top=600))],
        [lambda page: text(page, 99, 600, "Winter timetable"), LAYOUTS["rows"], lambda page: in_columns(page, LATER)],
    ],
    ids=["stacked", "side by side", "stacked columns", "both ways", "pages"],
)
def test_several_tables(pages, tmp_path):
    document = pdf(*pages)
    assert sorted(stops(document)) == sorted(TABLE + LATER)
    fastwrap.LayoutReader(TIMETABLE).analyse(document).save(tmp_path / "m.json")
    assert sorted(stops(document, mapping=tmp_path / "m.json")) == sorted(TABLE + LATER)


def cells(rows, step=60):
    def draw(page):
        for row, own in enumerate(rows):
            for column, cell in enumerate(own):
                text(page, 40 + step * column + 50 * (column > 0), 760 - 14 * row, str(cell))

    return pdf(draw)


def test_a_stop_with_a_line_for_arrivals_and_one_for_departures():
    rows = [("Operator", "", "XC", "GW", "XC")]
    for stop, times in TABLE:
        rows += [(stop, "a", *map(clock, times[:3])), ("", "d", *map(clock, times[3:]))]
    assert stops(cells(rows)) == TABLE


def test_odd_names_keep_their_own_rows():
    table = schedule(["Back Bay", "Route 128", "T2", "'s-Hertogenbosch", "de Vink", "Bus Station", "Harbour Gate"])
    assert stops(cells([(stop, *map(clock, times)) for stop, times in table])) == table


def test_a_row_whose_head_is_no_value_is_not_given_to_its_neighbour():
    table = [*TABLE[:3], ("Saturdays", LATER[0][1]), *TABLE[3:]]
    assert stops(cells([(stop, *map(clock, times)) for stop, times in table])) == TABLE


def test_a_label_rules_its_column_out():
    rows = [
        (stop, f"{index}.10", *(clock(time, "{}.{:02}") for time in times)) for index, (stop, times) in enumerate(TABLE)
    ]
    assert stops(cells([("Stop", "km"), *rows])) == TABLE


def records(model, document):
    [found] = fastwrap.LayoutReader(fastwrap.parse_model(model)).extract(document).values()
    return [tuple(value for key, value in each.items() if key != "_score") for each in found]


def test_columns_that_the_model_does_not_describe():
    teams = [("Rovers", 20, 15, 48), ("City", 20, 14, 45), ("Albion", 19, 12, 40), ("Town", 20, 9, 31)]
    model = (
        'locale = "en"\n[team]\nname = { count = 1 }\npoints = { count = 1, type = "integer" }\nwon.type = "integer"'
    )
    document = cells([("Club", "Played", "Won", "Points"), *teams])
    assert records(model, document) == [(name, points, won) for name, _, won, points in teams]


def test_attributes_that_are_alike_keep_the_models_order():
    games = [("Rovers", "2 - 1", "Athletic Bilbao"), ("Ajax", "0 - 0", "Wanderers"), ("City", "3 - 2", "Northern Town")]
    model = "[game]\nhome.count = 1\nscore = { count = 1, pattern = '<digits> - <digits>' }\naway.count = 1"
    assert records(model, cells(games)) == games


def test_the_end_of_a_record_is_not_paired_with_the_start_of_the_next():
    cases = [(f"{day}/05/2024", f"23-{1200 + day}") for day in range(1, 21)]
    model = "[case]\nday = { count = 1, regex = '\\d+/\\d+/\\d+' }\ndocket = { count = 1, regex = '\\d+-\\d+' }"
    assert (
        records(model, cells([(line,) for day, docket in cases[:12] for line in (docket, "Argued", "Heard", day)]))
        == cases[:12]
    )


def test_a_long_document_and_its_pages():
    tables = [schedule(trips=12, first_hour=index % 18) for index in range(80)]
    document = pdf(*(lambda page, table=table: in_rows(page, table) for table in tables))
    assert stops(document) == [each for table in tables for each in table]
    assert stops(document, pages="2,79-") == tables[1] + tables[78] + tables[79]


def test_am_and_pm():
    record = fastwrap.LayoutReader(TIMETABLE).extract(
        pdf(lambda page: in_rows(page, TABLE, form="{}:{:02} AM", step=50))
    )
    assert pairs(record) == TABLE
    assert {time["ampm"] for stop in record["stop"] for time in stop["time"]} == {"AM"}


def clipped(page):
    (path := page.beginPath()).rect(0, 0, 595, 100)
    page.clipPath(path, stroke=0)
    in_rows(page, LATER)


def covered(page):
    in_rows(page, LATER)
    page.setFillGray(1)
    page.rect(0, 600, 595, 200, stroke=0, fill=1)


def not_painted(page):
    (unseen := page.beginText(40, 500)).setTextRenderMode(3)
    for stop, times in LATER:
        unseen.textLine(f"{stop}     {'  '.join(map(clock, times))}")
    page.drawText(unseen)


@pytest.mark.parametrize(
    "hidden",
    [
        clipped,
        covered,
        not_painted,
        lambda page: in_rows(page, LATER, top=1000),
        lambda page: (page.setFillGray(1), in_rows(page, LATER, top=500)),
        lambda page: (page.setFillAlpha(0), in_rows(page, LATER)),
    ],
    ids=["clipped", "covered", "not painted", "off the page", "white", "transparent"],
)
def test_invisible_text_is_dropped(hidden):
    def draw(page):
        page.saveState()
        hidden(page)
        page.restoreState()
        in_rows(page, TABLE)

    assert stops(pdf(draw)) == TABLE


def test_bad_documents_are_named_and_the_others_go_on(tmp_path):
    good = pdf(LAYOUTS["rows"])
    documents = {
        "cut": (good[:700], "cut short"),
        "empty": (b"", "the file is empty"),
        "good": (good, None),
        "locked": (pdf(LAYOUTS["rows"], encrypt="secret"), "encrypted"),
        "prose": (pdf(lambda page: text(page, 40, 700, "No trains today")), "no text here looks like time.hour"),
        "scan": (pdf(lambda page: page.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 595, 842)), "is scanned"),
        "times": (
            pdf(lambda page: (text(page, 40, 790, "Harbour"), in_rows(page, [("", t) for _, t in TABLE]))),
            "no good mapping",
        ),
    }
    for name, (data, _) in documents.items():
        (tmp_path / f"{name}.pdf").write_bytes(data)
    ran = cli("layout", TIMETABLE, tmp_path, "-q")
    assert (ran.status, [*map(pairs, ran.rows)]) == (1, [TABLE])
    for line, (name, (_, cause)) in zip(ran.err.splitlines(), (e for e in documents.items() if e[1][1]), strict=True):
        assert f"{name}.pdf: " in line
        assert cause in line


def test_choosing_and_saving_a_mapping(tmp_path):
    def both(table):
        def draw(page):
            in_rows(page, table)
            for column, name in enumerate(["Red", "Blue", "Green", "Gold", "Pink", "Grey"][:4]):
                text(page, 150 + 34 * column, 778, name)

        return pdf(draw)

    def run(*arguments):
        return cli("layout", TIMETABLE, *arguments, cwd=tmp_path)

    (tmp_path / "a.pdf").write_bytes(both(schedule(trips=4)))
    (tmp_path / "b.pdf").write_bytes(both(schedule(trips=4, first_hour=20)))
    explanation = run("a.pdf", "--explain").out.decode()
    assert "mapping 1, used; score" in explanation
    assert "stop.name (any style) is the nearest above in the column of time.hour" in explanation.split("mapping 2")[1]
    assert pairs(run("a.pdf", "--mapping", "2", "--save-mapping", "m.json").rows[0])[0][0] == "Red"
    assert pairs(run("b.pdf", "--mapping", "m.json").rows[0])[0] == ("Red", [(20, 4 * index) for index in range(6)])
    assert (
        "for another model" in cli("layout", MODELS / "prices.toml", "b.pdf", "--mapping", "m.json", cwd=tmp_path).err
    )
    assert "not a mapping" in run("b.pdf", "--mapping", "a.pdf").err


def test_a_mapping_of_format_1(tmp_path):
    links = [
        {"attribute": "time.hour", "look": {"notation": "as 7:45"}, "relation": None, "to": 0},
        {"attribute": "time.minute", "look": {"notation": "as 7:45"}, "relation": "onRight", "to": 0},
        {
            "attribute": "stop.name",
            "look": {"size": 9.0, "is_bold": False, "view": "lines"},
            "relation": "before",
            "to": 0,
        },
    ]
    (tmp_path / "m.json").write_text(json.dumps({"format": 1, "mappings": [{"score": 0.85, "links": links}]}))
    assert stops(pdf(LAYOUTS["rows"]), mapping=tmp_path / "m.json") == TABLE


def test_pictures_archives_and_rows(tmp_path):
    document = pdf(LAYOUTS["rows"], LAYOUTS["columns"])
    ran = cli("layout", TIMETABLE, "-", "--picture", "p.png", input=document, cwd=tmp_path)
    assert pairs(ran.rows[0]) == TABLE + TABLE
    with Image.open(tmp_path / "p-1.png") as picture:
        outlined = [x for x, y in product(range(1190), range(140, 180)) if picture.getpixel((x, y)) == (0xD5, 0x5E, 0)]
    assert (min(outlined), max(outlined)) == pytest.approx((80, 2 * 94.5), abs=3)  # around "Harbour Gate"
    assert (tmp_path / "p-2.png").exists()
    record = warc_record("http://x.example/t", response(document, headers="Content-Type: application/pdf"))
    (tmp_path / "a.warc").write_bytes(record)
    assert (
        cli("layout", TIMETABLE, "a.warc", "--rows", "time", "--pages", "1", "-o", "t.parquet", cwd=tmp_path).status
        == 0
    )
    rows = pq.read_table(tmp_path / "t.parquet", columns=["name", "hour", "minute"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [(stop, *time) for stop, times in TABLE for time in times]


def items(path):
    sections = fastwrap.LayoutReader(MODELS / "prices.toml").extract(path)["section"]
    return [(section["name"], *item.values()) for section in sections for item in section["item"]]


def test_a_price_list_as_a_pdf():
    from examples.prices.make_pdf import SECTIONS

    expected = [(section, name, price, code) for section, own in SECTIONS.items() for code, name, _, price in own]
    assert items(ROOT / "examples/prices/nursery.pdf") == expected


# A wide font and a narrow one, from the packages that the tests already need.
FONTS = {
    "Vera": (Path(reportlab.__file__).parent / "fonts/Vera.ttf").read_bytes(),
    "Aileron": ImageFont.load_default(16).font_bytes,
}


@needs_browser
@pytest.mark.parametrize("font", FONTS)
@pytest.mark.parametrize("title", ["From the oven this week", "Fresh", "All that comes from the oven this week"])
def test_a_price_list_as_html(tmp_path, font, title):
    html = (ROOT / "examples/prices/bakery.html").read_text().replace("From the oven this week", title)
    (tmp_path / "font.ttf").write_bytes(FONTS[font])
    (tmp_path / "bakery.html").write_text(
        html + "<style>@font-face { font-family: own; src: url(font.ttf) } body { font-family: own }</style>"
    )
    assert items(tmp_path / "bakery.html") == [
        ("Bread", "Rye loaf", 4.8, None),
        ("Bread", "Walnut sourdough", 6.2, None),
        ("Bread", "Baguette", 2.9, None),
        ("Cakes", "Plum tart", 3.5, None),
        ("Cakes", "Lemon cake", 3.1, None),
    ]


def test_sports_results_with_labels_and_axioms():
    model = """locale = "en"
    [game]
    axioms = ["home != away"]
    home = { count = 1 }
    score = { count = 1, pattern = '<0..20> - <0..20>' }
    away = { count = 1 }
    crowd = { type = "integer", range = "100.." }
    """
    games = [
        ("Rovers", "2 - 1", "City", 1200),
        ("United", "0 - 0", "Wanderers", None),
        ("Athletic", "3 - 2", "Town", 860),
    ]
    games += [("Albion", "1 - 4", "Rangers", 3400)]

    def draw(page):
        for row, cells in enumerate([("Home", "Result", "Away", "Crowd"), *games, ("Void", "0 - 0", "Void", 100)]):
            for column, cell in enumerate(cells):
                text(page, 40 + 90 * column, 700 - 15 * row, str(cell or ""))

    found = fastwrap.LayoutReader(fastwrap.parse_model(model)).extract(pdf(draw))["game"]
    assert [tuple(each.values())[:4] for each in found] == games


def test_wrapped_titles_and_lists_in_a_pdf():
    papers = [
        (
            "A rather long title about the parsing of tables and other\nregular things",
            ["Ada Byron", "Jan van Dijk"],
            "1-9",
        ),
        ("Short notes", ["K. L. Moor"], "10-12"),
        ("On columns, rows and what lies between them", ["Bo Lind", "Cy O'Neil", "Di Wu"], "13-30"),
    ]

    def draw(page):
        y = 760
        for title, authors, pages in papers:
            for line in f"{papers.index((title, authors, pages)) + 1}. {title}".split("\n"):
                text(page, 40, y := y - 12, line, size=10)
            text(page, 400, y, pages, size=10)
            text(
                page,
                40,
                y := y - 12,
                " and ".join(filter(None, [", ".join(authors[:-1]), authors[-1]])),
                "Helvetica-Oblique",
                10,
            )
            y -= 10

    [session] = fastwrap.LayoutReader(MODELS / "proceedings.toml").extract(pdf(draw))["session"]
    assert session["name"] is None
    assert [tuple(each.values()) for each in session["paper"]] == [(t.replace("\n", " "), *rest) for t, *rest in papers]


def html_rows(table, attributes=""):
    rows = (f"<tr><th align=left>{stop}" + "".join(f"<td>{clock(time)}" for time in times) for stop, times in table)
    return f"<table {attributes}>{''.join(rows)}</table>"


@needs_browser
def test_footnote_marks_and_wrapped_cells_in_html():
    page = html_rows(TABLE, "width=330").replace("8:29", "8:29<sup>1</sup>")
    assert stops(f"<style>th {{ width: 70px }}</style>{page}") == TABLE


@needs_browser
def test_hidden_html_is_dropped():
    hidings = [
        "display:none",
        "visibility:hidden",
        "opacity:0",
        "color:#fff",
        "position:absolute;left:-9999px",
        "height:0;overflow:hidden",
    ]
    hidden = "".join(f'<div style="{hiding}">{html_rows(LATER)}</div>' for hiding in hidings)
    assert (
        stops(f"<!doctype html>{hidden}<details><summary>More</summary>{html_rows(LATER)}</details>{html_rows(TABLE)}")
        == TABLE
    )


@needs_browser
@pytest.mark.parametrize(
    "style", ["writing-mode:vertical-rl", "transform:rotate(-90deg);width:20px;white-space:nowrap"]
)
def test_turned_heads_in_html(style):
    heads = "".join(f'<th valign=bottom height=150><div style="{style}">{stop}</div>' for stop, _ in TABLE)
    rows = (
        "<tr>" + "".join(f"<td>{clock(time)}" for time in trip) for trip in zip(*(t for _, t in TABLE), strict=True)
    )
    assert sorted(stops(f"<table><tr>{heads}{''.join(rows)}</table>")) == sorted(TABLE)


@needs_browser
def test_scripts_and_the_network_are_off_unless_asked(tmp_path):
    asked = []

    def answer(request):
        asked.append(request.path)
        return 200, {"Content-Type": "text/css"}, b".remote { display: none }"

    (folder := tmp_path / "saved").mkdir()
    (folder / "own.css").write_text(".own { display: none }")
    (tmp_path / "outside.css").write_text("table { display: none }")
    (folder / "link.css").symlink_to(tmp_path / "outside.css")
    with serving(answer) as url:
        (page := folder / "page.html").write_text(
            f'<link rel=stylesheet href="{url}/a.css"><link rel=prefetch href="{url}/b"><iframe src="{url}/c"></iframe>'
            "<link rel=stylesheet href=own.css><link rel=stylesheet href=link.css>"
            f'<link rel=stylesheet href="..%2Foutside.css"><meta http-equiv=refresh content="0;url={url}/d">'
            f"{html_rows(TABLE[:2])}{html_rows(TABLE[2:4], 'id=old')}{html_rows(TABLE[4:], 'class=remote')}"
            f"{html_rows(LATER, 'class=own')}<script>old.remove();"
            f"new WebSocket('{url.replace('http', 'ws')}/e')</script>"
        )
        assert stops(page) == TABLE
        assert stops(page, scripts=True) == TABLE[:2] + TABLE[4:]
        assert asked == []
        assert stops(fastwrap.Capture(page.read_bytes(), "a.html", f"{url}/page"), network=True)[:5] == [
            *TABLE[:4],
            LATER[0],
        ]


@needs_browser
def test_an_archived_page_gets_the_style_sheets_of_its_archive_and_nothing_else(tmp_path):
    asked = []
    with serving(lambda request: asked.append(request.path) or (404, {}, b"")) as url:
        links = "<link rel=stylesheet href=../a.css><link rel=stylesheet href=/missing.css>"
        page = f"{links}{html_rows(TABLE)}{html_rows(LATER, 'class=old')}"
        (tmp_path / "a.warc").write_bytes(
            warc_record(f"{url}/lines/7", response(page.encode()))
            + warc_record(f"{url}/a.css", response(b".old { display: none }", headers="Content-Type: text/css"))
        )
        assert [*map(pairs, cli("layout", TIMETABLE, tmp_path / "a.warc").rows)] == [TABLE]
    assert asked == []


def test_real_timetables(corpus):
    for path in corpus.glob("timetables/*.truth.json"):
        if (document := path.with_name(path.name.replace(".truth.json", ".pdf"))).exists():
            truth = json.loads(path.read_text())
            found = [time for _, times in stops(document, pages=truth["page"]) for time in times]
            assert sorted(found) == sorted((each["hour"], each["minute"]) for each in truth["records"]), path
