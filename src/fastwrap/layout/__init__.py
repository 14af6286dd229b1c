"""Burget's method: records from how a document looks.

`pdf` and `html` give `boxes` of text, which form `lines`. A model's patterns find `chunks` in them. The `search` tries
`looks` and `relations` for each attribute, `scoring` rates each such mapping, and `analysis` applies the best.
"""
