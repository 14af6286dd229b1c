"""The life of a worker process. It ends when its input closes, so it never outlives the run."""

import gc
import os
import pickle
import traceback
from collections.abc import Callable
from typing import IO, Any, NoReturn

from fastwrap._core import keep_freed_memory


def serve(jobs: IO[bytes], work: Callable[[Any], Any] | None = None) -> NoReturn:
    """Results go to standard output. An unexpected error ends it like a crash, and the run narrows that to a page."""
    try:
        results = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever a library prints must not mix with the results
        work = work or pickle.load(jobs)
        keep_freed_memory()
        gc.freeze()
        gc.set_threshold(50_000)  # a page's candidates are many, and form no cycles
        result: object = "ready"
        while True:
            pickle.dump(result, results, pickle.HIGHEST_PROTOCOL)
            results.flush()
            result = work(pickle.load(jobs))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
