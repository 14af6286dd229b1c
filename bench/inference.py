"""What each source of knowledge adds to `infer`, how much of it a saved wrapper keeps, and how fast it is.

python -m bench.inference CORPUS

CORPUS holds swde/ and seminars/. A site's samples are the other sites of its kind, so none is labelled itself. The
announcements are scored in two halves, each with the other as its samples.
"""

import json
import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import fastwrap
from fastwrap.model.evidence import pattern_of

MODELS = Path(__file__).resolve().parent.parent / "examples" / "models"
PAGES_SCORED = 10


def labelled(folder):
    lines = map(json.loads, (folder / "truth.jsonl").read_text().splitlines())
    return [(folder / "pages" / line["page"], line) for line in lines]


def as_samples(pages):
    return [{"_source": str(path), **line["fields"]} for path, line in pages]


def listed(value):
    return value if isinstance(value, list) else [value] * (value is not None)


def f1(right, found, hit, wanted):
    return statistics.harmonic_mean([right / max(found, 1), hit / max(wanted, 1)])


def words(text):
    return " ".join(re.findall(r"\w+", text.casefold().replace("-", "").replace(".", "")))


def is_right(value, labels):
    """The labels are whole text nodes, so a value may be one, a part between separators, or half of either."""
    forms = [
        *labels,
        " ".join(labels),
        *(part for label in labels for part in re.split(r"[;,()|/]|^Rated | for ", label)),
    ]
    pairs = (sorted((words(value), words(form)), key=len) for form in forms)
    return any(short and f" {short} " in f" {long} " and 2 * len(short) >= len(long) for short, long in pairs)


def model_for(name, combine="odds", names_only=False):
    model = fastwrap.load_model(MODELS / f"{name}.toml")._replace(combine=combine)
    [entity] = model.roots
    bare = tuple(each._replace(evidence=()) for each in entity.attributes)
    return model._replace(roots=(entity._replace(attributes=bare),)) if names_only else model


def without_words_of(model, own_pages, other_pages):
    """The labels and class words that only this site has may have been written for it."""
    own, others = (b"".join(path.read_bytes() for path, _ in each).lower() for each in (own_pages, other_pages))

    def kept(attribute, _entity):
        for each in attribute.evidence:
            if each.kind not in ("label", "markup"):
                yield each
            elif match := tuple(w for w in each.match if w.lower().encode() not in own or w.lower().encode() in others):
                yield each._replace(match=match, pattern=pattern_of(each.kind, match, None))

    return model.with_evidence(kept)


def swde(corpus, with_samples, joint, is_blind=False, **variant):
    scores = []
    for site in sorted((corpus / "swde").iterdir()):
        name, pages = site.name.partition("-")[0], labelled(site)[:PAGES_SCORED]
        others = [
            each for other in site.parent.glob(f"{name}-*") if other != site for each in labelled(other)[:PAGES_SCORED]
        ]
        model = without_words_of(model_for(name), pages, others) if is_blind else model_for(name, **variant)
        inferrer = fastwrap.Inferrer(model, as_samples(others) if with_samples else None, joint=joint)
        rows = list(fastwrap.stream(inferrer, [path for path, _ in pages]))
        for field in (field for field in pages[0][1]["fields"] if any(line["fields"][field] for _, line in pages)):
            verdicts = [
                [is_right(value, line["fields"][field]) for each in row[name] for value in listed(each[field])]
                for row, (_, line) in zip(rows, pages, strict=True)
            ]
            wanted = sum(bool(line["fields"][field]) for _, line in pages)
            scores.append(f1(sum(map(sum, verdicts)), sum(map(len, verdicts)), sum(map(any, verdicts)), wanted))
    return statistics.mean(scores)


def seminars(corpus, with_samples, **variant):
    pages, found, wanted = labelled(corpus / "seminars"), set(), set()
    for known, unknown in ((pages[::2], pages[1::2]), (pages[1::2], pages[::2])):
        samples = as_samples(known) if with_samples else None
        inferrer = fastwrap.Inferrer(model_for("seminar", **variant), samples, mentions=True)
        for path, line in unknown:
            for instance in inferrer.extract(path.read_bytes(), content_type="text/plain")["seminar"]:
                found |= {(path, key, *span) for key, spans in instance["_mentions"].items() for span in spans}
            wanted |= {(path, key, *span) for key, spans in line["spans"].items() for span in spans}
    return f1(len(found & wanted), len(found), len(found & wanted), len(wanted))


def knowledge(corpus):
    variants = {"attribute names only": {"names_only": True}, "example models": {}}
    variants |= {f"example models, {combine}": {"combine": combine} for combine in ("matched mean", "full mean")}
    print(f"{'':30} SWDE: alone, samples, joint, both    seminars: alone, samples")
    for name, variant in variants.items():
        figures = [swde(corpus, samples, joint, **variant) for joint in (False, True) for samples in (False, True)]
        figures += [seminars(corpus, samples, **variant) for samples in (False, True)]
        print(f"{name:30}", *(f"{figure:.3f}" for figure in figures))
    blind = (swde(corpus, samples, joint, is_blind=True) for joint in (False, True) for samples in (False, True))
    print(f"{'without the words of the site':30}", *(f"{figure:.3f}" for figure in blind))


def values_of(record):
    [instances] = record.values()
    return Counter((k, v) for each in instances for k, own in each.items() if k != "_score" for v in listed(own))


def wrappers(sites):
    kept = total = 0
    for inferrer, folder in sites:
        pages = [path.read_bytes() for path in sorted(folder.iterdir())]
        site = inferrer.study(pages[:12], are_all=len(pages) < 12)
        pairs = [
            (values_of(inferrer.extract(page, site=site)), values_of(site.wrapper.extract(page))) for page in pages
        ]
        own, wanted = sum((found & wrapped).total() for found, wrapped in pairs), sum(each.total() for each, _ in pairs)
        kept, total = kept + own, total + wanted
        print(f"  {folder.parent.name:26} {own} of {wanted}")
    print(f"saved wrappers give {kept / total:.1%} of {total} values")


def fastest(work):
    def timed():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return min(timed() for _ in range(5))


def speed(sites):
    count = sum(len(list(folder.iterdir())) for _, folder in sites)
    for joint in (True, False):
        for inferrer, _ in sites:
            inferrer.joint = joint
        seconds = fastest(lambda: [list(fastwrap.stream(inferrer, folder)) for inferrer, folder in sites])
        print(f"{count / seconds:.0f} pages/s {'with' if joint else 'without'} the joint parse")


def growth(sites):
    ratios = []
    for inferrer, folder in sites:
        page = min(folder.iterdir()).read_bytes()
        longer = page * 10
        ratios.append(fastest(lambda: inferrer.extract(longer)) / fastest(lambda: inferrer.extract(page)))  # noqa: B023
    print(f"a page ten times over: {min(ratios):.1f} to {max(ratios):.1f} times as long")
    inferrer = fastwrap.Inferrer(MODELS / "product.toml")
    item = "<li><h3>Lamp {0}</h3><p>Solid brass.</p><b class=price>${0}.00</b>"
    short, long = ("<ul>" + "".join(map(item.format, range(1, count + 1))) for count in (500, 5000))
    ratio = fastest(lambda: inferrer.extract(long)) / fastest(lambda: inferrer.extract(short))
    print(f"5,000 products: {ratio:.1f} times as long as 500")


def main():
    corpus = Path(sys.argv[1])
    folders = sorted((corpus / "swde").iterdir())
    sites = [(fastwrap.Inferrer(model_for(each.name.partition("-")[0])), each / "pages") for each in folders]
    speed(sites)
    growth(sites)
    wrappers(sites)
    knowledge(corpus)


if __name__ == "__main__":
    main()
