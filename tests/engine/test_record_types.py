"""Wrappers that are built from a dataclass, a TypedDict or a pydantic model."""

import enum
import pickle
import subprocess
import sys
from dataclasses import dataclass, field, make_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, NewType, NotRequired, Optional, TypedDict

import pydantic
import pytest

import fastwrap
from fastwrap import build, many, one

HTML = """<h1>Arc</h1><b>$12.50</b><time>2026-03-01</time><u>sold</u>
<ul><li><i>shade</i> <em>2</em><li><i>cord</i></ul><dl><dt>Width<dd>40<dt>Height<dd>160</dl>"""


class Stock(enum.Enum):
    SOLD = "sold"


@dataclass
class Part:
    name: Annotated[str, "i"]
    count: Annotated[int, one("em")] = 1


@dataclass(frozen=True, slots=True)
class Lamp:
    name: Annotated[str, one("h1")]
    price: Annotated[Decimal | None, one("b")]
    added: Annotated[Optional[date], "time"]  # noqa: UP045
    stock: Annotated[Stock, "u"]
    parts: Annotated[list[Part], "li"]
    sizes: Annotated[dict[str, int], many("dl").sections("dt").pairs("dt", "dd")]
    letters: Annotated[int, one("h1").apply(len)] = field(kw_only=True)
    note: str = "none"


@dataclass
class Comment:
    text: Annotated[str, ":scope > p"]
    replies: Annotated[list["Comment"], many(":scope > div")]


@dataclass
class Thread:
    comments: Annotated[list[Comment], many("body > div")]


def test_a_dataclass_gives_its_own_objects_with_the_declared_types():
    parts = [Part("shade", 2), Part("cord", 1)]
    lamp = Lamp("Arc", Decimal("12.5"), date(2026, 3, 1), Stock.SOLD, parts, {"Width": 40, "Height": 160}, letters=3)
    assert build(Lamp).extract(HTML) == lamp
    assert pickle.loads(pickle.dumps(build(Lamp))).extract(HTML) == lamp


def test_rows_and_checks_of_a_typed_wrapper_are_plain_dicts():
    assert [row["count"] for row in fastwrap.stream(build(Lamp), f"<html>{HTML}".encode(), rows="parts")] == [2, None]
    assert fastwrap.check(build(Lamp), [(HTML, {"name": "Arc", "price": 12.5})]) == []


def test_a_class_may_hold_itself():
    found = build(Thread).extract("<div><p>a<div><p>b<div><p>c</div></div><div><p>d</div></div>")
    assert found == Thread([Comment("a", [Comment("b", [Comment("c", [])]), Comment("d", [])])])


def test_a_typed_dict_leaves_out_what_is_not_required():
    class Row(TypedDict):
        name: Annotated[str, one("h1")]
        price: Annotated[float | None, one(".none")]
        brand: NotRequired[Annotated[str, one(".none")]]

    assert build(Row).extract(HTML) == {"name": "Arc", "price": None}


def test_a_pydantic_model_runs_its_validators_and_keeps_its_aliases():
    class Piece(pydantic.BaseModel):
        name: Annotated[str, one("i"), pydantic.AfterValidator(str.upper), pydantic.Field(alias="Name")]
        count: Annotated[int, one("em")] = 1

    class Model(pydantic.BaseModel):
        parts: Annotated[list[Piece], many("li")]
        link: Annotated[pydantic.HttpUrl, one("h1").replace("Arc", "https://a.example/")]

    assert build(Model).extract(HTML) == Model(
        parts=[Piece(Name="SHADE", count=2), Piece(Name="CORD")], link="https://a.example/"
    )


def test_a_crawl_gives_objects_too():
    @dataclass
    class Listing:
        parts: Annotated[list[Part], many("a::attr(href)").follow()]

    pages = {"https://a.example/": "<a href=/1>", "https://a.example/1": "<i>cord</i>"}
    assert list(build(Listing).crawl("https://a.example/", pages.get)) == [Listing([Part("cord")])]


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (Annotated[str, ".none"], r"Row\.value is missing"),
        (Annotated[int, "h1"], r"Row\.value is missing, or does not have its type"),
        (Annotated[list[int], "dt"], r"Row\.value\[0\]: the value is missing"),
        (Annotated[list[Part], "ul, dl"], r"Row\.value\[1\]: Part\.name is missing"),
        (Annotated[datetime, "time"], r"use \.local_datetime\(\) or zone="),
        (Annotated[Literal["Bell"], "h1"], "'Arc', which is none of 'Bell'"),
        (Annotated[list, one("h1").replace("Arc", "{}").json_value()], "missing"),
        (Annotated[Stock, "h1"], "'Arc', which is none of 'sold'"),
    ],
)
def test_no_object_breaks_its_annotations(annotation, message):
    with pytest.raises(fastwrap.PageError, match=message):
        build(make_dataclass("Row", [("value", annotation)])).extract(HTML)


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (list[Annotated[str, one("i")]], "does not say where its value is"),
        (str, "does not say where its value is"),
        (Annotated[str, many("i")], "gives a list"),
        (Annotated[list[str], one("i")], "gives one value"),
        (Annotated[int, one("i").date()], "declared as int, but its field has the type date"),
        (Annotated[set[str], one("i")], "no field can give"),
        (Annotated[str, many("li").pairs("i", "em")], "declare it as a dict"),
        (Annotated[Part, one("li").fields(name="i")], "leave out .fields"),
    ],
)
def test_an_annotation_that_does_not_fit_is_named(annotation, message):
    with pytest.raises(fastwrap.FastwrapError, match=rf"Row\.value .*{message}"):
        build(make_dataclass("Row", [("value", annotation)]))


def test_dicts_and_any_take_what_the_field_gives():
    fields = [
        ("price", Annotated[dict[str, Any], one("b").price("en-US")]),
        ("parts", Annotated[list[dict], many("li").fields(name="i")]),
        ("anything", Annotated[Any, many("dd").integer()]),
    ]
    assert vars(build(make_dataclass("Row", fields)).extract(HTML)) == {
        "price": {"amount": 12.5, "currency": "USD"},
        "parts": [{"name": "shade"}, {"name": "cord"}],
        "anything": [40, 160],
    }


@dataclass
class Money:
    currency: str | None
    amount: Decimal


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (Annotated[Stock | None, "h1"], None),
        (Annotated[Literal[40, 50], "dd"], 40),
        (Annotated[enum.IntEnum("Size", {"SMALL": 40}), "dd"], 40),
        (Annotated[NewType("Id", int), "dd"], 40),
        (Annotated[int | float, "b"], 12.5),
        (Annotated[int, one("h1") | one("dd")], 40),
        (Annotated[Money, one("b").price("en-US")], Money("USD", Decimal("12.5"))),
    ],
)
def test_what_an_annotation_makes_of_a_field(annotation, expected):
    assert build(make_dataclass("Row", [("value", annotation)])).extract(HTML).value == expected


def test_no_declared_field_is_ignored():
    class Undecorated(Part):
        size: Annotated[int, "dd"]

    with pytest.raises(fastwrap.FastwrapError, match="its own @dataclass"):
        build(Undecorated)
    for declared in (("a", str, one("h1")), ("a", Annotated[str, one("h1")], field(init=False, default=""))):
        with pytest.raises(fastwrap.FastwrapError, match="does not say where"):
            build(make_dataclass("Row", [declared]))


def test_a_dataclass_of_pydantic_keeps_its_aliased_values():
    @pydantic.dataclasses.dataclass
    class Row:
        width: Annotated[int, one("dd")] = pydantic.Field(alias="Width", default=0)
        depth: Annotated[int, one(".none")] = 4

    assert vars(build(Row).extract(HTML)) == {"width": 40, "depth": 4}


def test_a_type_checker_knows_the_result_and_sees_mistakes(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "job.py").write_text(
        """import dataclasses, typing, fastwrap
@dataclasses.dataclass
class Lamp:
    name: typing.Annotated[str, fastwrap.one("h1")]
typing.assert_type(fastwrap.build(Lamp).extract(""), Lamp)
typing.assert_type(fastwrap.load("text").extract(""), dict[str, typing.Any])
fastwrap.run(fastwrap.build(Lamp), "a.warc", "a.csv", keep="id")
fastwrap.biuld
fastwrap.stream(fastwrap.build(Lamp), "a.warc", colunm="x")
"""
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "job.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert [line.split(":")[1] for line in done.stdout.splitlines() if ": error:" in line] == ["8", "9"], done.stdout
