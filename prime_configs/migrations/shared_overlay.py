"""An overlay that does not declare the file below it, and so may be launched on other bases too.

What it gains or loses on account of one base may be wrong on the next. A comment names those keys, so that they can be
derived anew there.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown_key, some_of
from prime_configs.core.paths import ABSENT, KeyPath, as_path, dotted, leaves, lookup, same, with_value
from prime_configs.loading.layers import Layer
from prime_configs.loading.markers import base_files

_FITTED = re.compile(r"(?m)^# migrate fitted these keys to (.+?): (.+?)\r?$")
_TWO_WAYS = (
    "give these bases a copy of the old overlay; or, if its values are meant for them too, "
    "delete any comment that says what it was fitted to, and migrate them without it"
)


class SharedOverlay:
    """Below, `needed` is what the overlay has to hold on these bases, and `alone` what its own steps make of it."""

    def __init__(self, layer: Layer, text: str, file: str, bases: Sequence[str]) -> None:
        self.written, self._is_file, value = layer, os.path.isfile(file), layer.value
        self._bases = " + ".join(os.path.relpath(base, os.path.dirname(file) or ".") for base in bases)
        fitted = _FITTED.findall(text) if self._is_file else []
        names = () if self._bases in dict(fitted) else (name for _, keys in fitted for name in keys.split(", "))
        self.fitted_elsewhere = list(map(as_path, names))
        for path in (path[len(layer.at) :] for path in self.fitted_elsewhere):
            value = value if lookup(value, path) is ABSENT else with_value(value, path, ABSENT)
        self.own = Layer(value, layer.at, document=layer.document)
        """Without what other bases gave it."""

    @classmethod
    def of(cls, layer: Layer, below: Sequence[Layer]) -> "SharedOverlay | None":
        bases = [str(base.document.file) for base in below if base.document]
        if not (document := layer.document) or not bases:
            return None
        is_declared = os.path.realpath(bases[-1]) in map(os.path.realpath, base_files(document.text, document.file))
        return None if is_declared else cls(layer, document.text, str(document.file), bases)

    def conflicts(self, needed: dict[str, Any], alone: dict[str, Any], doubtful: list[KeyPath]) -> list[Finding]:
        """The error for an overlay that was migrated elsewhere, unless it suits these bases as it is."""
        lost = (path for path in self.fitted_elsewhere if not self.written.holds(path))
        if not (keys := [*_differences(needed, alone), *lost, *doubtful]):
            return []
        message = f"this overlay is migrated already, and may need another {shown_key(keys[0])} on {self._bases}"
        return [Finding("error", "manual", message, keys[0], _TWO_WAYS)]

    def recorded(self, text: str, needed: dict[str, Any], alone: dict[str, Any]) -> tuple[str, list[Finding]]:
        """The migrated text with its comment, and a note, if these bases have decided any of its keys."""
        if not (keys := list(map(dotted, dict.fromkeys([*_differences(needed, alone), *self.fitted_elsewhere])))):
            return text, []
        end = "\r\n" if "\r\n" in text else "\n"
        comment = f"# migrate fitted these keys to {self._bases}: {', '.join(keys)}{end}"
        message = f"this overlay is fitted to {self._bases} in {some_of(keys, 3)}, which may not suit another base"
        first_key = next(leaves(self.written.value, self.written.at))[0]
        note = Finding("note", "unchecked", message, first_key, "migrate its other launches too: @ BASE @ OVERLAY")
        return text + (end * (not text.endswith("\n")) + comment) * self._is_file, [note]


def _differences(one: dict[str, Any], two: dict[str, Any]) -> Iterator[KeyPath]:
    """Each key that they differ in, or the outermost table on the way to it that one of them lacks."""
    for table, other in ((one, two), (two, one)):
        for path, value in leaves(table):
            if not (same(value, found := lookup(other, path)) or (value == {} and isinstance(found, dict))):
                yield next((path[:depth] for depth in range(len(path)) if lookup(other, path[:depth]) is ABSENT), path)
