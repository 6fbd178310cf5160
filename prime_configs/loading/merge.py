"""Merges a later layer over an earlier one: tables merge key by key, and anything else replaces."""

from collections.abc import Callable, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, child, is_index, with_value
from prime_configs.core.provenance import DEEPEST_NESTING, snapshot
from prime_configs.core.tables import Variant
from prime_configs.loading.layers import Layer
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.references.marks import (
    escaped,
    has_reference,
    is_missing,
    with_configs_escaped,
    with_entries,
)

if TYPE_CHECKING:
    from prime_configs.loading.references.evaluation import Evaluator


class Merge:
    """Merges layers of equal rank onto `table`, which is not changed. The result may share parts with all of them.

    An index into an unwritten list starts from `default_list`. With `strict`, a list and a table cannot replace
    each other. With `references`, `???` replaces nothing, and keys that land on a reference land on a copy of
    what it leads to; that needs the variables that it may read, and a budget for the copies.
    """

    def __init__(
        self,
        table: dict[str, Any],
        layers: Sequence[Layer],
        default_list: Callable[[KeyPath], list[Any]],
        *,
        strict: bool,
        references: tuple[MutableMapping[str, str | None], Budget] | None,
    ) -> None:
        self.table = table
        self.refused: dict[Layer, Sequence[Diagnostic]] = {}
        """The layers that were left out, and why."""
        self.copies: dict[KeyPath, KeyPath] = {}
        """For each reference that was replaced with a copy of a table or list: the path of the original."""
        self._default_list, self._strict, self._references = default_list, strict, references

        # For flags, a copy is taken from the outcome of the last pass, so that their order does not matter.
        for _ in range(DEEPEST_NESTING):
            self._last_outcome = self.table
            self._evaluator: Evaluator | None = None
            self._merge_all(table, layers)
            if self._evaluator is None or self.table == self._last_outcome:
                return

    def _merge_all(self, table: dict[str, Any], layers: Sequence[Layer]) -> None:
        self.table, self.refused = table, {}
        self._own: dict[int, Any] = {}
        self._under_way: dict[KeyPath, dict[Any, Any]] = {}
        for layer in layers:
            try:
                self.table = self._onto(self.table, layer, ())
            except ConfigError as error:
                self.refused[layer] = error.diagnostics
            except Overspent as excess:
                location = layer.location(layer.at).details()
                raise ConfigError.of("too-large", f"references expand to {excess}", **location) from None

    def _onto(self, earlier: Any, layer: Layer, path: KeyPath) -> Any:
        """Merge the layer into `earlier`, the value at `path`, which is the layer's key or a table above it."""
        if len(path) == len(layer.at) or self._is_whole_file(layer):
            value = with_value({}, layer.at[len(path) :], self._value_of(layer))
            return self._combine(earlier, value, path, layer)
        part = layer.at[len(path)]
        earlier = self._underneath(earlier, path)
        if isinstance(part, str) and not (isinstance(earlier, list) and is_index(part)):
            self._check_kinds(earlier, {}, path, layer)
            inner = self._onto(child(earlier, part), layer, (*path, part))
            table = self._editable(earlier if isinstance(earlier, dict) else {})
            table[part] = inner
            return table

        items, index = earlier if isinstance(earlier, list) else self._default_list(path), int(part)
        if self._references and items is not earlier:
            items = escaped(items)
        if index > len(items):
            message, hint = (
                f"{shown_key(path)} has no entry {index}",
                f"entries count from 0, and {len(items)} adds one",
            )
            raise ConfigError.of("bad-flag", message, path=shown_key(layer.at), origin=layer.origin, hint=hint)
        return [*items[:index], self._onto(child(items, index), layer, (*path, index)), *items[index + 1 :]]

    def _is_whole_file(self, layer: Layer) -> bool:
        """A file that Hydra includes at a key counts as a whole one, which has that key around its own."""
        return not layer.at or (self._strict and layer.document is not None)

    def _editable(self, table: dict[Any, Any]) -> dict[Any, Any]:
        """A copy of `table` that may be edited. It is made once, however many flags set its keys."""
        if id(table) not in self._own:
            table = with_entries(table, dict(table))
            self._own[id(table)] = table
        return table

    def _value_of(self, layer: Layer) -> Any:
        if not self._references or layer.document:
            return layer.value
        return escaped(layer.value) if layer.is_finished else with_configs_escaped(layer.value)

    def _combine(self, earlier: Any, later: Any, path: KeyPath, layer: Layer) -> Any:
        if earlier is ABSENT:
            return later
        if self._references and is_missing(later):
            return earlier
        if isinstance(later, dict) or (self._strict and isinstance(later, list)):
            earlier = self._underneath(earlier, path)
            self._check_kinds(earlier, later, path, layer)
        if not (isinstance(earlier, dict) and isinstance(later, dict)):
            return later
        merged = with_entries(later if isinstance(later, Variant) else earlier, dict(earlier))
        if self._is_whole_file(layer):  # It merges from top to bottom, and a copy is taken from what there is so far.
            self._under_way[path] = merged
            if path:
                self._under_way[path[:-1]][path[-1]] = merged
        for key, value in later.items():
            merged[key] = self._combine(merged.get(key, ABSENT), value, (*path, key), layer)
        return merged

    def _underneath(self, earlier: Any, path: KeyPath) -> Any:
        """The value to merge keys into at `path`: `earlier` or, if that is a reference, a copy of what it leads to."""
        if not (self._references and has_reference(earlier)):
            return earlier

        from prime_configs.loading.references.evaluation import Evaluator

        variables, budget = self._references
        if self._under_way:
            evaluator = Evaluator(self._under_way[()], budget, variables)
        else:
            evaluator = self._evaluator = self._evaluator or Evaluator(self._last_outcome, budget, variables)
        found = evaluator.target(path, earlier)
        if found is None or not isinstance(found.value, (dict, list)):
            return earlier
        budget.spend_on_copy(found.value, len(path))
        budget.forget_sizes()
        if found.path is None:
            return escaped(found.value)
        self.copies[path] = found.path
        return snapshot(found.value)

    def _check_kinds(self, earlier: Any, later: Any, path: KeyPath, layer: Layer) -> None:
        if self._strict and isinstance(earlier, list if isinstance(later, dict) else dict):
            was, comes = ("list", "table") if isinstance(later, dict) else ("table", "list")
            message = f"{shown_key(path)} is a {was}, so a {comes} cannot be merged onto it"
            hint = "to replace it, set it to null first"
            raise ConfigError.of(
                "bad-value", message, path=shown_key(path), hint=hint, **layer.location(path).details()
            )
