"""Scores `layout` on generated tables, statements and timetables.

python -m bench.documents [FIRST_SEED [COUNT]]
"""

import sys
from collections import Counter

from testbed.documents import KINDS, outcome


def main():
    first, count = [*map(int, sys.argv[1:]), *(0, 200)[len(sys.argv) - 1 :]]
    for kind in KINDS:
        outcomes = {seed: outcome(kind, seed) for seed in range(first, first + count)}
        right = sum((wanted & (found or Counter())).total() for wanted, found in outcomes.values())
        wrong = [seed for seed, (wanted, found) in outcomes.items() if found and found - wanted]
        refused = [seed for seed, (_, found) in outcomes.items() if found is None]
        share = right / sum(wanted.total() for wanted, _ in outcomes.values())
        print(f"{kind.__name__}: {share:.2%} of the records are right; wrong values in {wrong}, refused {refused}")


if __name__ == "__main__":
    main()
