"""Writes small PDFs from drawing code, for the cases that a PDF library will not write."""

from itertools import accumulate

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


def _file_of(objects):
    """Number the objects from 1, and add the table of their offsets. Each character becomes one byte."""
    parts = ["%PDF-1.5\n", *(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))]
    *offsets, table_offset = accumulate(map(len, parts))
    entries = ["0000000000 65535 f ", *(f"{offset:010} 00000 n " for offset in offsets)]
    table = ["xref", f"0 {len(entries)}", *entries]
    trailer = [f"trailer<</Size {len(entries)}/Root 1 0 R>>", "startxref", str(table_offset), "%%EOF\n"]
    return ("".join(parts) + "\n".join(table + trailer)).encode("cp1252", "replace")


def raw_pdf(*pages, objects=(), catalog="", fonts="", resources=""):
    """Each page is its drawing code. `objects` are numbered from 3, and the other arguments are dictionary entries."""
    first = 3 + len(objects)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    bodies = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", *objects]
    for content in pages:
        entries = f"/Contents {len(bodies) + 2} 0 R/Resources<</Font<<{_FONTS}{fonts}>>{resources}>>"
        bodies += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 {HEIGHT}]{entries}>>", stream(content)]
    return _file_of(bodies)
