"""Fits the page model. See __main__.py."""
