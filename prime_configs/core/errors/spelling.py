"""Finds the nearest of many words as difflib would, after ruling most of them out by their letters alone."""

import difflib
import functools
import re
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


def is_slip(typed: str, name: str, *, is_key: bool) -> bool:
    """Whether `typed` can only be `name` mistyped: in its case or separators, or by one letter of one word.

    Names that mean different things are often as close as that, so it leaves out how they usually differ: in a number,
    at the start of a word (`float16`, `bfloat16`), or by a letter of a short word (`top_k`, `top_p`; `adam`, `adamw`).
    """
    if re.findall(r"\d+", typed) != re.findall(r"\d+", name):
        return False
    if _squeezed(typed) == _squeezed(name):
        return True
    left, right = (re.findall(r"[^\W\d_]+", text.lower()) for text in (typed, name))
    differing = [pair for pair in zip(left, right, strict=False) if pair[0] != pair[1]]
    if len(left) != len(right) or len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if len(short) == len(long):
        is_swap = short == long[:at] + long[at : at + 2][::-1] + long[at + 2 :]
        return len(short) >= 3 if is_swap else len(short) >= 5 and at > 0 and short[at + 1 :] == long[at + 1 :]
    if at == 0 or short != long[:at] + long[at + 1 :]:
        return False
    is_doubled = long[at] == long[at - 1] and (at > 1 or len(short) > 2)
    return is_doubled or len(short) >= (3 if is_key else 5 if at == len(short) else 3 if len(name) > 10 else 4)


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
