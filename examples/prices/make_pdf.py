"""Writes nursery.pdf. It needs reportlab."""

from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

SECTIONS = {
    "Fruit trees": [("FT-101", "Apple, dwarf", "each", 24), ("FT-115", "Morello cherry", "each", 31.5)],
    "Herbs": [("HB-20", "Rosemary", "pot", 4.25), ("HB-21", "Lemon thyme", "pot", 3.8), ("HB-34", "Sage", "pot", 3.8)],
    "Seeds": [("SD-7", "Runner bean", "packet", 2.1), ("SD-12", "Sweet pea, mixed", "packet", 1.95)],
}


def main():
    page = Canvas(str(Path(__file__).with_name("nursery.pdf")), pagesize=(420, 320), invariant=True)
    page.setFont("Helvetica-Bold", 18)
    page.drawString(40, y := 280, "Nursery prices")
    for section, items in SECTIONS.items():
        page.setFont("Helvetica-Bold", 12)
        page.drawString(40, y := y - 32, section)
        page.setFont("Helvetica", 10)
        for code, name, unit, price in items:
            page.drawString(40, y := y - 17, code)
            page.drawString(100, y, name)
            page.drawString(260, y, unit)
            page.drawRightString(380, y, f"{price:.2f}")
    page.save()


if __name__ == "__main__":
    main()
