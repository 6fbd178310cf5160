"""`explain`: where a config's values came from."""
