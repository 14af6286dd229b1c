"""Wrappers for a quick question: a selector or a few, and no rules."""

import re
from collections.abc import Sequence
from functools import lru_cache

from fastwrap.base.errors import FastwrapError, WrapperError
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.elog.builder import build, many
from fastwrap.elog.program import Selector
from fastwrap.engine.wrapper import Wrapper

KEY = "value"


def _ask(selectors: dict[str, str | Selector], limits: Limits) -> Wrapper:
    try:
        return build({key: many(selector) for key, selector in selectors.items()}, limits=limits)
    except WrapperError as error:
        # The place is in Elog that the user has never seen.
        raise WrapperError(re.sub(r"^<wrapper>[0-9:]* ", "", str(error).partition("\n")[0])) from None


@lru_cache(256)
def question(selector: Selector, limits: Limits = DEFAULT_LIMITS) -> Wrapper:
    return _ask({KEY: selector}, limits)


def inline_wrapper(texts: Sequence[str], limits: Limits) -> Wrapper:
    """Each text is Elog, or each is a selector with an optional `key=` before it."""
    if any(re.search(r"\)\s*(?:<-|:-|←)|\(S, ?X\)", text) for text in texts):
        return Wrapper("\n".join(texts), "-e", limits)
    selectors: dict[str, str | Selector] = {}
    for text in texts:
        named = re.match(r"([\w-]+)=", text)
        key = named[1] if named else KEY
        if key in selectors:
            raise FastwrapError(
                f"two selectors have the key {key}; name each, as in -e title=h1 -e 'link=a::attr(href)'"
            )
        selectors[key] = text[named.end() :] if named else text
    return _ask(selectors, limits)
