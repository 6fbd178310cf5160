"""Merges layers from the weakest to the strongest, and remembers which one each value came from."""

import copy
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.errors.secrets import KnownSecrets
from prime_configs.core.paths import ABSENT, KeyPath, child, lookup
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.shapes import require_schema
from prime_configs.loading.dialects import DIALECTS, Dialect
from prime_configs.loading.flags.parser import CommandLine
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.limits import Budget
from prime_configs.loading.locations import Location
from prime_configs.loading.merge import Merge
from prime_configs.loading.references.marks import is_missing


class _Rewrite(NamedTuple):
    table: dict[str, Any]
    layers: Sequence[Layer]
    copies: Mapping[KeyPath, KeyPath]


class Stack:
    """The layers of one config, weakest first. Without a class, flags are not read by type.

    With `strict`, a list and a table cannot replace each other. A `dialect` implies that, and references.
    """

    layers_for_hydra: tuple[Layer, ...] = ()
    """What sets up Hydra itself, and so is no part of the config."""
    words_for_hydra: tuple[str, ...] = ()
    """The same, where only a command line can say it."""
    roots: Sequence[str] = ()
    """The folders of a stack's own tree, in which a dialect looks for what is not in the working folder."""

    def __init__(
        self,
        cls: type[BaseConfig] | None,
        read: Callable[[str], Document] = Document.read,
        *,
        strict: bool = False,
        dialect: Dialect | None = None,
    ) -> None:
        if cls is not None:
            require_schema(cls)
        if dialect not in (None, *DIALECTS):
            raise ValueError(f"dialect is {listed(map(shown, DIALECTS))}, not {dialect!r}")
        self.cls, self.dialect = cls, dialect
        self.references = dialect is not None or (cls is not None and cls.__options__.references)
        """Whether `${...}` and `???` mean something. Set it before adding layers."""
        self.adds_bases = False
        """Whether a command line's files bring the bases that they declare. Set it before adding layers."""
        self.variables: ChainMap[str, str | None] = ChainMap()
        """The variables that references have read, and behind them those of `.env` files."""
        self.diagnostics: list[Diagnostic] = []
        self.is_complete = True
        """False if a layer could not be read, in which case validating the rest would only mislead."""
        self.command_line = CommandLine([], [])
        self.read, self._strict = read, strict or dialect is not None
        self._own_steps: int | None = None
        """How many steps it had before the first override."""
        self._added_secrets: frozenset[str] = frozenset()
        self._clear()

    def _clear(self) -> None:
        self.layers: list[Layer] = []
        self.merged: dict[str, Any] = {}
        self._steps: list[list[Layer] | _Rewrite] = []
        self._budget = Budget()
        self._secrets: KnownSecrets | None = None
        self._copies: dict[KeyPath, KeyPath] = {}
        # Indices into `layers`: of all that are merged in at a path, and of the last that is at or below it.
        self._at: dict[KeyPath, list[int]] = {}
        self._last_within: dict[KeyPath, int] = {}

    def __getstate__(self) -> dict[str, Any]:
        spared = {"read": Document.read, "command_line": CommandLine([], []), "_secrets": None}
        return vars(self) | spared | {"variables": ChainMap(self.variables.maps[0])}

    def merged_again(self, *, references: bool) -> "Stack":
        """A stack of the same layers, to which more can be added."""
        stack = copy.copy(self)
        stack.references, stack.variables = references, self.variables.copy()
        stack.diagnostics = list(self.diagnostics)
        stack._clear()
        for step in self._steps:
            if isinstance(step, _Rewrite):
                stack.rewrite(step.table, *step.layers, copies=step.copies)
            else:
                stack.add(*step)
        return stack

    def continued(self) -> "Stack":
        """A stack for `override` to add to. Earlier overrides are folded into one step, so a chain does not grow."""
        stack = copy.copy(self)
        stack._own_steps = own = len(self._steps) if self._own_steps is None else self._own_steps
        if added := [step.layers if isinstance(step, _Rewrite) else step for step in self._steps[own:]]:
            from prime_configs.loading.superseded import still_in_effect

            layers = still_in_effect([layer for step in added for layer in step])
            stack._steps = [*self._steps[:own], _Rewrite(self.merged, layers, self._copies)]
        stack = stack.merged_again(references=self.references)
        stack.diagnostics.clear()  # They were reported when it was loaded.
        return stack

    def add(self, *layers: Layer) -> None:
        """Add layers that rank as one, as the flags of a command line do."""
        with self.reading():
            merge = self._merge(layers)
            self.merged = merge.table
            self._copies |= merge.copies
            self.diagnostics += [diagnostic for refusal in merge.refused.values() for diagnostic in refusal]
            self.is_complete &= not any(layer.document for layer in merge.refused)
            self._steps.append(merged := [layer for layer in layers if layer not in merge.refused])
            self._index(merged)

    def preview(self, layers: Sequence[Layer]) -> dict[str, Any]:
        """The merged table as it would be if these layers were added."""
        return self._merge(layers).table

    def rewrite(self, table: dict[str, Any], *layers: Layer, copies: Mapping[KeyPath, KeyPath] = {}) -> None:
        """Put `table` in place of the merged one, for a change that is no merge, such as deleting a key.

        Its new values come from `layers`, or are `copies`: by their path, the path that they were taken from.
        """
        self.merged = table
        self._copies |= copies
        self._steps.append(_Rewrite(table, layers, copies))
        self._index(layers)

    @property
    def secrets(self) -> KnownSecrets:
        """The secrets in every layer, including values that a later layer overrides."""
        if self._secrets is None:
            written = (text for layer in self.layers for text in layer.secrets(self.cls))
            self._secrets = KnownSecrets([*written, *self._added_secrets])
        return self._secrets

    def add_secrets(self, texts: Iterable[str]) -> None:
        """Add secrets that no layer holds, such as the value of a variable that a reference reads."""
        self._added_secrets |= frozenset(texts)
        self._secrets = None

    def _index(self, layers: Iterable[Layer]) -> None:
        self._secrets = None
        for layer in layers:
            layer.at = _with_indices(layer.at, self.merged)
            self._at.setdefault(layer.at, []).append(len(self.layers))
            self._last_within |= {layer.at[:depth]: len(self.layers) for depth in range(len(layer.at) + 1)}
            self.layers.append(layer)

    def layer_of(self, path: KeyPath) -> Layer | None:
        """The layer whose value stands at `path`, which must be in the merged table."""
        return self._writer(path)[0]

    def written_at(self, path: KeyPath) -> KeyPath:
        """The key at which the value at `path` was written. It differs inside a table that a reference copied."""
        return self._writer(path)[1]

    def location(self, path: KeyPath, at_value: bool = False) -> Location:
        """Where `path` was written or, failing that, the nearest table above it."""
        while path and lookup(self.merged, path) is ABSENT:
            path, at_value = path[:-1], False
        if not path and self.roots:  # Its first file is the stack's own.
            return Location()
        if not path:
            return next((layer.location(()) for layer in self.layers if layer.document), Location())
        layer, written_at = self._writer(path)
        return layer.location(written_at, at_value) if layer else self.location(path[:-1])

    def is_from_flag(self, path: KeyPath) -> bool:
        layer = self.layer_of(path)
        return layer is not None and layer.document is None and layer.origin is not None

    def strength(self, path: KeyPath) -> int:
        layer = self.layer_of(path)
        return -1 if layer is None else self.layers.index(layer)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A ConfigError in the block is noted as a layer that could not be read."""
        try:
            yield
        except ConfigError as error:
            self.diagnostics += error.diagnostics
            self.is_complete = False

    def _merge(self, layers: Sequence[Layer]) -> Merge:
        references = (self.variables, self._budget) if self.references else None
        return Merge(self.merged, layers, self._default_list, strict=self._strict, references=references)

    def _writer(self, path: KeyPath) -> tuple[Layer | None, KeyPath]:
        ignores_missing = self.references and not is_missing(lookup(self.merged, path))
        for _ in range(len(self._copies) + 1):
            candidates = [index for depth in range(len(path) + 1) for index in self._at.get(path[:depth], ())]
            candidates += [self._last_within[path]] if path in self._last_within else []
            for layer in (self.layers[index] for index in sorted(candidates, reverse=True)):
                if layer.holds(path) and not (ignores_missing and is_missing(layer.get(path))):
                    return layer, path
            depth = next((depth for depth in range(len(path), 0, -1) if path[:depth] in self._copies), None)
            if depth is None:
                break
            path = self._copies[path[:depth]] + path[depth:]
        return None, path

    def _default_list(self, path: KeyPath) -> list[Any]:
        targets = find_targets(self.cls, path, self.merged)
        if not targets or targets[0].undeclared or targets[0].trail[-1].required:
            return []
        default = snapshot(targets[0].trail[-1].default())
        return default if isinstance(default, list) else []


def _with_indices(path: KeyPath, holder: Any) -> KeyPath:
    """`path` with integers where it steps into a list. In an open table, only the data tells that."""
    parts = []
    for part in path:
        parts.append(int(part) if isinstance(holder, list) and str(part).isdecimal() else part)
        holder = child(holder, parts[-1])
    return tuple(parts)
