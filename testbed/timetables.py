"""Timetables as PDFs, in the layouts that operators use."""

import io

from reportlab.pdfgen.canvas import Canvas

STOPS = ["Harbour Gate", "Mill Lane", "St. Anne's Church", "North Park 2", "Old Town (Market)", "Zoo"]


def schedule(stops=STOPS, trips=6, first_hour=8):
    """Each stop with its times, as (hour, minute)."""
    return [
        (stop, [divmod((first_hour * 60 + 25 * trip + 4 * index) % 1440, 60) for trip in range(trips)])
        for index, stop in enumerate(stops)
    ]


def clock(time, form="{}:{:02}"):
    return form.format(*time)


def in_rows(page, table, *, left=40, top=760, form="{}:{:02}", first=130, step=34, size=9):
    page.setFont("Helvetica", size)
    for row, (stop, times) in enumerate(table):
        page.drawString(left, y := top - 1.5 * size * row, stop)
        for column, time in enumerate(times):
            page.drawRightString(left + first + step * column, y, clock(time, form))


def in_columns(page, table, *, top=700, angle=0, step=88):
    page.setFont("Helvetica", 9)
    for column, (stop, times) in enumerate(table):
        page.saveState()
        page.translate(x := 70 + step * column, top)
        page.rotate(angle)
        page.drawString(0, 0, stop) if angle else page.drawCentredString(0, 0, stop)
        page.restoreState()
        for row, time in enumerate(times):
            page.drawCentredString(x, top - 16 - 13 * row, clock(time))


def pdf(*pages, size=(595, 842), **options):
    """Each page is a function that draws on it."""
    canvas = Canvas(file := io.BytesIO(), pagesize=size, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()
