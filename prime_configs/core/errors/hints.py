"""Hints that name a replacement, and carry it as data."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from prime_configs.core.errors.formatting import listed, shown, shown_key
from prime_configs.core.paths import KeyPath, starts_with


class Replacement(NamedTuple):
    """What to write in place of something: two key paths, two values, or two words within a value."""

    old: Any
    new: Any
    safe: bool = False
    """It can be applied without asking."""
    at: KeyPath = ()
    """The key that holds the old value. Without one, that stands where the diagnostic points."""

    @property
    def is_of_a_key(self) -> bool:
        return isinstance(self.old, tuple)

    def written_at(self, path: KeyPath, others: Iterable[KeyPath] = ()) -> "Replacement":
        """The same in the user's spelling, for a finding at `path` that also mentions `others`."""
        if not self.is_of_a_key:
            namesakes = [key for key in (path, *others) if key[-1:] == self.at[-1:] or not self.at]
            return self._replace(at=namesakes[0]) if namesakes and self.at not in namesakes else self
        above = self.old[:-1]
        new = path[:-1] + self.new[len(above) :] if starts_with(self.new, above) else self.new
        return self._replace(old=path, new=new) if path[-1:] == self.old[-1:] else self


class Hint(str):
    """A hint's words. It goes wherever a plain one does, and `checking/edits.py` makes edits of its replacements."""

    replacements: tuple[Replacement, ...] = ()


def offering(text: str, replacements: Iterable[Replacement]) -> Hint:
    hint = Hint(text)
    hint.replacements = tuple(replacements)
    return hint


def replacements_in(hint: str | None) -> tuple[Replacement, ...]:
    return hint.replacements if isinstance(hint, Hint) else ()


def did_you_mean(old: Any, new: Any, among: Iterable[Any] = (), text: str | None = None) -> Hint:
    """The hint to write a key path or a value anew. It is safe if `old` is a slip for no other name `among` those."""
    from prime_configs.core.errors.spelling import is_slip

    is_key = isinstance(old, tuple)
    typed, meant = (str(old[-1]), str(new[-1])) if is_key else (str(old), str(new))
    safe = [name for name in dict.fromkeys(map(str, among)) if is_slip(typed, name, is_key=is_key)] == [meant]
    return offering(text or f"did you mean {shown_key(new) if is_key else shown(new)}?", [Replacement(old, new, safe)])


def one_of(template: str, old: KeyPath, choices: Iterable[KeyPath]) -> Hint:
    """The hint to move a key to one of some places, which go into the template's braces. A person has to choose."""
    places = list(choices)
    return offering(template.format(listed(map(shown_key, places))), (Replacement(old, new) for new in places))
