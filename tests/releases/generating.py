"""Random inputs, made from a schema's own description of its keys."""

import random
from pathlib import Path

from prime_configs.core.paths import lookup
from prime_configs.core.schema.fields import fields_of

# Values that rules look for, so that inputs get past them.
WORDS = ["a", "b", "me/c@1", "Qwen/Qwen3-8B", "3", "1.10", "true", "", 'quo"te\\', "two\nlines", "${HOME}", "ü"]
MEANINGFUL = {
    "name": ["Qwen/Qwen3-8B", "Qwen/Qwen3-0.6B", "Qwen/Qwen3-VL-4B-Instruct", "a"],
    "id": ["a", "b", "me/c@1", "proposer-solver-v1"],
}
FREE_KEYS = ["a", "b-c", "d.e", "None", "headless", "queue-scorer", ""]
HOSTILE = [
    *(0, -1, 10**30, 16**5000, -(16**5000), 0.5, 1e308, float("inf"), float("-inf"), float("nan"), True, False),
    *(None, "None", "", "*", "a/b/c", "~", "\0", "\ud800", "{x}", "9" * 5000, [], [None], [[]], [{}], {}, {"*": {}}),
]


class Generator:
    """With `hostility` 0, every value fits its key's type, although the rules may still reject the whole."""

    def __init__(self, seed, hostility=0.0):
        self.random = random.Random(seed)
        self.hostility = hostility

    def chance(self, probability):
        return self.random.random() < probability

    def section(self, cls):
        layout = fields_of(cls)
        density = self.random.choice([1, 2, 4]) / (len(layout.keys) + 1)
        table = {
            name: self.value(key.shape, name)
            for name, key in layout.keys.items()
            if key.required or self.chance(0.7 if name == "id" else density * (1.5 if key.shape.nested else 1))
        }
        if layout.extra == "allow" and self.chance(0.3):
            table[self.random.choice(FREE_KEYS)] = self.anything()
        if self.chance(self.hostility):
            table[self.random.choice(["unknown", "*", "harness"])] = self.anything()
        for move in layout.moves:
            self.respell(table, move.new, move.old)
        return table

    def respell(self, table, usual, other):
        """Write a key under another of its names, and now and then under both."""
        holder, other_holder = lookup(table, usual[:-1]), lookup(table, other[:-1])
        if isinstance(holder, dict) and isinstance(other_holder, dict) and usual[-1] in holder and self.chance(0.3):
            value = holder[usual[-1]] if self.chance(0.2) else holder.pop(usual[-1])
            other_holder[other[-1]] = value

    def value(self, shape, name):
        if self.chance(self.hostility):
            return self.random.choice(HOSTILE)
        if shape.is_any:
            return self.anything()
        if shape.nullable and self.chance(0.2):
            return "None"
        makers = [lambda scalar=scalar: self.scalar(scalar, shape.bounds, name) for scalar in shape.scalars]
        if shape.choices:
            makers.append(lambda: self.random.choice(shape.choices))
        if shape.sections:
            makers.append(lambda: self.variant(shape))
        if shape.item:
            makers.append(lambda: [self.value(shape.item, "") for _ in range(self.random.choice([0, 1, 1, 2]))])
        if shape.entry:
            makers.append(lambda: {key: self.value(shape.entry, "") for key in self.random.sample(FREE_KEYS, 2)})
        return self.random.choice(makers)()

    def variant(self, shape):
        cls = self.random.choice(shape.sections)
        tag = {shape.tag: cls.model_fields[shape.tag].default} if shape.tag and self.chance(0.9) else {}
        return self.section(cls) | tag

    def scalar(self, kind, bounds, name):
        if kind is bool:
            return self.random.choice([True, False, "false", 1])
        if kind is int:
            return self.random.choice([1, 1, 2, 2, 4, 8, 256, "2", 4.0, bounds.get("ge", 0)])
        if kind is float:
            return self.random.choice([0.5, 0.25, 1e-5, "0.5", bounds.get("ge", 1)])
        if kind is Path:
            return self.random.choice(["outputs", "outputs/run", "./a//b/", ""])
        return self.random.choice(MEANINGFUL.get(name, WORDS))

    def anything(self):
        return self.random.choice([*WORDS, "None", 1, 0.5, False, [1, "None"], {"deep": {"er": "None"}}, [{"a": 1}]])
