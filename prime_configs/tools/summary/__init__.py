"""The summary of a run that `explain` starts with."""
