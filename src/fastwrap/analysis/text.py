"""Normalises texts, so that two spellings of one value can be compared."""

import re
import unicodedata
from functools import lru_cache

_NO_PART_OF_A_LABEL = re.compile(r"[^\w%#$€£¥]|_")
_SIGNS_AND_SPACES = re.compile(r"[\W_]+")
_NO_LETTERS = re.compile(r"[\W\d_]+")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def without_spaces(text: str) -> str:
    return "".join(text.split())


@lru_cache(65536)
def label_key(text: str) -> str:
    """Return the letters and digits in lower case, and the signs that tell two labels apart, as in `Tax %`."""
    return _NO_PART_OF_A_LABEL.sub("", unicodedata.normalize("NFKC", text).casefold())


def letters_and_digits(text: str) -> str:
    """Return the letters and digits in lower case, with nothing between them."""
    return _SIGNS_AND_SPACES.sub("", text.casefold())


def letters(text: str) -> str:
    """Return the letters in lower case, with nothing between them."""
    return _NO_LETTERS.sub("", text.casefold())


def words_in(text: str) -> list[str]:
    """Return the words in lower case. Chinese and Japanese have no spaces, so each of their characters is a word."""
    return _WORD.findall(text.casefold())


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def shortened(text: str, length: int) -> str:
    """Return the text as one line, cut after `length` characters. It is for showing a value to a user."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[:length]}\u2026"
