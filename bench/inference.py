"""What each source of knowledge adds to `infer`, how much of it a saved wrapper keeps, and how fast it is.

A site's samples are the other sites of its kind, so none is labelled itself. The
announcements are scored in two halves, each with the other as its samples.
"""

import re
import statistics
import time
from collections import Counter

import fastwrap
from fastwrap.model.evidence import pattern_of
from testbed import EXAMPLE_MODELS
from testbed.corpus import CORPUS, pages_in, sites_in
from testbed.metrics import as_list, bag_f1, f1

PAGES_SCORED = 10


def as_samples(pages):
    return [{"_source": str(page.path), **page.fields} for page in pages]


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
    model = fastwrap.load_model(EXAMPLE_MODELS / f"{name}.toml")._replace(combine=combine)
    [entity] = model.roots
    bare = tuple(attribute._replace(evidence=()) for attribute in entity.attributes)
    return model._replace(roots=(entity._replace(attributes=bare),)) if names_only else model


def without_words_of(model, own_pages, other_pages):
    """The labels and class words that only this site has may have been written for it."""
    own, others = (b"".join(page.html() for page in pages).lower() for pages in (own_pages, other_pages))

    def kept(attribute, _entity):
        for each in attribute.evidence:
            if each.kind not in ("label", "markup"):
                yield each
            elif match := tuple(w for w in each.match if w.lower().encode() not in own or w.lower().encode() in others):
                yield each._replace(match=match, pattern=pattern_of(each.kind, match, None))

    return model.with_evidence(kept)


def _field_f1(field, pages, instances_by_page):
    """Precision counts values, and recall counts pages, since one right value of a page's several is enough."""
    verdicts = [
        [is_right(value, page.fields[field]) for instance in instances for value in as_list(instance[field])]
        for page, instances in zip(pages, instances_by_page, strict=True)
    ]
    precision = sum(map(sum, verdicts)) / max(sum(map(len, verdicts)), 1)
    return f1(precision, sum(map(any, verdicts)) / sum(bool(page.fields[field]) for page in pages))


def swde(corpus, with_samples, joint, is_blind=False, **variant):
    scores, sites = [], sites_in(corpus, "swde")
    for site in sites:
        name, pages = site.name.partition("-")[0], site.pages[:PAGES_SCORED]
        siblings = [other for other in sites if other is not site and other.name.startswith(f"{name}-")]
        others = [page for sibling in siblings for page in sibling.pages[:PAGES_SCORED]]
        model = without_words_of(model_for(name), pages, others) if is_blind else model_for(name, **variant)
        inferrer = fastwrap.Inferrer(model, as_samples(others) if with_samples else None, joint=joint)
        instances_by_page = [row[name] for row in fastwrap.stream(inferrer, [page.path for page in pages])]
        fields = sorted({field for page in pages for field in page.columns()})
        scores += [_field_f1(field, pages, instances_by_page) for field in fields]
    return statistics.mean(scores)


def swde_without_labels(corpus, is_tuning):
    """Score half of the sites, each with a model that has lost every label and class word that the site has."""
    scores = []
    for site in sites_in(corpus, "swde"):
        name, pages = site.name.partition("-")[0], site.pages[:PAGES_SCORED]
        if site.is_for_tuning == is_tuning:
            inferrer = fastwrap.Inferrer(without_words_of(model_for(name), pages, other_pages=()))
            instances_by_page = [row[name] for row in fastwrap.stream(inferrer, [page.path for page in pages])]
            fields = sorted({field for page in pages for field in page.columns()})
            scores += [_field_f1(field, pages, instances_by_page) for field in fields]
    return statistics.mean(scores)


def _placed(page, mentions):
    return {(page.path, field, *span) for field, spans in mentions.items() for span in spans}


def seminars(corpus, with_samples, **variant):
    pages, found, wanted = pages_in(corpus, "seminars"), set(), set()
    for known, unknown in ((pages[::2], pages[1::2]), (pages[1::2], pages[::2])):
        samples = as_samples(known) if with_samples else None
        inferrer = fastwrap.Inferrer(model_for("seminar", **variant), samples, mentions=True)
        for page in unknown:
            for instance in inferrer.extract(page.html(), content_type="text/plain")["seminar"]:
                found |= _placed(page, instance["_mentions"])
            wanted |= _placed(page, page.spans)
    return bag_f1(found, wanted)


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
    return Counter(
        (k, v) for instance in instances for k, own in instance.items() if k != "_score" for v in as_list(own)
    )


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
    inferrer = fastwrap.Inferrer(EXAMPLE_MODELS / "product.toml")
    item = "<li><h3>Lamp {0}</h3><p>Solid brass.</p><b class=price>${0}.00</b>"
    short, long = ("<ul>" + "".join(map(item.format, range(1, count + 1))) for count in (500, 5000))
    ratio = fastest(lambda: inferrer.extract(long)) / fastest(lambda: inferrer.extract(short))
    print(f"5,000 products: {ratio:.1f} times as long as 500")


def main():
    folders = sorted((CORPUS / "swde").iterdir())
    sites = [(fastwrap.Inferrer(model_for(folder.name.partition("-")[0])), folder / "pages") for folder in folders]
    speed(sites)
    growth(sites)
    wrappers(sites)
    knowledge(CORPUS)


if __name__ == "__main__":
    main()
