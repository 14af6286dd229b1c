"""What tells a page's main content from the rest: hints in its markup, and weights that are fitted on real pages."""

from functools import cache

from fastwrap._core import Judge
from fastwrap.concepts.lists import read_lists

WEIGHTS_FILE = "main_content_weights.txt"


def hints() -> dict[str, list[str]]:
    return read_lists("main_content_hints.txt")


@cache
def judge() -> Judge:
    return Judge([*hints().values()], [[*map(float, row)] for row in read_lists(WEIGHTS_FILE).values()])
