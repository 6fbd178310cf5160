"""The way from a merged table to a frozen config: shorthands, typed fields, followed defaults, rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from prime_configs.core.building import Builder, Handler
from prime_configs.core.deriving import Deriver, unsettle
from prime_configs.core.faults import Fault
from prime_configs.core.findings import Finding
from prime_configs.core.mentions import Narrator
from prime_configs.core.paths import ABSENT, KeyPath
from prime_configs.core.records import Record
from prime_configs.core.tables import tracked

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

C = TypeVar("C", bound="BaseConfig")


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
        handler: Handler | None = None,
        context: Any = None,
    ) -> None:
        self.record = Record(table, tracked(table, ()))
        self.record.allowed_keys = tuple(allowed_keys)
        self._cls = cls
        self._verdict_only = verdict_only
        self._findings: list[Finding] = []
        self._failed = False
        self._builder = Builder(self.record, self._finish, partial=partial, is_from_flag=is_from_flag, context=context)
        self._builder.unsettled += unsettled

        root = self._builder.section(cls, self.record.table, (), handler)
        self.root: Any = root
        """As much of the config as could be built."""
        self._phrase(self._builder.faults)
        self.findings = list(dict.fromkeys(self._findings + self._builder.findings))
        self.ok = not self._failed and root is not ABSENT and all(f.severity != "error" for f in self.findings)
        self.config: C | None = root if self.ok and not partial else None

    def _finish(self, root: BaseConfig) -> None:
        """Called as soon as the fields are typed, so that the root's own pydantic validators see derived values."""
        meant = self._phrase(self._builder.faults)
        if self._failed and self._verdict_only:
            return
        for path in (*self._builder.unsettled, *meant):
            unsettle(root, path)

        deriver = Deriver(root, self.record)
        deriver.run()
        self._phrase(deriver.faults)
        narrator = Narrator(root, self.record, deriver.blamed_values)
        self._findings += [narrator.remark(section, remark) for section, remark in deriver.remarks]
        for target, replacement in deriver.replaced.items():
            if overwrite := narrator.overwrite(target, *replacement):
                self._findings.append(overwrite)

    def _phrase(self, faults: list[Fault]) -> set[KeyPath]:
        """Turn the faults into findings, emptying the list. Returns the keys that misspelt ones stood for."""
        self._failed |= bool(faults)
        if not faults or self._verdict_only:
            return set()

        from prime_configs.core.phrasing import Phraser

        phraser = Phraser(self._cls, self.record)
        self._findings += phraser.findings(faults)
        faults.clear()
        return phraser.meant
