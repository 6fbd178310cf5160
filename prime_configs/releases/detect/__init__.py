"""Tells which files are configs, of which kind, and for which release."""
