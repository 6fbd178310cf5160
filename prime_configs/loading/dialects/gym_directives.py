"""NeMo Gym's `_inherit_from`, `_copy` and `_delete_key`, which rearrange the merged table in one pass from the top."""

import re
from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import nearest, shown, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.provenance import snapshot
from prime_configs.loading.dialects.detect import COPY, DELETE, INHERIT, gym_directives_in
from prime_configs.loading.dialects.paths import follow
from prime_configs.loading.layers import Layer
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.merge import Merge
from prime_configs.loading.references.marks import MISSING, is_missing
from prime_configs.loading.stack import Stack

_AS_A_VALUE = re.compile(r"\$\{(inherit_from|copy):(.*?)\}?", re.DOTALL)


def apply_directives(stack: Stack) -> None:
    if not any(gym_directives_in(stack.merged)):
        return
    directives = _Directives(stack)
    with stack.reading():
        try:
            directives.apply(directives.table, ())
        except Overspent as excess:
            raise ConfigError.of("too-large", f"the copied tables come to {excess}") from None
    if stack.is_complete:
        stack.rewrite(directives.table, copies=directives.copies)
        stack.diagnostics += _left_over(stack)


class _Directives:
    """A directive takes its source as the files left it, whatever other directives have done to it since."""

    def __init__(self, stack: Stack) -> None:
        self.table: dict[str, Any] = snapshot(stack.merged)
        self.copies: dict[KeyPath, KeyPath] = {}
        self._stack, self._budget = stack, Budget()

    def apply(self, table: dict[str, Any], path: KeyPath) -> None:
        for key, value in list(table.items()):
            with self._stack.reading():
                self._apply_to(table, (*path, key), value)

    def _apply_to(self, holder: dict[Any, Any], path: KeyPath, value: Any) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, dict):
                    self.apply(item, (*path, index))
        elif isinstance(value, str) and (directive := _AS_A_VALUE.fullmatch(value)):
            holder[path[-1]] = self._taken(directive[2], path, path, None, moves=directive[1] != "copy")
        elif isinstance(value, dict):
            self._apply_to_table(holder, path, value)

    def _apply_to_table(self, holder: dict[Any, Any], path: KeyPath, table: dict[str, Any]) -> None:
        names = self._argument(table, path, DELETE).split(",") if DELETE in table else ()
        still_to_delete = [name for name in dict.fromkeys(map(str.strip, names)) if not _delete(table, name)]
        self.apply(table, path)
        sources = {name: self._argument(table, path, name) for name in (INHERIT, COPY) if name in table}
        if not sources:
            return
        last = COPY if COPY in sources else INHERIT
        result = holder[path[-1]] = self._taken(sources[last], path, (*path, last), table, moves=INHERIT in sources)
        for name in still_to_delete if isinstance(result, dict) else ():
            if not _delete(result, name) and name not in result:
                raise self._no_such_key((*path, DELETE), f"there is no key {shown(name)} to delete", name, result)

    def _argument(self, table: dict[str, Any], path: KeyPath, directive: str) -> str:
        """Takes the directive out of the table."""
        del table[directive]
        found = follow(self._stack.merged, (*path, directive), self._stack)
        if found is None or not isinstance(found.value, str):
            hint = "write the keys with commas between them" if directive == DELETE else "write a dotted key"
            raise self._refusal((*path, directive), f"{directive} takes text", hint, "bad-value")
        return found.value

    def _taken(self, key: str, path: KeyPath, written: KeyPath, own: dict[str, Any] | None, *, moves: bool) -> Any:
        """The value at the dotted `key`, with the keys in `own` merged over it. If it `moves`, it is deleted there."""
        source = tuple(key.split("."))
        holder, _ = self._find(self.table, source[:-1], written)
        if moves and isinstance(holder, dict):
            holder.pop(source[-1], None)
        value, home = self._find(self._stack.merged, source, written)
        if is_missing(holder) or is_missing(value):
            return MISSING
        self._budget.spend_on_copy(value, len(path))
        if home is not None:
            self.copies[path] = home
        if own is None:
            return snapshot(value)
        if home is None or not isinstance(value, dict):
            hint = f"for a single value, write {path[-1]}: ${{{'inherit_from' if moves else 'copy'}:{key}}}"
            raise self._refusal(written, f"{shown_key(source)} is not a table", hint, "bad-value")
        references = self._stack.variables, self._budget
        merge = Merge(self._stack.merged, [Layer(own, home)], lambda _: [], strict=True, references=references)
        for clash, *_ in merge.refused.values():
            raise self._refusal(written, clash.message, clash.hint, clash.code)
        return snapshot(lookup(merge.table, home))

    def _find(self, table: dict[str, Any], source: KeyPath, written: KeyPath) -> tuple[Any, KeyPath | None]:
        value: Any = table
        home: KeyPath | None = ()
        for depth, name in enumerate(source, 1):
            found = follow(table, source[:depth], self._stack) if isinstance(value, dict) else None
            if found is None or found.value is ABSENT:
                is_gone = table is self.table and lookup(self._stack.merged, source[:depth]) is not ABSENT
                message = f"{shown_key(source[:depth])} {'has been moved away' if is_gone else 'is not set'}"
                raise self._no_such_key(written, f"{message}, so it cannot be taken from", str(name), value)
            value, home = found
            if is_missing(value):
                break
        return value, home

    def _no_such_key(self, written: KeyPath, message: str, name: str, table: Any) -> ConfigError:
        keys = [key for key in table if key not in written] if isinstance(table, dict) else []
        close, advice = nearest(name, keys), "add the file that sets it to config_paths"
        hint = did_you_mean(name, close, keys, f"did you mean {close}?") if close else advice
        return self._refusal(written, message, hint, "bad-reference")

    def _refusal(self, path: KeyPath, message: str, hint: str | None, code: str) -> ConfigError:
        location = self._stack.location(path, at_value=True).details()
        return ConfigError.of(code, message, path=shown_key(path), hint=hint, **location)


def _delete(table: dict[str, Any], name: str) -> bool:
    """Whether the key was deleted. Gym does not see one that is `???`, which so still has to be given."""
    return not is_missing(table.get(name)) and table.pop(name, ABSENT) is not ABSENT


def _left_over(stack: Stack) -> Iterator[Diagnostic]:
    for path in gym_directives_in(stack.merged):
        if path[-1] in (INHERIT, COPY, DELETE):
            message = f"Gym does not apply {shown_key(path)}, which stays in the config as a key"
            hint = "a directive has no effect at the top of a file, as a list's entry, or where it was itself inherited"
            yield Diagnostic(
                "warning", "no-effect", message, shown_key(path), hint=hint, **stack.location(path).details()
            )
