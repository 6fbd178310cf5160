"""However a document is written, the edited text says what the edited data does, and keeps the rest."""

import re
from collections import Counter
from random import Random

import pytest
import tomli
from migrations.corpus import ALL_EXAMPLES
from migrations.spelling import spell

from prime_configs.core.paths import leaves, same
from prime_configs.loading.toml_edit.editor import edit
from prime_configs.loading.toml_edit.tree import comments_of
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import revision_of
from prime_configs.releases.history.versions import apply_steps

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


def entry_of(key):
    return max((key.path[:n] for n, part in enumerate(key.path, 1) if isinstance(part, int)), default=())


def edit_anything(draft, random):
    paths = sorted({path[:n] for path, _ in leaves(draft.table) for n in range(len(path) + 1)}, key=str)
    keys = [path for path in paths if path and isinstance(path[-1], str)]
    if not keys:
        return
    old = DraftKey(draft)[random.choice(keys)]
    holder = random.choice([path for path in paths if DraftKey(draft)[path].is_table])
    new = DraftKey(draft)[(*holder, *random.sample(NAMES, random.randint(1, 2)))]
    way = random.choice(["move", "move", "move", "convert", "remove", "add", "replace"])
    if way == "remove":
        old.remove()
    elif way == "add":
        new.add(any_value(random, 2), because=old)
    elif way == "replace":
        old.replace(any_value(random, 1))
    elif new.path[: len(old.path)] != old.path and (entry_of(new) in ((), entry_of(old)) or "{" not in str(old.value)):
        old.move_to(new, *[any_value(random, 1)] * (way == "convert"))


@pytest.mark.slow
@pytest.mark.parametrize("example", ALL_EXAMPLES, ids=lambda example: example.title)
def test_every_example_in_any_spelling(example):
    random = Random(example.title)
    for _ in range(5):
        text = spell(example.old, random)
        draft = apply_steps(example.draft(tomli.loads(text)))
        assert_faithful(text, draft)


def test_any_edits_of_any_document():
    for seed in range(600):
        random = Random(seed)
        text = spell(any_table(random, 3), random)
        draft = Draft(tomli.loads(text), "rl", revision_of("0.8"))
        for _ in range(random.randint(1, 4)):
            edit_anything(draft, random)
        assert_faithful(text, draft)


def test_text_without_edits_comes_back_byte_for_byte():
    for seed in range(200):
        random = Random(seed)
        text = spell(any_table(random, 3), random)
        assert edited(text, Draft(tomli.loads(text), "rl", revision_of("0.8"))) == text
        assert Counter(comments_of(text)) == comments(text)


def test_a_rename_touches_only_the_lines_that_spell_the_key():
    for seed in range(200):
        random = Random(seed)
        text = spell({"a": any_table(random, 2) | {"old": 7}, "b": any_table(random, 2)}, random)
        draft = Draft(tomli.loads(text), "rl", revision_of("0.8"))
        DraftKey(draft)["a.old"].move_to(DraftKey(draft)["a.new"])
        pairs = zip(text.splitlines(keepends=True), edited(text, draft).splitlines(keepends=True), strict=True)
        assert ["old" in before and "new" in after for before, after in pairs if before != after] == [True]
