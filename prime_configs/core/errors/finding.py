"""Problems as the engine finds them: by key path. `loading` adds files, lines and flags."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from prime_configs.core.errors.diagnostic import Severity
from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import A_SECTION, shown, shown_key
from prime_configs.core.paths import KeyPath, leaves

MOST_MENTIONS = 8


class Mention(NamedTuple):
    """A key that takes part in a problem."""

    path: KeyPath
    """The key in the user's spelling, if they wrote it."""
    value: str
    state: Literal["written", "default", "derived"] = "written"

    def __str__(self) -> str:
        key = shown_key(self.path)
        return f"[{key}]" if self.value == A_SECTION else f"{key} = {self.value}"


class Finding(NamedTuple):
    severity: Severity
    code: str
    message: str
    path: KeyPath
    """The key at issue, as the user wrote it. If they did not, the nearest table above it is pointed at."""
    hint: str | None = None
    mentions: tuple[Mention, ...] = ()
    at_value: bool = False
    """Point at the value, not the key."""
    error_type: str = "value_error"
    """What pydantic calls this kind of error."""
    fix: Fix | None = None
    """Without a `hint`, one is worded from this."""
    find_hint: Callable[[], str | None] | None = None
    """In place of a `hint` that takes time to find, and may never be read."""
    unchecked: str | None = None
    """See `Diagnostic.unchecked`."""
    in_code: tuple[str, int] | None = None
    """The file and line of a problem that lies in a program, not in its config."""

    def worded_hint(self) -> str | None:
        """The hint, in whichever of the three forms it was given."""
        return self.hint or (self.find_hint and self.find_hint()) or (self.fix and self.fix.hint())

    def summary(self) -> str:
        """The message, the values and the hint on one line, as a `ValidationError` shows them."""
        values = f" ({', '.join(map(str, self.mentions))})" if self.mentions else ""
        hint = self.worded_hint()
        return f"{self.message}{values}; {hint}" if hint else self.message + values


def mention_leaves(value: Any, origin: KeyPath) -> tuple[Mention, ...]:
    """The first few values written in `value`."""
    found = zip(range(MOST_MENTIONS), leaves(value, origin), strict=False)
    return tuple(Mention(path, shown(leaf, path)) for _, (path, leaf) in found)
