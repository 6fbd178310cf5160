"""Where values came from, in a form that is safe to show: locations, reasons and chains, without secrets."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import SecretBytes, SecretStr

from prime_configs.core.errors.formatting import shown
from prime_configs.core.errors.secrets import MASK, KnownSecrets, is_long_number, masked, secrets_in
from prime_configs.core.paths import ABSENT, KeyPath, dotted, has_tables, is_model, lookup
from prime_configs.loading.layers import Layer
from prime_configs.loading.locations import Location
from prime_configs.tools.config_values import plain_values
from prime_configs.tools.explain.history import History, Moment

_LONGEST_CHAIN = 24


@dataclass(frozen=True)
class Origin:
    """Where a key's value came from: a layer, a derivation or a default."""

    path: str
    """The dotted key; as it was spelled, if it was written."""
    value: Any
    """Plain data, with secrets masked. A section, or each entry of a list of them, is `{}`."""
    state: Literal["written", "derived", "default", "unset"]
    """A key is "unset" if its section is switched off, or is another variant."""
    file: str | None = None
    line: int | None = None
    origin: str | None = None
    """The flag as typed, or the variable, where a written value did not come from a file."""
    why: str | None = None
    sources: tuple["Origin", ...] = ()
    """What it was derived from, or refers to."""
    overrides: tuple["Origin", ...] = ()
    """The values that it took the place of, latest first."""

    @property
    def place(self) -> str:
        """`file:line`, the flag or the variable; the state, if it was not written."""
        return str(Location(self.file, self.line, origin=self.origin)) if self.state == "written" else self.state


class Masker:
    """Masks a secret by its key, and wherever else a reference or a rule has pasted it."""

    def __init__(self, *histories: History) -> None:
        texts: list[str] = []
        for history in histories:
            loaded = history.record.loaded_from
            texts += [*(loaded.stack.secrets.texts if loaded else ()), *secrets_in(history.record.given)]
            texts += secrets_in(plain_values(history.config))
        self.text = KnownSecrets(texts).mask

    def value(self, value: Any, path: KeyPath) -> Any:
        return self._scrubbed(masked(plain_values(value), path))

    def _scrubbed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._scrubbed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._scrubbed(item) for item in value]
        if isinstance(value, (SecretStr, SecretBytes)):
            return MASK
        if is_long_number(value) and self.text(str(value)) == MASK:
            return MASK
        if value is None or isinstance(value, (int, float)):
            return value
        return self.text(masked(str(value)))  # A URL object, say, may hold a password too.


class Origins:
    def __init__(self, history: History, masker: Masker | None = None) -> None:
        self.history = history
        self.masker = masker or Masker(history)
        loaded = history.record.loaded_from
        self._stack = loaded.stack if loaded else None

    def of(self, moment: Moment) -> Origin:
        """The origin of a key at one moment, without its sources or what it overrides."""
        history, (path, step) = self.history, moment
        value = self._outline(history.value(moment), path)
        if step is not None:
            return Origin(dotted(path), value, "derived", why=self.masker.text(history.record.derivations[step].why))
        if (spelling := history.written_at(path)) is None:
            return Origin(dotted(path), value, "default")
        reference = history.reference(path)
        layer = self._stack and (self._stack.layer_of(spelling) or (reference and self._stack.layer_of(reference[0])))
        origin = self.written(spelling, value, layer)
        if reference is None:
            return origin
        return replace(origin, why=f"it is written as {shown(self.masker.value(reference[1], path))}")

    def traced(self, path: KeyPath) -> Origin:
        """The origin with its sources, back to what was written, and with all that it overrides."""
        seen: set[Moment] = set()
        steps: list[int | None] = [*reversed(self.history.steps(path))] or [None]
        last, *earlier = (Moment(path, step) for step in steps)
        if last.step is not None and self.history.written_at(path):
            earlier.append(Moment(path))
        origin = self._chain(last, seen, 0)
        # An earlier value that a later derivation read is in the chain already.
        replaced = [self._chain(m, seen, 0) for m in earlier if m not in seen and self._was_lost(m, last)]
        beaten = () if Moment(path) in seen else self._beaten(path)
        return replace(origin, overrides=(*replaced, *origin.overrides, *beaten))

    def written(self, spelling: KeyPath, value: Any, layer: Layer | None) -> Origin:
        """The origin of a value that a layer wrote. `value` has to be masked already."""
        location = layer.location(self._stack.written_at(spelling)) if layer and self._stack else Location()
        if layer in self._mappings and len(self._mappings) > 1:
            location = Location(origin=f"mapping {self._mappings[layer]}")
        label = location.origin and self.masker.text(location.origin)
        return Origin(dotted(spelling), value, "written", location.file, location.line, label)

    def _chain(self, moment: Moment, seen: set[Moment], depth: int) -> Origin:
        origin = self.of(moment)
        if moment in seen or depth > _LONGEST_CHAIN:
            return origin
        seen.add(moment)
        known = (source for source in self.history.sources(moment) if self._is_known(source))
        sources = tuple(self._chain(source, seen, depth + 1) for source in dict.fromkeys(known))
        return replace(origin, sources=sources, overrides=self._beaten(moment.path) if moment.step is None else ())

    def _was_lost(self, moment: Moment, last: Moment) -> bool:
        """Whether an earlier value was overridden. A derived one was not if the key ends up the same, or absent."""
        return moment.step is None or self.history.value(moment) not in (ABSENT, self.history.value(last))

    def _is_known(self, moment: Moment) -> bool:
        return self.history.value(moment) is not ABSENT

    def _beaten(self, path: KeyPath) -> tuple[Origin, ...]:
        """The overridden values that weaker layers wrote for this key, under any name. Tables merge instead."""
        winner = self.history.written_at(path)
        strongest = self._stack.layer_of(winner) if self._stack and winner else None
        is_table = isinstance(lookup(self.history.record.table, path), dict)
        return tuple(
            self.written(spelling, self._outline(value, path), layer)
            for layer, spelling, value in reversed(self._writings.get(path, []))
            if (layer, spelling) != (strongest, winner) and not (is_table and isinstance(value, dict))
        )

    def _outline(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict) or is_model(value):
            return {}
        value = plain_values(None if value is ABSENT else value)
        return [{} for _ in value] if has_tables(value) else self.masker.value(value, path)

    @functools.cached_property
    def _writings(self) -> dict[KeyPath, list[tuple[Layer, KeyPath, Any]]]:
        """For each key, what each layer has for it, and under which name."""
        found: dict[KeyPath, list[tuple[Layer, KeyPath, Any]]] = {}
        for layer in self._stack.layers if self._stack else ():
            for spelling, value in _everything(layer.value, layer.at):
                found.setdefault(self.history.own_path(spelling), []).append((layer, spelling, value))
        return found

    @functools.cached_property
    def _mappings(self) -> dict[Layer | None, int]:
        """The layers that have no name, counted from 1."""
        layers = self._stack.layers if self._stack else ()
        return {layer: number for number, layer in enumerate((x for x in layers if not (x.document or x.origin)), 1)}


def _everything(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    yield path, value
    if has_tables(value):
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _everything(inner, (*path, part))
