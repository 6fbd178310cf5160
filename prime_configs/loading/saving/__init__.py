"""Writes a config to text that loads back equal."""
