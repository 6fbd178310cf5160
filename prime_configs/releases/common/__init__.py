"""Sections, rules and warnings that more than one prime-rl release has."""
