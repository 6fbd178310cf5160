"""Combines a sweep's values into points, and checks each of them."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, Literal, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, printable, shown, shown_key, some_of
from prime_configs.core.errors.secrets import MASK, masked
from prime_configs.core.paths import as_path
from prime_configs.core.provenance import trace_of
from prime_configs.launch.checks.runner import check_launch, not_yet_said
from prime_configs.launch.run import Run
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.layers import Layer
from prime_configs.loading.loader import Policy, Report, as_setting, raise_or_warn, resolve, stack_of
from prime_configs.loading.locate import locate
from prime_configs.loading.sources import add_settings
from prime_configs.loading.stack import Stack
from prime_configs.tools.sweep.identity import Identity, bears_on_identity
from prime_configs.tools.sweep.labels import labels_of, sweep_name
from prime_configs.tools.sweep.points import C, Point, Sweep
from prime_configs.tools.sweep.saving import saved

MOST_POINTS = 10_000
_MOST_NAMED = 3


class Choice(NamedTuple):
    """One value of one varied key."""

    key: str
    value: Any
    """As it was given: a Python value, or the text that was typed."""
    setting: Setting
    masked: Any
    """The value without its secrets, for names and reports."""

    @classmethod
    def of(cls, schema: type[BaseConfig] | None, key: str, value: Any, setting: Setting) -> "Choice":
        safe = masked(value, setting.path)
        hides_one = safe == value and any(Layer(setting.value, setting.path).secrets(schema))  # As in a SecretStr.
        return cls(key, value, setting, MASK if hides_one else safe)


class _Checked(NamedTuple):
    """What checking a point yields, as plain data that can come from another process."""

    diagnostics: tuple[Diagnostic, ...]
    text: str = ""
    gpu_hours: float | None = None
    words: tuple[str, ...] = ()


def sweep(
    config: C,
    vary: Mapping[str, Iterable[Any]],
    *,
    name: str = "sweep",
    zip: bool = False,
    skip_invalid: bool = False,
) -> Sweep[C]:
    """A config for each combination of the values in `vary`, by dotted key; with `zip`, for each row of them.

    Each point gets its own output folder, job name and W&B name, made of `name` and its values. Raises ConfigError if
    a point is not valid, unless `skip_invalid` is set and another is, and issues each warning once.
    """
    stack, policy = stack_of(config)
    cls, axes = type(config), []
    for key, values in vary.items():
        if isinstance(values, (str, bytes, Mapping)) or not isinstance(values, Iterable):
            raise TypeError(f"the values of {key} are a list, not {type(values).__name__}")
        bounded = itertools.islice(values, MOST_POINTS + 1)
        axes.append([Choice.of(cls, key, value, as_setting(cls, key, value)) for value in bounded])
    result = Sweeper(cls, stack, policy, name).sweep(combinations(axes, zipped=zip))
    is_good = bool(result.points) and (skip_invalid or not result.skipped)
    raise_or_warn([item for item in result.diagnostics if not is_good or item.severity != "error"], stacklevel=2)
    return result


def combinations(axes: Sequence[Sequence[Choice]], *, zipped: bool) -> list[tuple[Choice, ...]]:
    """Raises ConfigError, before any is made, if they are too many or would repeat."""
    if not (axes and all(axes)):
        raise ConfigError.of("bad-sweep", "a sweep needs at least one key to vary, and a value for each")
    paths = [axis[0].setting.path for axis in axes]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise ConfigError.of("bad-sweep", f"{shown_key(twice)} is varied twice", hint="give all its values at once")
    if zipped and len(set(map(len, axes))) > 1:
        counts = listed((f"{axis[0].key} has {len(axis)}" for axis in axes), "and")
        raise ConfigError.of("bad-sweep", f"zipped keys need as many values each, but {counts}")
    if (count := len(axes[0]) if zipped else math.prod(map(len, axes))) > MOST_POINTS:
        raise ConfigError.of("too-large", f"a sweep may have {MOST_POINTS:,} points at most, not {count:,}")
    rows = list(zip(*axes, strict=True) if zipped else itertools.product(*axes))
    seen: set[str] = set()
    for row in rows:
        if (values := repr([choice.value for choice in row])) in seen:
            raise ConfigError.of("bad-sweep", f"the point {_described(row)} comes twice")
        seen.add(values)
    return rows


class Sweeper(Generic[C]):
    """Makes points on top of the layers in `stack`, which need not be a valid config by themselves.

    `composed` gives the stack for the same launch with more words. A dialect needs it, as a word may choose a file.
    """

    def __init__(
        self,
        cls: type[C],
        stack: Stack,
        policy: Policy,
        name: str,
        composed: Callable[[list[str]], Stack] | None = None,
        start_up_checks: Callable[[C], Iterable[Diagnostic]] = check_launch,
    ) -> None:
        self._start_up_checks = start_up_checks
        self._cls, self._stack, self._policy, self._composed = cls, stack, policy, composed
        self._name = sweep_name(name)
        is_yaml = any(layer.document and layer.document.language == "yaml" for layer in stack.layers)
        self._kind = getattr(cls, "__kind__", None) if getattr(cls, "__release__", None) else None
        is_yaml = bool(stack.dialect or stack.roots) or (is_yaml and not self._kind)
        self._format: Literal["toml", "yaml"] = "yaml" if is_yaml else "toml"
        runner = ("python3", "-m") if stack.roots else ("uv", "run")
        self._program = (*runner, self._kind) if self._kind and not self._kind.endswith(".py") else ()
        self._identities: dict[str, Identity] = {}

    def sweep(self, rows: Sequence[Sequence[Choice]], each: Callable[..., Iterable[_Checked]] = map) -> Sweep[C]:
        """`each` checks the points as `map` would. It may show how far it is, or use other processes."""
        values = [{choice.key: choice.value for choice in row} for row in rows]
        labels = labels_of([{choice.key: choice.masked for choice in row} for row in rows])
        # A name or folder that is varied is the user's to choose, if that alone keeps the points apart.
        columns = zip(*rows, strict=True)
        own = {column[0].setting.path for column in columns if len({repr(c.value) for c in column}) == len(rows)}
        points = []
        for at, checked in enumerate(each(lambda at: self._checked(rows[at], labels[at], own), range(len(rows)))):
            config = functools.partial(self._config, rows[at], labels[at], own)
            points.append(Point(labels[at], values[at], checked.diagnostics, config, *checked[1:]))
        valid, diagnostics = [point for point in points if point.text], list(_each_once(points))
        if valid and not Identity(valid[0].config, {}).has_folder:
            message = "this config has no output_dir, so the points do not get folders of their own"
            hint = "if they write anything, vary the key that says where, zipped with the others"
            diagnostics.append(Diagnostic("note", "shared-output", message, hint=hint))
        return Sweep(
            tuple(valid),
            tuple(point for point in points if not point.text),
            tuple(diagnostics),
            self._program,
            f".{self._format}",
            self._stack.dialect,
        )

    def _checked(self, row: Sequence[Choice], label: str, own: set[Any]) -> _Checked:
        report = self._report(row, label, own)
        if report.config is None or (trace := trace_of(report.config)) is None:
            return _Checked(report.diagnostics)
        try:
            text, words = saved(report.config, trace.record.loaded_from.stack, self._format)
        except ConfigError as error:
            return _Checked((*report.diagnostics, *error.diagnostics))
        run = Run.of(report.config)
        header = printable(f"# The sweep {self._name}, at {_described(row)}")
        diagnostics = (*report.diagnostics, *not_yet_said(self._start_up_checks(report.config), report.diagnostics))
        return _Checked(diagnostics, f"{header}\n\n{text}", run.reserved_gpu_hours if run else None, words)

    def _config(self, row: Sequence[Choice], label: str, own: set[Any]) -> C:
        report = self._report(row, label, own)
        if report.config is None:
            raise ConfigError(report.diagnostics)
        return report.config

    def _report(self, row: Sequence[Choice], label: str, own: set[Any]) -> Report[C]:
        if self._composed:
            stack = self._composed([word for choice in row for word in choice.setting.words])
        else:
            stack = self._stack.merged_again(references=self._stack.references)
            add_settings(stack, (choice.setting for choice in row))
        # Finding the identity takes a resolution of its own, so points that cannot differ in it share one.
        bearing = repr([choice.value for choice in row if stack.references or bears_on_identity(choice.setting.path)])
        if bearing not in self._identities:
            report = resolve(self._cls, stack, self._policy)
            if report.config is None:
                return report
            self._identities[bearing] = Identity(report.config, stack.merged)
        identity = self._identities[bearing]
        for part in identity.parts_with_folders:
            kept = {key: value for key, value in stack.merged[part].items() if key != "output_dir"}
            stack.rewrite(stack.merged | {part: kept})
        values = identity.values(self._name, label).items()
        stack.add(*(Layer(value, as_path(key), is_finished=True) for key, value in values if as_path(key) not in own))
        stack.diagnostics += (locate(finding, stack) for finding in identity.lost_checkpoint(own))
        return resolve(self._cls, stack, self._policy)


def _each_once(points: Sequence[Point[Any]]) -> Iterator[Diagnostic]:
    """Each diagnostic as the first point has it, with a note of the points that share it."""
    found: dict[tuple[Any, ...], tuple[Diagnostic, list[str]]] = {}
    for point in points:
        for item in point.diagnostics:
            found.setdefault((item.code, item.message, item.path), (item, []))[1].append(point.name)
    for item, names in found.values():
        where = "every point" if len(names) >= len(points) else some_of(names, _MOST_NAMED)
        yield replace(item, related=(*item.related, f"in {where}"))


def _described(row: Sequence[Choice]) -> str:
    return " ".join(choice.key + "=" + shown(choice.masked, choice.setting.path).strip('"') for choice in row)
