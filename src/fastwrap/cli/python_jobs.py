"""Loads a wrapper from a Python file that is named on the command line."""

import os
import re
import sys
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.user_functions import Change
from fastwrap.engine.wrapper import Wrapper

_NAME = re.compile(r"(?is)(?P<file>.+\.py)(?::(?P<variable>\w+))?")
# The module is gone once the file has run, so its functions are sent to the workers by value.
_MODULE_NAME = "fastwrap_job"


class Job(NamedTuple):
    wrapper: Wrapper[Any]
    post: Change | None = None


def is_python_job(argument: str) -> bool:
    return _NAME.fullmatch(argument) is not None and not os.path.isdir(argument)


def _failure(file: str, error: BaseException) -> FastwrapError:
    """Return an error that points at the last line of the user's file which was running."""
    import traceback

    if isinstance(error, SyntaxError) and error.filename == file:
        return FastwrapError(f"{file}:{error.lineno or 1}: {error.msg}")
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    reason = str(error) if isinstance(error, FastwrapError) else f"{type(error).__name__}: {error}"
    return FastwrapError(f"{file}:{lines[-1]}: {reason}" if lines else f"{file}: {reason}")


def _variables_of(file: str) -> dict[str, Any]:
    import runpy

    if not os.path.isfile(file):
        raise FastwrapError(f"{file}: cannot read the wrapper: there is no such file")
    sys.path.insert(0, os.path.dirname(os.path.abspath(file)))  # as Python does for a script
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the rows
            return runpy.run_path(file, run_name=_MODULE_NAME)
    except (Exception, SystemExit) as error:
        raise _failure(file, error) from None


def run_python_job(argument: str) -> Job:
    """Run `job.py` or `job.py:name`, and return its wrapper and its `post`."""
    named = _NAME.fullmatch(argument)
    assert named
    file, name = named["file"], named["variable"] or "wrapper"
    variables = _variables_of(file)
    wrapper, post = variables.get(name), variables.get("post")
    if not isinstance(wrapper, Wrapper):
        others = [other for other, value in variables.items() if isinstance(value, Wrapper)]
        advice = f"; write {name} = fastwrap.build(...)"
        if others:
            advice = did_you_mean(name, others) or f"; choose one, as in {file}:{others[0]}"
        raise FastwrapError(f"{file} has no wrapper named {name}{advice}")
    if post is not None and not callable(post):
        raise FastwrapError(f"{file}: post must be a function that takes a row, not {type(post).__name__}")
    return Job(wrapper, post)
