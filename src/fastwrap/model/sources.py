"""The places where a page states a value outright, as fields of a wrapper."""

import re
from functools import reduce
from operator import or_

from fastwrap.base.errors import FastwrapError, WrapperError
from fastwrap.elog.builder.field import Field, many, one, page_url
from fastwrap.elog.builder.selectors import css
from fastwrap.engine.building import build

_COMPUTED = re.compile(r"(?s)(.*)::attr\((maintext|markdown|mainmarkdown|owntext)\)")
_PLAIN_VALUE = r"""(?:["']|\b)([^"',{}\[\]\\\s]{1,80})(?:["']|\s*[,}])"""
_OWN_ADDRESS = 'link[rel=canonical]::attr(href), meta[property="og:url"]::attr(content)'
PAGE_KEYS = ("title", "authors", "date", "site_name", "description", "kind", "license", "language", "text")


def _at(selector: str) -> Field:
    if computed := _COMPUTED.fullmatch(selector):
        return many(css(computed[1])).attribute(computed[2])
    return many(css(selector))


def _of_page_model(key: str) -> Field:
    if key not in PAGE_KEYS:
        raise FastwrapError(f"page takes one of {', '.join(PAGE_KEYS)}, and not {key}")
    return many().attribute("maintext") if key == "text" else many().attribute("pagedata").json(key)


def source_field(kind: str, match: tuple[str, ...]) -> Field:
    """That of `schema` starts from an item, and the others from the page. Of several, the first with a value counts."""
    if kind == "meta":
        selectors = (f'meta[{key}="{name}" i]' for name in match for key in ("property", "name"))
        return many(", ".join(selectors)).attribute("content")
    if kind == "state":
        keys = "|".join(map(re.escape, match))
        return many("script:not([type*=ld])").matching(rf"""["'](?:{keys})["']\s*:\s*{_PLAIN_VALUE}""")
    if kind == "page":
        return reduce(or_, map(_of_page_model, match))
    if kind == "url":
        return reduce(or_, ((page_url() | one(_OWN_ADDRESS)).matching(each) for each in match))
    return reduce(or_, (many().json(each) if kind == "schema" else _at(each) for each in match))


def sign_field(selector: str, regex: str | None = None) -> Field:
    found = many(css(selector))
    return (found.matching(regex) if regex else found).first()


def check_field(field: Field) -> None:
    """The user wrote no wrapper, so the mistake is told without its place in one."""
    try:
        build({"value": field})
    except WrapperError as error:
        raise FastwrapError(error.reason) from None
