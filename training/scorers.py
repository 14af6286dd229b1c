"""Fits the scorers of `learn`, `discover`, `repair`, `layout`, the studio and the table finder on the tuning half.

Run it after a change to their features, and then `python -m bench.accuracy --record`, which scores the other half.
"""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from fastwrap.induction.alignment import window_cost
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.discover.column_worth import column_worth
from fastwrap.induction.discover.main_list import list_worth
from fastwrap.induction.discover.matches import sign_cost
from fastwrap.layout.acceptance import is_labelled_right, is_search_right
from fastwrap.pdf.scorers import is_prose, is_table, row_continues
from fastwrap.repairing.likeness import likeness
from testbed.corpus import CORPUS, sites_in

from . import discovery_choices, layout_choices, learning_choices, pdf_choices, repair_choices
from .fitting import fit, mean_merit


def on_sites(choices_on):
    collections = ("swde", "listings", "forums", "recipes", "redesigns")
    sites = [site for collection in collections for site in sites_in(CORPUS, collection) if site.is_for_tuning]
    with ProcessPoolExecutor(2, get_context("fork")) as pool:  # the workers must have the weights of this process
        return [choice for choices in pool.map(partial(choices_on, sites=sites), sites) for choice in choices]


# Each scorer, what gives its choices, and the fit's freedom. Cross-validation on the tuning half has chosen the
# freedoms below 1; the others were not tuned. A later scorer's choices depend on the earlier scorers.
SCORERS = {
    "windows": (window_cost, partial(on_sites, learning_choices.of_windows), 0.15),
    "rules": (rule_cost, partial(on_sites, learning_choices.of_rules), 0.15),
    "columns": (column_worth, partial(on_sites, discovery_choices.of_columns), 0.15),
    "lists": (list_worth, partial(on_sites, discovery_choices.of_lists), 0.15),
    "signs": (sign_cost, partial(on_sites, discovery_choices.of_signs), 0.3),
    "repair": (likeness, partial(on_sites, repair_choices.of_values), 0.3),
    "pdf_rows": (row_continues, pdf_choices.of_rows, 1.0),
    "pdf_prose": (is_prose, pdf_choices.of_prose, 1.0),
    "pdf_tables": (is_table, pdf_choices.of_tables, 1.0),
    "layout_labels": (is_labelled_right, layout_choices.of_labelled_readings, 1.0),
    "layout_search": (is_search_right, layout_choices.of_searches, 1.0),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m training.scorers", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(SCORERS)}; all by default")
    for name in parser.parse_args().names or SCORERS:
        scorer, collect_choices, freedom = SCORERS[name]
        scorer.weights = scorer.priors  # so the choices, and thus the result, do not depend on the last fit
        choices = collect_choices()
        scorer.weights = fit(scorer, choices, freedom)
        scorer.file.write_text(json.dumps(scorer.weights, indent=0) + "\n")
        before, after = (mean_merit(scorer, choices, weights) for weights in (scorer.priors, scorer.weights))
        unmoved = [feature for feature, prior in scorer.priors.items() if scorer.weights[feature] == prior]
        print(f"{name}: {len(choices)} choices, merit {before:.3f} with the priors and {after:.3f} fitted")
        print(f"  {len(unmoved)} of {len(scorer.priors)} weights are still their priors: {', '.join(unmoved)}")


if __name__ == "__main__":
    main()
