"""Pages that exhaust parsers. Each gives a result or a clear refusal; bench/awkward.py has them at full size."""

import pytest

import fastwrap
from testbed import fuzz_targets as targets
from testbed.awkward_pages import AWKWARD, AWKWARD_CONTENT, CONTENT, NEEDS_REPAIR, WRAPPER


@pytest.mark.parametrize("name", AWKWARD)
def test_the_scanner_and_the_repair_path_agree_or_refuse(name):
    def outcome(html):
        try:
            return WRAPPER.extract(html)
        except fastwrap.PageError as refusal:
            return str(refusal)

    html = AWKWARD[name](0.02)
    scanned, repaired = outcome(html), outcome(NEEDS_REPAIR + html)
    assert scanned == repaired or "to repair" in repaired


@pytest.mark.parametrize(
    ("name", "prefix", "message"),
    [
        ("reopened formatting", "", "more nodes than bytes"),
        ("attributes on one tag", "", "more than 1,024 attributes"),
        ("nested div", "", "deeper than 4,096"),
        ("nested template", "", "deeper than 4,096"),
        ("stray text in a table", NEEDS_REPAIR, "to repair"),
        ("paragraphs at depth", NEEDS_REPAIR, "to repair"),
        ("distinct attribute names", NEEDS_REPAIR, "to repair"),
    ],
)
def test_refusals(name, prefix, message):
    with pytest.raises(fastwrap.PageError, match=message):
        WRAPPER.extract(prefix + AWKWARD[name](1))


@pytest.mark.parametrize("name", AWKWARD_CONTENT)
def test_items_and_markdown_stay_in_proportion_to_the_page(name):
    html = AWKWARD_CONTENT[name](0.02)
    assert 0 < len(str(CONTENT.extract(html))) < 5_000_000 + 200 * len(html)


def test_recursion_as_deep_as_a_page_may_be():
    rules = "@one d\nd(S, X) <- document(_, S), subelem(S, .body.div, X).\nd(S, X) <- d(_, S), subelem(S, .div, X)."
    record, depth = fastwrap.compile(rules).extract("<div>" * 4094), 0
    while record := record["d"]:
        depth += 1
    assert depth == 4094


@pytest.mark.parametrize("name", ["scanner", "elog", "records", "links", "content", "pdf"])
def test_the_fuzzers_seeds_pass(name):
    assert [getattr(targets, name)(seed) for seed in targets.seeds(name)]
