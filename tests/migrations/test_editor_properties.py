"""However a document is written, the edited text says what the edited data does, and keeps the rest."""

import re
from collections import Counter
from random import Random

import pytest
import tomli
from migrations.corpus import EXAMPLES
from migrations.spelling import spell

from prime_configs.core.paths import leaves
from prime_configs.migrations.editor import edit
from prime_configs.migrations.layout import comments_of
from prime_configs.releases.upgrading.draft import Draft, same
from prime_configs.releases.upgrading.history import steps_to

NAMES = ["a", "b", "c", "type", "two words"]


def edited(text, draft):
    return edit(text, draft.original, draft.table, draft.destinations())


def comments(text):
    return Counter(re.findall(r"#[^\r\n]*", text))


def assert_faithful(text, draft):
    result = edited(text, draft)
    assert same(tomli.loads(result), draft.table), f"{text}\n-----\n{result}"
    assert comments(result) == comments(text), f"{text}\n-----\n{result}"
    if "\r\n" in text:
        assert "\n" not in result.replace("\r\n", "")
    else:
        assert "\r" not in result


def any_value(random, depth):
    way = random.choice(["scalar", "scalar", "list", "table", "table", "tables"]) if depth else "scalar"
    if way == "table":
        return any_table(random, depth - 1)
    if way == "tables":
        return [any_table(random, depth - 1) for _ in range(random.randint(1, 3))]
    if way == "list":
        return [any_value(random, 0) for _ in range(random.randint(0, 3))]
    return random.choice([1, 2.5, True, "x", "a, ]}"])


def any_table(random, depth):
    return {name: any_value(random, depth) for name in random.sample(NAMES, random.randint(0, 4))}


def entry_of(spot):
    return max((spot.path[:n] for n, part in enumerate(spot.path, 1) if isinstance(part, int)), default=())


def edit_anything(draft, random):
    paths = sorted({path[:n] for path, _ in leaves(draft.table) for n in range(len(path) + 1)}, key=str)
    keys = [path for path in paths if path and isinstance(path[-1], str)]
    if not keys:
        return
    old = draft.top[random.choice(keys)]
    home = random.choice([path for path in paths if draft.top[path].is_table])
    new = draft.top[(*home, *random.sample(NAMES, random.randint(1, 2)))]
    way = random.choice(["move", "move", "move", "convert", "remove", "add", "replace"])
    if way == "remove":
        old.remove()
    elif way == "add":
        new.add(any_value(random, 2), because=old)
    elif way == "replace":
        old.replace(any_value(random, 1))
    elif new.path[: len(old.path)] != old.path and (entry_of(new) in ((), entry_of(old)) or "{" not in str(old.value)):
        old.move_to(new, *[any_value(random, 1)] * (way == "convert"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_every_example_in_any_spelling(example):
    random = Random(example.title)
    for _ in range(5):
        text = spell(example.old, random)
        draft = Draft(tomli.loads(text), example.kind, example.target)
        for step in steps_to(example.target):
            step.apply(draft)
        assert_faithful(text, draft)


def test_any_edits_of_any_document():
    for seed in range(600):
        random = Random(seed)
        text = spell(any_table(random, 3), random)
        draft = Draft(tomli.loads(text), "rl", "0.8")
        for _ in range(random.randint(1, 4)):
            edit_anything(draft, random)
        assert_faithful(text, draft)


def test_text_without_edits_comes_back_byte_for_byte():
    for seed in range(200):
        random = Random(seed)
        text = spell(any_table(random, 3), random)
        assert edited(text, Draft(tomli.loads(text), "rl", "0.8")) == text
        assert Counter(comments_of(text)) == comments(text)


def test_a_rename_touches_only_the_lines_that_spell_the_key():
    for seed in range(200):
        random = Random(seed)
        text = spell({"a": any_table(random, 2) | {"old": 7}, "b": any_table(random, 2)}, random)
        draft = Draft(tomli.loads(text), "rl", "0.8")
        draft.top["a.old"].move_to(draft.top["a.new"])
        pairs = zip(text.splitlines(keepends=True), edited(text, draft).splitlines(keepends=True), strict=True)
        assert ["old" in before and "new" in after for before, after in pairs if before != after] == [True]
