"""Generates HTML whose text looks like Markdown."""

TEXTS = [
    *"*_`[]()!#>-+=|:~\\.1&a é中\n\t",
    "  ",
    "&lt;b>",
    "&amp;lt;",
    "```",
    "1. ",
    "---",
    "word",
    "\u3000",
    "&#13;",
    "&nbsp;",
    "]:",
    "«",
]
TAGS = "b i code a a p li li ul ol blockquote pre h2 br hr img span div textarea table tr td td th caption".split()


def random_markup(rng):
    parts = []
    for _ in range(rng.randint(1, 30)):
        tag = rng.choice(TAGS)
        attributes = {"a": f" href='/{rng.choice(TEXTS)}'", "img": f" src=i alt='{rng.choice(TEXTS)}'"}.get(tag, "")
        text = "".join(rng.choices(TEXTS, k=rng.randint(1, 3)))
        parts.append(
            rng.choice([f"<{tag}{attributes}>", f"</{tag}>", text, text, f"<{tag}{attributes}>{text}</{tag}>"])
        )
    return rng.choice(["", "<table><tr><th>h<th>i<tr><td>"]) + "".join(parts)
