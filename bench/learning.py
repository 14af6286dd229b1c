"""Measures how long `learn` takes on three pages of each swde site, and how short its wrappers are."""

import time
import timeit

import fastwrap
from fastwrap.elog.parser import parse
from testbed.corpus import CORPUS, sites_in

from .accuracy.learn import SHOWN


def seconds_for_a_list(count):
    names = [f"Lamp {number * 7919 % 10007}" for number in range(count)]
    page = f"<ul><li><a href=/>Home</a></ul><ul>{''.join(f'<li><a href=/p>{name}</a> new' for name in names)}</ul>"
    return min(timeit.repeat(lambda: fastwrap.learn([(page, {"name": names})]), number=1, repeat=3))


def main():
    slowest = atoms = fields = 0
    for site in sites_in(CORPUS, "swde"):
        examples = [(page.html(), page.fields) for page in site.pages[:SHOWN]]
        started = time.perf_counter()
        wrapper = fastwrap.learn(examples).wrapper
        slowest = max(slowest, time.perf_counter() - started)
        atoms += sum(2 + len(rule.conditions) for rule in parse(wrapper.text).rules)
        fields += len(site.pages[0].fields)
    print(f"slowest site {slowest:.2f} s; {atoms / fields:.2f} body atoms a field")
    print(f"ten times the example values take {seconds_for_a_list(1000) / seconds_for_a_list(100):.1f} times as long")


if __name__ == "__main__":
    main()
