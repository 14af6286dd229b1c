"""Burget's method: records from how a document looks.

`pdf` and `html` give `boxes` of text, which form `lines`. What is `labelled` is read `direct`. Otherwise a model's
patterns find `chunks`, the `search` tries `looks` and `relations` for each attribute, and `scoring` and `penalties`
rate each such mapping. `analysis` applies the best.
"""
