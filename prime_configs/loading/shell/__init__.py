"""Reads a shell script without running it: its commands, with the variables that plain assignments give."""
