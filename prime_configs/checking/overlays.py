"""What to say about an overlay that is judged without its base."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import listed
from prime_configs.core.paths import leaves
from prime_configs.loading.flags.parser import RootFile
from prime_configs.loading.markers import with_bases

_OF_A_DIALECT = ("hydra-defaults", "gym-directives")
_OF_A_WHOLE_RUN = ("fails-at-launch", "wasted-run")


def leading_with_the_base(
    diagnostics: tuple[Diagnostic, ...], launch: LaunchInput, hint: str | None = None
) -> tuple[Diagnostic, ...]:
    """Reword the errors of a config that lacks whole parts, so that the first says it looks like an overlay."""
    hint = hint or Fix(needs_base=True).hint()
    missing = [item for item in diagnostics if item.code == "missing-section" and "." not in (item.path or "")]
    is_of_another_tool = any(item.code in _OF_A_DIALECT for item in diagnostics)
    if not (missing and launch.files) or is_of_another_tool or _looks_whole(launch):
        return tuple(replace(item, hint=hint) if item.fix and item.fix.needs_base else item for item in diagnostics)
    message = f"this looks like an overlay without its base: {missing[0].message}"
    first = replace(missing[0], message=message, hint=hint, fix=Fix(needs_base=True))
    others = (replace(item, hint=None, fix=None) for item in missing[1:])
    return first, *others, *(item for item in diagnostics if item not in missing and item.code not in _OF_A_WHOLE_RUN)


def bases_left_out(launch: LaunchInput) -> Iterator[Diagnostic]:
    """A warning if a line that prime-rl runs does not name a declared base, since it takes the marker for a comment."""
    named = [item.file for item in launch.untyped.command_line.items if isinstance(item, RootFile)]
    try:
        needed = with_bases(named, launch.read)
    except ConfigError as error:
        yield from (replace(item, severity="warning") for item in error.diagnostics if item.code == "bad-marker")
        return
    if left_out := [file for file in needed if file not in named]:
        message = f"prime-rl does not read base markers, so it runs this without {listed(left_out, 'and')}"
        hint = "write " + " ".join(f"@ {shlex.quote(file)}" for file in needed)
        yield Diagnostic("warning", "launch-line", message, hint=hint)


def _looks_whole(launch: LaunchInput) -> bool:
    """Whether it names a model and lists environments, so that a missing section was more likely forgotten."""
    table = launch.untyped.merged
    has_entries = any(isinstance(value, list) or 0 in path for path, value in leaves(table.get("orchestrator")))
    return "model" in table and has_entries and not launch.is_marked_partial
