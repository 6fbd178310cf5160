"""Where prime-rl's own flag parser would refuse or misread a launch line that ours reads as it was meant.

That parser knows a key's type only on a *direct* path: a declared key, spelled with dashes, below plain sections.
Below an optional or tagged section a path is *inner*, and takes one word or JSON. The rest are *unlisted*, and
take one word.
"""

import json
import shlex
from collections.abc import Iterator
from typing import Any, Literal

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shortened, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, lookup
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import Target, find_targets
from prime_configs.core.tables import NONE
from prime_configs.loading.flags.parser import RootFile, Setting, label
from prime_configs.loading.stack import Stack
from prime_configs.releases.common.open_tables import is_inner
from prime_configs.releases.common.shared_keys import SharedKeys

Reach = Literal["direct", "inner", "unlisted"]
_DIRECT_BOOLEAN_WORDS = ("true", "True", "1", "false", "False", "0")
_IN_A_FILE = "write it in a file"


def launch_line_warnings(stack: Stack) -> Iterator[Diagnostic]:
    if stack.cls is None or stack.cls.__options__.read_by != "prime-rl":
        return
    items = stack.command_line.items
    section_files: set[KeyPath] = set()
    for before, item in zip([None, *items], items, strict=False):
        problem = _root_file_problem(item, before) if isinstance(item, RootFile) else _setting_problem(item, stack)
        if isinstance(item, Setting) and item.file is not None:
            if item.path in section_files:
                problem = "keeps only the last file for a section", "merge the files, or give one as a root file"
            section_files.add(item.path)
        if problem:
            path = shown_key(item.path) if isinstance(item, Setting) else None
            message = f"this works here, but prime-rl's own parser {problem[0]}"
            yield Diagnostic("warning", "launch-line", message, path, hint=problem[1], origin=label(item.words))


def _root_file_problem(item: RootFile, before: RootFile | Setting | None) -> tuple[str, str] | None:
    if isinstance(before, Setting) and before.is_flag and len(before.words) == 1 and not isinstance(before.value, list):
        return "takes a file right after that flag for the flag's own", "put the files before the flags"
    if len(item.words) == 1:
        return "needs a blank after the @", f"write @ {shortened(item.file)}"
    return None


def _setting_problem(setting: Setting, stack: Stack) -> tuple[str, str] | None:
    if not setting.targets:
        return None
    if any(isinstance(part, int) for part in setting.path):
        return "has no list indices", f"give the whole list as JSON, or {_IN_A_FILE}"
    if setting.file is not None:
        flag = "--" + ".".join(map(str, setting.path))
        if setting.words[0] != flag:
            return "needs underscores and a blank here", f"write {flag} @ {shortened(setting.file)}"
        return None
    if reason := _refusal(setting, setting.targets[0]):
        flags = [_spelling(path, value, stack) for path, value in _flag_values(setting)]
        typed = [label([flag[0], *map(shlex.quote, flag[1:])]) for flag in flags if flag]
        return reason, f"write {' '.join(typed)}" if len(typed) == len(flags) <= 5 else _IN_A_FILE
    return _compared_as_text(setting, stack)


def _reach(target: Target, typed: str = "") -> Reach:
    """Whether prime-rl's parser takes a path as direct, inner or unlisted. `typed` is the flag's name, if known."""
    above = target.trail if target.undeclared else target.trail[:-1]
    plain = next((depth for depth, key in enumerate(above) if key.shape.nullable or key.shape.tag), len(above))
    if is_inner(above) and "_" not in "".join(typed.split(".")[: plain + 1]):
        return "inner"
    is_shorthand = len(target.path) != len(target.trail)
    if plain < len(above) or is_shorthand or "_" in typed or (target.shape.nullable and target.shape.tag):
        return "unlisted"
    return "direct"


def _refusal(setting: Setting, target: Target) -> str | None:
    if not setting.is_flag:
        return "has no key=value form"
    name, equals, _ = setting.words[0][2:].partition("=")
    reach, shape, value = _reach(target, name), target.shape, setting.value
    is_json = isinstance(value, (dict, list)) and (equals or "".join(setting.words[1:2]).startswith(("[", "{")))
    negated = name.replace("_", "-").startswith("no-") and len(setting.words) == 1 and value in (False, NONE)

    if equals and (reach == "inner" or (reach == "direct" and shape.sections)):
        return "takes the = and the value for part of the key here"
    if is_json and (equals or reach == "unlisted" or (reach == "direct" and (shape.sections or shape.scalars))):
        return "does not read JSON here"
    if isinstance(value, list) and not is_json and reach != "direct":
        return "does not take words for this list"
    if value == {} and not is_json and reach != "direct":
        return "takes this section for a boolean"
    if negated and (reach == "unlisted" or (reach == "inner" and value == NONE)):
        return "has no --no- form for this key"
    if reach == "direct" and not equals and len(setting.words) == 2:
        if shape.item and value == NONE:
            return 'reads this as the list ["None"]'
        if shape.scalars == [bool] and value not in _DIRECT_BOOLEAN_WORDS:
            return "takes only true, false, 1 or 0 as a separate word after a boolean"
    if reach == "inner" and isinstance(value, str) and value.startswith(("[", "{")) and not target.undeclared:
        return "takes this text for JSON"
    return None


def _flag_values(setting: Setting) -> list[tuple[KeyPath, Any]]:
    """The paths and values of the flags that make up a setting: one, or one for each key of a section."""
    target, value = setting.targets[0], setting.value
    if not setting.is_flag and value == "null" and target.shape.nullable:
        value = NONE
    if (
        isinstance(value, dict)
        and _reach(target) != "inner"
        and (target.shape.sections or _reach(target) == "unlisted")
    ):
        return list(leaves(value, setting.path))
    return [(setting.path, value)]


def _spelling(path: KeyPath, value: Any, stack: Stack) -> list[str] | None:
    """The words that prime-rl reads as this value, if there are any."""
    targets = find_targets(stack.cls, path)
    if not targets or any(isinstance(part, int) for part in path):
        return None
    reach, shape = _reach(targets[0]), targets[0].shape
    flag = "--" + ".".join(map(str, path)).replace("_", "-")
    if value == {} and reach == "direct" and shape.sections:
        return [flag] if shape.nullable or shape.tag else None
    if isinstance(value, (dict, list)):
        return [flag, json.dumps(value)] if reach == "inner" or (reach == "direct" and not shape.scalars) else None
    word = str(value).lower() if isinstance(value, bool) else str(value)
    if reach == "direct" and (shape.item or shape.scalars == [bool] or word.startswith(("@", "--"))):
        return [f"{flag}={word}"]
    return None if reach == "inner" and word.startswith(("[", "{", "@", "--")) else [flag, word]


def _compared_as_text(setting: Setting, stack: Stack) -> tuple[str, str] | None:
    """What goes wrong, and a hint, if prime-rl compares this flag with a shared key while it is still text."""
    if stack.cls is None or not isinstance(setting.value, str) or isinstance(lookup(stack.merged, setting.path), str):
        return None
    is_named = isinstance(lookup(stack.merged, "wandb.name"), str)
    if setting.path == ("wandb", "shared") and lookup(stack.merged, setting.path) is False and is_named:
        return "then gives both runs the same name", "write --no-wandb.shared"
    shorthands = (item for item in fields_of(stack.cls).shorthands if isinstance(item, SharedKeys))
    for share in (share for item in shorthands if item.equal_values_agree for share in item.shares):
        pair = {as_path(share.source), as_path(share.target)}
        for other in pair - {setting.path} if setting.path in pair else ():
            if lookup(stack.merged, other) is not ABSENT and not stack.is_from_flag(other):
                return f"compares it as text with {shown_key(other)}, and finds them different", "set only one of them"
    return None
