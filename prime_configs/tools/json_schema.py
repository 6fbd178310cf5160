"""A JSON Schema for config files, with their aliases, old keys and "None", for editors to check them by."""

import contextlib
import json
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import ABSENT, KeyPath, as_path, dotted
from prime_configs.core.schema.descriptions import description_of
from prime_configs.core.schema.fields import Key, fields_of
from prime_configs.core.schema.section import PluginSection, Section
from prime_configs.core.schema.shapes import Shape, require_schema
from prime_configs.core.shorthands import Moved, Removed
from prime_configs.core.tables import NONE
from prime_configs.foreign.mirror import Mirror
from prime_configs.foreign.short_forms import ANY_TEXT, short_forms
from prime_configs.tools.keys.search import default_of, refuses_none

Schema = dict[str, Any]

_DEFINITIONS = "#/$defs/"
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", Path: "string"}
_NUMBER_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_BOUNDS = {
    "integer": _NUMBER_BOUNDS,
    "number": _NUMBER_BOUNDS,
    "string": {"min_length": "minLength", "max_length": "maxLength"},
    "array": {"min_length": "minItems", "max_length": "maxItems"},
}
_ANY_TABLE = {"type": "object", "additionalProperties": True}
"""Without these keywords, Tombi takes a table for one that allows no key."""
_REFERENCE = {"type": "string", "pattern": r"\$\{|^\?\?\?$"}


def json_schema(cls: type[BaseConfig]) -> Schema:
    """A JSON Schema (draft 2020-12) for the files that `cls` is loaded from.

    It takes "None", aliases and tables without their default tag. No key is required, since another layer may
    have it, and rules that concern several keys are left to `load`.
    """
    require_schema(cls)
    writer = _Writer([cls])
    return writer.document(writer.table(cls), cls.__name__)


def json_schema_of_any(classes: Sequence[type[BaseConfig]]) -> Schema:
    """One JSON Schema for a folder in which each file is loaded as one of `classes`."""
    writer = _Writer(classes)
    return writer.document({"anyOf": [writer.section(cls) for cls in classes]}, "config")


class _Writer:
    def __init__(self, roots: Sequence[type[BaseConfig]]) -> None:
        self.definitions: dict[str, Schema] = {}
        self._names: dict[tuple[type[Section], str], str] = {}
        self._references = any(root.__options__.references for root in roots)
        self._plugins: dict[PluginSection, list[str]] = {}
        """Each class that plugins bring, with their ids."""
        for plugin_id in roots[0].__mirrors__.plugin_ids() if issubclass(roots[0], Mirror) else ():
            with contextlib.suppress(ConfigError):  # It hangs or exits, so its table stays open.
                for plugin in roots[0].__plugin_sections__(plugin_id):
                    self._plugins.setdefault(plugin, []).append(plugin_id)

    def document(self, root: Schema, title: str) -> Schema:
        head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
        schema: Schema = json.loads(json.dumps(head | root | {"$defs": self.definitions}))  # So that no part is shared.
        return schema

    def table(self, cls: type[Section]) -> Schema:
        fields = fields_of(cls)
        schema: Schema = {
            "type": "object",
            "properties": {name: self._key(cls, key) for name, key in fields.keys.items()},
            "additionalProperties": fields.extra != "forbid",
        }
        # Backwards, because what one shorthand produces may be the input of a later one.
        for shorthand in reversed(fields.shorthands):
            if isinstance(shorthand, Moved):
                schema = self._with_key(schema, shorthand.old, self._alias(schema, shorthand))
            elif isinstance(shorthand, Removed):
                schema = self._with_key(schema, shorthand.key, {"description": f"Ignored: {shorthand.why}."})
        return schema

    def _key(self, cls: type[Section], key: Key) -> Schema:
        reads_none = cls.__options__.reads_none and not refuses_none(cls, (key.name,))
        schema = self._value(cls, (key.name,), key.shape, reads_none=reads_none)
        if description := description_of(cls, key.name):
            schema["description"] = description
        default = default_of(key)
        if default is not ABSENT and not key.shape.nested and not key.may_vary and _is_json(default):
            schema |= {"default": default} if default is not None else {"default": NONE} if reads_none else {}
        return schema

    def _value(self, owner: type[Section], path: KeyPath, shape: Shape, *, reads_none: bool = False) -> Schema:
        """What a key of `owner` takes, or an entry of that key."""
        if shape.opaque:
            return {}
        key = None if path[1:] else fields_of(owner).keys[str(path[0])]
        options = [_bounded({"type": _TYPES[scalar]}, shape) for scalar in shape.scalars]
        for cls in shape.sections:
            table = self.section(cls, _tag_demands(cls, shape, key))
            options.append(self._with_plugins(table, str(path[0])) if "id" in cls.model_fields else table)
        if shape.item:
            options.append(_bounded({"type": "array", "items": self._value(owner, (*path, 0), shape.item)}, shape))
        if shape.entry:
            entry = self._value(owner, (*path, "entry"), shape.entry)
            options.append({"type": "object", "additionalProperties": entry or True})
        if (shape.sections or shape.item) and not shape.scalars and issubclass(owner, Mirror):
            options += map(_like, short_forms(owner, path, shape))
        choices = to_jsonable_python(shape.choices) + [NONE] * (shape.nullable and reads_none)
        for kind in dict.fromkeys(type(choice) for choice in choices if choice is not None):
            options.append({"type": _TYPES[kind], "enum": [choice for choice in choices if type(choice) is kind]})
        if shape.nullable or None in choices:
            options.append({"type": "null"})
        if self._references:
            options.append(_REFERENCE)
        return options[0] if len(options) == 1 else {"anyOf": options}

    def _with_plugins(self, declared: Schema, name: str) -> Schema:
        """The schema of the table `name`: the class of the plugin that it names, or else the declared one."""
        cases = [
            _ANY_TABLE | {"if": _naming(as_path(plugin.selector), ids), "then": self.section(plugin.cls)}
            for plugin, ids in self._plugins.items()
            if name in plugin.tables
        ]
        names_one = {"anyOf": [case["if"] for case in cases]}
        checks = {"if": names_one, "then": _ANY_TABLE | {"allOf": cases}, "else": declared}
        # Tombi completes keys from `anyOf`, but has the better errors for `if`. This one refuses no table.
        offers = [*({"allOf": [case["if"], case["then"]]} for case in cases), declared, _ANY_TABLE]
        return _ANY_TABLE | checks | {"anyOf": offers} if cases else declared

    def section(self, cls: type[Section], demands: Schema | None = None) -> Schema:
        identity = (cls, json.dumps(demands or {}))
        if identity not in self._names:
            stem = re.sub(r"\W", "", cls.__name__, flags=re.ASCII)
            name = next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in self.definitions)
            self._names[identity] = name
            self.definitions[name] = {}  # A section may hold itself.
            self.definitions[name] = self.table(cls) | (demands or {})
        return {"$ref": _DEFINITIONS + self._names[identity]}

    def _alias(self, table: Schema, move: Moved) -> Schema:
        found = self._keys_at(table, move.new)
        schema = found[0] if len(found) == 1 else {"anyOf": found} if found else {}
        # Not the keyword `deprecated`, for which checkers fail a file that loads.
        lead = f"{'Deprecated: write' if move.deprecated else 'Another name for'} {dotted(move.new)}."
        return schema | {"description": f"{lead} {found[0].get('description', '') if found else ''}".rstrip()}

    def _keys_at(self, schema: Schema, path: KeyPath) -> list[Schema]:
        """What is allowed at `path`, in each variant that has it."""
        if not path:
            return [schema]
        schema = self._inlined(schema)
        if path[0] in schema.get("properties", ()):
            return self._keys_at(schema["properties"][path[0]], path[1:])
        return [key for option in schema.get("anyOf", ()) for key in self._keys_at(option, path)]

    def _with_key(self, schema: Schema, path: KeyPath, key: Schema) -> Schema:
        """A copy of `schema` that allows `key` at `path`. Shared definitions are inlined, and not changed."""
        schema = self._inlined(schema)
        if "anyOf" in schema:
            return schema | {"anyOf": [self._with_key(option, path, key) for option in schema["anyOf"]]}
        if schema.get("type") != "object":
            return schema
        keys = schema.get("properties", {})
        if path[1:]:
            holder = keys.get(path[0], {"type": "object", "additionalProperties": False})
            key = self._with_key(holder, path[1:], key)
        return schema | {"properties": keys | {path[0]: key}}

    def _inlined(self, schema: Schema) -> Schema:
        target = self.definitions[schema["$ref"].removeprefix(_DEFINITIONS)] if "$ref" in schema else None
        return target | {name: value for name, value in schema.items() if name != "$ref"} if target else schema


def _tag_demands(variant: type[Section], shape: Shape, key: Key | None) -> Schema:
    """The keywords that make a table give its tag in order to count as this variant."""
    if shape.tag is None:
        return {}
    if key is None or shape.tag_required:
        return {"required": [shape.tag]}
    # Without a default variant, the tag is left to other layers and to shorthands, like any key without a default.
    default = shape.variants.get(key.implied_tag, variant)
    if default is variant:
        return {}
    if fields_of(variant).extra != "forbid":
        return {"required": [shape.tag]}
    # Only the variant's own keys demand it. Otherwise editors add "type is required" to any mistake in the table.
    own = [name for name in fields_of(variant).keys if name not in fields_of(default).keys]
    return {"dependentRequired": {name: [shape.tag] for name in own}} if own else {}


def _naming(selector: KeyPath, ids: list[str]) -> Schema:
    """A table that has one of `ids` at `selector`. An `id` of its own overrules one further down."""
    keys = {"id": {"enum": [""]}, selector[0]: _naming(selector[1:], ids) if selector[1:] else {"enum": ids}}
    return _ANY_TABLE | {"properties": keys, "required": [selector[0]]}


def _like(sample: Any) -> Schema:
    """What a sample of a short form stands for: a switch or a word for itself, and any other for its type."""
    kind = {"type": _TYPES.get(type(sample), "array")}
    return kind | {"enum": [sample]} if isinstance(sample, (bool, str)) and sample != ANY_TEXT else kind


def _bounded(schema: Schema, shape: Shape) -> Schema:
    keywords = _BOUNDS.get(schema["type"], {})
    return schema | {
        keywords[name]: bound for name, bound in shape.bounds.items() if name in keywords and _is_json(bound)
    }


def _is_json(value: Any) -> bool:
    """Whether strict JSON can hold the value. It cannot hold infinity, for one."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
