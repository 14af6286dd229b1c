"""Scores the table finder on the PDFs of the ICDAR 2013 competition, by that competition's measure."""

from statistics import mean

from selectolax.lexbor import LexborHTMLParser

import fastwrap
from testbed.metrics import f1
from testbed.printed_pages import cells_of, competition_pdfs, neighbours

_WHOLE_PAGE = fastwrap.build({"html": fastwrap.one("body").attribute("outerhtml")})


def precision_and_recall(document):
    tables = LexborHTMLParser(_WHOLE_PAGE.extract(document.data)["html"]).css("table")
    found, scores = neighbours(map(cells_of, tables)), []
    for wanted in map(neighbours, document.answers):
        right = (found & wanted).total()
        scores.append((right / max(found.total(), 1), right / wanted.total()))
    return max(scores, key=sum)


def table_f1(documents):
    return f1(*map(mean, zip(*map(precision_and_recall, documents), strict=True)))


def figures(corpus, is_tuning):
    yield "tables", table_f1(competition_pdfs(corpus, is_tuning))
