"""Learns each site from three pages, and scores the wrapper on its other pages: as they are, and after a redesign.

A site is a folder with pages/ and a truth.jsonl of lines such as {"page": "a.html", "fields": {"title": ["Arc"]}}.
"""

import argparse
import json
import time
import timeit
from pathlib import Path

from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap.elog.parser import parse
from testbed.redesign import redesigned, with_generated_classes

SHOWN = 3


def is_right(got, wanted):
    found = {"".join(each.split()) for each in (got if isinstance(got, list) else [got] * bool(got))}
    return bool(found) == bool(wanted) and found <= {"".join(each.split()) for each in wanted}


def measure(site):
    truth = [json.loads(line) for line in (site / "truth.jsonl").read_text("utf-8").splitlines()]
    texts = [html_to_unicode(None, (site / "pages" / each["page"]).read_bytes())[1] for each in truth]
    pages = [with_generated_classes(text, build=1) for text in texts]
    started = time.perf_counter()
    wrapper = fastwrap.learn([(pages[at], truth[at]["fields"]) for at in range(SHOWN)]).wrapper
    seconds = time.perf_counter() - started
    right = kept = total = 0
    for text, page, each in list(zip(texts, pages, truth, strict=True))[SHOWN:]:
        before, after = wrapper.extract(page), wrapper.extract(redesigned(with_generated_classes(text, build=2)))
        for field, wanted in each["fields"].items():
            total += 1
            right += is_right(before.get(field), wanted)
            kept += is_right(before.get(field), wanted) and is_right(after.get(field), wanted)
    atoms = sum(2 + len(rule.conditions) for rule in parse(wrapper.text).rules)
    print(f"{site.name:28}{seconds:5.2f} s {atoms:3} atoms  {right:4} of {total:4} right, {kept:4} after the redesign")
    return seconds, atoms, len(truth[0]["fields"]), right, kept, total


def growth():
    """The time for a whole list of 1,000 values, over that for 100."""

    def seconds(count):
        names = [f"Lamp {at * 7919 % 10007}" for at in range(count)]
        page = f"<ul><li><a href=/>Home</a></ul><ul>{''.join(f'<li><a href=/p>{name}</a> new' for name in names)}</ul>"
        return min(timeit.repeat(lambda: fastwrap.learn([(page, {"name": names})]), number=1, repeat=3))

    return seconds(1000) / seconds(100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path)
    seconds, *counts = zip(*map(measure, parser.parse_args().sites), strict=True)
    atoms, fields, right, kept, total = map(sum, counts)
    print(f"slowest site {max(seconds):.2f} s; {atoms / fields:.2f} body atoms a field")
    print(f"{right / total:.1%} of the fields are right, and {kept / right:.1%} of those stay right after the redesign")
    print(f"ten times the example values take {growth():.1f} times as long")


if __name__ == "__main__":
    main()
