"""Goes through a wrapper's fields from the top, and finds again those that the new pages have broken."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple

from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.elog.shape import PatternKey
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.evaluator import Evaluator, ParentInstance, Proposal
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import FieldLearner
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.search import fit_records
from fastwrap.induction.wanted_values import plainly, typed_value
from fastwrap.repairing.field_profiles import FieldProfile, placed
from fastwrap.repairing.grafting import grafted, marker_of
from fastwrap.repairing.groups import Groups
from fastwrap.repairing.likeness import Comparison, Verdict, confidence_in, verdicts
from fastwrap.repairing.outputs import Output, by_site, output_of, without_heading, zipped
from fastwrap.repairing.views import PageView, Values

LEAST_CONFIDENCE = 0.4

_MOST_PORTRAYED, _MOST_STUDIED = 5, 3  # pages
_MOST_TAUGHT = 8  # records of a page
_MOST_TRIES = 3
_CLEARLY_BETTER = 0.25  # than what the wrapper gives now
_SURELY_WRONG = 0.03

Chances = list[tuple[Values, float]]


class FieldRepair(NamedTuple):
    name: str
    state: Literal["works", "repaired", "broken"]
    confidence: float | None  # the share of its values on the new pages that is expected to be right
    remark: str  # a value from a new page, or why it is broken


class _Field(NamedTuple):
    key: PatternKey
    name: str  # with those of the records around it
    is_many: bool  # on a page


class Repairer:
    def __init__(self, wrapper: Wrapper, old: Sequence[SamplePage], new: Sequence[SamplePage]):
        self.wrapper, self._old, self._new = wrapper, old, new
        self._views = {sample: PageView(sample) for sample in (*old, *new)}
        self._groups: dict[SamplePage, Groups] = {}
        self._old_records = [wrapper.extract(sample.page) for sample in old]
        self._before = {sample: output_of(wrapper, sample) for sample in old}
        self._outputs: dict[tuple[Wrapper, SamplePage], Output] = {}
        self._taken: dict[SamplePage, list[tuple[FieldProfile, Values]]] = defaultdict(list)

    @property
    def has_old_values(self) -> bool:
        return any(own for output in self._before.values() for parents in output.values() for _, own in parents)

    def _output(self, sample: SamplePage, wrapper: Wrapper | None = None) -> Output:
        key = wrapper or self.wrapper, sample
        if key not in self._outputs:
            self._outputs[key] = output_of(*key)
        return self._outputs[key]

    def _values(self, key: PatternKey, sample: SamplePage, output: Output) -> Values | None:
        found = [match for _, own in output.get(key.pattern, ()) for match in own]
        return placed(self._views[sample], found) if found else None

    @cached_property
    def _template(self) -> set[str]:
        counts = Counter(key for sample in self._new for key in sample.leaf_keys)
        return {key for key, count in counts.items() if count > max(1, 0.7 * len(self._new))}

    def _profile(self, field: _Field) -> FieldProfile | None:
        values = filter(
            None, (self._values(field.key, sample_page, self._before[sample_page]) for sample_page in self._old)
        )
        sample = [*islice(values, _MOST_PORTRAYED)]
        return FieldProfile(field.key.name, sample, is_many=field.is_many) if sample else None

    def _cut_as_before(self, field: _Field, sample: SamplePage) -> Iterator[Values]:
        """What the field's own regexes find anywhere, by the kind of element."""
        rules = [rule for rule in self.wrapper.compiled.program.rules if rule.pattern == field.key.pattern]
        cuts = [Proposal((Stage(rule.extraction),), 0) for rule in rules if isinstance(rule.extraction, elog.SubText)]
        for [found] in Evaluator([sample]).try_all(cuts) if cuts else ():
            alike: dict[object, list[Match]] = defaultdict(list)
            for match in (
                match._replace(first=sample.leaf_at(match.start or 0)) for match in found[:2000] if match.text.strip()
            ):
                placement = self._views[sample].placement(match.first)
                alike[(sample.path_of(match.first), placement.names) if field.is_many else match].append(match)
            yield from (Values(self._views[sample], own) for own in alike.values())

    def _candidates(self, field: _Field, profile: FieldProfile, sample: SamplePage) -> list[Values]:
        if sample not in self._groups:
            self._groups[sample] = Groups(self._views[sample])
        candidates = [*self._groups[sample].values(is_many=field.is_many), *self._cut_as_before(field, sample)]
        # Two fields have the same values only if they had.
        taken = {values.keys for other, values in self._taken[sample] if other.values[0].keys != profile.values[0].keys}
        candidates = [candidate for candidate in candidates if candidate.keys not in taken]
        if kind := self.wrapper.compiled.program.types().get(field.key.pattern):
            is_link = kind.kind == "url"
            usable = (candidate for candidate in candidates if candidate.found[0].start is None or not is_link)
            candidates = [values for values in usable if typed_value(sample, kind, values.found[0]) is not None]
        return candidates

    def _chances(self, field: _Field, profile: FieldProfile, sample: SamplePage, *, in_records: bool) -> Chances:
        candidates, output = self._candidates(field, profile, sample), self._output(sample)
        if in_records:
            scopes = [scope for scope, _ in output.get(field.key.pattern, ())]
            inside = (
                [match for own in by_site(candidate.found, scopes) for match in own[: 1 if field.key.one else None]]
                for candidate in candidates
            )
            candidates = [Values(self._views[sample], found) for found in inside if found]
        present = self._values(field.key, sample, output)
        return Comparison(profile, self._views[sample], present, self._template).chances(candidates)

    def _keeps_the_old(self, wrapper: Wrapper) -> bool:
        return all(
            wrapper.extract(sample.page) == record for sample, record in zip(self._old, self._old_records, strict=True)
        )

    def _graft(
        self, key: PatternKey, evaluator: Evaluator, rules: Sequence[Proposal], samples: Sequence[SamplePage]
    ) -> Wrapper | None:
        """It must give on those pages what the rules give by themselves."""
        wanted: Counter[str] = Counter()
        for parent, *found in zip(evaluator.parents, *evaluator.try_all(rules), strict=True):
            texts = [without_spaces(each.text) for own in found for each in own if each.text.strip()]
            wanted.update(texts[: 1 if key.one else None] if parent.sample in samples else ())

        def is_right(wrapper: Wrapper) -> bool:
            outputs = (self._output(sample, wrapper).get(key.pattern, ()) for sample in samples)
            found = Counter(without_spaces(match.text) for output in outputs for _, own in output for match in own)
            return found == wanted and self._keeps_the_old(wrapper)

        old = [
            ParentInstance(sample, scope)
            for sample in self._old
            for scope, _ in self._before[sample].get(key.pattern, ())
        ]
        marker = marker_of([parent for parent in evaluator.parents if parent.sample in samples][:20], old[:50])
        return grafted(self.wrapper, key.pattern, key.owner, rules, marker, is_right)

    def _evaluator(self, key: PatternKey) -> Evaluator:
        return Evaluator(self._new, base=self.wrapper.compiled, parent=key.owner)

    def _taught(self, field: _Field, chosen: dict[SamplePage, Verdict]) -> Wrapper | None:
        key, evaluator, shown = field.key, self._evaluator(field.key), dict[int, list[Match]]()
        for sample, verdict in chosen.items():
            parents = [index for index, parent in enumerate(evaluator.parents) if parent.sample is sample]
            found = verdict.values.found
            parts = (
                [found]
                if key.owner == elog.DOCUMENT
                else by_site(found, [evaluator.parents[at].scope for at in parents])
            )
            shown |= {
                at: [*own] for at, own in [pair for pair in zip(parents, parts, strict=True) if pair[1]][:_MOST_TAUGHT]
            }
        evaluator = evaluator.around(shown)
        expectations = [
            Expectation(
                index,
                tuple(plainly(evaluator.parents[index].sample, match.text) for match in own[: 1 if key.one else None]),
            )
            for index, own in enumerate(shown.values())
        ]
        rules = [fit.candidate for fit in FieldLearner(evaluator, key.name, expectations, is_one=key.one).learn()[0]]
        links = (
            part
            for rule in self.wrapper.compiled.patterns.rules[key.pattern]
            for part in elog.parts_of(rule.extraction)
        )
        if link := next((link for link in links if isinstance(link, elog.Typed) and link.type.kind == "url"), None):
            rules = [rule.then(elog.SubValue(link._replace(subject=elog.Source())), 0) for rule in rules]
        return self._graft(key, self._evaluator(key), rules, [*chosen]) if rules else None

    def _confidence(self, field: _Field, wrapper: Wrapper, chances: dict[SamplePage, Chances]) -> float:
        given = (
            (self._values(field.key, sample, self._output(sample, wrapper)), own) for sample, own in chances.items()
        )
        each = [confidence_in(values, own) if values else 0 for values, own in given]
        return (fmean(each) + max(each)) / 2  # a rule is for one place, which a clear page vouches for on the others

    def _filled(self, key: PatternKey, outputs: Sequence[Output]) -> tuple[int, int]:
        """Of how many of its parents, and in how many."""
        parents = [bool(own) for output in outputs for _, own in output.get(key.pattern, ())]
        return len(parents), sum(parents)

    def _has_emptied(self, key: PatternKey) -> bool:
        """More than chance explains."""
        (old_count, old_filled), (count, filled) = (
            self._filled(key, outputs) for outputs in ([*self._before.values()], [*map(self._output, self._new)])
        )
        expected = count * old_filled / max(old_count, 1)
        return not count or (filled < 0.6 * expected and (old_filled == old_count or expected - filled >= 3))

    def _stands_as_before(self, key: PatternKey, samples: Sequence[SamplePage]) -> bool:
        """Whether its first value on each of those pages is in an element that is built like an old one's."""

        def builds(sample: SamplePage, output: Output) -> list[object]:
            firsts = (own[0].first for _, own in output.get(key.pattern, ()) if own)
            return [
                (sample.path_of(first), self._views[sample].placement(first).names)
                for first in islice(firsts, _MOST_TAUGHT)
            ]

        old = {build for sample, output in self._before.items() for build in builds(sample, output)}
        return all(old.issuperset(builds(sample, self._output(sample))[:1]) for sample in samples)

    def _sample(self, key: PatternKey) -> str:
        values = (self._values(key, sample, self._output(sample)) for sample in self._new)
        return next((each.texts[0] for each in values if each), "")

    def _studied(self, key: PatternKey) -> list[SamplePage]:
        """Those that lack it first: a site may be redesigned bit by bit."""
        has_parents = [sample for sample in self._new if self._output(sample).get(key.pattern)]
        is_broken = self._has_emptied(key)
        return sorted(
            has_parents, key=lambda sample: bool(self._values(key, sample, self._output(sample))) == is_broken
        )[:_MOST_STUDIED]

    def _repair(self, field: _Field) -> FieldRepair:
        key = field.key
        if not (profile := self._profile(field)):
            return FieldRepair(
                field.name,
                "works" if self._sample(key) else "broken",
                None,
                self._sample(key) or "it is empty on the old pages too",
            )
        if not (samples := self._studied(key)):
            return FieldRepair(field.name, "broken", None, "its records are not found")
        if not self._has_emptied(key) and self._stands_as_before(key, samples):
            self._take(field, profile, samples)
            return FieldRepair(field.name, "works", None, self._sample(key))
        chances = {
            sample: self._chances(field, profile, sample, in_records=key.owner != elog.DOCUMENT) for sample in samples
        }
        now, has_emptied = self._confidence(field, self.wrapper, chances), self._has_emptied(key)
        needed = max(LEAST_CONFIDENCE, now + (0.05 if has_emptied else _CLEARLY_BETTER))
        ranked = {
            sample: [verdict for verdict in verdicts(own) if verdict.confidence >= needed]
            for sample, own in chances.items()
        }
        for attempt in range(_MOST_TRIES):
            chosen = {sample: own[attempt] for sample, own in ranked.items() if attempt < len(own)}
            changed = self._taught(field, chosen) if chosen else None
            if changed and (confidence := self._confidence(field, changed, chances)) >= needed:
                self.wrapper = changed
                self._take(field, profile, samples)
                return FieldRepair(field.name, "repaired", confidence, self._sample(key))
        if not has_emptied and (now > _SURELY_WRONG or not self._sample(key)):
            self._take(field, profile, samples)
            return FieldRepair(field.name, "works", now if self._sample(key) else None, self._sample(key))
        why = "no rule gives the likely values" if any(ranked.values()) else "nothing is enough like its old values"
        return FieldRepair(
            field.name, "broken", None, why if has_emptied else f"its values are unlike the old ones, and {why}"
        )

    def _take(self, field: _Field, profile: FieldProfile, samples: Sequence[SamplePage]) -> None:
        for sample in samples:
            if values := self._values(field.key, sample, self._output(sample)):
                self._taken[sample].append((profile, values))

    def _fields_of(self, owner: str, path: str, *, is_many: bool) -> list[_Field]:
        keys = (key for key in self.wrapper.compiled.shape.keys[owner] if key.holds == "instances")
        return [_Field(key, path + key.name, is_many or not key.one) for key in keys if key.pattern != owner]

    def _is_record(self, key: PatternKey) -> bool:
        return any(pattern_key.holds == "instances" for pattern_key in self.wrapper.compiled.shape.keys[key.pattern])

    def _columns(self, portraits: dict[_Field, FieldProfile], sample: SamplePage) -> dict[str, Verdict]:
        """The likeliest values of each field. Nothing, unless two fields vouch for the records."""
        best = {}
        for field, profile in portraits.items():
            ranked = verdicts(self._chances(field, profile, sample, in_records=False))
            top = next((verdict for verdict in ranked if verdict.values.found[0].first), None)
            if top and top.confidence >= LEAST_CONFIDENCE / 2:
                best[field.key.name] = top
        is_sure = any(verdict.confidence >= LEAST_CONFIDENCE for verdict in best.values())
        return best if is_sure and len(best) >= min(2, len(portraits)) else {}

    def _find_records(self, record: _Field, fields: Sequence[_Field]) -> float | None:
        """By its fields' values, wherever on the page they are. Returns the confidence if it has a rule now."""
        evaluator, given, confidences = self._evaluator(record.key), dict[int, dict[str, object]](), []
        plain = (field for field in fields if not self._is_record(field.key))
        portraits = {field: own for field in plain if (own := self._profile(field))}
        figures = [field.key.name for field, profile in portraits.items() if profile.has_figures]
        for sample in self._studied(record.key):
            if not (columns := self._columns(portraits, sample)):
                continue
            confidences.append(max(column.confidence for column in columns.values()))
            parents = [index for index, parent in enumerate(evaluator.parents) if parent.sample is sample]
            for at, records in zip(
                parents, zipped(sample, columns, [evaluator.parents[at].scope for at in parents]), strict=True
            ):
                if records and len(given) < _MOST_TAUGHT:
                    given[at] = {record.key.name: without_heading(records, figures)[:4]}
        found = fit_records(evaluator, record.key.name, given) if given else None
        samples = [*dict.fromkeys(evaluator.parents[at].sample for at in given)]
        if not found or not (changed := self._graft(record.key, evaluator, [found[0].candidate], samples)):
            return None
        self.wrapper = changed
        return fmean(confidences)

    def _repair_record(self, record: _Field) -> Iterator[FieldRepair]:
        key, before = record.key, self.wrapper
        fields = self._fields_of(key.pattern, f"{record.name}.", is_many=record.is_many)
        is_lost = self._has_emptied(key) or all(self._has_emptied(field.key) for field in fields)
        can_point = not any(before.compiled.program.each("drop"))
        confidence = self._find_records(record, fields) if is_lost and can_point else None
        inner = [*self.repair(fields)]
        if confidence is not None and all(field_repair.state == "broken" for field_repair in inner):
            self.wrapper, confidence = before, None
        if confidence is None and self._has_emptied(key):
            yield FieldRepair(record.name, "broken", None, "nothing is enough like its old records")
        else:
            count = sum(len(own) for sample in self._new for _, own in self._output(sample).get(key.pattern, ()))
            yield FieldRepair(
                record.name, "works" if confidence is None else "repaired", confidence, f"{count:,} records"
            )
        yield from inner

    def repair(self, fields: Sequence[_Field] | None = None) -> Iterator[FieldRepair]:
        """Those that still give values come first, so that no other field takes theirs."""
        fields = self._fields_of(elog.DOCUMENT, "", is_many=False) if fields is None else fields
        done = {}
        for field in sorted(fields, key=lambda field: self._has_emptied(field.key)):
            is_nested = field.name.count(".") < 8 and self._is_record(field.key)
            done[field] = [*self._repair_record(field)] if is_nested else [self._repair(field)]
        yield from (field_repair for field in fields for field_repair in done[field])
