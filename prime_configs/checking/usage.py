"""The error for wrong use of a command, as opposed to a bad config."""

from collections.abc import Sequence

from prime_configs.core.errors.formatting import listed, nearest, shown


class UsageError(Exception):
    """An option, argument or project setting is wrong. The exit status is 2."""


def not_among(what: str, word: str, choices: Sequence[str]) -> str:
    """The message for a word that is none of the choices, with the nearest one or else all of them."""
    close = nearest(word, choices, 0.6)
    advice = f"did you mean {close}?" if close else f"choose {listed(choices)}"
    return f"there is no {what} {shown(word)}; {advice}"
