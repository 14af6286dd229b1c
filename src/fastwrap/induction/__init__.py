"""Learns a wrapper from examples: it proposes rules around each value, and keeps those that the engine bears out."""
