"""Rows out: JSON Lines, Parquet, CSV and XML, to a stream, a file or a folder of shards."""
