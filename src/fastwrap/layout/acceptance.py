"""Estimates the chance that a reading is right, which becomes a record's `_score`. Below one half it is refused.

Almost any document has a few lines that fit a loose model by chance. Such records are few, are laid out unevenly, and
are a small part of their pages' text, or of their figures if the model asks for figures. Records that labels point out
are in doubt if many rows or figures are left over, or if the document's own sums contradict them. A mapping and its
reading are explained in mappings.py and readings.py.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from fastwrap.base.scorer import EITHER_WAY, LARGE, MEDIUM, SMALL, Score, Scorer
from fastwrap.layout.contents import Document
from fastwrap.layout.mappings import Mapping
from fastwrap.layout.penalties import rival_numbers
from fastwrap.layout.scoring import Scored
from fastwrap.layout.several_mappings import joint_mapping

_MANY_RECORDS = 200  # more are no further evidence

# The log odds that the records which a search has found are right.
is_search_right = Scorer(
    "is_search_right",
    {
        "bias": EITHER_WAY,
        "share_of_text": 2 * MEDIUM,
        "inconsistency": -2 * LARGE,
        "uncovered": -LARGE,
        "records": SMALL,
        "has_typed_value": MEDIUM,
        "share_of_figures": MEDIUM,
        "has_rival_numbers": -MEDIUM,
    },
)


# The log odds that the records of a table or a form, which were found by labels or by sums, are right.
is_labelled_right = Scorer(
    "is_labelled_right",
    {
        "bias": 2 * MEDIUM,
        "uncovered": -LARGE,
        "inconsistency": -LARGE,
        "records": SMALL,
        "unlabelled_share": -MEDIUM,
        "sums_agree": 2 * MEDIUM,
        "sums_disagree": -LARGE,
    },
)


def labelled_odds(mapping: Mapping, unlabelled_share: float, sums_agree: bool | None) -> Score:
    """`unlabelled_share` is that of the attributes that were read. `sums_agree` is None if there is nothing to add."""
    return is_labelled_right(
        bias=1,
        uncovered=1 - mapping.coverage,
        inconsistency=1 - mapping.consistency,
        records=log(min(max(mapping.records, 1), _MANY_RECORDS) / 8),
        unlabelled_share=unlabelled_share,
        sums_agree=sums_agree is True,
        sums_disagree=sums_agree is False,
    )


def share_of_text(document: Document, found: Sequence[Scored]) -> float:
    """Return the share of the characters that are in records, on the pages that have records."""
    tables = [reading.rows(index) for _, reading, _ in found for index in range(len(reading.links))]
    spans = np.unique(np.concatenate([np.c_[table["start"], table["end"]] for table in tables]), axis=0)
    pages = np.unique(np.concatenate([table["page"] for table in tables])).tolist()
    characters = sum(len(word.text) for page in pages for word in document.pages[page].words)
    return min(1, float((spans[:, 1] - spans[:, 0]).sum()) / max(characters, 1))


def _share_of_figures(document: Document, found: Sequence[Scored]) -> float:
    """Return how many records there are for each word that starts with a digit, on the pages that have records."""
    pages = np.unique(np.concatenate([reading.rows(0)["page"] for _, reading, _ in found])).tolist()
    figures = sum(word.text[0].isdigit() for page in pages for word in document.pages[page].words)
    return min(1, sum(len(reading) for _, reading, _ in found) / max(figures, 1))


def search_odds(document: Document, found: Sequence[Scored]) -> Score:
    """Score the mappings of one kind of record. The first is the best.

    Each feature is about 0 for a doubtful document, so that a weight's prior says only how much the feature matters.
    """
    mapping, reading = joint_mapping(found), found[0].reading
    has_typed_value = any(slot.attribute.is_required and slot.attribute.type != "text" for slot in reading.slots)
    return is_search_right(
        bias=1,
        share_of_text=0 if has_typed_value else log(max(share_of_text(document, found), 0.01) / 0.25),
        inconsistency=0.8 - mapping.consistency,
        uncovered=1 - mapping.coverage,
        records=log(min(sum(scored.mapping.records for scored in found), _MANY_RECORDS) / 8),
        has_typed_value=has_typed_value,
        share_of_figures=log(_share_of_figures(document, found) / 0.3) if has_typed_value else 0,
        has_rival_numbers=rival_numbers(reading) > 0,
    )
