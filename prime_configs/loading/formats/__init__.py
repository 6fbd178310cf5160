"""A reader for each file format, which gives plain data and the span of each key."""
