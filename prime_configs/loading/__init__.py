"""Files, flags and variables in; TOML out. It knows nothing of prime-rl."""
