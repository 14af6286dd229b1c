"""Main text, Markdown and items beside the peers that are installed, on pages given as str, on one core."""

import argparse
import importlib
import time
from pathlib import Path

from w3lib.encoding import html_to_unicode

from fastwrap import build, items, load, one
from testbed.corpus import CORPUS, pages_in, read_page
from testbed.text_scores import scores_of

_SYNTAXES = ["json-ld", "microdata", "rdfa"]
_MAIN_TEXT = {
    "trafilatura": lambda peer, page: _record_by_trafilatura(peer, *page),
    "resiliparse.extract.html2text": lambda peer, page: {"text": peer.extract_plain_text(page[0], main_content=True)},
    "netweir": lambda peer, page: {"text": (article := peer.parse(page[0]).article()) and article.text},
    "turbohtml": lambda peer, page: {"text": peer.parse(page[0]).main_text()},
}
_MARKDOWN = {"turbohtml": lambda peer, page: peer.parse(page).to_markdown()}
_ITEMS = {
    "extruct": lambda peer, page: peer.extract(page.encode(), syntaxes=_SYNTAXES, errors="ignore"),
    "turbohtml": lambda peer, page: peer.parse(page).structured_data(),
}


def _record_by_trafilatura(peer, html, url):
    found = peer.bare_extraction(html, url=url, include_comments=False, with_metadata=True)
    if found is None:
        return {"text": ""}
    return {"text": found.text, "title": found.title, "authors": (found.author or "").split("; "), "date": found.date}


def installed(peers):
    for name, call in peers.items():
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue
        yield name.partition(".")[0], lambda page, call=call, module=module: call(module, page)


def side_by_side(ours, peers, pages):
    """The best seconds of each, and what it gave. The slow ones run once."""
    tools = {"fastwrap": ours, **dict(installed(peers))}
    best, results = dict.fromkeys(tools, 0.0), {}
    for _ in range(5):
        for name in (tool for tool in tools if best[tool] < 3):
            started = time.process_time()
            results[name] = [*map(tools[name], pages)]
            best[name] = min(best[name] or 1e9, time.process_time() - started)
    megabytes = sum(len((page if isinstance(page, str) else page[0]).encode()) for page in pages) / 1e6
    for name, seconds in best.items():
        yield f"  {name:12}{megabytes / seconds:6.0f} MB/s {seconds / best['fastwrap']:6.1f}x", results[name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="with .html.gz files, for items")
    arguments = parser.parse_args()
    labelled = [(name, page) for name in ("articles", "news", "blogs") for page in pages_in(CORPUS, name)]
    labelled = [(name, page) for name, page in labelled if not page.is_for_tuning]
    pages = [html_to_unicode(None, page.html())[1] for _, page in labelled]
    with_urls, text = [(html, page.url) for html, (_, page) in zip(pages, labelled, strict=True)], load("text")
    print(f"the ready wrapper text, on {len(pages)} pages of the sites that it was not fitted on")
    for line, records in side_by_side(lambda page: text.extract(*page), _MAIN_TEXT, with_urls):
        cases = [
            (name, page.html(), page.kind, page.fields, record)
            for (name, page), record in zip(labelled, records, strict=True)
        ]
        print(line, *(f"{name} {score:.3f}" for name, score in scores_of(cases).items()), sep="  ")
        for kind in sorted({page.kind for _, page in labelled} - {""}):
            print(f"    {kind} {scores_of(case for case in cases if case[2] == kind)['articles']:.2f}", end="")
        print()
    print("Markdown of the whole page")
    print(
        *(line for line, _ in side_by_side(build({"page": one().attribute("markdown")}).extract, _MARKDOWN, pages)),
        sep="\n",
    )
    files = [path for folder in arguments.folders for path in sorted(folder.rglob("*.html.gz"))]
    pages = [html_to_unicode(None, read_page(path))[1] for path in files] or pages
    print("items")
    print(*(line for line, _ in side_by_side(build({"item": items()}).extract, _ITEMS, pages)), sep="\n")


if __name__ == "__main__":
    main()
