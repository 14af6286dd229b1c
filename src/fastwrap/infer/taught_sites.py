"""A site that has samples of its own needs no guessing: they teach its wrapper."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.api import learn
from fastwrap.induction.examples import as_list
from fastwrap.induction.search import Itself
from fastwrap.infer.samples import Sample
from fastwrap.model.description import Entity, Model

_MOST_PAGES = 3
_MOST_RECORDS = 10
_UNLABELLED_PAGES = 4


class SiteSample(NamedTuple):
    page: Capture
    values: dict[str, Any]


def site_key(site: str) -> str:
    """Samples and inputs may name one folder in two ways."""
    return os.path.realpath(site) if os.path.isdir(site) else site


def _shaped(record: Mapping[str, Any], entity: Entity) -> dict[str, Any]:
    given = {str(key).lower(): as_list(value) for key, value in record.items()}
    values: dict[str, Any] = {
        attribute.name: [*map(str, own)] if attribute.is_list else str(own[0])
        for attribute in entity.attributes
        if attribute.owner == entity.name and (own := given.get(attribute.name.lower()))
    }
    return values | {
        child.name: [_shaped(each, child) for each in own[:_MOST_RECORDS]]
        for child in entity.children
        if (own := [each for each in given.get(child.name.lower(), ()) if isinstance(each, Mapping)])
    }


def site_samples_of(samples: Sequence[Sample], model: Model) -> dict[str, list[SiteSample]]:
    expectations: dict[str, list[SiteSample]] = {}
    for entity in model.roots[:1] if len(model.roots) == 1 else ():
        rows = [
            (
                site_key(sample.unit),
                sample.page,
                as_list(sample.row.get(entity.name) or sample.row.get("record") or sample.row),
            )
            for sample in samples
            if sample.page and sample.unit != sample.place
        ]
        have_lists = {site for site, _, records in rows if len(records) > 1}
        for site, page, records in rows:
            shaped = [_shaped(record, entity) for record in records[:_MOST_RECORDS] if isinstance(record, Mapping)]
            if any(shaped) and len(expectations.setdefault(site, [])) < _MOST_PAGES:
                expectations[site].append(
                    SiteSample(page, {entity.name: shaped if site in have_lists else [Itself(shaped[0])]})
                )
    return expectations


def taught_wrapper(expectations: Sequence[SiteSample], others: Sequence[Page], limits: Limits) -> Wrapper | None:
    """None unless it gives the samples' values."""
    examples = [(parsed(page, limits), values) for page, values in expectations]
    try:
        learned = learn(examples, others[:_UNLABELLED_PAGES], limits=limits)
    except FastwrapError:
        return None
    return None if len(learned.problems) > len(expectations) else learned.wrapper
