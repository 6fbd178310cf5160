"""Finds the nearest of many words as difflib would, after ruling most of them out by their letters alone."""

import difflib
import functools
from collections.abc import Sequence


class Vocabulary:
    """Words are compared by their letters and digits, in lower case."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = {_squeezed(word): word for word in reversed(words)}
        self._by_length: dict[int, list[tuple[int, str]]] = {}
        for word in self._words:
            self._by_length.setdefault(len(word), []).append((_letter_bits(word), word))
        self.nearest = functools.lru_cache(maxsize=256)(self._nearest)

    def _nearest(self, typed: str, cutoff: float) -> str | None:
        word = _squeezed(typed[:200])
        bits, possible = _letter_bits(word), []
        for length, others in self._by_length.items():
            # difflib's ratio is twice the matching letters over both lengths, and no more can match than are shared.
            needed = cutoff * (len(word) + length) / 2 - 1e-9
            if min(len(word), length) >= needed:
                possible += [other for other_bits, other in others if (bits & other_bits).bit_count() >= needed]
        close = difflib.get_close_matches(word, possible, n=1, cutoff=cutoff) if possible else []
        return self._words[close[0]] if close else None


vocabulary_of = functools.lru_cache(maxsize=64)(Vocabulary)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _letter_bits(word: str) -> int:
    """A bit for each letter, and another for each repeat of it. Two words share at most as many letters as bits."""
    bits = 0
    for letter in word[:1000]:
        bit = 1 << (ord(letter) % 128)
        while bits & bit:
            bit <<= 128
        bits |= bit
    return bits
