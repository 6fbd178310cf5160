"""`instantiate`: builds objects from a config."""
