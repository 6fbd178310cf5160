"""The engine: sections, rules and diagnostics. It knows nothing of files or of prime-rl."""
