"""Says where a config's values came from."""

import re
from dataclasses import dataclass
from typing import Any, overload

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, nearest, shown, shown_key
from prime_configs.core.errors.suggestions import key_hint, keys_here
from prime_configs.core.paths import ABSENT, KeyPath, dotted, has_tables, leaves, lookup
from prime_configs.core.schema.descriptions import description_of
from prime_configs.core.schema.fields import fields_of, walk_keys
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import is_section, tags_of
from prime_configs.core.schema.type_names import expected, limits
from prime_configs.launch.any_run import GpuName, ModelConfigPath
from prime_configs.launch.run import Run
from prime_configs.tools.config_values import entry_names, own_path, plain_values
from prime_configs.tools.explain.history import History, Moment
from prime_configs.tools.explain.origins import Origin, Origins
from prime_configs.tools.keys.search import implied_tag
from prime_configs.tools.summary.summary import Summary, summarize

_PART = r"""\[([^\]]*)\]|"([^"]*)"|'([^']*)'|([^.\[]+)"""


@dataclass(frozen=True)
class Provenance:
    """What `explain` knows about a key. `str()` gives what the command prints."""

    path: str
    """The dotted key by its declared name, even if it was asked for by an alias."""
    value: Any
    """Plain data, with secrets masked."""
    origin: Origin
    description: str = ""
    accepts: str = ""
    """Its type and bounds, in words. Empty for a key that the schema does not declare."""
    default: Any = None
    required: bool = False
    feeds: tuple[str, ...] = ()
    """The keys that were derived from it."""
    keys: tuple["Provenance", ...] = ()
    """For a section, each value in it, at any depth."""

    def __str__(self) -> str:
        from prime_configs.tools.explain.text import provenance_lines
        from prime_configs.tools.pages import Page

        return "\n".join(provenance_lines(self, Page()))


@dataclass(frozen=True)
class Overview:
    """What `explain` knows about a whole config. `str()` gives what the command prints."""

    run: Summary | None
    """None unless it is one of prime-rl's configs."""
    written: tuple[Origin, ...]
    derived: tuple[Origin, ...]
    """The values that rules moved off their defaults."""
    defaults: int
    """How many values are neither."""

    def __str__(self) -> str:
        from prime_configs.tools.explain.text import overview_lines
        from prime_configs.tools.pages import Page

        return "\n".join(overview_lines(self, Page()))


@overload
def explain(
    config: BaseConfig, path: str, *, gpu: GpuName = None, model_config: ModelConfigPath = None
) -> Provenance: ...
@overload
def explain(
    config: BaseConfig, path: None = None, *, gpu: GpuName = None, model_config: ModelConfigPath = None
) -> Overview: ...
def explain(
    config: BaseConfig, path: str | None = None, *, gpu: GpuName = None, model_config: ModelConfigPath = None
) -> Provenance | Overview:
    """Where the value at a dotted key came from or, without one, what was written and derived in the whole config.

    The key may be spelled as in a file or a flag, and an entry of a list may be named: `env[math].ratio`.
    Raises ConfigError, with the nearest key, if there is no such key. `gpu` and `model_config` are those of
    `check_launch`, for the overview's memory floor.
    """
    explainer = _Explainer(config)
    if path is None:
        return explainer.overview(Run.of(config, gpu, model_config))
    parts = tuple(part[part.lastindex or 0] for part in re.finditer(_PART, path.strip().removeprefix("--")))
    return explainer.key(parts)


class _Explainer:
    def __init__(self, config: BaseConfig) -> None:
        self._config = config
        self._history = history = History(config)
        self._origins = Origins(history)
        self._readers: dict[KeyPath, dict[KeyPath, None]] = {}
        for derivation, target in zip(history.record.derivations, history.targets, strict=True):
            for source in derivation.sources:
                self._readers.setdefault(source, {})[target] = None

    def overview(self, run: Run | None) -> Overview:
        history, origins = self._history, self._origins
        written, derived, defaults = [], [], 0
        for path, value in leaves(plain_values(self._config), history.base):
            last = history.last(path)
            is_derived = last.step is not None and (history.written_at(path) or value != history.default(path))
            if is_derived:
                derived.append(origins.traced(path))
            defaults += not (is_derived or history.written_at(path))
        for path, _ in leaves(lookup(history.record.table, history.base), history.base):
            if path != history.base and history.written_at(path):
                written.append(origins.of(Moment(path)))
        if release := getattr(self._config, "__release__", None):
            own = [origin for origin in written if not release.gives_defaults(origin.file)]
            written, defaults = own, defaults + len(written) - len(own)
        files = list(dict.fromkeys(origin.file for origin in written))
        written.sort(key=lambda origin: (origin.file is None, files.index(origin.file), origin.line or 0))
        return Overview(summarize(run, origins.masker) if run else None, tuple(written), tuple(derived), defaults)

    def key(self, typed: KeyPath) -> Provenance:
        key = own_path(self._config, typed)
        value = lookup(self._config, key)
        if value is ABSENT:
            return self._unset(typed, key)
        table = plain_values(value)
        inside = leaves(table, key) if table and has_tables(table) else ()
        return self._provenance(key, table, tuple(self._provenance(*leaf) for leaf in inside))

    def _provenance(self, key: KeyPath, value: Any, keys: tuple[Provenance, ...] = ()) -> Provenance:
        path, holder = self._history.base + key, type(lookup(self._config, key[:-1]))
        is_declared = key and is_section(holder) and key[-1] in holder.model_fields
        return Provenance(
            dotted(path),
            self._origins.masker.value(value, path),
            self._origins.traced(path),
            feeds=tuple(dotted(target) for target in self._readers.get(path, ()) if target != path),
            keys=keys,
            **(self._declaration(holder, key) if is_declared else {}),
        )

    def _declaration(self, cls: type[Section], path: KeyPath) -> dict[str, Any]:
        key = fields_of(cls).keys[str(path[-1])]
        return {
            "description": description_of(cls, key.name),
            "accepts": ", ".join(filter(None, (expected(key.shape), limits(key.shape)))),
            "default": None if key.required else self._origins.masker.value(key.default(), self._history.base + path),
            "required": key.required,
        } | (self._as_a_tag(path) if tags_of(cls, key.name) else {})

    def _as_a_tag(self, path: KeyPath) -> dict[str, Any]:
        """The choices and the default of a union's tag, since a variant knows only its own. Empty for another key."""
        depth = max((at for at in range(len(path) - 1) if is_section(type(lookup(self._config, path[:at])))), default=0)
        owner = type(lookup(self._config, path[:depth]))
        for union in find_targets(owner, path[depth:-1]):
            if union.shape.tag == path[-1]:
                default = None if union.undeclared else implied_tag(owner, union.trail[-1])
                choices = listed(map(shown, union.shape.variants))
                return {"accepts": choices, "default": default, "required": default is None}
        return {}

    def _unset(self, typed: KeyPath, key: KeyPath) -> Provenance:
        """The provenance of a key that the schema has but this config lacks, as in a section that is switched off."""
        cls, base = type(self._config), self._history.base
        depth = next(depth for depth in range(len(key)) if lookup(self._config, key[: depth + 1]) is ABSENT)
        section, holder = base + key[:depth], lookup(self._config, key[:depth])
        target = next((target for target in find_targets(cls, key) if not target.undeclared), None)
        if target is None or isinstance(holder, (list, dict)):
            raise self._unknown(typed, key, depth)
        owner = next(classes[-1] for _, declared, classes in walk_keys(cls) if declared is target.trail[-1])
        path = base + target.path
        if holder is None:
            why, reason = f"{shown_key(section)} is switched off", section
        else:
            tag = next((found.shape.tag for found in find_targets(cls, key[:depth]) if found.shape.tag), None)
            why, reason = f"this variant of {shown_key(section)} has no such key", (*section, tag) if tag else section
        origin = Origin(dotted(path), None, "unset", why=why, sources=(self._origins.traced(reason),))
        return Provenance(dotted(path), None, origin, **self._declaration(owner, (*key[:-1], target.trail[-1].name)))

    def _unknown(self, typed: KeyPath, key: KeyPath, depth: int) -> ConfigError:
        root, holder = type(self._config), lookup(self._config, key[:depth])
        message, hint = f"this config has no key {shown_key(typed)}", None
        if isinstance(holder, (list, dict)):
            names = list(map(str, holder if isinstance(holder, dict) else entry_names(holder) or range(len(holder))))
            close = nearest(str(key[depth]), names)
            contents = f"has {listed(map(shown, names[:12]), 'and')}" if names else "is empty"
            hint = f"did you mean {shown(close)}?" if close else f"{shown_key(key[:depth])} {contents}"
        elif known := root.__explain_unknown__(key[: depth + 1], ABSENT):
            message = f"{shown_key(key[: depth + 1])} {known.reason}"  # Its hint is for a file that has the key.
        else:
            section = type(holder)
            if holder is None:  # It is switched off, so go by the schema.
                depth = next(at for at in range(len(key) - 1, -1, -1) if find_targets(root, key[:at]))
                section = next((s for found in find_targets(root, key[:depth]) for s in found.shape.sections), section)
            owner = section if is_section(section) else None
            meant = key_hint(root, owner, key[: depth + 1])[1]
            hint = f"did you mean {shown_key(meant + key[depth + 1 :])}?" if meant else keys_here(owner)
        hint = hint or "prime-configs keys searches the keys and their descriptions"
        return ConfigError.of("unknown-key", message, path=shown_key(typed), hint=hint)
