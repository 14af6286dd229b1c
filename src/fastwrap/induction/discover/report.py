"""Writes the HTML report of `discover`. It is one file with no script, and every text from a page is escaped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

from fastwrap.analysis.text import shortened
from fastwrap.induction.discover.template import Template

_MOST_LISTED_WITHOUT_WRAPPER = 50
_MOST_RECORDS, _MOST_MEMBERS = 6, 3
_LONGEST_VALUE = 140  # characters
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>Templates that fastwrap discovered</title>
<style>
:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }
body { margin: 2rem }
h2 { margin: 2.5rem 0 0 }
div { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0 }
th, td { border: 1px solid #8885; padding: .25rem .5rem; text-align: left; vertical-align: top }
th { background: #8882 }
td { min-width: 6rem; max-width: 22rem; overflow-wrap: anywhere }
ul { margin: 0; padding-left: 1rem }
i { color: #888 }
</style>
<h1>Templates that fastwrap discovered</h1>
"""

Row = dict[str, Any]


def _cell(value: Any) -> str:
    if value is None or value in ("", []):
        return "<i>empty</i>"
    if not isinstance(value, list):
        return escape(_CONTROLS.sub("\ufffd", shortened(str(value), _LONGEST_VALUE)))
    if isinstance(value[0], dict):
        return f"<i>{len(value):,} in this list</i>"
    members = "".join(f"<li>{_cell(member)}" for member in value[:_MOST_MEMBERS])
    more = f"<i>and {len(value) - _MOST_MEMBERS:,} more</i>" if len(value) > _MOST_MEMBERS else ""
    return f"<ul>{members}</ul>{more}"


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells of the rows are HTML."""
    head = "".join(f"<th>{escape(name)}" for name in header)
    body = "".join(f"\n<tr>{''.join(f'<td>{cell}' for cell in row)}" for row in rows)
    return f"<div><table><tr>{head}{body}</table></div>\n"


def _table_of_rows(rows: Sequence[Row]) -> str:
    return _table(rows[0], (map(_cell, row.values()) for row in rows))


def _section(template: Template) -> Iterator[str]:
    yield f'<h2 id="{escape(template.name)}">{escape(template.name)}.elog</h2>\n'
    yield _table_of_rows(template.rows)
    for key in template.rows[0]:
        lists = (row[key] for row in template.rows if isinstance(row[key], list))
        if records := [record for members in lists for record in members if isinstance(record, dict)]:
            yield f"<p>The first records of <b>{escape(key)}</b>:</p>\n{_table_of_rows(records[:_MOST_RECORDS])}"


def report_html(templates: Sequence[Template]) -> str:
    total = sum(template.pages for template in templates)
    drafted = [template for template in templates if template.rows]
    covered = sum(template.pages for template in drafted)

    def overview_row(template: Template) -> list[str]:
        name, share = escape(template.name), template.pages / total
        link = f'<a href="#{name}">{name}</a>' if template.rows else f"{name} <i>(no wrapper)</i>"
        return [link, f"{template.pages:,}", f'<meter value="{share:.4f}"></meter> {share:.1%}', _cell(template.sample)]

    listed = templates[: len(drafted) + _MOST_LISTED_WITHOUT_WRAPPER]
    parts = [
        _HEAD,
        f"<p>Pages: {total:,}. Templates: {len(templates):,}. ",
        f"Wrappers: {len(drafted):,}, for {covered / total:.0%} of the pages.</p>\n",
        _table(("template", "pages", "share", "sample"), map(overview_row, listed)),
    ]
    if len(listed) < len(templates):
        parts.append(f"<p>Smaller templates that are not listed: {len(templates) - len(listed):,}.</p>\n")
    parts += (part for template in drafted for part in _section(template))
    return "".join(parts).encode(errors="replace").decode()  # a file name may hold lone surrogates
