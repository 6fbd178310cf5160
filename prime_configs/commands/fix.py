"""`validate --fix` and `--diff`: applies the safe edits, or prints them."""

import functools
import os
from collections.abc import Mapping
from typing import Any

from prime_configs.checking.fixing import fix_all, results_with
from prime_configs.checking.result import Result
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.saving.together import undo_unfinished_writes, write_together
from prime_configs.migrations.patches import unified_diff


def fix(workspace: Workspace, words: list[str], *, writes: bool) -> dict[str, Any]:
    """Find the safe edits, and make them if it `writes`. Returns what `--json` says of them. Raises ConfigError."""

    def check(texts: Mapping[str, str]) -> list[Result]:
        results = results_with(workspace, words, texts)
        files = (file for one in results for file in (*one.files, one.script, *(item.file for item in one.diagnostics)))
        folders = () if texts else {os.path.dirname(os.path.realpath(file)) for file in files if file}
        return check(texts) if sum(undo_unfinished_writes(one, only_look=not writes) for one in folders) else results

    read = functools.cache(read_text)
    texts, applied, _ = fix_all(check, lambda file: read(file).text)
    try:
        write_together({file: read(file).replaced_by(text) for file, text in texts.items() if writes})
    except OSError as error:
        message = f"nothing is fixed, as this file cannot be replaced: {str(error.strerror).lower()}"
        raise ConfigError.of("unwritable-file", message, file=error.filename) from None
    edits = [{"file": edit.changes[0].file, "line": edit.changes[0].line, "title": edit.title} for _, edit in applied]
    return {"fixed": edits, "diff": "".join(unified_diff(read(file).text, text, file) for file, text in texts.items())}
