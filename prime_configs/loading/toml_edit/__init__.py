"""Edits TOML text in place, keeping its comments and layout."""
