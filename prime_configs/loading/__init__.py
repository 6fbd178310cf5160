"""Reads files, flags and variables into a config, and saves one. It knows nothing of prime-rl."""
