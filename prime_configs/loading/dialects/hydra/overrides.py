"""Applies Hydra's overrides of single keys: only `+` and `++` may add a key, and `~` deletes one."""

from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import nearest, shown, shown_key
from prime_configs.core.errors.hints import did_you_mean, one_of
from prime_configs.core.paths import ABSENT, KeyPath, child, lookup, with_value
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.dialects.hydra.syntax import Override
from prime_configs.loading.dialects.paths import follow, key_in
from prime_configs.loading.flags.values import UntypedText, read_words
from prime_configs.loading.layers import Layer
from prime_configs.loading.locations import Location
from prime_configs.loading.references.evaluation import Found
from prime_configs.loading.references.marks import is_missing
from prime_configs.loading.stack import Stack

_MOST_SUGGESTIONS = 3


def apply_override(stack: Stack, override: Override) -> None:
    """Raises ConfigError. A key that the stack's schema declares is there, even if no file writes it."""
    if override.package is not None:
        raise override.refusal(f"there is no config group {override.key}", "only a group takes @package")
    if override.action == "~":
        _delete(stack, override)
        return
    path, value = _path_in(stack.merged, override), override.value
    is_container = isinstance(value, (dict, list))
    if override.action == "+" and _current(stack, override) and not is_container:
        hint = "drop the + to change it, or write ++ to add or change it"
        raise override.refusal(f"{override.key} is set already, so + cannot add it", hint)

    earlier = lookup(stack.merged, path)
    is_merged = is_container and isinstance(earlier, (dict, list))
    if not override.action:
        new_keys = [path] if earlier is ABSENT else _new_keys(stack, path, earlier, value) if is_merged else []
        if unknown := next((key for key in new_keys if not _is_declared(stack, key)), None):
            raise _no_such_key(stack, override, unknown, f"to add it, write +{override.key}=...")
    if stack.cls and isinstance(value, (int, float)) and _is_declared(stack, path):
        word = UntypedText(override.word.partition("=")[2].strip())  # `name=7` is text, for a key that takes text.
        value = read_words(word, stack.cls, path, stack.merged, null_is_none=True)

    layer = Layer(value, path, origin=override.label)
    if is_merged:
        stack.add(layer)
    else:
        stack.rewrite(with_value(stack.merged, path, value), layer)


def _delete(stack: Stack, override: Override) -> None:
    current = _current(stack, override)
    if current is None and lookup(stack.merged, override.path) is ABSENT:
        raise _no_such_key(stack, override, override.path, "so there is nothing to delete")
    if current is None:
        raise override.refusal(f"Hydra cannot delete {override.key}, as it has no value", "leave this override out")
    if override.value is not None and override.value != current.value:
        message = f"{override.key} is {shown(current.value, override.path)}, so this does not delete it"
        raise override.refusal(message, f"write ~{override.key} to delete it whatever its value")
    holder = follow(stack.merged, override.path[:-1], stack)
    if holder is None or holder.path is None or not isinstance(holder.value, dict):
        raise override.refusal("Hydra deletes only the keys of a table", "set the whole list instead")
    stack.rewrite(with_value(stack.merged, (*holder.path, override.path[-1]), ABSENT))


def _current(stack: Stack, override: Override) -> Found | None:
    """The key's value. To `+` and `~`, a key that is null or `???` is not there."""
    found = follow(stack.merged, override.path, stack, lambda: Location(origin=override.label))
    if found is None:
        hint = f"write ++{override.key}=... to replace it"
        raise override.refusal(f"{override.key} is a reference that leads nowhere yet", hint, "bad-reference")
    return None if found.value is ABSENT or found.value is None or is_missing(found.value) else found


def _path_in(table: dict[str, Any], override: Override) -> KeyPath:
    """The override's path, with an index wherever it steps into a list."""
    path: KeyPath = ()
    for part in override.path:
        holder = lookup(table, path)
        key = key_in(holder, part)
        if isinstance(holder, list) and child(holder, key) is ABSENT:
            hint = f"its length is {len(holder)}, and entries count from 0; to add one, set the whole list"
            raise override.refusal(f"{shown_key(path)} is a list, and has no entry {part}", hint)
        path += (key,)
    return path


def _new_keys(stack: Stack, path: KeyPath, earlier: Any, later: Any) -> Iterator[KeyPath]:
    """The keys that merging `later` onto `earlier` would add."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        for key, value in later.items():
            if key not in earlier:
                yield (*path, key)
            elif found := follow(stack.merged, (*path, key), stack):
                yield from _new_keys(stack, (*path, key), found.value, value)


def _is_declared(stack: Stack, path: KeyPath) -> bool:
    return any(target.path == path and not target.undeclared for target in find_targets(stack.cls, path, stack.merged))


def _no_such_key(stack: Stack, override: Override, path: KeyPath, advice: str) -> ConfigError:
    depth = next((at for at, part in enumerate(path) if part not in _keys_at(stack, path[:at])), len(path) - 1)
    above, holder = path[:depth], lookup(stack.merged, path[:depth])
    message = f"there is no key {shown_key(path)}"
    if not (holder is ABSENT or isinstance(holder, dict)):
        message += f": {shown_key(above)} is {shown(holder, above)}, not a table"
    else:
        advice = _guess(stack, path, depth) or advice
    return override.refusal(message, advice, "unknown-key")


def _keys_at(stack: Stack, path: KeyPath) -> list[str | int]:
    holder = lookup(stack.merged, path)
    written = list(holder) if isinstance(holder, dict) else list(range(len(holder))) if isinstance(holder, list) else []
    sections = (cls for target in find_targets(stack.cls, path, stack.merged) for cls in target.shape.sections)
    return [*written, *(name for cls in sections for name in fields_of(cls).keys)]


def _guess(stack: Stack, path: KeyPath, depth: int) -> str | None:
    """Suggest a key of nearly this name in the same table, or else keys of this very name in the nearest places."""
    namesakes = [other for other in _all_keys(stack.merged, ()) if other[-1] == path[-1]]
    siblings, may_be_misplaced = list(map(str, _keys_at(stack, path[:depth]))), namesakes and depth == len(path) - 1
    if close := nearest(str(path[depth]), siblings, 0.85 if may_be_misplaced else 0.7):
        text = f"did you mean {shown_key((*path[:depth], close, *path[depth + 1 :]))}?"
        return did_you_mean(path[: depth + 1], (*path[:depth], close), () if may_be_misplaced else siblings, text)
    distances = {other: len(set(other) ^ set(path)) for other in namesakes}
    places = [other for other in namesakes if distances[other] == min(distances.values())][:_MOST_SUGGESTIONS]
    return one_of("did you mean {}?", path, places) if places else None


def _all_keys(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*path, key)
        yield from _all_keys(inner, (*path, key))
