"""Fragments of markup that, in any order, reach every rule of the HTML parser."""

TAGS = """a b i font nobr p div span li ul dd dt h1 h2 table tbody thead tr td th caption colgroup col form
    button select option optgroup input hr br img pre textarea title script style xmp iframe noscript
    noframes template svg math mi annotation-xml foreignObject desc path object marquee html head body
    frameset frame ruby rt rtc rb meta X-y é address dialog listing mglyph center""".split()
ATTRIBUTES = [
    "",
    "",
    "",
    "",
    " id=1",
    ' id="1"',
    " type=hidden",
    " color='r>d' x",
    ' a="&amp;&not=\r\n" A=2',
    "/",
    " encoding=text/html",
    ' a=b"c',
    ' ="x',
    " a = '' /",
    ' title="' + "long > value " * 7 + '" b="c"',
]
OTHERS = [
    "x",
    "x",
    " ",
    " ",
    "\n",
    "\r\n",
    "y z",
    "&nbsp;",
    "&#32;",
    "&amp",
    "&notit;",
    "&#x80;",
    "\0",
    "é\xa0",
    "e\u0301&shy;",
    "<template shadowrootmode=open>",
    "<",
    "< ",
    "<!--c-->",
    "<!--",
    "-->",
    "<!-->",
    "<!--a--!>",
    "<![CDATA[c]]>",
    "<?php ?>",
    "</>",
    "</ x>",
    "<!doctype html>",
    '<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">',
    "some words  that pass sixteen bytes ",
    '"',
    ">",
]
RARE = ["<plaintext>", "<a", "</a", "&#", "<b\0>", "<!DOCTYPE"]


def random_soup(rng):
    tags = rng.sample(TAGS, rng.randint(2, 12))
    parts = []
    for _ in range(rng.randint(1, 40)):
        kind = rng.random()
        if kind < 0.45:
            parts.append(f"<{rng.choice(tags)}{rng.choice(ATTRIBUTES)}>")
        elif kind < 0.7:
            parts.append(f"</{rng.choice(tags)}>")
        else:
            parts.append(rng.choice(OTHERS if kind < 0.995 else RARE))
    return "".join(parts)
