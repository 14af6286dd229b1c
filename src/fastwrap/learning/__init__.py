"""Holds the names that a replacement for the learner's search needs. The search itself is in `fastwrap.induction`."""
