"""The kinds of row in a table of old keys. A row rewrites a draft, and says what it does for docs and messages."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import ABSENT, same
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import NONE
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Milestone, Revision
from prime_configs.releases.history.scopes import Scope


@dataclass(frozen=True)
class Step(ABC):
    scope: Scope
    old: str
    """The old keys, dotted and parted by spaces. `*` is each entry of a list."""
    _: KW_ONLY
    since: str | Milestone
    """The first version of prime-rl that has the change. A checkout has it if it takes none of the old keys."""
    until: Milestone | None = None
    """What makes the step needless again."""
    refused_since: str | None = None
    """The first version to refuse the old keys, if they lived on for a while as aliases."""

    @functools.cached_property
    def milestone(self) -> Milestone:
        if isinstance(self.since, Milestone):
            return self.since
        return Milestone(self.since, self._old_keys_are_gone if self.keys else None, can_be_undone=True)

    def is_called_for_by(self, target: Revision) -> bool:
        return target.shows(self.milestone) and not (self.until and target.reached(self.until))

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

    def found(self, draft: Draft) -> Iterator[tuple[DraftKey, DraftKey]]:
        """Each old key in the draft, after its section."""
        for section in DraftKey(draft).sections(self.scope):
            for old in self.keys:
                yield from ((section, key) for key in section.matching(old) if key.exists and self.covers(key.value))

    def _old_keys_are_gone(self, revision: Revision) -> bool:
        shapes = [key.shape for old in self.keys for key in revision.declared(self.scope, old)]
        return not any(_takes(shape, value) for shape in shapes for value in self.old_values or [ABSENT])


@dataclass(frozen=True)
class Move(Step):
    """A key has another name or place. With `effect`, it also means something else, unless its value is `safe`."""

    new: str
    _: KW_ONLY
    negated: bool = False
    only_lists: bool = False
    """A table of that name is another key, which came later."""
    safe: tuple[Any, ...] = ()
    effect: str | None = None

    def covers(self, value: Any) -> bool:
        return not (self.only_lists and isinstance(value, dict))

    def outcome(self, value: Any = ABSENT) -> str:
        outcome = f"write `{self.new}`" + (", with the opposite value" if self.negated else "")
        return f"{outcome}; {self.effect}" if self.effect else outcome

    def apply(self, draft: Draft) -> None:
        for section, key in self.found(draft):
            value = key.holds(False) if self.negated and key.holds(True, False) else ABSENT
            key.move_to(section[self.new], value, None if key.holds(*self.safe) else self.effect)


@dataclass(frozen=True, kw_only=True)
class Drop(Step):
    """A key, or just some `values` of it, is gone. Removing it has `effect` unless the value is `safe`."""

    values: tuple[Any, ...] = ()
    safe: tuple[Any, ...] = ()
    effect: str | None = None
    neutral: Any = ABSENT
    """For a key that lives on: what an overlay writes instead, so that its base's value does not win."""

    @property
    def old_values(self) -> tuple[Any, ...]:
        return self.values

    def outcome(self, value: Any = ABSENT) -> str:
        if self.effect is None or any(same(value, safe) for safe in self.safe):
            return "delete it"
        harmless = f" (no change for {_alternatives(self.safe)})" if self.safe and value is ABSENT else ""
        return f"delete it{harmless}; {self.effect}"

    def apply(self, draft: Draft) -> None:
        for _, key in self.found(draft):
            if self.neutral is not ABSENT:
                key.switch_off(key, self.neutral)
            elif not self.values or key.is_in_list or key.is_table or not key.ask_without_base("write its new value"):
                key.remove(None if key.holds(*self.safe) else self.effect)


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
        for _, key in self.found(draft):
            if key.holds(*self.safe):
                key.remove()
            else:
                key.ask(self.advice)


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
        for _, key in self.found(draft):
            key.replace(self.words[key.value], self.effect)


@dataclass(frozen=True, kw_only=True)
class Rewrite(Step):
    """A change that takes a function. It is called for each section in scope, whatever that holds."""

    function: Callable[[DraftKey], None]
    summary: str
    values: tuple[Any, ...] = ()
    when: str | None = None
    """What the function looks for, where that is more than the old keys."""
    only_for_files: bool = False
    """It tidies what a file writes, and so is not for lining up two configs' resolved values."""
    new: str | None = None
    """The key that takes over, if its absence would otherwise be an error of its own."""

    @property
    def old_values(self) -> tuple[Any, ...]:
        return self.values

    @property
    def trigger(self) -> str:
        return (self.when or super().trigger) + (f" (for a target before {self.until.date})" if self.until else "")

    def outcome(self, value: Any = ABSENT) -> str:
        return self.summary

    def apply(self, draft: Draft) -> None:
        for section in DraftKey(draft).sections(self.scope):
            self.function(section)


def rewrite(scope: Scope, old: str = "", **fields: Any) -> Callable[[Callable[[DraftKey], None]], Rewrite]:
    """Makes a Rewrite of the function below it."""
    return lambda function: Rewrite(scope, old, function=function, **fields)


def _takes(shape: Shape, value: Any) -> bool:
    """Whether a field accepts a value. Only "None" and words are told apart; any other value is taken to fit."""
    return shape.nullable if value == NONE else value in shape.choices if isinstance(value, str) else True


def _alternatives(values: tuple[Any, ...]) -> str:
    return listed(f"`{shown(value)}`" for value in values)
