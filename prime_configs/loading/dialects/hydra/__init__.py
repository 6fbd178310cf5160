"""Hydra 1.3: its command line, its defaults lists and its overrides."""
