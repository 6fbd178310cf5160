"""The kinds of row in a table of old keys. A row rewrites a draft, and says what it does for docs and messages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from prime_configs.core.display import listed, shown
from prime_configs.core.paths import ABSENT
from prime_configs.releases.upgrading.draft import Draft, Spot, same
from prime_configs.releases.upgrading.scopes import Scope, sections_in, spots_at


@dataclass(frozen=True)
class Step(ABC):
    scope: Scope
    old: str
    """The old keys, dotted and apart by spaces. `*` is each entry of a list."""
    _: KW_ONLY
    since: str
    """The first version of prime-rl that has the change."""

    @property
    def keys(self) -> list[str]:
        return self.old.split()

    @property
    def old_values(self) -> tuple[Any, ...]:
        """The values that are old, for a key that lives on. Empty if the key itself is old."""
        return ()

    @property
    def trigger(self) -> str:
        """What the step looks for, with code in backticks."""
        keys = ", ".join(f"`{key}`" for key in self.keys)
        return f"{keys} = {_alternatives(self.old_values)}" if self.old_values else keys

    @abstractmethod
    def outcome(self, value: Any = ABSENT) -> str:
        """What to write instead, for this value or for any, with code in backticks."""

    @abstractmethod
    def apply(self, draft: Draft) -> None: ...

    def covers(self, value: Any) -> bool:
        return not self.old_values or any(same(value, old) for old in self.old_values)

    def _found(self, draft: Draft) -> Iterator[tuple[Spot, Spot]]:
        """Each old key in the draft, after its section."""
        for section in sections_in(draft, self.scope):
            for key in self.keys:
                yield from (
                    (section, spot) for spot in spots_at(section, key) if spot.exists and self.covers(spot.value)
                )


@dataclass(frozen=True)
class Move(Step):
    """A key has another name or place. With `effect`, it also means something else, unless its value is `safe`."""

    new: str
    _: KW_ONLY
    negated: bool = False
    safe: tuple[Any, ...] = ()
    effect: str | None = None

    def outcome(self, value: Any = ABSENT) -> str:
        outcome = f"write `{self.new}`" + (", with the opposite value" if self.negated else "")
        return f"{outcome}; {self.effect}" if self.effect else outcome

    def apply(self, draft: Draft) -> None:
        for section, spot in self._found(draft):
            value = spot.holds(False) if self.negated and spot.holds(True, False) else ABSENT
            spot.move_to(section[self.new], value, None if spot.holds(*self.safe) else self.effect)


@dataclass(frozen=True, kw_only=True)
class Drop(Step):
    """A key, or just some `values` of it, is gone. Removing it has `effect` unless the value is `safe`."""

    values: tuple[Any, ...] = ()
    safe: tuple[Any, ...] = ()
    effect: str | None = None

    @property
    def old_values(self) -> tuple[Any, ...]:
        return self.values

    def outcome(self, value: Any = ABSENT) -> str:
        if self.effect is None or any(same(value, safe) for safe in self.safe):
            return "delete it"
        harmless = f" (no change for {_alternatives(self.safe)})" if self.safe and value is ABSENT else ""
        return f"delete it{harmless}; {self.effect}"

    def apply(self, draft: Draft) -> None:
        for _, spot in self._found(draft):
            spot.remove(None if spot.holds(*self.safe) else self.effect)


@dataclass(frozen=True, kw_only=True)
class Ask(Step):
    """A key, or just some `values` of it, has no successor that a tool could pick. A `safe` value is removed."""

    values: tuple[Any, ...] = ()
    safe: tuple[Any, ...] = ()
    advice: str

    @property
    def old_values(self) -> tuple[Any, ...]:
        return self.values

    def outcome(self, value: Any = ABSENT) -> str:
        if value is not ABSENT:
            return "delete it" if any(same(value, safe) for safe in self.safe) else self.advice
        return (f"delete it if it is {_alternatives(self.safe)}. " if self.safe else "") + f"By hand: {self.advice}"

    def apply(self, draft: Draft) -> None:
        for _, spot in self._found(draft):
            if spot.holds(*self.safe):
                spot.remove()
            else:
                spot.ask(self.advice)


@dataclass(frozen=True)
class Respell(Step):
    """Some words that a key took have given way to other values."""

    words: Mapping[str, Any]
    _: KW_ONLY
    effect: str | None = None

    @property
    def old_values(self) -> tuple[Any, ...]:
        return tuple(self.words)

    def outcome(self, value: Any = ABSENT) -> str:
        new = self.words.values() if value is ABSENT else [self.words[value]]
        return f"write {_alternatives(tuple(new))}" + (f"; {self.effect}" if self.effect else "")

    def apply(self, draft: Draft) -> None:
        for _, spot in self._found(draft):
            spot.replace(self.words[spot.value], self.effect)


@dataclass(frozen=True, kw_only=True)
class Rewrite(Step):
    """A change that takes a function. It is called for each section in scope, whatever that holds."""

    function: Callable[[Spot], None]
    summary: str
    values: tuple[Any, ...] = ()
    when: str | None = None
    """What the function looks for, where that is more than the old keys."""
    only_to: str | None = None
    """The one target that this is for, if a later release makes it needless."""
    new: str | None = None
    """The key that takes over, if its absence would otherwise be an error of its own."""

    @property
    def old_values(self) -> tuple[Any, ...]:
        return self.values

    @property
    def trigger(self) -> str:
        return (self.when or super().trigger) + (f" (to {self.only_to} only)" if self.only_to else "")

    def outcome(self, value: Any = ABSENT) -> str:
        return self.summary

    def apply(self, draft: Draft) -> None:
        if self.only_to in (None, draft.target):
            for section in sections_in(draft, self.scope):
                self.function(section)


def rewrite(
    scope: Scope,
    old: str = "",
    *,
    since: str,
    summary: str,
    values: tuple[Any, ...] = (),
    when: str | None = None,
    only_to: str | None = None,
    new: str | None = None,
) -> Callable[[Callable[[Spot], None]], Rewrite]:
    """Makes a Rewrite of the function below it."""
    return lambda function: Rewrite(
        scope, old, since=since, function=function, summary=summary, values=values, when=when, only_to=only_to, new=new
    )


def _alternatives(values: tuple[Any, ...]) -> str:
    return listed(f"`{shown(value)}`" for value in values)
