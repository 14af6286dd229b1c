"""A page that a browser saved as a single file."""

from email import message_from_bytes
from email.message import Message
from itertools import chain

from fastwrap.base.events import OTHER_URL, Capture, Event, Fault
from fastwrap.base.media import page_type
from fastwrap.sources.selection import Selection


def _root(message: Message) -> Message | None:
    """The part that `start` names, and otherwise the first that is HTML; later ones are its frames."""
    start = str(message.get_param("start") or "").strip("<> ")
    named = (part for part in message.walk() if start and str(part.get("content-id", "")).strip("<> ") == start)
    pages = (part for holder in chain(named, [message]) for part in holder.walk())
    return next((part for part in pages if page_type(part.get_content_type()) == "html"), None)


def read_mhtml(saved: Capture, selection: Selection) -> Event:
    part = _root(message_from_bytes(saved.body))
    if part is None or not isinstance(body := part.get_payload(decode=True), bytes):
        return Fault(saved.source, None, "this MHTML file has no HTML part")
    url = "".join(str(part.get("content-location", "")).split()) or None
    page = saved._replace(
        body=body, url=url, content_type=selection.retyped(" ".join(str(part["content-type"]).split()))
    )
    return page if selection.wants_url(url) else OTHER_URL
