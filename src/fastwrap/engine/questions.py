"""Wrappers for a quick question: a selector or a few, and no rules."""

import re
from collections.abc import Mapping
from functools import lru_cache

from fastwrap._core import Engine
from fastwrap.base.errors import WrapperError
from fastwrap.base.limits import Limits
from fastwrap.elog.builder import many, wrapper_text
from fastwrap.elog.builder_selectors import css, xpath
from fastwrap.elog.program import Selector
from fastwrap.plan.compiled import CompiledText

KEY = "value"


def asking(selectors: Mapping[str, str | Selector], limits: Limits) -> CompiledText:
    try:
        return CompiledText(wrapper_text({key: many(each) for key, each in selectors.items()}), "<wrapper>", limits)
    except WrapperError as error:
        # The place is in Elog that the user has never seen.
        raise WrapperError(re.sub(r"^<wrapper>[0-9:]* ", "", str(error).partition("\n")[0])) from None


@lru_cache(256)
def engine_for(selector: str, is_css: bool, limits: Limits) -> Engine:
    return asking({KEY: css(selector) if is_css else xpath(selector)}, limits).planned().engine
