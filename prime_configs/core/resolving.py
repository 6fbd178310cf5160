"""The way from a merged table to a frozen config: shorthands, typed fields, followed defaults, rules."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import ValidationError

from prime_configs.core.building import Builder
from prime_configs.core.deriving import Deriver, unsettle
from prime_configs.core.faults import Fault, faults_in
from prime_configs.core.findings import Finding
from prime_configs.core.layouts import layout_of
from prime_configs.core.mentions import Narrator
from prime_configs.core.paths import ABSENT, KeyPath, starts_with
from prime_configs.core.records import Record, trace_of
from prime_configs.core.shapes import Shape
from prime_configs.core.tables import tracked
from prime_configs.core.walking import sections_of

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

C = TypeVar("C", bound="BaseConfig")


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Nearly all that is created here is kept. Searching it for garbage would double the time of a large config."""
    if not gc.isenabled():  # Whoever switched it off, perhaps another thread, switches it on again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Resolution(Generic[C]):
    """Resolves `table` as a `cls`. The table becomes the config's own, so pass a copy.

    With `partial`, the table is an overlay: what it leaves out is neither demanded nor assumed.
    With `verdict_only`, an input that does not fit the schema gets no findings, which are slow to word.
    No rule reads the `unsettled` keys, whose values the caller knows to be wrong.
    """

    def __init__(
        self,
        cls: type[C],
        table: dict[str, Any],
        *,
        partial: bool = False,
        verdict_only: bool = False,
        allowed_keys: Iterable[KeyPath] = (),
        unsettled: Iterable[KeyPath] = (),
        is_from_flag: Callable[[KeyPath], bool] = lambda origin: False,
        strength: Callable[[KeyPath], int] = lambda origin: 0,
        context: Any = None,
    ) -> None:
        self.record = Record(table, tracked(table, ()))
        self.record.allowed_keys = tuple(allowed_keys)
        self._cls = cls
        self._verdict_only = verdict_only
        self._findings: list[Finding] = []
        self._faulty: list[KeyPath] = []
        self._builder = Builder(
            self.record, partial=partial, is_from_flag=is_from_flag, strength=strength, context=context
        )
        self._builder.unsettled += unsettled

        with _collector_paused():
            root = self._builder.section(cls, self.record.table, ())
            self.root: Any = root
            """As much of the config as could be built."""
            meant = self._phrase(self._builder.faults)
            if root is not ABSENT and not (self._faulty and verdict_only):
                self._derive([*self._builder.unsettled, *meant])
                self._run_after_validators(context)
        self.record.is_finished = True
        self.findings = list(dict.fromkeys(self._findings + self._builder.findings))
        self.ok = not self._faulty and root is not ABSENT and all(f.severity != "error" for f in self.findings)
        self.config: C | None = root if self.ok and not partial else None

    def _derive(self, untrusted: list[KeyPath]) -> None:
        root = self.root
        for path in untrusted:
            unsettle(root, path)

        deriver = Deriver(root, self.record)
        deriver.run()
        self._phrase(deriver.faults)
        narrator = Narrator(root, self.record, deriver.blamed_values)
        self._findings += [narrator.remark(section, remark) for section, remark in deriver.remarks]
        for target, replacement in deriver.replaced.items():
            if overwrite := narrator.overwrite(target, *replacement):
                self._findings.append(overwrite)

    def _run_after_validators(self, context: Any) -> None:
        """As in pydantic, they only see a section in which nothing has failed."""
        unchecked = {id(trace): trace.path for trace in self._builder.unchecked}
        for _, section in sections_of(self.root) if unchecked else ():
            path = unchecked.get(id(trace_of(section)))
            if path is None or not _is_whole(section) or any(starts_with(faulty, path) for faulty in self._faulty):
                continue
            cls: type[BaseConfig] = type(section)
            try:
                layout_of(cls).validators.check(section, context)
            except ValidationError as error:
                if error.errors()[0]["type"] == "frozen_instance":
                    raise TypeError(f"{cls.__name__} is frozen; set a value with Follows or derive") from error
                self._phrase(list(faults_in(error, Shape(cls), {}, path)))

    def _phrase(self, faults: list[Fault]) -> set[KeyPath]:
        """Turn the faults into findings, emptying the list. Returns the keys that misspelt ones stood for."""
        self._faulty += [fault.path for fault in faults]
        if not faults or self._verdict_only:
            return set()

        from prime_configs.core.phrasing import Phraser

        phraser = Phraser(self._cls, self.record)
        self._findings += phraser.findings(faults)
        faults.clear()
        return phraser.meant


def _is_whole(section: BaseConfig) -> bool:
    return all(part.__dict__.keys() >= type(part).__pydantic_fields__.keys() for _, part in sections_of(section))
