"""Work that is within the limits is done, and work beyond them is stopped."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

import fastwrap
from fastwrap import Limits, build, many, one

NESTED = """
    box(S, X) <- document(_, S), subelem(S, .body.div, X).
    box(S, X) <- box(_, S), subelem(S, .div, X).
"""
DEPTH = 60_000


def test_a_result_may_nest_as_deeply_as_the_limit_allows(tmp_path):
    wrapper, html = fastwrap.compile(NESTED, limits=Limits(depth=1_000_000)), "<div>" * DEPTH
    record, depth = wrapper.extract(html), 0
    while record["box"]:
        record, depth = record["box"][0], depth + 1
    assert depth == DEPTH
    assert wrapper.extract_arrow([html])["box"][0].as_py()[0]["box"].count("box") == DEPTH - 1
    (tmp_path / "a.html").write_text(html)
    fastwrap.run(wrapper, tmp_path / "a.html", tmp_path / "a.jsonl")
    assert (tmp_path / "a.jsonl").read_text().endswith('"box": [' + '{"box": [' * DEPTH + "]}" * (DEPTH + 1) + "\n")


def test_auxiliary_patterns_may_too():
    text = f"@aux box\n{NESTED} v(S, X) <- box(_, S), subelem(S, .b, X)."
    assert fastwrap.compile(text, limits=Limits(depth=1_000_000)).extract("<div>" * DEPTH + "<b>x") == {"v": ["x"]}


@pytest.mark.parametrize(
    "rule",
    [
        'subtext(S, "(?s)Lamp.*zebra|Lamp", X)',
        'subtext(S, "\\var[X]", X), isLamp(X).\n@concept isLamp regex "(?s)Lamp.*zebra|Lamp"',
    ],
)
def test_a_regex_that_reads_the_page_again_for_each_match_meets_the_work_limit(rule):
    wrapper = fastwrap.compile(f"v(S, X) <- document(_, S), {rule}", limits=Limits(work=30_000_000))
    with pytest.raises(fastwrap.PageError, match="steps of work"):
        wrapper.extract("<p>Lamp, and a great many other words that say nothing at all, on and on and on" * 50_000)


def test_ctrl_c_stops_a_kernel():
    endless = (
        "v(S, X) <- document(_, S), subelem(S, *.i, X), before(S, X, .i, 0, 100, Y), after(S, X, .i, 0, 100, Z), Y > Z."
    )
    wrapper = fastwrap.compile(endless, limits=Limits(work=1 << 60))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            wrapper.extract("<i>a</i>" * 50_000)
    finally:
        signal.signal(signal.SIGINT, earlier)


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="the sanitizer keeps freed memory")
def test_word_boundaries_outside_ascii_take_little_memory():
    script = r"""
import fastwrap, json, resource
wrapper = fastwrap.build({"v": fastwrap.many().matching(r"\bzebra\w*")})
page = ("é zebra " + "a word " * 1_000_000).encode()
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
before = peak()
print(json.dumps([wrapper.extract(page), (peak() - before) / len(page)]))
"""
    found, times_the_page = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert (found, times_the_page < 12) == ({"v": ["zebra"]}, True)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("./following-sibling::li/a", ["1", "2", None]),
        ("./following-sibling::li/a/@href", ["/1", "/2", None]),
        ("./following-sibling::li/x", [None, None, None]),
        ("./preceding-sibling::li/a", [None, "0", "0"]),
        ("./following-sibling::li[1]/a", ["1", "2", None]),
        ("../li/a", ["0", "0", "0"]),
        ("//li/a", ["0", "0", "0"]),
    ],
)
def test_one_match_for_each_item_costs_one_pass(path, expected):
    wrapper = build({"item": many("li").fields(n=path)}, limits=Limits(work=5_000_000, instances=100_000))
    items = wrapper.extract("".join(f"<li><a href=/{index}>{index}</a>" for index in range(20_000)))["item"]
    assert [items[at]["n"] for at in (0, 1, -1)] == expected


@pytest.mark.parametrize("path", ["following-sibling::*//b", "preceding-sibling::*/b/@id", "..//b", "ancestor::*/i/b"])
def test_one_is_the_first_of_many(path):
    html = "<i><b>1</b></i><i></i>x<u><i><b id=2>2</b></i><i><b id=3>3</b><b>4</b></i></u><i><b id=5>5</b></i>"
    wrapper = build({"v": many("i").fields(one=one(f"./{path}"), many=many(f"./{path}"))})
    found = wrapper.extract(html)["v"]
    assert [each["one"] for each in found] == [next(iter(each["many"]), None) for each in found]
    assert len(wrapper.instances(html)["one"]) == sum(len(each["many"]) for each in found) > 0


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("following-sibling::li[last()]", ["19999", "19999", None]),
        ("preceding-sibling::li[last()]", [None, "0", "0"]),
        ("following-sibling::*[last()-1][a]", ["19998", "19998", None]),
        ("following-sibling::li[15000]", ["15000", "15001", None]),
        ("preceding-sibling::li[15000]", [None, None, "4999"]),
        ("../descendant::a[last()]", ["19999"] * 3),
    ],
)
def test_a_position_far_along_an_axis_costs_one_pass(path, expected):
    wrapper = build({"item": many("li").fields(n=f"./{path}")}, limits=Limits(work=5_000_000))
    items = wrapper.extract("".join(f"<li><a>{index}</a>" for index in range(20_000)))["item"]
    assert [items[at]["n"] for at in (0, 1, -1)] == expected


def test_a_thousand_selectors_share_one_pass():
    fields = {
        f"f{index}": many([f".c{index}", f"#i{index} b", f"[data-n='{index}']", f"p.C{index}"][index % 4])
        for index in range(1000)
    }
    html = "".join(f"<p class='x &#99;{index}' id=i{index} DATA-N={index}><b>{index}</b>" for index in range(3000))
    assert build(fields, limits=Limits(work=600_000)).extract(html) == {
        f"f{index}": [str(index)] for index in range(1000)
    }
