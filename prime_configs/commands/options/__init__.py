"""Reads a command's options. Nothing here imports pydantic, so `--help` is quick."""
