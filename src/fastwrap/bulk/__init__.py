"""Runs an extractor over many inputs: shards, workers, resuming and the report."""
