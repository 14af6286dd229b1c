"""Main text, Markdown and items beside the peers that are installed, on pages given as str, on one core."""

import argparse
import importlib
import statistics
import time
from collections import defaultdict
from pathlib import Path

from w3lib.encoding import html_to_unicode

from fastwrap import build, items, one
from testbed.corpus import CORPUS, pages_in, read_page
from testbed.metrics import word_f1

_SYNTAXES = ["json-ld", "microdata", "rdfa"]
_MAIN_TEXT = {
    "trafilatura": lambda peer, page: peer.extract(page),
    "resiliparse.extract.html2text": lambda peer, page: peer.extract_plain_text(page, main_content=True),
    "netweir": lambda peer, page: (article := peer.parse(page).article()) and article.text,
    "turbohtml": lambda peer, page: peer.parse(page).main_text(),
}
_MARKDOWN = {"turbohtml": lambda peer, page: peer.parse(page).to_markdown()}
_ITEMS = {
    "extruct": lambda peer, page: peer.extract(page.encode(), syntaxes=_SYNTAXES, errors="ignore"),
    "turbohtml": lambda peer, page: peer.parse(page).structured_data(),
}


def installed(peers):
    for name, call in peers.items():
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue
        yield name.partition(".")[0], lambda page, call=call, module=module: call(module, page)


def side_by_side(field, peers, pages):
    """The best seconds of each, and what it gave. The slow ones run once."""
    wrapper = build({"value": field})
    tools = {"fastwrap": lambda page: wrapper.extract(page)["value"], **dict(installed(peers))}
    best, results = dict.fromkeys(tools, 0.0), {}
    for _ in range(5):
        for name in (tool for tool in tools if best[tool] < 3):
            started = time.process_time()
            results[name] = [*map(tools[name], pages)]
            best[name] = min(best[name] or 1e9, time.process_time() - started)
    megabytes = sum(len(page.encode()) for page in pages) / 1e6
    for name, seconds in best.items():
        yield f"  {name:12}{megabytes / seconds:6.0f} MB/s {seconds / best['fastwrap']:6.1f}x", results[name]


def scores(texts, labelled):
    found = defaultdict(list)
    for text, page in zip(texts, labelled, strict=True):
        for group in ["tuning half"] if page.is_for_tuning else ["other half", page.kind]:
            found[group].append(word_f1(text, page.fields["text"][0]))
    groups = ["tuning half", "other half", *sorted(found.keys() - {"tuning half", "other half"})]
    return ", ".join(f"{group} {statistics.mean(found[group]):.3f}" for group in groups)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="with .html.gz files, for items")
    arguments = parser.parse_args()
    labelled = pages_in(CORPUS, "articles")
    pages = [html_to_unicode(None, page.html())[1] for page in labelled]
    print("main text; the kinds of page are of the other half")
    for line, texts in side_by_side(one().attribute("maintext"), _MAIN_TEXT, pages):
        print(f"{line}  F1: {scores(texts, labelled)}")
    print("Markdown of the whole page")
    print(*(line for line, _ in side_by_side(one().attribute("markdown"), _MARKDOWN, pages)), sep="\n")
    files = [path for folder in arguments.folders for path in sorted(folder.rglob("*.html.gz"))]
    pages = [html_to_unicode(None, read_page(path))[1] for path in files] or pages
    print("items")
    print(*(line for line, _ in side_by_side(items(), _ITEMS, pages)), sep="\n")


if __name__ == "__main__":
    main()
