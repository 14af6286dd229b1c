"""A literal landmark of the builder, which is `label("...")` in Elog."""

import pytest

import fastwrap
from fastwrap import build, many, one, regex


def extracted(field, html):
    """The wrapper is compiled from its printed text, so that the spelling is tested too."""
    return fastwrap.compile(str(build({"value": field}))).extract(html)["value"]


def definitions(*labels):
    return "<dl>" + "".join(f"<dt>{label}<dd>{position}" for position, label in enumerate(labels))


@pytest.mark.parametrize(
    ("label", "labels", "expected"),
    [
        ("Price", ["List Price", "Price"], "1"),
        ("Price", ["Price", "List Price"], "0"),
        ("Price", ["Old <b>Price</b> range", "Price:"], "1"),
        ("Price", ["List Price", "Weight"], "0"),
        ("age", ["Language", "Package"], None),
        ("age", ["Language", "age"], "1"),
        ("Size", ["Colour:", "Size:"], "1"),
        ("Size", ["Colour :", "Size\xa0:"], "1"),
        ("Size", ["<b>Size</b>:"], "0"),
        ("Size:", ["Screen Size:", "Size:"], "1"),
        ("Größe", ["Übergröße", "Größe:"], "1"),
        ("röße", ["Größe"], None),
        ("Net weight", ["Net\n   weight"], "0"),
        ("Price (net)", ["Price net", "Price (net)"], "1"),
        ("No. 1", ["No. 11", "No. 1"], "1"),
        ("Price", ["List Price", "Price*"], "1"),
        ("Price", ["List Price", "Price &rlm; : &lrm;"], "1"),
        ("Price", ["List Price", "Price<sup>1</sup>"], None),
        ("Price", ["Price ($)", "List Price"], None),
        ("Prix:", ["Prix :"], "0"),
        ("Editor's pick", ["Editor’s pick"], "0"),
        ("价格", ["市场价格：", "价格："], "1"),
        ("价格", ["市场价格："], "0"),
    ],
)
def test_the_value_after_a_label(label, labels, expected):
    assert extracted(one("dd").after(label), definitions(*labels)) == expected


def test_each_record_chooses_its_own_label():
    html = f"<section>{definitions('List Price', 'Price')}</section><section>{definitions('List Price')}</section>"
    assert extracted(many("section").fields(price=one("dd").after("Price")), html) == [{"price": "1"}, {"price": "0"}]


def test_another_label_does_not_stand_in_for_one_that_has_no_value():
    html = "<table><tr><th>List Price<td><b>9</b><tr><th>Price<td>on request</table>"
    assert extracted(one("b").after("Price"), html) is None


def test_a_list_loses_values_only_to_a_label_in_an_element_of_its_own():
    html = "<li>Lamp, Price: <b>5</b><li>Desk Price: <b>6</b>"
    assert extracted(many("b").after("Price"), html) == ["5", "6"]
    assert extracted(many("dd").after("Price"), definitions("List Price", "Price", "Price")) == ["1", "2"]


def test_a_label_that_follows_its_value():
    html = "<li><b>3</b> bedrooms</li><li><b>2</b> bed</li>"
    assert extracted(one("b").before("bed"), html) == "2"


def test_filters_take_whole_words_and_a_regex_takes_parts():
    html = "<li>wholesale<li>on sale<li>sale"
    assert extracted(many("li").containing("sale"), html) == ["on sale", "sale"]
    assert extracted(many("li").without("sale"), html) == ["wholesale"]
    assert extracted(many("li").containing(regex("sale")), html) == ["wholesale", "on sale", "sale"]


def test_one_row_is_found_by_its_exact_label():
    html = "<table><tr><th>List Price<td>9<tr><th>Price<td>7</table>"
    assert extracted(one("tr").containing("Price").fields(cell="td"), html) == {"cell": "7"}


def test_a_label_needs_words():
    with pytest.raises(fastwrap.FastwrapError, match="needs some words"):
        one("dd").after(" ")
    with pytest.raises(fastwrap.WrapperError, match="label takes some words"):
        fastwrap.compile('a(S, X) <- document(_, S), subelem(S, *.dd, X), before(S, X, label(""), 0, 0).')
