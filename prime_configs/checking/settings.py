"""The settings of a check: `validate`'s options, as keywords or as words of a command line."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from prime_configs.checking.usage import UsageError, not_among
from prime_configs.core.errors.formatting import nearest
from prime_configs.loading.dialects import DIALECTS, Dialect
from prime_configs.releases import is_path

OUTPUT_FORMATS = ("text", "github")

PathName = str | os.PathLike[str]


class Settings(NamedTuple):
    """What the caller asked for. Where it is silent, a config's project decides."""

    release: str | None = None
    schema: str | None = None
    kind: str | None = None
    dialect: Dialect | None = None
    import_path: tuple[str, ...] = ()
    real_imports: bool = False
    isolated: bool = False
    config: tuple[str, ...] = ()
    search_dir: tuple[str, ...] = ()
    env_prefix: str | None = None
    env_file: str | None = None
    references: bool = False
    stdin_filename: str | None = None
    strict: bool | None = None
    complete: bool | None = None
    partial: bool | None = None
    ignore: tuple[str, ...] = ()
    allow_key: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    changed: bool = False
    gpu: str | float | None = None
    model_config: str | None = None
    format: str | None = None

    @property
    def names_a_config(self) -> bool:
        """Whether there is a config even without words: a named one, or the defaults of a kind or a schema."""
        return bool(self.config or self.kind or self.schema)


class Keywords(TypedDict, total=False):
    """The fields of `Settings`, with the types that a caller may give them."""

    release: PathName | None
    schema: str | None
    kind: str | None
    dialect: Dialect | None
    import_path: PathName | Iterable[PathName]
    real_imports: bool
    isolated: bool
    config: str | Iterable[str]
    search_dir: PathName | Iterable[PathName]
    env_prefix: str | None
    env_file: PathName | None
    references: bool
    stdin_filename: PathName | None
    strict: bool | None
    complete: bool | None
    partial: bool | None
    ignore: str | Iterable[str]
    allow_key: str | Iterable[str]
    exclude: str | Iterable[str]
    changed: bool
    gpu: str | float | None
    model_config: PathName | None
    format: str | None


CHOICES = {"dialect": DIALECTS, "format": OUTPUT_FORMATS}
_NEGATABLE = ("strict", "complete", "partial")
_SWITCHES = (*_NEGATABLE, *(name for name, default in Settings._field_defaults.items() if default is False))

OPTIONS = {
    **{f"--{name.replace('_', '-')}": name not in _SWITCHES for name in Settings._fields},
    **dict.fromkeys((*(f"--no-{name}" for name in _NEGATABLE), "--json", "--verbose", "--fix", "--diff"), False),
}
"""Each option of `validate`, and whether it takes a value."""

YIELDING_OPTIONS = ("--stdin-filename", "--complete", "--no-complete", "--fix", "--diff")
"""Those that give way to a schema's key of the same name, as launch lines could set that before they were options."""


def setting_named(key: str) -> str:
    """The field for a keyword or a key of `[tool.prime-configs]`. Two may be in the plural, as they are in `load`."""
    return key.replace("-", "_").replace("allow_keys", "allow_key").replace("import_paths", "import_path")


def from_keywords(keywords: Mapping[str, Any]) -> Settings:
    """The settings that a caller's keywords give. Raises TypeError, or ValueError for an unknown choice."""
    values = {}
    for keyword, value in keywords.items():
        if (name := setting_named(keyword)) not in Settings._fields:
            close = nearest(keyword, Settings._fields)
            raise TypeError(f"there is no setting {keyword!r}" + (f"; did you mean {close!r}?" if close else ""))
        if value is not None:
            values[name] = _from_keyword(name, value)
    return Settings(**values)


def _from_keyword(name: str, value: Any) -> Any:
    if name in _SWITCHES:
        if not isinstance(value, bool):
            raise TypeError(f"{name} is True or False, not {value!r:.80}")
        return value
    if Settings._field_defaults[name] == ():
        is_many = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(_text(name, item) for item in (value if is_many else [value]))
    if name in CHOICES and value not in CHOICES[name]:
        raise ValueError(not_among(name, str(value), CHOICES[name]))
    if name == "release" and isinstance(value, os.PathLike) and not is_path(os.fsdecode(value)):
        return os.path.join(".", value)  # `Path("./prime-rl")` drops the slash that tells a path from a name.
    return value if name == "gpu" and type(value) in (int, float) else _text(name, value)


def _text(name: str, value: object) -> str:
    if not isinstance(value, (str, os.PathLike)):
        raise TypeError(f"{name} takes text, not {value!r:.80}")
    return os.fsdecode(value)


def split_options(words: Sequence[str], options: Mapping[str, bool]) -> tuple[list[list[str]], list[str]]:
    """Part the words of each option from those of the launch line. `options` says which of them take a value."""
    own: list[list[str]] = []
    launch_line: list[str] = []
    remaining = iter(words)
    for word in remaining:
        name, equals, _ = word.partition("=")
        if word == "--":
            launch_line += [word, *remaining]
        elif name not in options or launch_line[-2:] == ["uv", "run"]:  # uv has an --env-file too.
            launch_line.append(word)
        elif options[name] and not equals and (value := next(remaining, None)) is not None:
            own.append([word, value])
        else:
            own.append([word])
    return own, launch_line


def with_options(settings: Settings, words: Sequence[str], options: Iterable[str]) -> tuple[Settings, list[str]]:
    """The settings with any of these options that are among the words, and the other words. Raises UsageError."""
    own, rest = split_options(words, {option: OPTIONS[option] for option in options})
    for word, *following in own:
        option, equals, value = word.partition("=")
        name, values = setting_named(option[2:].removeprefix("no-")), [value] if equals else following
        if bool(values) != OPTIONS[option] or "".join(following).startswith("--"):
            raise UsageError(f"{option} {'needs a' if OPTIONS[option] else 'takes no'} value")
        if name in CHOICES and values[0] not in CHOICES[name]:
            raise UsageError(not_among(name, values[0], CHOICES[name]))
        if name in Settings._fields:  # The others only concern the command.
            old, new = getattr(settings, name), values[0] if values else not option.startswith("--no-")
            change: dict[str, Any] = {name: (*old, new) if isinstance(old, tuple) else new}
            settings = settings._replace(**change)
    return settings, rest
