"""Extracts a domain model's records from a PDF or a web page by how it looks, after Burget's method.

`pdf` and `html` turn a document into words with boxes and styles (`boxes`), and `lines` groups the words. Values that
stand under or beside one of the model's labels are read without a search (`direct` and `labelled`).
Otherwise `chunker` finds the chunks: the bits of text that could be a value of an attribute. A mapping gives each
attribute a style (`looks`) and a position next to another attribute (`relations`), as in "the stop is bold, and first
in the line of the time". `search` tries mappings, `scoring` and `penalties` rate them, and `analysis` applies the best.
"""
