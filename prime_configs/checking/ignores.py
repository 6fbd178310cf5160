"""Leaves out the warnings and notes that an option, a project or a `# prime-configs: ignore` comment silences."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.inputs.launch_lines import LaunchLine
from prime_configs.checking.projects import Project
from prime_configs.checking.usage import UsageError
from prime_configs.core.errors.codes import CODES
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import nearest, shown
from prime_configs.loading.markers import ignored_codes, marker_warnings


def not_ignored(
    diagnostics: Iterable[Diagnostic], launch: LaunchInput, line: LaunchLine, project: Project, option: Sequence[str]
) -> Iterator[Diagnostic]:
    """The diagnostics that are to be shown, and a warning for each marker that has no effect. Errors always count.

    What the last file or the script silences for the whole of itself is silenced in the files below it too.
    """
    _require_codes([*project.ignore, *option, *(code for codes in project.per_file_ignores.values() for code in codes)])
    texts = {file: document.text for file, document in launch.documents.items()}
    script = line.shell and line.shell.script
    if script and script.file:
        texts[script.file] = script.text
    marked = functools.cache(lambda file: ignored_codes(texts.get(file, "")))

    def in_file(file: str | None, lines: Iterable[int | None] = ()) -> set[str]:
        codes = {code for number in (None, *lines) for code in marked(file).get(number, ())}
        return codes.union(project.ignored_in(file) if file else ())

    everywhere = {*project.ignore, *option, *in_file(next(reversed(launch.named_files), None))}
    if line.shell:
        everywhere |= in_file(line.shell.script.file, line.shell.lines)
    bad_markers = (warning for file, text in texts.items() for warning in marker_warnings(text, file))
    for item in (*diagnostics, *bad_markers):
        if item.severity == "error" or item.code not in everywhere | in_file(item.file, [item.line]):
            yield item


def _require_codes(codes: Iterable[str]) -> None:
    for code in codes:
        if code not in CODES:
            close = nearest(code, CODES, 0.6)
            raise UsageError(
                f"there is no code {shown(code)} to ignore" + (f"; did you mean {close}?" if close else "")
            )
