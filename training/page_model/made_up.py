"""Makes up small pages from the corpus's sentences, with the situations that users report and the corpus lacks.

The corpus has hardly any short page, and labels no footnote, hidden pop-up or short list in a way that counts for much.
A page is expanded from the grammar in made_up.toml, so its labels follow from how it is made.
"""

import random
import re
import tomllib
from datetime import date, timedelta
from html import escape
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from .pages import KnownPage

_GRAMMAR = tomllib.loads(Path(__file__).with_name("made_up.toml").read_text("utf-8"))
_PLACEHOLDER = re.compile(r"\{(\w+)(\+?)\}")
_CYRILLIC = "абцдефгхийклмнопщрстувшжыз"
_TO_CYRILLIC = str.maketrans(ascii_lowercase + ascii_uppercase, _CYRILLIC + _CYRILLIC.upper())
_DATE_FORMATS = ("%B %d, %Y", "%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%d.%m.%Y")
_KINDS = {"article": 11, "listing": 1, "product": 1, "forum": 1}  # and their weights
_SITES = 60


def _content_of(html):
    """Return the text between the grammar's « and »."""
    marked = "\n".join(re.findall(r"(?s)«(.*?)»", html))
    text = re.sub(r"</?(?:a|em|span|code|strong)\b[^>]*>", "", marked)
    return "\n".join(line.strip() for line in re.split(r"<[^>]*>|\n", text) if line.strip())


class PageMaker:
    """A placeholder that is not in the grammar is a value of the page in hand, or else a method of this class."""

    def __init__(self, pages):
        self.rng = random.Random(0)
        texts = [page.labels["text"][0] for page in pages if page.kind == "article" and "text" in page.labels]
        sentences = (re.findall(r"(?<!\S)[A-Z][^.!?\n<>&{}«»]{40,170}\.", text) for text in texts)
        self.articles = [found for found in sentences if len(found) > 30]
        self.titles = [page.labels["title"][0] for page in pages if page.labels.get("title")]
        self.titles = [title for title in self.titles if not re.search("[«»{}]", title)]
        names = (name for page in pages for name in page.labels.get("authors", ()))
        self.names = sorted({name for name in names if re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", name)})
        self.sentences, self.values = [], {}

    def expand(self, template):
        return _PLACEHOLDER.sub(self._fill, template)

    def _fill(self, placeholder):
        name, is_repeated = placeholder.groups()
        if name in self.values:
            return self.values[name]
        if name not in _GRAMMAR:
            return getattr(self, name)()
        count = self.rng.randint(2, 4) if is_repeated else 1
        return "".join(self.expand(self.rng.choice(_GRAMMAR[name])) for _ in range(count))

    def sentence(self):
        return self.rng.choice(self.sentences)

    def phrase(self, most_words=6):
        words = self.sentence().rstrip(".").replace(",", "").split()
        start = self.rng.randrange(len(words))
        return " ".join(words[start : start + self.rng.randint(1, most_words)]).capitalize()

    def word_or_two(self):
        return self.phrase(2)

    def number(self):
        return str(self.rng.randrange(1, 99))

    def other_title(self):
        return escape(self.rng.choice(self.titles))

    def other_name(self):
        return self.rng.choice(self.names)

    def _any_day(self):
        return date(2015, 1, 1) + timedelta(self.rng.randrange(4000))

    def _shown(self, day):
        text = day.strftime(self.rng.choice(_DATE_FORMATS))
        with_year, without_year = (f'<time datetime="{day}">{shown}</time>' for shown in (text, f"{day:%b %d}"))
        return self.rng.choices((text, with_year, without_year), (5, 4, 1))[0]

    def other_date(self):
        return self._shown(self._any_day())

    def event_date(self):
        return f"{self._any_day() - timedelta(self.rng.choice((0, 5000, 20000))):%b %d, %Y}"

    def _byline(self, authors, day):
        names = [name.upper() for name in authors] if self.rng.random() < 0.1 else authors
        if self.rng.random() < 0.4:
            names = [f'<a href="/author/{self.number()}">{name}</a>' for name in names]
        listed = " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
        pieces = [self.expand("{by} ") + listed + self.expand("{affiliation}")] if authors else []
        if day:
            self.values |= {
                "date": self._shown(day),
                "later_date": self._shown(day + timedelta(self.rng.randint(1, 900))),
            }
            pieces.append(self.expand("{dateline}"))
        self.values["credits"] = self.rng.choice((" · ", " | ", " ")).join(pieces)
        return self.expand("{byline_block}") if pieces else ""

    def page(self, number):
        kind = self.rng.choices(list(_KINDS), _KINDS.values())[0]
        self.sentences = self.rng.choice(self.articles)
        if self.rng.random() < 0.15:  # so that no word is known
            self.sentences = [sentence.translate(_TO_CYRILLIC) for sentence in self.sentences]
        title = self.rng.choice(self.titles) if self.rng.random() < 0.6 else self.phrase()
        authors = self.rng.sample(self.names, self.rng.choice((0, 0, 1, 1, 2, 3)) if kind == "article" else 0)
        if len(authors) == 1:
            authors = [authors[0] + self.expand("{name_suffix}")]
        day = self._any_day() if kind in ("article", "forum") and self.rng.random() < 0.5 else None
        self.values = {"title": escape(title), "date": "", "later_date": ""}
        for name in ("site", "post_class", "post_text_class"):  # the same all over the page
            self.values[name] = self.expand(f"{{{name}}}")
        self.values["byline"] = self._byline(authors, day)
        self.values["login_item"] = self.expand("{item_with_login}") if authors else ""
        self.values["main"] = self.expand(f"{{{kind}}}")
        html = self.expand("{page}")
        labels = {"text": [_content_of(html)], "title": [title], "date": [str(day)] if day else []}
        if kind != "forum":  # its first poster may count as its author
            labels["authors"] = authors
        html = html.replace("«", "").replace("»", "")
        return KnownPage(html.encode(), None, f"made up {number % _SITES}", "made up", kind, labels, {})


def made_up_pages(pages, count=800):
    maker = PageMaker(pages)
    return [maker.page(number) for number in range(count)]
