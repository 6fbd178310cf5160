"""Finds what is to be checked: the configs in folders, the launches in scripts, and the kind of each."""
