"""Resolves a table for pydantic's own entry points, which raise a `ValidationError`."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from prime_configs.core.call_options import FROM_PYTHON, CallOptions
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.field_errors import MISSING_KEY
from prime_configs.core.errors.finding import Finding
from prime_configs.core.paths import ABSENT, lookup
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.tables import Variant

S = TypeVar("S", bound=Section)


def validated(
    cls: type[S],
    data: Mapping[str, Any],
    options: CallOptions = FROM_PYTHON,
    context: Any = None,
    *,
    init: bool = True,
    instance: S | None = None,
) -> S:
    """Without `init`, `data` has already been through the class's own `__init__`. An `instance` is filled in."""
    try:
        table = dict(snapshot(data))
        if not init and fields_of(cls).has_own_init:
            table = Variant.of(None, table, ABSENT)
        resolution = resolve_table(cls, table, options, instance, context=context)
    except ConfigError as error:
        kinds = [PydanticCustomError("recursion_loop", item.message) for item in error.diagnostics]
        details = [InitErrorDetails(type=kind, loc=(), input=data) for kind in kinds]
    else:
        if resolution.config is not None:
            return resolution.config
        contexts = getattr(resolution, "error_contexts", {})
        details = [_details(cls, f, data, contexts.get(f.path)) for f in resolution.findings if f.severity == "error"]
    raise ValidationError.from_exception_data(cls.__name__, details, hide_input=True)


def _details(cls: type[Section], finding: Finding, data: Any, context: dict[str, Any] | None) -> InitErrorDetails:
    path, is_missing = finding.path, finding.error_type == MISSING_KEY
    for target in find_targets(cls, path, data)[:1] if is_missing else ():
        if not target.undeclared and target.trail[-1].aliases:
            path = (*path[:-1], target.trail[-1].aliases[0])
    value = lookup(data, path[:-1] if is_missing else path)
    message = finding.summary()
    # pydantic pastes the context into the message, which may quote a value that has such braces.
    context = context and {name: held for name, held in context.items() if f"{{{name}}}" not in message}
    kind = PydanticCustomError(finding.error_type, message, context)
    return InitErrorDetails(type=kind, loc=path, input=None if value is ABSENT else value)
