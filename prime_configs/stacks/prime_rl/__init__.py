"""prime-rl as a source tree: where its parts are, how its loader is run, and how it is launched."""
