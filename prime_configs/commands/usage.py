"""The error for wrong use of a command, as opposed to a bad config."""


class UsageError(Exception):
    """An option, argument or project setting is wrong. The exit status is 2."""
