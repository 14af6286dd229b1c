"""Writes small PDFs from drawing code, for the cases that a PDF library will not write."""

_FONTS = "/F <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
_FONTS += "/B <</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold/Encoding/WinAnsiEncoding>>"
HEIGHT = 842


def text_at(x, y, text, size=10, font="F"):
    """`y` is measured from the top of the page."""
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {HEIGHT - y} Td ({escaped}) Tj ET\n"


def line(left, top, right, bottom):
    return f"{left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S\n"


def rows_at(top, places, rows, *, has_header=True, step=16):
    return "".join(
        text_at(x, top + step * number, text, font="B" if has_header and not number else "F")
        for number, row in enumerate(rows)
        for x, text in zip(places, row, strict=True)
        if text
    )


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


def raw_pdf(*pages, objects=(), catalog="", fonts="", resources="", page_entries=""):
    """Each page is its drawing code. `objects` are numbered from 3, and the other arguments are dictionary entries."""
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    bodies = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", *objects]
    for content in pages:
        entries = f"/Contents {len(bodies) + 2} 0 R/Resources<</Font<<{_FONTS}{fonts}>>{resources}>>{page_entries}"
        bodies += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 {HEIGHT}]{entries}>>", stream(content)]
    data, index = bytearray(b"%PDF-1.5\n"), bytearray(b"0000000000 65535 f \n")
    for number, body in enumerate(bodies, 1):
        index += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body.encode("cp1252", "replace"))
    size = len(bodies) + 1
    trailer = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    return bytes(data + b"xref\n0 %d\n" % size + index + trailer)
