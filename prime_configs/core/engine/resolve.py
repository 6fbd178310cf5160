"""The way from a merged table to a frozen config: shorthands, typed fields, followed defaults, rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from prime_configs.core.call_options import FROM_LAYERS, CallOptions
from prime_configs.core.edits import remember_values
from prime_configs.core.engine.build import Builder
from prime_configs.core.engine.objects import restore_originals
from prime_configs.core.engine.run_rules import RuleRunner, unsettle
from prime_configs.core.errors.field_errors import FieldError, field_errors_in
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.rule_messages import RuleMessages
from prime_configs.core.paths import ABSENT, KeyPath, starts_with
from prime_configs.core.provenance import Record, trace_of
from prime_configs.core.pydantic_compat import fields_in
from prime_configs.core.schema.fields import changeable_keys, fields_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.sections import sections_of
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import tracked

C = TypeVar("C", bound=Section)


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
        strength: Callable[[KeyPath], int] = lambda origin: 0,
        context: Any = None,
        options: CallOptions = FROM_LAYERS,
        instance: C | None = None,
    ) -> None:
        self.record = Record(table, tracked(table, ()))
        self.record.allowed_keys = tuple(allowed_keys)
        self.record.options = options
        self.error_contexts: dict[KeyPath, dict[str, Any] | None] = {}
        """pydantic's `ctx`, by the path of a finding."""
        self._cls = cls
        self._verdict_only = verdict_only
        self._findings: list[Finding] = []
        self._failed: list[KeyPath] = []
        self._builder = Builder(
            self.record, partial=partial, is_from_flag=is_from_flag, strength=strength, context=context
        )
        self._builder.unsettled += unsettled
        if instance is not None:
            self._builder.instances[()] = instance

        root = self._builder.section(cls, self.record.table, ())
        self.root: Any = root
        """As much of the config as could be built."""
        meant = self._report(self._builder.field_errors)
        if root is not ABSENT and not (self._failed and verdict_only):
            self._derive([*self._builder.unsettled, *meant])
            self._run_after_validators(context)
        self.record.is_finished = True
        self.findings = list(dict.fromkeys(self._findings + self._builder.findings))
        self.ok = not self._failed and root is not ABSENT and all(f.severity != "error" for f in self.findings)
        self.config: C | None = root if self.ok and not partial else None
        if self.config is not None:
            restore_originals(root, self._builder.copies)

    def _derive(self, untrusted: list[KeyPath]) -> None:
        root = self.root
        for path in untrusted:
            unsettle(root, path)

        runner = RuleRunner(root, self.record)
        runner.run()
        self._report(runner.field_errors)
        messages = RuleMessages(root, self.record, runner.blamed_values)
        self._findings += [
            messages.rule_message(section, rule_message) for section, rule_message in runner.rule_messages
        ]
        for target, replacement in runner.replaced.items():
            if overwrite := messages.overwrite(target, *replacement):
                self._findings.append(overwrite)

    def _run_after_validators(self, context: Any) -> None:
        """Run the "after" model validators. As in pydantic, a section with an error in it is skipped."""
        unchecked = {id(trace): trace.path for trace in self._builder.unchecked}
        for _, section in sections_of(self.root) if unchecked else ():
            path = unchecked.get(id(trace_of(section)))
            if path is None or not _is_whole(section) or any(starts_with(failed, path) for failed in self._failed):
                continue
            cls: type[Section] = type(section)
            try:
                fields_of(cls).validators.check(section, context)
            except ValidationError as error:
                if error.errors()[0]["type"] == "frozen_instance":
                    raise TypeError(f"{cls.__name__} is frozen; set a value with Follows or derive") from error
                self._report(list(field_errors_in(error, Shape(cls), {}, path)))

    def _report(self, field_errors: list[FieldError]) -> set[KeyPath]:
        """Turn the errors into findings, emptying the list. Returns the keys that misspelt ones probably meant."""
        self._failed += [field_error.path for field_error in field_errors]
        if not field_errors or self._verdict_only:
            return set()

        from prime_configs.core.errors.field_messages import FieldMessages

        messages = FieldMessages(self._cls, self.record)
        self._findings += messages.findings(field_errors)
        self.error_contexts |= messages.contexts
        field_errors.clear()
        return messages.meant


def resolve_table(
    cls: type[C],
    table: dict[str, Any],
    options: CallOptions = FROM_LAYERS,
    instance: C | None = None,
    stack: Any = None,
    **rest: Any,
) -> Resolution[C]:
    """Resolve `table` with the engine, unless `cls` mirrors a foreign class and names another `__resolution__`.

    Only that gets the `stack` of layers which the table was merged from.
    """
    foreign: Callable[..., Resolution[C]] | None = getattr(cls, "__resolution__", None)
    if foreign and (options.strict or options.extra or False in (options.by_alias, options.by_name)):
        raise TypeError(f"{cls.__name__} is validated by code that is not ours, which takes no options")
    resolution = (
        foreign(cls, table, stack=stack, **rest)
        if foreign
        else Resolution(cls, table, options=options, instance=instance, **rest)
    )
    if resolution.config is not None and trace_of(resolution.config):
        remember_values(resolution.config, changeable_keys)
    return resolution


def _is_whole(section: Section) -> bool:
    return all(part.__dict__.keys() >= fields_in(part).keys() for _, part in sections_of(section))
