"""Holds a site's old and new pages, and compares what a wrapper gives on the two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from fastwrap.analysis.structure import template_texts
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.elog.shape import PatternKey
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.wanted_values import typed_value
from fastwrap.repairing.candidates import Candidates
from fastwrap.repairing.field_profiles import FieldProfile, placed
from fastwrap.repairing.outputs import Written, output_of
from fastwrap.repairing.page_views import FieldValues, PageView

_MOST_PROFILED, _MOST_STUDIED = 5, 3  # pages
_MOST_COMPARED_RECORDS = 8
_MOST_REGEX_MATCHES = 2000
# A field has emptied if it is filled this much less often than before, and in so many places that it is no chance.
_EMPTIED_SHARE, _LEAST_EMPTIED = 0.6, 3


class WrapperField(NamedTuple):
    key: PatternKey
    name: str  # with the names of the records around it, as in `post.user`
    is_many: bool  # a page may have several values


class SitePages:
    """In its methods, `wrapper` is the wrapper as far as it has been repaired."""

    def __init__(self, original: Wrapper, old: Sequence[SamplePage], new: Sequence[SamplePage]):
        self.original, self.old, self.new = original, old, new
        self.views = {sample: PageView(sample) for sample in (*old, *new)}
        self.template = template_texts([sample.leaf_keys for sample in new])
        self._old_records = [original.extract(sample.page) for sample in old]
        self._output = cache(output_of)
        self._candidates = cache(Candidates)

    @property
    def has_old_values(self) -> bool:
        outputs = (self._output(self.original, sample) for sample in self.old)
        return any(written.values for output in outputs for of_pattern in output.values() for written in of_pattern)

    def keeps_old_records(self, wrapper: Wrapper) -> bool:
        pairs = zip(self.old, self._old_records, strict=True)
        return all(wrapper.extract(sample.page) == record for sample, record in pairs)

    def written(self, wrapper: Wrapper, key: PatternKey, samples: Sequence[SamplePage]) -> list[Written]:
        """Return an entry for each parent instance that the key has on these pages."""
        return [written for sample in samples for written in self._output(wrapper, sample).get(key.pattern, ())]

    def values(self, wrapper: Wrapper, key: PatternKey, sample: SamplePage) -> FieldValues | None:
        matches = [match for written in self.written(wrapper, key, [sample]) for match in written.values]
        return placed(self.views[sample], matches) if matches else None

    def first_new_text(self, wrapper: Wrapper, key: PatternKey) -> str:
        return next((values.texts[0] for sample in self.new if (values := self.values(wrapper, key, sample))), "")

    def profile(self, field: WrapperField) -> FieldProfile | None:
        old_values = filter(None, (self.values(self.original, field.key, sample) for sample in self.old))
        pages = list(islice(old_values, _MOST_PROFILED))
        return FieldProfile(field.key.name, pages, is_many=field.is_many) if pages else None

    def has_emptied(self, wrapper: Wrapper, key: PatternKey) -> bool:
        """Return whether the field is empty on the new pages more often than chance explains."""
        were_filled = [bool(written.values) for written in self.written(self.original, key, self.old)]
        are_filled = [bool(written.values) for written in self.written(wrapper, key, self.new)]
        if not are_filled:
            return True
        expected = len(are_filled) * sum(were_filled) / max(len(were_filled), 1)
        is_no_chance = all(were_filled) or expected - sum(are_filled) >= _LEAST_EMPTIED
        return sum(are_filled) < _EMPTIED_SHARE * expected and is_no_chance

    def _places(self, wrapper: Wrapper, key: PatternKey, sample: SamplePage) -> list[object]:
        nodes = [written.values[0].first for written in self.written(wrapper, key, [sample]) if written.values]
        view = self.views[sample]
        return [(sample.path_of(node), view.placement(node).name_stems) for node in nodes[:_MOST_COMPARED_RECORDS]]

    def stands_as_before(self, wrapper: Wrapper, key: PatternKey, samples: Sequence[SamplePage]) -> bool:
        """Return whether each page's first value has the same tags and classes around it as some old value."""
        old_places = {place for sample in self.old for place in self._places(self.original, key, sample)}
        return all(old_places.issuperset(self._places(wrapper, key, sample)[:1]) for sample in samples)

    def pages_to_study(self, wrapper: Wrapper, key: PatternKey) -> list[SamplePage]:
        """Return a few new pages. If the field has emptied, prefer those that lack it: a site may change in parts."""
        with_parents = [sample for sample in self.new if self.written(wrapper, key, [sample])]
        has_emptied = self.has_emptied(wrapper, key)
        with_parents.sort(key=lambda sample: bool(self.values(wrapper, key, sample)) == has_emptied)
        return with_parents[:_MOST_STUDIED]

    def _found_by_old_regexes(self, field: WrapperField, sample: SamplePage) -> Iterator[FieldValues]:
        """Yield what the field's own regexes find anywhere on a page. For a list, group that by signature."""
        extractions = (rule.extraction for rule in self.original.compiled.patterns.rules[field.key.pattern])
        regexes = [Proposal((Stage(extraction),)) for extraction in extractions if isinstance(extraction, elog.SubText)]
        for [matches] in Evaluator([sample]).try_all(regexes) if regexes else ():
            groups: dict[object, list[Match]] = defaultdict(list)
            for match in matches[:_MOST_REGEX_MATCHES]:
                if match.text.strip():
                    leaf = sample.leaf_at(match.start or 0)
                    groups[sample.signatures[leaf] if field.is_many else match].append(match._replace(first=leaf))
            for group in groups.values():
                yield FieldValues(self.views[sample], group)

    def candidates(self, field: WrapperField, sample: SamplePage) -> list[FieldValues]:
        """Return what could be the field's values on a new page. If the field has a type, they must be of that type."""
        candidates = self._candidates(self.views[sample]).values(is_many=field.is_many)
        candidates = [*candidates, *self._found_by_old_regexes(field, sample)]
        if not (value_type := self.original.compiled.program.types().get(field.key.pattern)):
            return candidates
        if value_type.kind == "url":  # any text would pass for a relative URL
            candidates = [values for values in candidates if values.matches[0].start is None]
        return [values for values in candidates if typed_value(sample, value_type, values.matches[0]) is not None]
