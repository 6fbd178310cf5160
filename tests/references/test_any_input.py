"""Whatever is given, the outcome is a result or a ConfigError that can be printed."""

import random
from typing import Any

import pytest

from prime_configs import BaseConfig, ConfigError, compose, load

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

KEYS = ["n", "t", "t.n", "t.t", "items", "items.0", "items[1]", "open", "open.k", "open.k.0", "defaults", "+n", ""]
PIECES = [
    *(f"${{{key}}}" for key in KEYS),
    *KEYS,
    *"[]{}:,'\"\\#&*!|>?-.~=%@ \t\n\r\0\x85\ufeffé",
    *["${", "${oc.select:", "${oc.env:", "???", "null", "None", "1", "0x", "1e", "<<", "&a ", "*a", "!!int ", "---\n"],
    *["[1]", "{n: 1}", "{n:1}", "\n  ", ": ", '"\\U', "FFFFFFFF"],
]


class Inner(BaseConfig):
    n: int = 0


class Outer(Inner):
    t: Inner | None = None
    items: list[int] = [1]
    open: dict[str, Any] = {}


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 4, 8])))


def outcomes(*layers, args=()):
    for attempt in (lambda: compose(*layers, args=args), lambda: load(Outer, *layers, args=args)):
        try:
            yield attempt() is not None
        except ConfigError as error:
            yield not str(error).encode()


def test_any_bytes_as_a_yaml_file(files):
    rng, seen = random.Random(1), set()
    for _ in range(500):
        content = bytearray("".join(f"{key}: {text(rng)}\n" for key in rng.sample(KEYS, 2)).encode())
        if rng.random() < 0.2:
            content[rng.randrange(len(content))] = rng.randrange(256)
        seen.update(outcomes(*files(bytes(content))))
    assert seen == {True, False}


def test_any_words_as_overrides():
    rng, seen = random.Random(2), set()
    base = {"open": {"k": "${items}", "t": "${t}"}, "items": [1, 2], "t": {"n": "${n}"}, "n": 1}
    for _ in range(500):
        words = [f"{rng.choice(KEYS)}={text(rng)}" for _ in range(2)] + rng.choices(
            [text(rng), "n=\ud800"], k=rng.random() < 0.2
        )
        seen.update(outcomes(base, args=words))
    assert seen == {True, False}
