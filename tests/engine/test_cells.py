"""`.cell()` finds every column that the `tables` wrapper names."""

import pytest

import fastwrap
from fastwrap import build, many

BODY = "<tr><td>Arc<td>12<td>14<tr><td>Bell<td>7<td>9"
TABLES = fastwrap.load("tables")


@pytest.mark.parametrize(
    "header",
    [
        "<tr><th>Lamp<th>Net<th>Gross",
        "<thead><tr><th>Lamp<th>Net<th>Gross",
        "<thead><tr><td>Lamp<td>Net<td>Gross</thead>",
        "<tr><td><b>Lamp</b><td><b>Net</b><td><b>Gross</b>",
        "<tr><th rowspan=2>Lamp<th colspan=2>Price<tr><th>net<th>gross",
        "<tr><th>Lamp<th>Net<br>price<th>Gross <p>price",
    ],
)
def test_a_column_is_found_by_the_name_that_tables_gives_it(header):
    html = f"<table>{header}{BODY}</table>"
    [table] = TABLES.extract(html)["table"]
    assert [row["cell"] for row in table["row"]] == [["Arc", "12", "14"], ["Bell", "7", "9"]]
    assert len(table["header"]) == 3
    for column, name in enumerate(table["header"]):
        cells = build({"cells": many("tr").cell(" ".join(name.split()))}).extract(html)["cells"]
        assert cells == [row["cell"][column] for row in table["row"]], name


def test_a_wide_cell_that_crosses_a_tall_one_does_not_shift_the_rows_below():
    html = "<table><tr><th>One<th>Two<th>Three<tr><td>A<td rowspan=3>B<td>x<tr><td colspan=2>C<td>y<tr><td>D<td>z"
    [table] = TABLES.extract(html)["table"]
    assert table["row"][-1]["cell"] == ["D", "B", "z"]
