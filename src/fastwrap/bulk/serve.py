"""The life of a worker process. It ends when its input closes, so it never outlives the run."""

import gc
import os
import pickle
import traceback
from collections.abc import Callable
from typing import IO, Any, NoReturn

from fastwrap._core import keep_freed_memory
from fastwrap.bulk.job import Outcome
from fastwrap.bulk.spool import Spool
from fastwrap.sinks.files import OutputError


def _send(result: object, pipe: IO[bytes]) -> None:
    """An outcome's rows follow it in pieces, so that neither side holds them all."""
    if isinstance(result, Outcome) and isinstance(result.chunks, Spool):
        pickle.dump((result._replace(chunks=()), result.chunks.sizes), pipe, pickle.HIGHEST_PROTOCOL)
        result.chunks.send(pipe)
    else:
        pickle.dump((result, []), pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def receive(pipe: IO[bytes]) -> object:
    """Read a worker's next result, or raise the OutputError that it has met."""
    result, sizes = pickle.load(pipe)
    if isinstance(result, OutputError):
        raise result
    if not sizes:
        return result
    chunks = Spool()
    chunks.receive(pipe, sizes)
    return result._replace(chunks=chunks)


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
            _send(result, results)
            try:
                result = work(pickle.load(jobs))
            except OutputError as error:
                result = error
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)
