"""Random clicks on real pages. Each makes its value the output, or is refused with a reason and changes nothing."""

import os
import random

import pytest

import fastwrap
from fastwrap.bulk.api import select
from fastwrap.studio.actions import perform
from fastwrap.studio.drafts import History
from fastwrap.studio.files import Recovery
from fastwrap.studio.results import Results
from fastwrap.studio.samples import Samples
from fastwrap.studio.views import view
from testbed.corpus import sites_in

ROUNDS = int(os.environ.get("FASTWRAP_CLICK_ROUNDS", 6))


def random_place(chance, sample, *, is_drag):
    """Return what the browser sends for a click on a text or a drag over one of its words, and that text."""
    leaf = chance.choice(
        [leaf for leaf in sample.leaves if "head" not in sample.path_of(leaf) and sample.text_of(leaf).strip()]
    )
    text, element = sample.text_of(leaf), sample.parent[leaf]
    if is_drag:
        word = chance.choice(text.split())
        start = sample.start[leaf] + text.index(word)
        return {"start": start, "end": start + len(word)}, word
    return {"node": element if sample.last[element] == element + 1 else leaf}, text


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_click_makes_its_value_the_output_or_explains_why_not(corpus, tmp_path, monkeypatch, seed):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    chance, limits = random.Random(seed), fastwrap.Limits()
    site = chance.choice(sites_in(corpus, ("swde", "forums", "recipes")[seed % 3]))
    samples = Samples([str(page.path) for page in site.pages[:3]], select(limits), limits, print)
    history, taken = History(None, Recovery(["clicks"]), limits), 0

    def output(page, name):
        return history.current.wrapper.extract(samples.captures[page].body)[name]

    for name in ("first", "second", "third"):
        examples, is_drag = {}, name == "third"
        for _ in range(3):
            page, before = chance.randrange(len(samples.captures)), history.current
            pointed, text = random_place(chance, samples.sample(page), is_drag=is_drag)
            request = {"do": "teach", "page": page, "pointed": pointed, "version": history.version, "exact": True}
            if not examples:
                request |= {"pattern": "document", "new": {"name": name, "one": True, "kind": "text"}}
            try:
                perform(history, samples, {"pattern": name} | request)
            except fastwrap.FastwrapError as refusal:
                reason = str(refusal)
            else:
                reason = ""
            if reason:
                assert (history.current, reason.startswith(("No rule", "Nothing was changed"))) == (before, True), (
                    reason
                )
                continue
            examples[page], taken = text, taken + 1
            assert {page: output(page, name) for page in examples} == examples
            assert view(history, samples, Results(history.current, samples), page, name)["pattern"] == name
    assert taken >= 4
