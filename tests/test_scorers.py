"""The scorers' features agree with the code that uses them."""

import ast

import pytest

from fastwrap.induction.alignment import window_cost
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.discover.column_worth import column_worth
from fastwrap.induction.discover.main_list import list_worth
from fastwrap.induction.discover.matches import sign_cost
from fastwrap.layout.acceptance import is_labelled_right, is_search_right
from fastwrap.pdf.scorers import is_prose, is_table, row_continues
from fastwrap.repairing.likeness import likeness

from .conftest import ROOT


@pytest.fixture(scope="module")
def calls():
    trees = (ast.parse(path.read_text()) for path in (ROOT / "src/fastwrap").rglob("*.py"))
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]


@pytest.mark.parametrize(
    "scorer",
    [window_cost, rule_cost, column_worth, list_worth, sign_cost, likeness, is_search_right, is_labelled_right],
)
def test_every_feature_is_listed_used_and_fitted(scorer, calls):
    own_calls = (call for call in calls if getattr(call.func, "id", None) == scorer.file.stem)
    assert {keyword.arg for call in own_calls for keyword in call.keywords} == scorer.priors.keys()
    assert scorer.weights.keys() == scorer.priors.keys()
    assert all(scorer.weights[name] * prior >= 0 for name, prior in scorer.priors.items())


@pytest.mark.parametrize("scorer", [is_prose, row_continues, is_table])
def test_every_feature_of_the_table_finder_is_computed_and_fitted(scorer):
    kernels = "".join(path.read_text() for path in (ROOT / "src/fastwrap/kernels/pdf_structure").iterdir())
    assert scorer.weights.keys() == scorer.priors.keys()
    assert all(f'"{name}":' in kernels and scorer.weights[name] * prior >= 0 for name, prior in scorer.priors.items())


def test_a_score_knows_its_features():
    score = (rule_cost(by_id=1, by_tag=False) + rule_cost(by_id=2, child_steps=3)) * 0.5 + rule_cost(by_class=1)
    assert score.features() == {"by_id": 1.5, "child_steps": 1.5, "by_class": 1}
    assert score.total == pytest.approx(rule_cost(**score.features()).total)
