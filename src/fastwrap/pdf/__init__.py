"""Turns a PDF into a page that wrappers can read.

`reading` gets each page's visible words from PDFium. kernels/pdf_structure finds its tables and paragraphs, with the
weights of `scorers`. `order` puts those in reading order, `document` relates the pages to each other, and
`markup` writes the result as HTML, which the engine parses like any other page.
"""
