"""What the native regex matcher and native JMESPath gain over RE2 and jmespath, which could do their work."""

from unittest.mock import patch

import fastwrap
from fastwrap.plan import json_queries, regexes

from .features import FEATURES, URL
from .interfaces import SIZES, best_seconds
from .pages import UTF8, catalogue_pages


def _whole_query_for_the_library(tables, tree):
    return json_queries._QueryPlanner(tables).plan(json_queries._CURRENT), tree


WITHOUT_NATIVE = {
    "regex": patch.object(regexes, "instructions_for", return_value=[]),
    "JSON-LD": patch.object(json_queries, "_split", _whole_query_for_the_library),
    "JSON filter": patch.object(json_queries, "_split", _whole_query_for_the_library),
}


def job(feature, pages):
    wrapper = fastwrap.build({"v": feature.field})
    wrapper.extract(pages[0])  # the plan is made on first use
    return lambda: [wrapper.extract(page, URL, UTF8) for page in pages]


def main():
    for name, without_native in WITHOUT_NATIVE.items():
        for size, (products, count) in SIZES.items():
            feature, pages = FEATURES[name], catalogue_pages(products, count, "utf-8")
            native = job(feature, pages)
            with without_native:
                library = job(feature, pages)
            assert native() == library()
            (own, peer), (other, _) = (
                best_seconds((work, lambda: [*map(feature.peer, pages)]), 7)  # noqa: B023
                for work in (native, library)
            )
            print(f"{name:12}{size:6}{peer / own:5.2f}x the peer, and by the library {peer / other:.2f}x")


if __name__ == "__main__":
    main()
