"""Scores every feature that guesses on the held-out half of the corpus, and fails if a figure has fallen.

The figures to beat are in recorded.json. After a change that is meant to move them, write them anew with --record.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from testbed.corpus import CORPUS, NO_CORPUS

from . import discover, infer, layout, learn, main_text, pdf, repair

FEATURES = {
    "discover": discover,
    "layout": layout,
    "learn": learn,
    "repair": repair,
    "infer": infer,
    "text": main_text,
    "pdf": pdf,
}
RECORDED = Path(__file__).with_name("recorded.json")
TOLERANCE = 0.001  # for rounding, and for another machine's floating point


def score(feature, is_tuning):
    return {name: round(figure, 4) for name, figure in FEATURES[feature].figures(CORPUS, is_tuning)}


def count_falls(feature, figures, recorded):
    """Print a feature's figures beside the recorded ones. Return how many are lower or missing."""
    falls = 0
    for name in figures | recorded:
        figure, earlier = figures.get(name, 0), recorded.get(name)
        has_fallen = earlier is not None and figure < earlier - TOLERANCE
        remark = "" if earlier in (None, figure) else f"  {'FELL from' if has_fallen else 'was'} {earlier:.4f}"
        print(f"{feature:10}{name:48}{figure:.4f}{remark}", flush=True)
        falls += has_fallen
    return falls


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy", description=__doc__)
    parser.add_argument("features", nargs="*", help=f"some of {', '.join(FEATURES)}; all by default")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record", action="store_true", help="write the figures to recorded.json")
    mode.add_argument("--tuning", action="store_true", help="score the tuning half, and compare with nothing")
    arguments = parser.parse_args()
    features = arguments.features or list(FEATURES)
    if unknown := set(features) - FEATURES.keys():
        parser.error(f"there is no feature {', '.join(unknown)}")
    if not CORPUS.is_dir():
        print(f"accuracy is not checked: {NO_CORPUS}")
        return

    recorded, falls = json.loads(RECORDED.read_text()), 0
    with ProcessPoolExecutor(2) as pool:
        jobs = {feature: pool.submit(score, feature, arguments.tuning) for feature in features}
        for feature, job in jobs.items():
            falls += count_falls(feature, job.result(), {} if arguments.tuning else recorded.get(feature, {}))
            recorded[feature] = job.result()
    if arguments.record:
        RECORDED.write_text(json.dumps(recorded, indent=2) + "\n")
    elif falls:
        sys.exit(f"{falls} figures fell below those in {RECORDED.name}")


if __name__ == "__main__":
    main()
