"""Goes through a wrapper's fields from the top, and finds again those that the new pages have broken."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.shape import PatternKey
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import learn_field
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.record_search import learn_records
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage
from fastwrap.induction.wanted_values import wanted_as
from fastwrap.repairing.example_records import records_by_scope, without_heading
from fastwrap.repairing.field_profiles import FieldProfile
from fastwrap.repairing.grafting import grafted, marker_of
from fastwrap.repairing.likeness import Comparison, Ranked, Verdict, confidence_in, verdicts
from fastwrap.repairing.outputs import Scopes
from fastwrap.repairing.page_views import FieldValues
from fastwrap.repairing.site_pages import SitePages, WrapperField

LEAST_CONFIDENCE = 0.4

_MOST_TRIES = 3  # candidates for one field
_MOST_EXAMPLE_PARENTS, _MOST_EXAMPLE_RECORDS = 8, 4
_DEEPEST = 8  # records in records
# By how much new values must beat what the wrapper gives now, in confidence: if the field has emptied, and otherwise.
_BETTER, _CLEARLY_BETTER = 0.05, 0.25
_SURELY_WRONG = 0.03

RankedByPage = Mapping[SamplePage, Sequence[Ranked]]


class FieldRepair(NamedTuple):
    name: str
    state: Literal["works", "repaired", "broken"]
    confidence: float | None  # the share of its values on the new pages that is expected to be right
    remark: str  # a value from a new page, or why it is broken


def _as_written(key: PatternKey, matches: Sequence[Match]) -> Sequence[Match]:
    return matches[:1] if key.one else matches


def _parents_on(evaluator: Evaluator, sample: SamplePage) -> dict[int, Match]:
    """Return the scope of each parent instance on a page, by its number."""
    return {number: parent.scope for number, parent in enumerate(evaluator.parents) if parent.sample is sample}


class Repairer:
    """`wrapper` changes as one field after another is repaired."""

    def __init__(self, pages: SitePages):
        self.wrapper, self._pages = pages.original, pages
        # For each new page, the values that the fields so far have taken, with their profiles.
        self._taken: dict[SamplePage, list[tuple[FieldProfile, FieldValues]]] = defaultdict(list)

    def _has_emptied(self, key: PatternKey) -> bool:
        return self._pages.has_emptied(self.wrapper, key)

    def _evaluator(self, key: PatternKey) -> Evaluator:
        return Evaluator(self._pages.new, base=self.wrapper.compiled, parent=key.owner)

    def _rank(
        self, field: WrapperField, profile: FieldProfile, sample: SamplePage, *, in_records: bool
    ) -> list[Ranked]:
        """Rank the candidates on a page. With `in_records`, only their values inside the field's records count."""
        pages, view = self._pages, self._pages.views[sample]
        # Two fields may have the same values only if they had on the old pages.
        taken = {values.keys for other, values in self._taken[sample] if other.pages[0].keys != profile.pages[0].keys}
        candidates = [values for values in pages.candidates(field, sample) if values.keys not in taken]
        if in_records:
            scopes = Scopes(written.scope for written in pages.written(self.wrapper, field.key, [sample]))
            inside = (
                [
                    match
                    for matches in scopes.group(values.matches).values()
                    for match in _as_written(field.key, matches)
                ]
                for values in candidates
            )
            candidates = [FieldValues(view, matches) for matches in inside if matches]
        present = pages.values(self.wrapper, field.key, sample)
        return Comparison(profile, view, present, pages.template).ranked(candidates)

    def _graft(self, key: PatternKey, rules: Sequence[Proposal], samples: Sequence[SamplePage]) -> Wrapper | None:
        """Add rules to the wrapper, so that it gives on these new pages what the rules give by themselves."""
        pages, evaluator, wanted = self._pages, self._evaluator(key), Counter[str]()
        for parent, *results in zip(evaluator.parents, *evaluator.try_all(rules), strict=True):
            if parent.sample in samples:
                matches = [match for of_rule in results for match in of_rule if match.text.strip()]
                wanted.update(without_spaces(match.text) for match in _as_written(key, matches))

        def is_right(wrapper: Wrapper) -> bool:
            matches = (match for written in pages.written(wrapper, key, samples) for match in written.values)
            return Counter(without_spaces(match.text) for match in matches) == wanted and pages.keeps_old_records(
                wrapper
            )

        new_parents = [parent for parent in evaluator.parents if parent.sample in samples]
        old_parents = [
            ParentInstance(sample, written.scope)
            for sample in pages.old
            for written in pages.written(pages.original, key, [sample])
        ]
        return grafted(self.wrapper, key.pattern, key.owner, rules, marker_of(new_parents, old_parents), is_right)

    def _with_rules_for(self, key: PatternKey, chosen: Mapping[SamplePage, FieldValues]) -> Wrapper | None:
        """Learn rules that give the chosen values, and return the wrapper with those rules."""
        evaluator, examples = self._evaluator(key), dict[int, Sequence[Match]]()
        for sample, values in chosen.items():
            scopes = _parents_on(evaluator, sample)
            inside = (
                {0: values.matches} if key.owner == elog.DOCUMENT else Scopes(scopes.values()).group(values.matches)
            )
            numbers = list(scopes)
            filled = [(numbers[index], matches) for index, matches in inside.items()]
            examples.update(filled[:_MOST_EXAMPLE_PARENTS])
        evaluator, expectations = evaluator.only(evaluator.labelled_first(examples)), []
        for number, matches in enumerate(examples.values()):
            sample = evaluator.parents[number].sample
            wanted = tuple(wanted_as(sample, match.text) for match in _as_written(key, matches))
            expectations.append(Expectation(number, wanted))
        learned = learn_field(FieldExamples(evaluator, key.name, expectations, is_one=key.one))
        rules = [fit.proposal for fit in learned.chosen]

        # If the old rules made their links absolute, the new ones do too.
        parts = (
            part
            for rule in self.wrapper.compiled.patterns.rules[key.pattern]
            for part in elog.parts_of(rule.extraction)
        )
        if as_url := next((part for part in parts if isinstance(part, elog.Typed) and part.type.kind == "url"), None):
            rules = [rule.then(elog.SubValue(as_url._replace(subject=elog.Source()))) for rule in rules]
        return self._graft(key, rules, list(chosen)) if rules else None

    def _confidence(self, key: PatternKey, wrapper: Wrapper, ranked: RankedByPage) -> float:
        """One rule serves all pages, so a page on which it is clearly right also vouches for it on the others."""
        by_page = []
        for sample, candidates in ranked.items():
            values = self._pages.values(wrapper, key, sample)
            by_page.append(confidence_in(values, candidates) if values else 0)
        return (fmean(by_page) + max(by_page)) / 2

    def _settle(
        self, field: WrapperField, profile: FieldProfile, samples: Sequence[SamplePage], confidence: float | None
    ) -> FieldRepair:
        """Keep the field's present values from the later fields, and report that it works."""
        for sample in samples:
            if values := self._pages.values(self.wrapper, field.key, sample):
                self._taken[sample].append((profile, values))
        text = self._pages.first_new_text(self.wrapper, field.key)
        return FieldRepair(field.name, "works", confidence if text else None, text)

    def _repair_field(self, field: WrapperField) -> FieldRepair:
        pages, key = self._pages, field.key
        present_text, has_emptied = pages.first_new_text(self.wrapper, key), self._has_emptied(key)
        if not (profile := pages.profile(field)):
            if present_text:
                return FieldRepair(field.name, "works", None, present_text)
            return FieldRepair(field.name, "broken", None, "it is empty on the old pages too")
        if not (samples := pages.pages_to_study(self.wrapper, key)):
            return FieldRepair(field.name, "broken", None, "its records are not found")
        if not has_emptied and pages.stands_as_before(self.wrapper, key, samples):
            return self._settle(field, profile, samples, None)

        ranked = {
            sample: self._rank(field, profile, sample, in_records=key.owner != elog.DOCUMENT) for sample in samples
        }
        present_confidence = self._confidence(key, self.wrapper, ranked)
        needed = max(LEAST_CONFIDENCE, present_confidence + (_BETTER if has_emptied else _CLEARLY_BETTER))
        likely = {
            sample: [verdict.values for verdict in verdicts(candidates) if verdict.confidence >= needed]
            for sample, candidates in ranked.items()
        }
        for attempt in range(_MOST_TRIES):
            chosen = {sample: candidates[attempt] for sample, candidates in likely.items() if attempt < len(candidates)}
            changed = self._with_rules_for(key, chosen) if chosen else None
            if changed and (confidence := self._confidence(key, changed, ranked)) >= needed:
                self.wrapper = changed
                return self._settle(field, profile, samples, confidence)._replace(state="repaired")
        if not has_emptied and (present_confidence > _SURELY_WRONG or not present_text):
            return self._settle(field, profile, samples, present_confidence)
        why = "no rule gives the likely values" if any(likely.values()) else "nothing is enough like its old values"
        return FieldRepair(
            field.name, "broken", None, why if has_emptied else f"its values are unlike the old ones, and {why}"
        )

    def _fields_of(self, pattern: str, path: str, *, is_many: bool) -> list[WrapperField]:
        keys = (key for key in self.wrapper.compiled.shape.keys[pattern] if key.holds == "instances")
        return [WrapperField(key, path + key.name, is_many or not key.one) for key in keys if key.pattern != pattern]

    def _is_record(self, key: PatternKey) -> bool:
        return any(inner.holds == "instances" for inner in self.wrapper.compiled.shape.keys[key.pattern])

    def _likeliest_values(
        self, profiles: Mapping[WrapperField, FieldProfile], sample: SamplePage
    ) -> dict[str, Verdict]:
        """Return each field's likeliest values anywhere on a page, if two fields vouch for the records."""
        best = {}
        for field, profile in profiles.items():
            ranked = verdicts(self._rank(field, profile, sample, in_records=False))
            visible = next((verdict for verdict in ranked if verdict.values.first_node), None)
            if visible and visible.confidence >= LEAST_CONFIDENCE / 2:
                best[field.key.name] = visible
        is_sure = any(verdict.confidence >= LEAST_CONFIDENCE for verdict in best.values())
        return best if is_sure and len(best) >= min(2, len(profiles)) else {}

    def _find_records(self, key: PatternKey, fields: Sequence[WrapperField]) -> float | None:
        """Find a list's records again by their fields' values. Return the confidence if the list has a new rule now."""
        plain_fields = (field for field in fields if not self._is_record(field.key))
        profiles = {field: profile for field in plain_fields if (profile := self._pages.profile(field))}
        with_figures = [field.key.name for field, profile in profiles.items() if profile.has_figures]
        evaluator, given, confidences = self._evaluator(key), dict[int, dict[str, object]](), []
        for sample in self._pages.pages_to_study(self.wrapper, key):
            if not (values := self._likeliest_values(profiles, sample)):
                continue
            confidences.append(max(verdict.confidence for verdict in values.values()))
            scopes = _parents_on(evaluator, sample)
            for number, records in zip(scopes, records_by_scope(sample, values, list(scopes.values())), strict=True):
                if records and len(given) < _MOST_EXAMPLE_PARENTS:
                    given[number] = {key.name: without_heading(records, with_figures)[:_MOST_EXAMPLE_RECORDS]}
        learned = learn_records(evaluator, key.name, given)
        samples = list(dict.fromkeys(evaluator.parents[number].sample for number in given))
        if not learned or not (changed := self._graft(key, [learned.rule], samples)):
            return None
        self.wrapper = changed
        return fmean(confidences)

    def _repair_record(self, record: WrapperField) -> list[FieldRepair]:
        key, before = record.key, self.wrapper
        fields = self._fields_of(key.pattern, f"{record.name}.", is_many=record.is_many)
        is_lost = self._has_emptied(key) or all(self._has_emptied(field.key) for field in fields)
        keeps_node_numbers = not any(before.compiled.program.each("drop"))  # examples name nodes by their numbers
        confidence = self._find_records(key, fields) if is_lost and keeps_node_numbers else None
        inner = list(self._repair_all(fields))
        if confidence is not None and all(field.state == "broken" for field in inner):
            self.wrapper, confidence = before, None
        if confidence is None and self._has_emptied(key):
            return [FieldRepair(record.name, "broken", None, "nothing is enough like its old records"), *inner]
        count = sum(len(written.values) for written in self._pages.written(self.wrapper, key, self._pages.new))
        state: Literal["works", "repaired"] = "works" if confidence is None else "repaired"
        return [FieldRepair(record.name, state, confidence, f"{count:,} records"), *inner]

    def _repair_all(self, fields: Sequence[WrapperField]) -> Iterator[FieldRepair]:
        """Fields that still give values are settled first, so that no other field takes theirs."""
        outcomes = {}
        for field in sorted(fields, key=lambda field: self._has_emptied(field.key)):
            is_record = field.name.count(".") < _DEEPEST and self._is_record(field.key)
            outcomes[field] = self._repair_record(field) if is_record else [self._repair_field(field)]
        for field in fields:
            yield from outcomes[field]

    def repair(self) -> list[FieldRepair]:
        return list(self._repair_all(self._fields_of(elog.DOCUMENT, "", is_many=False)))
