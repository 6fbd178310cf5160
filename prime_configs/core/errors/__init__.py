"""What can be wrong with a config, and how it is put into words."""
