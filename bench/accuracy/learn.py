"""Learns a wrapper from the first labels of each site, and scores it on the site's other pages."""

from statistics import mean

import fastwrap
from testbed.corpus import as_example, sites_in, without_scripts
from testbed.metrics import as_list, bag_f1, field_f1, without_spaces, word_f1

SHOWN = 3  # pages of a site, or records of a page
_LEAST_TEXT_F1 = 0.8  # at which a post's text counts as right


def scores_of_details(site):
    """Yield the share of pages on which each field is right. If a page has several right values, one is enough."""
    wrapper = fastwrap.learn([(page.html(), page.fields) for page in site.pages[:SHOWN]]).wrapper
    others = [(page, wrapper.extract(page.html())) for page in site.pages[SHOWN:]]
    for name in {name: None for page in site.pages[:SHOWN] for name in page.columns()}:
        verdicts = []
        for page, record in others:
            found = {without_spaces(value) for value in as_list(record.get(name)) if value}
            wanted = set(map(without_spaces, page.fields[name]))
            verdicts.append(bool(found) == bool(wanted) and found <= wanted)
        yield mean(verdicts)


def scores_of_recipes(site, prepare=bytes):
    shown, other = site.pages
    record = fastwrap.learn([(prepare(shown.html()), as_example(shown.fields))]).wrapper.extract(prepare(other.html()))
    return [field_f1(name, record.get(name), wanted, other.html()) for name, wanted in other.fields.items()]


def scores_of_recipes_without_scripts(site):
    return scores_of_recipes(site, without_scripts)


def _learned_records(site):
    """Yield the found and the labelled records of each page, after learning from the first records of one."""
    shown = next(page for page in site.pages if len(page.records) >= SHOWN)
    examples = [{name: next(iter(values), None) for name, values in record.items()} for record in shown.records[:SHOWN]]
    wrapper = fastwrap.learn([(shown.html(), {"record": examples})]).wrapper
    for page in site.pages:
        if page is not shown:
            yield as_list(wrapper.extract(page.html()).get("record")), page.records


def scores_of_listing(site):
    """Yield the F1 of whole records."""
    names = next(page.records[0] for page in site.pages if page.records)

    def keys(records):
        return [tuple(without_spaces("".join(as_list(record.get(name)))) for name in names) for record in records]

    yield mean(bag_f1(keys(found), keys(wanted)) for found, wanted in _learned_records(site))


def _is_same_post(found, wanted):
    for name, values in wanted.items():
        text, labelled = " ".join(as_list(found.get(name))), " ".join(values)
        if name == "text" and word_f1(text, labelled) >= _LEAST_TEXT_F1:
            continue
        if without_spaces(text) != without_spaces(labelled):
            return False
    return True


def scores_of_forum(site):
    for found, wanted in _learned_records(site):
        hits = sum(any(_is_same_post(post, labelled) for post in found) for labelled in wanted)
        yield 2 * min(hits, len(found)) / (len(found) + len(wanted))


def _scores(score_site, site):
    try:
        return list(score_site(site))
    except fastwrap.FastwrapError:  # no wrapper was learned
        return [0.0]


def figures(corpus, is_tuning):
    for label, collection, score_site in (
        ("swde", "swde", scores_of_details),
        ("listings", "listings", scores_of_listing),
        ("recipes", "recipes", scores_of_recipes),
        ("recipes without scripts", "recipes", scores_of_recipes_without_scripts),
        ("forums", "forums", scores_of_forum),
    ):
        sites = [site for site in sites_in(corpus, collection) if site.is_for_tuning == is_tuning]
        yield label, mean(score for site in sites for score in _scores(score_site, site))
