"""Seeded pages and wrappers over a small vocabulary, so that most rules match something."""

TAGS = ["div", "p", "b", "i", "li", "span", "x-y"]
WORDS = ["a", "ab", "é", "12", "7", "b c", " ", "&nbsp;", "k:", "\n", "€3", "a 5"]
REGEXES = [r"\d+", "a", "[a-c]+", "k: ?", r"\w+", "(?m)^.+$", "^a", "b$", "a|12", "é", r"[^a\n]{2}", "a.*?b", r"\S*"]
ATTRIBUTE_CONDITIONS = [
    "(class, u, word)",
    "(class, u, exact)",
    '(class, "", substr)',
    "(elementtext, a, substr)",
    '(elementtext, "a.*", regvar)',
    "(owntext, 12, substr)",
    '(b, "", substr)',
    '(tagname, "b|i", regvar)',
]
DISTANCES = ["0, 0", "0, 100", "0, 30", "10, 60", "0, 2ch", "1ch, 4ch", "12.5, 100"]
CSS = (
    "b|.u|li, p|div > *|.u b|div .u, span.v|p ~ i|:not(.u)|[class^=a]|li:first-child|:has(> b)|td + td|.v.u > i".split(
        "|"
    )
)
XPATH = ["//b", "//div/*[2]", "//*[@class='u']/following-sibling::*[last()]", "//li/ancestor::*[1]", "(//i)[1] | //td"]
CONCEPTS = ['@locale "en"', '@concept isWord words "a", "ab", "b c"', '@concept isLabel regex "k:|[0-9]+a?"']


def _table(rng):
    def cell(tag, text):
        return f"<{tag}{rng.choice(['', '', '', ' colspan=2', ' rowspan=2'])}>{text}"

    head = "".join(cell("th", name) for name in rng.sample(["H", "J", "L"], 3))
    rows = ["".join(cell("td", rng.choice(WORDS)) for _ in range(rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
    return f"<table><thead><tr>{head}<tbody><tr>{'<tr>'.join(rows)}</table>"


def random_page(rng, depth=0):
    parts = []
    for _ in range(rng.randint(0, 5) if depth else 5):
        kind = rng.random()
        if kind < 0.4 or depth > 3:
            parts.append(rng.choice(WORDS))
        elif kind < 0.43:
            parts.append(_table(rng))
        elif kind < 0.52:
            parts.append(rng.choice(["<br>", "<hr>", "<!--c-->", "<script> a 1 </script>", "<pre> a  7\nb </pre>"]))
        else:
            tag, attribute = rng.choice(TAGS), rng.choice(["", "", " class=u", ' class="v u"', ' class="a 12"'])
            parts.append(f"<{tag}{attribute}>{random_page(rng, depth + 1)}</{tag}>")
    return "".join(parts)


def _with_conditions(rng, path):
    return (
        f"({path}, [{', '.join(rng.sample(ATTRIBUTE_CONDITIONS, rng.randint(1, 2)))}])" if rng.random() < 0.25 else path
    )


def _name(rng):
    return rng.choice([*TAGS, "*", "*", "content", "br", "script"])


def _path(rng, opening=(".", "*.", "*.")):
    path = rng.choice(opening) + _name(rng)
    if rng.random() < 0.25 and not path.endswith("script"):
        path += rng.choice([".", ".*."]) + _name(rng)
    return _with_conditions(rng, path)


def _any_path(rng, opening=(".", "*.", "*.")):
    return f'css("{rng.choice(CSS)}")' if rng.random() < 0.25 else _path(rng, opening)


def _value_condition(rng, subject, bound, number):
    sign, negation = rng.choice(["<", "<=", ">", ">=", "=", "!="]), rng.choice(["", "", "not "])
    return rng.choice(
        [
            f"{negation}{rng.choice(['isWord', 'isLabel', 'isNumber'])}({subject})",
            f"isNumber({subject}, N{number}), N{number} {sign} 12",
            f'{subject} {sign} "ab"',
            f"{subject} {sign} {rng.choice(bound)}",
        ]
    )


def _conditions(rng, earlier, parent, has_nodes, is_placed):
    atoms, bound = [], ["X"]
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        subject, negated = rng.choice(bound), rng.random() < 0.25
        found = rng.choice(["_", "Y", "Z"])
        found = "_" if negated and found not in bound else found
        if rng.random() < 0.2:
            atoms.append(_value_condition(rng, subject, bound, len(atoms)))
            continue
        landmark = _any_path(rng) if has_nodes and rng.random() < 0.6 else f'"{rng.choice(REGEXES)}"'
        kind = rng.random()
        if kind < 0.1 and not negated and "G" not in bound:
            atom, found = (
                rng.choice(
                    [
                        f'contains({subject}, "(?P<G>[a-c]+) ?.")',
                        f'contains({subject}, (*, [(elementtext, "a(?P<G>.*)", regvar)]))',
                    ]
                ),
                "G",
            )
        elif kind < 0.55 and is_placed:
            atom = f"{rng.choice(['before', 'after'])}(S, {subject}, {landmark}, {rng.choice(DISTANCES)}, {found})"
        elif kind < 0.75:
            atom = f"contains({subject}, {landmark}, {found})"
        elif kind < 0.85 or not earlier:
            atom = f"{rng.choice(['firstsubtree', 'lastsubtree'])}({subject}, {found})"
        else:
            other = rng.choice(list(earlier))
            scope = "S" if earlier[other] == parent and rng.random() < 0.5 else "_"
            atom, found = f"{other}({scope}, {subject})", "_"
        atoms.append("not " * negated + atom)
        if found not in (*bound, "_"):
            bound.append(found)
    return atoms


def _extraction(rng, kind, parent):
    if kind == "value":
        return f"subatt(S, {rng.choice(['class', 'class', 'owntext', 'tagname', 'elementtext'])}, X)"
    if kind != "tree":
        return f'subtext(S, "{rng.choice([*REGEXES, "a(?P<X>.)", "(?P<X>[0-9]) ?a"])}", X)'
    opening = ["*."] if parent == "document" else [".", "*.", "*."]
    holder = _path(rng, opening) if parent == "document" or rng.random() < 0.5 else "."
    first, last = (_with_conditions(rng, "." + _name(rng)) for _ in range(2))
    if holder.endswith("script") or "script," in holder:
        holder = "*.div"
    if parent == "document" and rng.random() < 0.1:
        return f'subelem(S, xpath("{rng.choice(XPATH)}"), X)'
    choices = [f"subelem(S, {_any_path(rng, opening)}, X)"] * 3
    return rng.choice([*choices, f"subsq(S, {holder}, {first}, {last}, X)", f"subsplit(S, {holder}, {first}, X)"])


def random_wrapper(rng):
    lines, kinds, parents = [], {"document": "tree"}, {}
    for number in range(rng.randint(1, 4)):
        name, parent = f"p{number}", rng.choice(list(kinds))
        base = parent if parent != "document" and rng.random() < 0.15 and parents[parent] else None
        parent = parents[base] if base else parent
        options = {"tree": ["tree"] * 4 + ["text", "text", "value"], "text": ["tree", "text"]}.get(
            kinds[parent], ["part"]
        )
        kind = kinds[base] if base else rng.choice(options)
        has_nodes = kinds[parent] in ("tree", "text")
        recursive = not base and kind == "tree" and rng.random() < 0.1
        for owner in [parent] * rng.choice([1, 1, 2]) + [name] * recursive:
            head = [f"{base}(S, X)"] if base else [f"{owner}(_, S)", _extraction(rng, kind, owner)]
            body = head + _conditions(rng, parents, owner, has_nodes, kind != "value")
            span = rng.choice([""] * 6 + [" [1, 1]", " [2, -1]", " [-2, -1]", " [-3, 2]"])
            lines.append(f"{name}(S, X) <- {', '.join(body)}{span}.")
        kinds[name], parents[name] = kind, None if recursive else parent
        lines += [f"@{mark} {name}" for mark in ("nested", "first") if rng.random() < 0.3]
        marks = ["one", "text"] + ["aux"] * (number == 0 and not recursive)
        lines += [f"@{rng.choice(marks)} {name}"] if rng.random() < 0.3 else []
    if rng.random() < 0.2:
        column = rng.choice(['"H"', '"J"', 1, 2, 4])
        lines += [
            "row(S, X) <- document(_, S), subelem(S, *.tr, X).",
            f"cell(S, X) <- row(_, S), subcell(S, {column}, X).",
        ]
    return "\n".join(lines + CONCEPTS * any("is" in line for line in lines))
