"""Learns a wrapper on a site's old page, repairs it with a page from after a real redesign, and scores it there."""

import time
from statistics import mean
from typing import NamedTuple

import fastwrap
from testbed.corpus import as_example, sites_in
from testbed.metrics import field_f1


class FieldOutcome(NamedTuple):
    site: str
    name: str
    before: float  # F1 on the new page
    after: float
    state: str
    confidence: float
    seconds: float  # for the whole site


def outcomes(corpus, is_tuning):
    for site in sites_in(corpus, "redesigns"):
        if site.is_for_tuning != is_tuning:
            continue
        old, new = site.pages
        wrapper = fastwrap.learn([(old.html(), as_example(old.columns()))]).wrapper
        started = time.perf_counter()
        repaired = fastwrap.repair(wrapper, [old.html()], [new.html()])
        seconds = time.perf_counter() - started
        states = {field.name: (field.state, field.confidence) for field in repaired.fields}
        records = wrapper.extract(new.html()), repaired.wrapper.extract(new.html())
        for name, wanted in new.columns().items():
            before, after = (field_f1(name, record.get(name), wanted, new.html()) for record in records)
            yield FieldOutcome(site.name, name, before, after, *states.get(name, ("broken", 0)), seconds)


def figures(corpus, is_tuning):
    fields = list(outcomes(corpus, is_tuning))
    yield "redesigns", mean(field.after for field in fields)
    errors = [(field.confidence - field.after) ** 2 for field in fields if field.state == "repaired"]
    yield "confidence (1 - squared error)", 1 - mean(errors)
