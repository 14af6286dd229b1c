"""`subjson`: JSON as pages hold it, and the kernels' queries against jmespath."""

import json
import random

import jmespath
import pytest

import fastwrap
from fastwrap import build, many, one
from testbed.random_json import KEYS, random_document

from ..conftest import EFFORT

LD = ' type="application/ld+json"'
LITERALS = ["'a'", "''", "'é'", "`1`", "`1.5`", "`0`", "`true`", "`null`", "`[]`", "`[1]`"]


def selected(script, expression="@", attributes=""):
    return build({"v": many("script").json(expression)}).extract(f"<script{attributes}>{script}</script>")["v"]


def random_expression(rng, depth=0):
    def inner():
        return rng.choice(LITERALS) if rng.random() < 0.3 else random_expression(rng, depth + 1)

    def key():
        return json.dumps(rng.choice(KEYS))

    path = rng.choice([key(), key(), "@", "*", "[]", "[*]"])
    for _ in range(rng.randrange(3)):
        steps = [f".{key()}"] * 4 + [
            ".*",
            "[]",
            "[*]",
            "[0]",
            "[-1]",
            "[2]",
            "[1:]",
            "[:-1]",
            "[-3:2]",
            "[::-1]",
            " | [0]",
        ]
        path += rng.choice(steps) if depth > 1 or rng.random() < 0.8 else f"[?{random_expression(rng, depth + 1)}]"
    if depth > 1 or rng.random() < 0.5:
        return path
    return rng.choice(
        [
            f"{path} {rng.choice(['==', '!=', '<', '>=', '||', '&&', '|'])} {inner()}",
            f"{rng.choice(['contains', 'starts_with', 'ends_with', 'not_null'])}({path}, {inner()})",
            f"{rng.choice(['length', 'to_array', 'keys', 'type', 'reverse', '!'])}({path})",
            f"[{path}, {inner()}]",
            f"{path}.{{k: {inner()}}}",
        ]
    )


def by_jmespath(expression, document):
    try:
        found = jmespath.search(expression, document)
    except (ValueError, TypeError):
        return []
    values = [each for each in (found if isinstance(found, list) else [found]) if each is not None]
    return [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in values]


def test_queries_agree_with_jmespath():
    rng, fruitful = random.Random(1), 0
    for _ in range(1500 * EFFORT):
        expression = random_expression(rng)
        wrapper = build({"v": many("script").json(expression)})
        for document in (random_document(rng) for _ in range(8)):
            text = json.dumps(document, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1]))
            expected = by_jmespath(expression, document)
            assert wrapper.extract(f"<script>{text}</script>")["v"] == expected, (expression, text)
            fruitful += bool(expected)
    assert fruitful > 2500


def test_the_scripts_of_real_pages_read_as_they_do_in_python(corpus):
    wrapper = build({"s": many('script[type="application/json"]').fields(text=one(), values=many().json("[@]"))})
    count = 0
    for path in corpus.glob("pages/*/*"):
        for script in wrapper.extract(path.read_bytes())["s"]:
            if script["text"].startswith(("{", "[")) and script["values"]:
                count += 1
                assert json.loads(script["values"][0]) == json.loads(script["text"], strict=False), path
    assert count > 10


@pytest.mark.parametrize(
    "script",
    [
        '// <![CDATA[\n{"a": 1}\n// ]]>',
        '/*<![CDATA[*/{"a": 1}/*]]>*/',
        '<![CDATA[{"a": 1}]]>',
        '<!-- by {the theme} -->{"a": 1};',
        '<!--\n{"a": 1}\n-->',
        '\ufeff{"b": "//", /* it\'s } */ "a": 1, // "x\n}',
        '{"b": [1, 2,],, "c": , "a": 1,}',
        '{"a": 2, "\\u0061": 1}{"b": 3}',
        "var c = {x: 1}; var p = {a: 1};",
        "p = window.p || {a: 0}; p = {a: 1}",
        "if ([{a: 0}].some(f) && q == {a: 3}) g({a: 2}, 1); p = {a: 1}",
        "{&quot;a&quot;: 1}",
        "var s = {b: 'it\\'s \"}', c: `]`, a: 1}",
        'window["s"] = window.s || {}; window.s.push({a: +1}); other(1, {a: 2})',
        "if (x) { var t = '= {a: 2}'; } function f() { return {a: 0x1} }",
        "s = {f: function (x, y) { return [x; y] }, g() {}, h, ...i, d: new Date(1, 2), u: undefined, a: 1.}",
        's = JSON.parse("{\\"a\\": 1}")',
        "s = JSON.parse('{\\x22a\\x22: 1}')",
    ],
)
def test_json_as_pages_hold_it(script):
    assert selected(script, "a") == ["1"]


def test_javascript_values():
    script = (
        r"s = [!0, !1, .5, -0x1F, 1.50, 'a\x41\u{1F600}\ud800\d', `t`, `${x}`, 'a' + b, 1 * 2, NaN, -Infinity, 010]"
    )
    assert selected(script) == ["true", "false", "0.5", "-31", "1.50", "aA\U0001f600\ufffd\\d", "t"]


@pytest.mark.parametrize(
    "script",
    [
        '{"b": {"a": 2}, "a": 1',
        '{"a": "12" pipe", "b": 1}',
        '{"b": "x" "a": 1}',
        '{"a": 12,99}',
        '{"a": 1, "b": [}]',
        "start();",
        "{{ a }}",
        '{"b": {"c": 1}}, "a": 1}',
        '"c": 1, "b": {"a": 2}',
        "p = Object.assign({a: 0}, {a: 19})",
        "p = ok ? {a: 1} : {a: 2}",
        "p = {a: getName()}",
    ],
)
def test_what_cannot_be_read_gives_nothing_and_is_counted(tmp_path, script):
    (tmp_path / "a.html").write_text(f"<script>{script}</script><script> </script>")
    rows = fastwrap.stream(build({"v": many("script").json("a")}), tmp_path)
    assert (next(rows)["v"], rows.report.fields["v"].mistyped) == ([], 1)


def test_each_value_of_a_script_is_read():
    assert selected('{"a": 1},{"a": 2}{"a": 3}; x = {a: 4}; y = JSON.parse(\'{"a": 5}\'); f({a: 6})', "a") == [
        *"123456"
    ]


def test_no_test_rests_on_a_computed_value():
    assert selected("p = {sale: getSale(), list: 20}", "sale || list") == selected("p = {stock: x}", "!stock") == []
    assert selected("p = {sale: null, list: 20}", "sale || list") == ["20"]


def test_code_gives_way_to_a_script_that_is_plain_json():
    wrapper = build({"v": many("script").json("name")})
    code = '<script>t = {name: "tracker"}</script>'
    assert wrapper.extract(f'{code}<script>{{"name": "Arc"}}</script>{code}') == {"v": ["Arc"]}
    assert wrapper.extract(f'{code}<script>{{"id": 1}}</script>{code}') == {"v": ["tracker", "tracker"]}


def test_references_are_decoded_once_and_only_in_json_ld():
    script = '{"a": [{"t": "&amp;lt; \\u0026#39; /p?x&copy=1&reg_id", "j": "{\\"t\\": \\"&amp;amp;\\"}"}]}'
    fields = {"t": one().json("t"), "inner": one().json("j").json("t")}
    for item in (many("script").json("a").fields(fields), many("script").json("a").fields(fields | {"all": one()})):
        [found] = build({"v": item}).extract(f"<script{LD}>{script}</script>")["v"]
        assert (found["t"], found["inner"]) == ("&lt; ' /p?x&copy=1&reg_id", "&amp;")
    assert selected(script, "join('', a[].t)", LD) == ["&lt; ' /p?x&copy=1&reg_id"]
    assert selected(script, "a[0].t") == ["&amp;lt; &#39; /p?x&copy=1&reg_id"]


def test_depth_costs_nothing_where_no_query_goes():
    assert selected('{"b": ' + "[" * 200_000 + "]" * 200_000 + ', "a": 1}', "a") == ["1"]
    assert selected("[" * 200_000 + "]" * 200_000) == []
