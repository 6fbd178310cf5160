"""Reads a command line: its flags, their values, and flags that contradict each other."""
