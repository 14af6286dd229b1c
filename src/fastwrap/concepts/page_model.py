"""Loads the page model, which finds a page's main content, its kind, and its title, authors and date.

The kernels in kernels/content and kernels/metadata run it, and training/page_model fits it.
"""

import json
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any

from fastwrap._core import BylineWord, NetworkName, PageModel, WordGroup
from fastwrap.concepts.lists import read_lists

MODEL_FILE = Path(__file__).with_name("page_model.json")


def hints() -> dict[str, list[str]]:
    return read_lists("page_hints.txt")


def _byline_words() -> dict[str, int]:
    lexicon: dict[str, int] = {}
    for kind, words in read_lists("byline_words.txt").items():
        for word in words:
            is_any_case = word.istitle()
            spellings = (word, word.lower(), word.upper()) if is_any_case else (word,)
            lexicon |= dict.fromkeys(spellings, int(BylineWord[f"{kind.upper()}_WORD"]))
    return lexicon


def load_network(model: PageModel, name: NetworkName, stored: dict[str, Any]) -> None:
    """A word is stored as Latin-1, since its eight bytes may end inside a character."""
    groups = [int(WordGroup[group]) for group in stored["words"]]
    words = [
        (group, word)
        for group, spelled in zip(groups, stored["words"].values(), strict=True)
        for word in spelled.encode("latin-1").split(b"\n")
    ]
    model.load(name, words, b64decode(stored["weights"]))


@cache
def page_model() -> PageModel:
    stored = json.loads(MODEL_FILE.read_bytes())
    months = {
        spelling: number
        for number, names in enumerate(stored["months"], 1)
        for name in names.split()
        for spelling in (name, name.title(), name.upper())
    }
    model = PageModel(hints(), [months, stored["date words"], _byline_words()], stored["given names"].encode())
    for name, network in stored["networks"].items():
        load_network(model, NetworkName[name], network)
    return model
