"""Makes up small pages from the corpus's sentences, with the situations that users report and the corpus lacks.

The corpus has hardly any short page, and labels no footnote, hidden pop-up or short list in a way that counts for much.
Here the label of each part follows from how the page is made.
"""

import random
import re
from datetime import date, timedelta
from html import escape
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from .pages import KnownPage

_CODE_LINES = ("import os", "x = load(path)", "for row in rows:", "  return total;", "npm install", "if (ready) {", "}")
_DATE_FORMATS = ("%B %d, %Y", "%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%d.%m.%Y")
_NOTICES = (
    "This website uses cookies and similar technologies to analyse traffic and to personalise content and adverts.",
    "We and selected partners process personal data, such as identifiers, if you agree. You may refuse at any time.",
    "Some are essential, while others help us to understand our visitors. See the privacy policy for your options.",
    "Access to this site is subject to these terms, and the owner is not liable for errors, losses or omissions.",
)
_FORM_MESSAGES = ("Thank you for subscribing.", "An error occurred. Please try again.", "Enter a valid email address.")
_INLINE_CLASSES = ("", "hidden md:inline", "d-none d-lg-inline", "tooltip", "date", "author", "price", "share", "?")
_OTHER_SCRIPT = str.maketrans(ascii_lowercase + ascii_uppercase, "абцдефгхийклмнопщрстувшжыз" + "АБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗ")


class Part(NamedTuple):
    html: str
    is_content: bool


def _lines_of(html):
    text = re.sub(r"</?(?:a|b|em|span|sup|code|strong)\b[^>]*>", "", html)
    return [line.strip() for line in re.split(r"<[^>]*>|\n", text) if line.strip()]


class PageMaker:
    def __init__(self, pages, seed):
        self.rng = random.Random(seed)
        texts = [page.labels["text"][0] for page in pages if page.kind == "article" and "text" in page.labels]
        sentences = ([*re.findall(r"(?<![^\s])[A-Z][^.!?\n<>&]{40,170}\.", text)] for text in texts)
        self.articles = [found for found in sentences if len(found) > 30]
        self.titles = [page.labels["title"][0] for page in pages if page.labels.get("title")]
        names = (name for page in pages for name in page.labels.get("authors", ()))
        self.names = sorted({name for name in names if re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", name)})
        self.sentences = []

    def chance(self, probability):
        return self.rng.random() < probability

    def text(self, most=1):
        return " ".join(self.rng.sample(self.sentences, self.rng.randint(1, most)))

    def phrase(self, most=4):
        words = self.text().rstrip(".").replace(",", "").split()
        start = self.rng.randrange(len(words))
        return " ".join(words[start : start + self.rng.randint(1, most)]).capitalize()

    def several(self, make, least=2, most=4):
        return "".join(make() for _ in range(self.rng.randint(least, most)))

    def box(self, html, *classes, tag="div"):
        name = self.rng.choice(classes).replace("?", f"c{self.rng.randrange(999)}")
        return f'<{tag} class="{name}">{html}</{tag}>' if name else f"<{tag}>{html}</{tag}>"

    def link(self, text, folder=""):
        return f'<a href="{folder or self.rng.choice(("/", "https://other.example/"))}{self.rng.randrange(99)}">{text}</a>'

    def paragraph(self):
        words = self.text(self.rng.choice((1, 2, 2, 3))).split()
        if self.chance(0.2):
            index = self.rng.randrange(len(words))
            words[index] = self.box(words[index], *_INLINE_CLASSES, tag=self.rng.choice(("span", "em", "strong")))
        return f"<p>{' '.join(words)}</p>"

    def card(self):
        heading = self.link(f"<h3>{self.phrase()}</h3>") if self.chance(0.5) else f"<h3>{self.link(self.phrase())}</h3>"
        return self.box(f"{heading}<p>{self.text()}</p>", "card", "product-card", "item", "result", tag="li")

    def code(self):
        lines = "\n".join(self.rng.sample(_CODE_LINES, self.rng.randint(1, 3)))
        return self.box(f"<pre><code>{lines}</code></pre>", "highlight", "code", "") if self.chance(0.4) else (
            self.box(self.box(lines, "", "language-js", "lang-c", tag="code"), "", "", "?", tag="pre"))

    def inside_body(self):
        """Return something that may stand between the paragraphs of an article."""
        level, heading = self.rng.choice("223"), self.phrase(5)
        linked = lambda: f"{self.phrase(3)} {self.link(self.phrase(5))} and {self.link(self.phrase(4))}."  # noqa: E731
        content = (
            lambda: f"<p>{self.phrase(7)}:</p><ul>{self.several(lambda: f'<li>{self.link(self.phrase(3))}</li>')}</ul>",
            lambda: f"<p>{self.phrase(6)}:</p><ul>{self.several(lambda: f'<li>{self.phrase(3)}</li>')}</ul>",
            lambda: f"<h{level}>{heading}</h{level}><ul>{self.several(lambda: f'<li>{self.phrase()}.</li>')}</ul>",
            lambda: f"<h{level}>{heading}</h{level}><p>{linked()}</p>",
            lambda: self.box(f'<a href="#s"><h{level}>{heading}</h{level}></a>', "heading", "?", ""),
            lambda: self.box(f'<a href="#s">{heading}</a>', "subhead", "crosshead", "section-title", "?"),
            lambda: f"<h{level}>{heading}</h{level}>{self.code()}",
            self.code,
            self.code,
            lambda: f"<dl>{self.several(lambda: f'<dt>{self.phrase(2)}</dt><dd>{self.phrase(8)}.</dd>')}</dl>",
            lambda: self.box(self.several(lambda: f"<div>{self.rng.randint(1, 5)}. {linked()}</div>"), "", "steps"),
            lambda: self.box(f"<p>{self.phrase(1)}</p><p>{self.text()}</p>", "note", "admonition", "callout warning"),
            lambda: self.box(f"<p>{self.text()}</p>— {self.link(self.phrase())}", "", "twitter-tweet", tag="blockquote"),
            lambda: f"<table>{self.several(lambda: f'<tr><th>{self.phrase(2)}</th><td>{self.link(self.phrase())}</td></tr>')}</table>",
            lambda: self.several(lambda: self.box(f"<h3><button>{self.phrase(6)}?</button></h3>{self.box(self.paragraph(), 'collapse', 'panel')}", "accordion-item", "faq")),
        )
        if self.chance(0.8):
            return Part(self.rng.choice(content)(), True)
        label = self.rng.choice(("Advertisement", "Anzeige", "Sponsored", "Story continues below"))
        return Part(self.box(self.box(label, "", "label", tag=self.rng.choice(("p", "span"))), "ad", "ad-slot", "advert"), False)

    def notes(self):
        items = self.several(lambda: f"<li>{self.rng.choice(self.names)}, 2001, <em>{self.phrase(6)}</em>.</li>" if self.chance(0.5) else f"<li>{self.text()}</li>", 1)
        name = self.rng.choice(("References", "Bibliography", "Notes", "Footnotes"))
        return Part(f'<div id="{name.lower()}"><h2>{name}</h2><ol>{items}</ol></div>', True)

    def comment(self):
        poster = self.box(f"Posted on {self.day().strftime('%d %B')} by user{self.rng.randrange(99)}", "meta", "comment-author", "CommentHead")
        return self.box(poster + self.box(self.paragraph(), "", "comment-text", "CommentBody"), "comment", "UserComment", tag=self.rng.choice(("div", "details", "article")))

    def teaser(self):
        extra = f"by {self.link(self.rng.choice(self.names), '/author/')}" if self.chance(0.5) else self.shown_day(self.day())
        return f"<li>{self.link(escape(self.rng.choice(self.titles)))}{self.box(extra, 'byline', 'meta', '', '?')}</li>"

    def distraction(self):
        notice = "".join(f"<p>{' '.join(self.rng.sample(_NOTICES, 2))}</p>" for _ in range(self.rng.randint(1, 4)))
        hiding = self.rng.choice(('style="display:none"', "hidden", 'class="modal" style="display: none"'))
        return Part(self.rng.choice((
            lambda: self.box(f"<h2>{self.phrase(2)}</h2>{notice}<button>OK</button>", "cookie-bar", "consent", "gdpr-notice", "cookies"),
            lambda: f"<div {hiding}>{notice if self.chance(0.6) else self.several(self.paragraph)}</div>",
            lambda: self.box("".join(f"<p>{message}</p>" for message in _FORM_MESSAGES), "popup", "share-form", "newsletter"),
        ))(), False)

    def day(self):
        return date(2015, 1, 1) + timedelta(self.rng.randrange(4000))

    def shown_day(self, day):
        text = day.strftime(self.rng.choice(_DATE_FORMATS))
        if self.chance(0.5):
            return text
        return f'<time datetime="{day}">{day.strftime("%b %d") if self.chance(0.2) else text}</time>'

    def byline(self, authors, day):
        names = [name.upper() for name in authors] if self.chance(0.1) else authors
        names = [self.link(name, "/author/") for name in names] if self.chance(0.4) else names
        listed = " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
        pieces = [f"{self.rng.choice(('By', 'By', 'by', 'Written by', 'Posted by'))} {listed}"] if authors else []
        if day:
            pieces.append(self.rng.choice(("", "", "Published ", "First published ")) + self.shown_day(day))
            if "ubl" in pieces[-1] and self.chance(0.6):
                updated = f"{self.rng.choice(('Updated', 'Last updated'))} {self.shown_day(day + timedelta(self.rng.randint(1, 900)))}"
                pieces.insert(len(pieces) - self.chance(0.5), updated)
        return Part(self.box(self.rng.choice((" · ", " | ", " ")).join(pieces), "byline", "meta", "?", "", tag=self.rng.choice(("p", "div"))) if pieces else "", False)

    def head(self, title, authors):
        site = self.phrase(2).title() + " " + self.rng.choice(("News", "Post", "Blog"))
        long_title = f"{title} {self.rng.choice('|-—')} {site}"
        head = f"<title>{long_title}</title>" + '<meta property="og:type" content="article">' * self.chance(0.4)
        if self.chance(0.3):
            head += f'<meta property="og:title" content="{long_title}"><meta property="og:site_name" content="{site}">'
        if authors and self.chance(0.15):
            login = self.rng.choice(("admin", "editor", "webmaster", "wpuser", "newsdesk"))
            head += f'<script type="application/ld+json">{{"@type": "Article", "author": {{"@type": "Person", "name": "{login}"}}}}</script>'
        return head

    def page(self, number):
        self.sentences = self.rng.choice(self.articles)
        if self.chance(0.15):
            self.sentences = [sentence.translate(_OTHER_SCRIPT) for sentence in self.sentences]
        title = self.rng.choice(self.titles) if self.chance(0.6) else self.phrase(6)
        authors = self.rng.sample(self.names, self.rng.choice((0, 0, 1, 1, 2, 3)))
        if len(authors) == 1 and self.chance(0.1):
            authors = [authors[0] + self.rng.choice((", Jr.", " Jr.", " III"))]
        day = self.day() if self.chance(0.5) else None
        body = [Part(self.paragraph(), True)]
        for _ in range(self.rng.choice((0, 0, 1, 2, 3, 3, 4, 6))):
            body += [self.inside_body()] * self.chance(0.5) + [Part(self.paragraph(), True)]
        if self.chance(0.15):
            event = self.day() - timedelta(self.rng.choice((0, 5000, 20000)))
            body.insert(1, Part(f"<p>{self.phrase(5)} {event:%b %d, %Y} {self.phrase(9).lower()}.</p>", True))
        if len(body) > 3 and self.chance(0.2):
            body.append(self.inside_body())
        if is_listing := self.chance(0.08):
            body, authors, day = [Part(f"<ul>{self.several(self.card, 4, 12)}</ul>", True)], [], None
        notes = [self.notes()] * (len(body) > 3 and self.chance(0.25))
        byline, heading = self.byline(authors, day), f"<h1>{escape(title)}</h1>" * self.chance(0.9)
        inner = "".join(part.html for part in body)
        inner = self.box(inner, "entry-content", "post-body", "content", "text", "?") if self.chance(0.7) else inner
        top = byline.html + heading if self.chance(0.15) else heading + byline.html
        article = self.box(top + inner + "".join(part.html for part in notes), "", "post", "?", tag=self.rng.choice(("article", "div")))
        if self.chance(0.08):  # it is hidden until a script runs
            article = f"<p>Loading…</p><div {self.rng.choice(('hidden', 'style=visibility:hidden'))}>{article}</div>"
        after = self.several(self.comment, 1) * self.chance(0.25)
        after += self.box(f"<h2>{self.phrase(2)}</h2><ul>{self.several(self.teaser)}</ul>", "related", "trending", "", "?") * self.chance(0.3)
        places = ["", "", ""]
        for _ in range(self.rng.choice((0, 1, 1, 2))):
            places[self.rng.randrange(3)] += self.distraction().html
        menu = lambda: f"<ul>{self.several(lambda: f'<li>{self.link(self.phrase(2))}</li>', 3, 6)}</ul>"  # noqa: E731
        html = (
            f"<!doctype html><html lang=en><head><meta charset=utf-8>{self.head(escape(title), authors)}</head><body>"
            f"<header>{self.link(self.phrase(2))}<nav>{menu()}</nav></header>{places[0]}"
            f"{self.box(article + after + places[1], '', '', 'container', tag=self.rng.choice(('main', 'div')))}{places[2]}"
            f"<aside><h3>{self.phrase(2)}</h3>{menu()}</aside><footer><p>© 2024 {self.phrase(2)}.</p>{menu()}</footer>"
        )
        text = "\n".join(line for part in body + notes if part.is_content for line in _lines_of(part.html))
        labels = {"text": [text], "title": [title], "authors": authors, "date": [str(day)] if day else []}
        return KnownPage(html.encode(), None, f"made up {number % 60}", "made up", "listing" if is_listing else "article", labels, {})


def made_up_pages(pages, count=600):
    maker = PageMaker(pages, seed=0)
    return [maker.page(number) for number in range(count)]
