"""The data files in this folder. Each line has a name, a colon and words, and goes on where the next is indented."""

from pathlib import Path


def read_lists(name: str) -> dict[str, list[str]]:
    text = Path(__file__).with_name(name).read_text("utf-8").replace("\n    ", " ")
    lines = (line.partition(":") for line in text.splitlines() if not line.startswith("#"))
    return {key: words.split() for key, _, words in lines}
