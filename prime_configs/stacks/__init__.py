"""What a config is judged against besides a built-in release: a stack's own source tree, or a class."""
