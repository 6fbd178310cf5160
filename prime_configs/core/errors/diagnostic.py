"""What users are told: diagnostics, and the error and warning that carry them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import printable

Severity = Literal["error", "warning", "note"]

MOST_PRINTED = 50


class Change(NamedTuple):
    """A part of a file, and the text that takes its place. It is counted as a diagnostic's range is."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Edit(NamedTuple):
    """One way to mend a problem. Its changes go together, and all refer to the text before any of them."""

    title: str
    safe: bool
    """It can be applied without asking. Any other is a choice for a person."""
    changes: tuple[Change, ...]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"changes": [change._asdict() for change in self.changes]}


@dataclass(frozen=True)
class Diagnostic:
    """One thing to know about a config. `str()` reads like a compiler's message."""

    severity: Severity
    code: str
    message: str
    path: str | None = None
    """The dotted key, as the user wrote it."""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    hint: str | None = field(default=None, hash=False)
    origin: str | None = None
    """The flag as typed, or the variable, where the value did not come from a file."""
    related: tuple[str, ...] = ()
    """The other keys involved, each with its value and location."""
    excerpt: tuple[str, str] | None = field(default=None, repr=False, compare=False)
    """The source line, and the carets to print below it."""
    fix: Fix | None = field(default=None, repr=False, compare=False)
    """The remedy as data, where it has a form that a program can act on."""
    end_line: int | None = None
    end_column: int | None = None
    """The column after the last character, counted from 1. Both ends are None wherever `column` is."""
    unchecked: str | None = field(default=None, repr=False, compare=False)
    """If it says that something went unchecked, a few words for that thing. The result lists it in `not_checked`."""
    edits: tuple[Edit, ...] = field(default=(), repr=False, compare=False)
    """The ways to mend it, of which at most one is to be applied. Only `validate` and a `Checker` give them."""

    @property
    def place(self) -> str | None:
        """`file:line:column`, as far as it is known, or else the flag or variable."""
        if self.file is None:
            return self.origin
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)

    def __str__(self) -> str:
        head = f"{self.severity}[{self.code}]: {self.message}"
        lines = [f"{self.place}: {head}" if self.place else head]
        if self.excerpt:
            gutter = f"{self.line:>5}"
            lines += [f"{gutter} | {self.excerpt[0]}", f"{' ' * len(gutter)} | {self.excerpt[1]}"]
        lines += [f"  note: {other}" for other in self.related]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(map(printable, lines))

    def as_json(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in vars(self) if name not in ("excerpt", "fix", "unchecked")}
        return plain | {"edits": [edit.as_json() for edit in self.edits]}

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}


def _deferrable(name: str) -> property:
    """A field that may be given as a function, which is called when the field is first read."""

    def read(item: Diagnostic) -> Any:
        if callable(make := vars(item)[name]):
            vars(item)[name] = make()
        return vars(item)[name]

    return property(read, lambda item, given: vars(item).update({name: given}))


# These cost the most, and of thousands of diagnostics only the first are printed.
for _name in ("hint", "excerpt", "edits"):
    setattr(Diagnostic, _name, _deferrable(_name))


def with_edits(item: Diagnostic, find: Callable[[Diagnostic], tuple[Edit, ...]]) -> Diagnostic:
    """A copy whose edits are found when they are first read. Unlike `replace`, it works out no other field."""
    fields: dict[str, Any] = vars(item) | {"edits": lambda: find(item)}
    return Diagnostic(**fields)


class NotChecked(NamedTuple):
    """Something about a launch that a verdict does not cover."""

    what: str
    """In a few words. A fact that a revision has lost goes by its last known key."""
    why: str
    """The reason, and what would let it be checked."""


class ConfigError(ValueError):
    """A config cannot be loaded or saved. `diagnostics` has every reason."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    @classmethod
    def of(cls, code: str, message: str, **details: Any) -> "ConfigError":
        """An error with one diagnostic; `details` are that diagnostic's other fields."""
        return cls([Diagnostic("error", code, message, **details)])

    def __str__(self) -> str:
        errors_first = sorted(self.diagnostics, key=lambda item: item.severity != "error")
        lines = [str(item) for item in errors_first[:MOST_PRINTED]]
        if (more := len(errors_first) - MOST_PRINTED) > 0:
            lines.append(f"... and {more} more")
        return "\n".join(lines)


class ConfigWarning(UserWarning):
    """A config loads, but something in it will not do what it says."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic
        super().__init__(diagnostic)
