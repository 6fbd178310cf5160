"""Rewrites old config files for a newer release, keeping their comments."""
