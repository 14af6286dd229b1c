"""How well `repair` mends real redesigns, on the sites that training.repair leaves out.

A wrapper is learned from the old page's labels. Those of the new page only score it.
"""

import argparse
import statistics
import time
from pathlib import Path

import fastwrap
from training.repair import as_example, html_of, is_for_tuning, labelled

from .built_in import values_f1


def score(wrapper, field, html, wanted):
    """The first `h1` is as good a title as the labelled one."""
    headings = [[each] for each in fastwrap.Page(html).css("h1")[:1] if field == "title"]
    return max(values_f1(wrapper.extract(html).get(field), each) for each in [wanted, *headings])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tuning", action="store_true", help="score the other half, and show its faults")
    arguments, outcomes, seconds = parser.parse_args(), [], []
    for site in sorted((arguments.corpus / "redesigns").iterdir()):
        if is_for_tuning(site) != arguments.tuning:
            continue
        (old, shown), (new, truth) = ((html_of(path), fields) for path, fields in labelled(site))
        wrapper = fastwrap.learn([(old, as_example(shown))]).wrapper
        started = time.perf_counter()
        repaired = fastwrap.repair(wrapper, [old], [new])
        seconds.append(time.perf_counter() - started)
        states = {each.name: each for each in repaired.fields}
        for field, wanted in truth.items():
            before, after = (score(each, field, new, wanted) for each in (wrapper, repaired.wrapper))
            outcomes.append((before, after, states[field].state if field in states else "broken"))
            if arguments.tuning and after < 0.9:
                print(f"{site.name:32}{before:.2f} to {after:.2f}", *states.get(field, [field]), "not", wanted[0][:50])
    before, after, states = zip(*outcomes, strict=True)
    mended = [own for _, own, state in outcomes if state == "repaired"]
    print(f"{len(seconds)} sites, {len(outcomes)} fields:", end=" ")
    print(f"F1 {statistics.mean(before):.3f} before, {statistics.mean(after):.3f} after")
    print(f"{len(mended)} repaired, {mended.count(0)} of them wholly wrong; {states.count('broken')} left broken")
    print(f"a site takes {statistics.median(seconds):.2f} s, and at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
