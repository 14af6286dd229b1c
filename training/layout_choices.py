"""Whether what `layout` has read is right, on documents of the model's kind and of other kinds."""

from unittest import mock

from fastwrap.base.scorer import Score
from fastwrap.layout import acceptance
from testbed.corpus import CORPUS
from testbed.layout_cases import cases, record_of

from .fitting import yes_or_no


def _choices_of(scorer_name):
    """Let the scorer accept every reading, and note its features with whether the reading was right."""
    choices = []
    for case in cases(CORPUS, is_tuning=True):
        with mock.patch.object(acceptance, scorer_name, return_value=Score(1.0)) as scorer:
            record = record_of(case)
        if record and scorer.called:
            choices.append(yes_or_no(str(case.model), scorer.call_args.kwargs, case.is_right(record)))
    return choices


def of_searches():
    return _choices_of("is_search_right")


def of_labelled_readings():
    return _choices_of("is_labelled_right")
