"""The domain model that `infer` and `layout` share: its file, its patterns, and the records that it describes."""
