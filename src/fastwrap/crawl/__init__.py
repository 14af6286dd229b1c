"""Follows links: finds the pages, and nests their records."""
