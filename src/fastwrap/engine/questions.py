"""Wrappers for a quick question: a selector or a few, and no rules."""

from collections.abc import Mapping
from functools import lru_cache

from fastwrap._core import Engine
from fastwrap.base.errors import WrapperError
from fastwrap.base.limits import Limits
from fastwrap.elog.builder.field import definition_of, many
from fastwrap.elog.builder.selectors import css, xpath
from fastwrap.elog.builder.translation import Design, translate
from fastwrap.elog.program import Selector
from fastwrap.plan.compiled import CompiledText

KEY = "value"


def asking(selectors: Mapping[str, str | Selector], limits: Limits) -> CompiledText:
    fields = {key: definition_of(many(selector), key) for key, selector in selectors.items()}
    try:
        return CompiledText(translate(Design(fields)).text, "<wrapper>", limits)
    except WrapperError as error:
        # The place is in Elog that the user has never seen.
        raise WrapperError(error.reason) from None


@lru_cache(256)
def engine_for(selector: str, is_css: bool, limits: Limits) -> Engine:
    return asking({KEY: css(selector) if is_css else xpath(selector)}, limits).planned().engine
