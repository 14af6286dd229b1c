"""Each awkward page, through the scanner and through the repair path, in a process held to 2 GB and 20 seconds."""

import resource
import subprocess
import sys
import time

import fastwrap
from testbed.awkward_pages import AWKWARD, AWKWARD_CONTENT, CONTENT, NEEDS_REPAIR, WRAPPER

from .pages import UTF8


def attempt(wrapper, page):
    started = time.process_time()
    try:
        wrapper.extract(page, content_type=UTF8)
    except fastwrap.PageError as refusal:
        return time.process_time() - started, "refused: " + str(refusal).partition(";")[0]
    return time.process_time() - started, "result"


def measure(name, prefix):
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
    wrapper, make = (WRAPPER, AWKWARD[name]) if name in AWKWARD else (CONTENT, AWKWARD_CONTENT[name])
    small, large = ((prefix + make(scale)).encode() for scale in (0.1, 1))
    seconds, outcome = attempt(wrapper, large)
    if outcome == "result" and seconds < 2:
        rounds = [(attempt(wrapper, small)[0], attempt(wrapper, large)[0]) for _ in range(3)]
        outcome += f", {min(each[1] for each in rounds) / min(each[0] for each in rounds):.1f}x the time of a tenth"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name:34}{'repair' if prefix else 'scanner':8}{seconds:6.2f} s{peak:6.0f} MB  {outcome}")


def main():
    for name in sys.argv[1:] or AWKWARD | AWKWARD_CONTENT:
        for prefix in ("", NEEDS_REPAIR) if name in AWKWARD else ("",):
            code = f"from bench.awkward import measure; measure({name!r}, {prefix!r})"
            subprocess.run([sys.executable, "-c", code], check=True, timeout=20)


if __name__ == "__main__":
    main()
