"""The life of a worker process. It ends when its input closes, so it never outlives the run."""

import gc
import os
import pickle
import sys
from contextlib import suppress


def serve() -> None:
    """An unexpected error ends the worker like a crash, and the run narrows it down to a page."""
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the results
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        work = pickle.load(jobs)
        gc.freeze()
        gc.set_threshold(50_000)  # a page's candidates are many, and form no cycles
        result: object = "ready"
        while True:
            pickle.dump(result, results, pickle.HIGHEST_PROTOCOL)
            results.flush()
            result = work(pickle.load(jobs))
    os._exit(0)
