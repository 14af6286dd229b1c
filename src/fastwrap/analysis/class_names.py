"""Tells a class or an id that says what an element is, such as `price`, from one that does not."""

import re
from functools import lru_cache

_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion|styled)-|^_|[0-9].*[a-zA-Z].*[0-9]|[0-9]{3}|[a-zA-Z][0-9]+[a-zA-Z]"
)
_RANDOM_LETTERS = re.compile(r"(?:[a-z]{0,2}[A-Z]{1,2}){2,}[a-z]{0,2}|[b-df-hj-np-tv-xz]{5,}")
_LAYOUT = re.compile(
    r"(?i)(?:^|[-_])(?:col|row|grid|clear|clearfix|flex|left|right|odd|even|first|last|active|selected|bold|small|large|"
    r"[mp][trblxy]?-[0-9]|alt|wrapper|container|inner)(?:$|[-_0-9])"
)
_STATE = re.compile(r"(?i)\d|odd|even|alt|first|last|active|selected|current|online|offline|^(?:is|has)[-_]")
_SHORTEST_MEANINGFUL = 3  # characters


@lru_cache(8192)
def is_generated(name: str) -> bool:
    """Return whether a build tool or a database made the name, as in `css-1x2k9` or `post-4711`."""
    return bool(_GENERATED.search(name) or _RANDOM_LETTERS.fullmatch(name))


def is_for_layout(name: str) -> bool:
    return bool(_LAYOUT.search(name))


def is_short(name: str) -> bool:
    return len(name) < _SHORTEST_MEANINGFUL


@lru_cache(8192)
def meaningful_class(classes: str) -> str:
    """Return the first class in a `class` attribute that says what the element is, or an empty string."""
    for name in classes.split():
        if not (is_generated(name) or is_for_layout(name) or is_short(name) or name[-1].isdigit()):
            return name
    return ""


@lru_cache(8192)
def stable_class(classes: str) -> str:
    """Return the first class in a `class` attribute that the next record or page will have too, or an empty string."""
    return next((name for name in classes.split() if not is_generated(name) and not _STATE.search(name)), "")
