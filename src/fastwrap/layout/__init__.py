"""Extracts a domain model's records from a PDF or a web page by how it looks, after Burget's method.

`pdf` and `html` turn a document into words with boxes and styles (`boxes`). `lines` groups the words, and `grids` gets
their tables from the table finder of `fastwrap.pdf`.

`labelled` reads what the model's labels point out. `labels` finds the labels. Those that stand side by side (`headers`)
lead to `tables`, whose `columns` give `table_records`. Those that stand alone give `singles`. `sums` finds the rows
that are no records, and `totals` checks amounts by the document's own arithmetic.

Without labels, `chunker` finds the chunks: the bits of text that could be a value of an attribute. A mapping gives each
attribute a style (`looks`) and a position next to another attribute (`relations`), as in "the stop is bold, and first
in the line of the time". `search` tries mappings, and `scoring` and `penalties` rate them.

`analysis` runs both ways in turn, and `acceptance` decides whether to believe the result. Only `timetables` and
`hour_rows` know about one kind of document.
"""
