"""The builder: a wrapper written in Python, and its translation into Elog."""
