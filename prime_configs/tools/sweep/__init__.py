"""Makes a config for each combination of some values, so that the runs can go side by side."""
