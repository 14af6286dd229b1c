"""Seeded CSS selectors and XPath expressions, made from the names and attributes of a page so that many match."""

import re

NTH = ["1", "2", "odd", "even", "3n+1", "-n+2", "n+3", "2n-1"]
PSEUDO = ["first-child", "last-child", "only-child", "first-of-type", "last-of-type", "only-of-type", "empty"]
POSITIONS = ["1", "2", "last()", "last()-1", "position()>1", "position()<=2", "position()!=2", "position() mod 2 = 1"]
AXES = ["parent", "ancestor", "ancestor-or-self", "following-sibling", "preceding-sibling", "descendant", "self"]
_PLAIN = re.compile("[a-z][a-z0-9-]*")


class Vocabulary:
    def __init__(self, page, rng):
        self.rng = rng
        # selectolax compares SVG's mixed-case names as written, and fastwrap knows elements by name alone.
        foreign = {n for svg in range(len(page)) if page.name(svg) == "svg" for n in range(svg, page.last[svg] + 1)}
        self.page = page
        self.elements = [
            n for n in range(len(page)) if page.tag[n] and n not in foreign and _PLAIN.fullmatch(page.name(n))
        ]

    def element(self):
        return self.rng.choice(self.elements)

    def name(self, node):
        return self.page.name(node) if self.rng.random() < 0.75 else "*"

    def attribute(self, node):
        usable = [
            (name, value)
            for name, value in self.page.attributes(node).items()
            if _PLAIN.fullmatch(name) and re.fullmatch(r"[\w /.:#-]{1,60}", value, re.ASCII)
        ]
        return self.rng.choice(usable) if usable else ("class", "a")

    def compound(self, node, depth):
        rng, parts = self.rng, [self.name(node)]
        for _ in range(rng.choice([0, 1, 1, 2])):
            name, value = self.attribute(node)
            classes = [word for word in self.page.attributes(node).get("class", "").split() if _PLAIN.fullmatch(word)]
            choices = [
                f".{rng.choice(classes or ['a'])}",
                f"[{name}]",
                f'[{name}{rng.choice(["", "~", "|"])}="{value}"]',
                f'[{name}^="{value[:3]}"]',
                f"[{name}$='{value[-3:]}']",
                f'[{name}*="{value[1:4].upper() or "x"}" i]',
                f":{rng.choice(PSEUDO)}",
                f":nth-{rng.choice(['child', 'last-child', 'of-type', 'last-of-type'])}({rng.choice(NTH)})",
            ]
            if not depth:
                other = self.compound(self.element(), 1)
                choices += [
                    f":not({other})",
                    f":is({other}, {self.name(node)})",
                    f":has({rng.choice(['', '> ', '+ ', '~ '])}{other})",
                ]
            parts.append(rng.choice(choices))
        return "".join(parts)

    def css(self):
        rng, node = self.rng, self.element()
        selector = self.compound(node, 0)
        while node and rng.random() < 0.5:
            combinator = rng.choice([" ", " > ", " + ", " ~ "])
            node = int(self.page.parent[node]) if combinator in (" ", " > ") else node
            selector = (self.compound(node, 1) if node in self.elements else "*") + combinator + selector
        return selector + (f", {self.compound(self.element(), 0)}" if rng.random() < 0.15 else "")

    def predicate(self, node, depth=0):
        rng, (name, value), other = self.rng, self.attribute(node), self.name(self.element())
        choices = [
            f"@{name}",
            f"@{name}{rng.choice(['=', '!='])}'{value}'",
            f'contains(@{name}, "{value[1:4]}")',
            f"starts-with(@{name}, '{value[:2]}')",
            f"normalize-space(@{name})='{value.strip()}'",
            f"contains(concat(' ', normalize-space(@class), ' '), ' {(value.split() or ['a'])[0]} ')",
            f"contains(*/@{name}, '{value[:1]}')",
            f"../@{name}='{value}'",
            other,
            f".//{other}",
            f"{rng.choice(AXES)}::{other}[1]/@{name}",
            "position()>1",
        ]
        if depth < 2 and rng.random() < 0.3:
            a, b = self.predicate(node, depth + 1), self.predicate(self.element(), depth + 1)
            return rng.choice([f"not({a})", f"{a} or {b}", f"({a} and not({b}))"])
        return rng.choice(choices if depth else choices + POSITIONS)

    def step(self, node):
        return self.name(node) + "".join(f"[{self.predicate(node)}]" for _ in range(self.rng.choice([0, 1, 1, 2])))

    def xpath(self):
        rng, node = self.rng, self.element()
        path = rng.choice(["//", ".//", "/html//", "descendant::"]) + self.step(node)
        path = f"({path})[{rng.choice(POSITIONS)}]" if rng.random() < 0.15 else path
        for _ in range(rng.choice([0, 1, 1, 2])):
            near = self.elements[(self.elements.index(node) + rng.randint(-3, 3)) % len(self.elements)]
            path += rng.choice(["/", "//", *(f"/{axis}::" for axis in AXES)]) + self.step(near)
        return path + (f" | //{self.step(self.element())}" if rng.random() < 0.1 else "")
