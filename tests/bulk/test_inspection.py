"""fastwrap explain and fastwrap bench."""

import json

import pytest

from .making import TITLE, cli, records, write_archive

WRAPPER = """
@type n number "en"
box(S, X)  <- document(_, S), subelem(S, *.div, X).
n(S, X)    <- box(_, S), subelem(S, (*.b, [(class, n, word)]), X), not contains(X, "x") [1, 2].
run(S, X)  <- document(_, S), subsq(S, .body, .div, .script, X), notafter(S, X, .p, 0).
js(S, X)   <- document(_, S), subelem(S, *.script, X).
data(S, X) <- js(_, S), subjson(S, "a", X).
row(S, X)  <- document(_, S), subelem(S, css("table > tr"), X).
cell(S, X) <- row(_, S), subcell(S, 1, X).
"""
PAGE = "<div><div><b>0</b><b class=n>x1</b><b class=n>2</b><b class=n>?</b><b class=n>4</b></div></div>"
PAGE += "<script>{a b}</script>"


@pytest.mark.parametrize(
    "line",
    [
        "1  minimality  -- dropped 1 that contain another; @nested box keeps them",
        "4    its conditions  -- dropped 1",
        """3  not contains(X, "x")  -- dropped 1, first 'x1'""",
        "2  range [1, 2]  -- dropped 1",
        "1  read as number  -- dropped 1",
        "1  notafter(S, X, .p, 0) (possible ends)",
        "in 1 of js there is no JSON that can be read",
        "browsers put tbody between",
        "no rule ran, because row has no instances",
    ],
)
def test_explain(line, explained):
    assert line in explained


@pytest.fixture(scope="module")
def explained():
    return cli("explain", "-e", WRAPPER, "-", input=PAGE.encode()).out.decode()


def test_bench_accounts_for_all_of_the_time(tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "b.html").write_text("<pre></>")
    figures = json.loads(cli("bench", "-e", WRAPPER, tmp_path, "--json").out)
    assert (figures["pages"], figures["repaired_share"], len(figures["rules"])) == (2, 0.5, 7)
    assert figures["pages"] / sum(figures["seconds"].values()) == pytest.approx(figures["pages_per_second"])
    assert "data: subjson" in cli("bench", "-e", WRAPPER, tmp_path).out.decode()


def test_bench_measures_only_the_pages_that_fit_in_its_time(tmp_path):
    archive = write_archive(tmp_path / "a.warc", records(500))
    figures = json.loads(cli("bench", "-e", TITLE, archive, "--json", "--seconds", "0.000001").out)
    assert 0 < figures["pages"] < 500
