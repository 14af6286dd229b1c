"""A page that a browser saved as a single file."""

from email import message_from_bytes

from fastwrap.sources.events import OTHER_URL, Capture, Event, Fault, Selection


def read_mhtml(saved: Capture, selection: Selection) -> Event:
    """The first HTML part is the page; later ones are its frames."""
    for part in message_from_bytes(saved.body).walk():
        if part.get_content_type() == "text/html" and isinstance(body := part.get_payload(decode=True), bytes):
            url = "".join(str(part.get("content-location", "")).split()) or None
            page = saved._replace(body=body, url=url, content_type=" ".join(str(part["content-type"]).split()))
            return page if selection.wants_url(url) else OTHER_URL
    return Fault(saved.source, None, "this MHTML file has no HTML part")
