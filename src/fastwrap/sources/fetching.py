"""Replaces the inputs that are live pages, or unseen, by what is found there."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing

from fastwrap.base.events import OTHER_URL, Event, Fault
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.inputs import Input, is_web_page
from fastwrap.sources.listing import looked_at
from fastwrap.sources.selection import Selection


def with_web_pages(
    inputs: Iterable[Input | Fault], selection: Selection, budget: ConnectionBudget
) -> Iterator[Input | Event]:
    web = None
    with ExitStack() as stack:
        for each in looked_at(inputs, budget):
            if isinstance(each, Fault) or not is_web_page(each.location):
                yield each
            elif not selection.wants_url(each.location):
                yield OTHER_URL
            else:
                from fastwrap.sources.web import Web

                web = web or stack.enter_context(closing(Web(selection)))
                yield web.get(each.location, is_input=True)
