"""Compares two configs by what they resolve to."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, same
from prime_configs.tools.diff.causes import Causes
from prime_configs.tools.diff.pairs import Pair, Pairing
from prime_configs.tools.explain.history import Moment
from prime_configs.tools.explain.origins import Masker, Origin, Origins

Kind = Literal["written", "schema", "resolved"]


@dataclass(frozen=True)
class Change:
    """One difference, and what follows from it. `str()` gives what the command prints."""

    path: str
    """The dotted key, with entries by name, as in `env[math].ratio`. Empty if the schemas themselves differ."""
    kind: Kind
    """A "resolved" value differs although nobody wrote it differently."""
    before: Origin | None
    """None if the first config lacks the key."""
    after: Origin | None
    """None if the second config lacks the key."""
    note: str | None = None
    """How the newer release treats this key, if that changes the run."""
    effects: tuple["Change", ...] = ()
    incidental: tuple["Change", ...] = ()
    """The keys that merely come or go with it, such as the defaults of a section that it switches on."""

    def __str__(self) -> str:
        from prime_configs.tools.diff.text import change_lines
        from prime_configs.tools.pages import Page

        return "\n".join(change_lines(self, Page()))


def diff(a: BaseConfig, b: BaseConfig) -> list[Change]:
    """The causes of the differences between two configs, each with its effects. Empty if they mean the same.

    A difference that no cause is known for comes last, by itself. The configs may be of different releases.
    """
    return _Comparison(a, b).changes()


class _Comparison:
    def __init__(self, a: BaseConfig, b: BaseConfig) -> None:
        self._configs = (a, b)
        pairing = Pairing(a, b)
        self._sides, self._blame = pairing.sides, Causes(pairing)
        self._masker = Masker(*(side.history for side in self._sides))
        self._origins = [Origins(side.history, self._masker) for side in self._sides]

    def changes(self) -> list[Change]:
        blame = self._blame
        effects: dict[Pair, list[Pair]] = {cause: [] for cause in blame.written}
        loose = []
        for pair in blame.differences:
            if pair.is_lopsided and pair.parts and pair not in blame.written and not self._is_bare_switch(pair):
                continue  # Its keys say it all.
            for cause in blame.upstream(pair):
                effects[cause].append(pair)
            if not (pair in blame.written or blame.upstream(pair)):
                loose.append(pair)

        causes = [cause for cause in effects if not all(map(self._is_only_copied, [cause, *effects[cause]]))]
        same_schema = type(self._configs[0]) is type(self._configs[1])
        if same_schema and len(causes) == 1:  # Rules do not record what kept them from applying.
            effects[causes[0]] += loose
            loose = []
        changes = [self._with_effects(self._change(cause, "written"), effects[cause]) for cause in causes]
        loose = [pair for pair in loose if not self._is_only_copied(pair)]
        if loose and not same_schema:
            return [*changes, self._with_effects(self._schema_change(), loose)]
        return changes + self._without_cause(loose)

    def _without_cause(self, pairs: list[Pair]) -> list[Change]:
        groups: dict[Pair, list[Pair]] = {}
        for pair in pairs:
            groups.setdefault(pair.switch or pair, []).append(pair)
        return [
            self._with_effects(self._change(head), [pair for pair in group if pair is not head])
            for head, group in groups.items()
        ]

    def _is_bare_switch(self, pair: Pair) -> bool:
        """Whether it is a section that only one side has, and that gets a line although nobody wrote it."""
        is_outermost = not (pair.switch and pair.switch.is_lopsided)
        has_written_keys = any(part in self._blame.written for part in pair.walk())
        return is_outermost and not has_written_keys

    def _is_only_copied(self, pair: Pair) -> bool:
        """Whether it is a shared key that is only copied into the parts, so that comparing the copies is enough."""
        return any(pair.label.partition(".")[0] in getattr(config, "__only_copied__", ()) for config in self._configs)

    def _with_effects(self, cause: Change, pairs: list[Pair]) -> Change:
        groups: dict[bool, list[Change]] = {False: [], True: []}
        for pair in pairs:
            change = self._change(pair)
            groups[change.note is None and self._is_incidental(pair)].append(change)
        return replace(cause, effects=tuple(groups[False]), incidental=tuple(groups[True]))

    def _is_incidental(self, pair: Pair) -> bool:
        if None not in pair.paths:
            return False
        index = 1 - pair.paths.index(None)
        history, path = self._sides[index].chosen, pair.paths[index] or ()
        if history.written_at(path) and not pair.parts:
            return False
        return (
            bool(pair.parts)
            or same(pair.values[index], history.default(path))
            or not self._blame.follows_a_change(pair)
        )

    def _change(self, pair: Pair, kind: Kind = "resolved") -> Change:
        before, after = (self._origin(pair, index) for index in range(2))
        sides = zip(self._sides, pair.paths, strict=True)
        notes = (side.notes.get(path) for side, path in sides if path)
        return Change(self._masker.text(pair.label), kind, before, after, next(filter(None, notes), pair.note))

    def _origin(self, pair: Pair, index: int) -> Origin | None:
        path, value, origins = pair.paths[index], pair.values[index], self._origins[index]
        if path is None or value is ABSENT:
            return None
        if not pair.differs:  # What was written differs, and had its effect before it was overwritten.
            return origins.of(Moment(path))
        origin = origins.of(origins.history.last(path))
        return origin if isinstance(value, dict) else replace(origin, value=self._masker.value(value, path))

    def _schema_change(self) -> Change:
        classes: list[Any] = [type(config) for config in self._configs]
        names = (
            f"{cls.__kind__} {cls.__release__}" if hasattr(cls, "__release__") else cls.__qualname__ for cls in classes
        )
        before, after = (Origin("", name, "default") for name in names)
        return Change("", "schema", before, after)
