"""Turns a merged table into a frozen config: typed fields first, then rules."""
