"""Problems as the engine finds them: by key path. `loading` adds files, lines and flags."""

from typing import Any, Literal, NamedTuple

from prime_configs.core.diagnostics import Severity
from prime_configs.core.display import A_SECTION, shown, shown_key
from prime_configs.core.paths import KeyPath, leaves

MOST_MENTIONS = 8


class Mention(NamedTuple):
    """A key that takes part in a problem."""

    path: KeyPath
    """As the user wrote it, if they did."""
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

    def summary(self) -> str:
        """All of it on one line, for where there are no files to point into."""
        values = f" ({', '.join(map(str, self.mentions))})" if self.mentions else ""
        return f"{self.message}{values}; {self.hint}" if self.hint else self.message + values


def mention_leaves(value: Any, origin: KeyPath) -> tuple[Mention, ...]:
    """The first few values written in `value`."""
    found = zip(range(MOST_MENTIONS), leaves(value, origin), strict=False)
    return tuple(Mention(path, shown(leaf, path)) for _, (path, leaf) in found)
