"""Describes what `repair` does on real redesigns, and how long it takes."""

import argparse
from statistics import mean, median

from testbed.corpus import CORPUS

from .accuracy.repair import outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="score the tuning half, and list its faults")
    is_tuning = parser.parse_args().tuning
    fields = list(outcomes(CORPUS, is_tuning))
    for field in fields:
        if is_tuning and field.after < 0.9:
            print(f"{field.site:32}{field.name:16}{field.before:.2f} to {field.after:.2f}, {field.state}")
    seconds = {field.site: field.seconds for field in fields}.values()
    repaired = [field.after for field in fields if field.state == "repaired"]
    broken = sum(field.state == "broken" for field in fields)
    print(f"{len(seconds)} sites, {len(fields)} fields:", end=" ")
    print(f"F1 {mean(field.before for field in fields):.3f} before, {mean(field.after for field in fields):.3f} after")
    print(f"{len(repaired)} repaired, {repaired.count(0)} of them wholly wrong; {broken} left broken")
    print(f"a site takes {median(seconds):.2f} s, and at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
