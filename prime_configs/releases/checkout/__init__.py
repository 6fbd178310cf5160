"""A release that is read from a prime-rl source tree: a clone, a fork, or a revision in its history."""
