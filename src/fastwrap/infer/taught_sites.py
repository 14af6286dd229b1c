"""Learns the wrapper of a site that has samples of its own from those samples, in place of `infer`'s guesses.

A sample (samples.py) is a page with its known values. Here it is reshaped into an example as `learn` takes it.
"""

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

_MOST_PAGES = 3  # examples for one site
_MOST_RECORDS = 10  # of an entity, on one page or in one parent
_UNLABELLED_PAGES = 4


class SiteSample(NamedTuple):
    page: Capture
    values: dict[str, Any]  # as `learn` takes them


def site_key(site: str) -> str:
    """Return a host as it is, and a folder's real path, since samples and inputs may name one folder in two ways."""
    return os.path.realpath(site) if os.path.isdir(site) else site


def _example_of(record: Mapping[str, Any], entity: Entity) -> dict[str, Any]:
    """Return a sample's record with the model's names as keys, and a text or a list of texts for each attribute."""
    given = {str(key).lower(): as_list(value) for key, value in record.items()}
    example: dict[str, Any] = {}
    for attribute in entity.attributes:
        if attribute.owner == entity.name and (values := given.get(attribute.name.lower())):
            example[attribute.name] = [*map(str, values)] if attribute.is_list else str(values[0])
    for child in entity.children:
        if records := [value for value in given.get(child.name.lower(), ()) if isinstance(value, Mapping)]:
            example[child.name] = [_example_of(child_record, child) for child_record in records[:_MOST_RECORDS]]
    return example


def site_samples_of(samples: Sequence[Sample], model: Model) -> dict[str, list[SiteSample]]:
    """Return the first few samples of each site by its `site_key`, or none if the model has several root entities."""
    if len(model.roots) != 1:
        return {}
    [entity] = model.roots
    rows = []
    for sample in samples:
        if sample.page and sample.unit != sample.place:  # a sample with no site is a unit of its own
            records = as_list(sample.row.get(entity.name) or sample.row.get("record") or sample.row)
            rows.append((site_key(sample.unit), sample.page, records))
    sites_with_lists = {site for site, _, records in rows if len(records) > 1}
    by_site: dict[str, list[SiteSample]] = {}
    for site, page, records in rows:
        examples = [_example_of(record, entity) for record in records[:_MOST_RECORDS] if isinstance(record, Mapping)]
        if any(examples) and len(by_site.setdefault(site, [])) < _MOST_PAGES:
            if site not in sites_with_lists:
                examples = [Itself(examples[0])]  # its values may be anywhere on the page
            by_site[site].append(SiteSample(page, {entity.name: examples}))
    return by_site


def taught_wrapper(samples: Sequence[SiteSample], others: Sequence[Page], limits: Limits) -> Wrapper | None:
    """Return the wrapper that the samples teach, or None if `learn` fails or reports more problems than samples."""
    examples = [(parsed(page, limits), values) for page, values in samples]
    try:
        learned = learn(examples, others[:_UNLABELLED_PAGES], limits=limits)
    except FastwrapError:
        return None
    return None if len(learned.problems) > len(samples) else learned.wrapper
