"""Tells the files that the server speaks of from all the other TOML, YAML and JSON that an editor opens."""

import contextlib
import os
import re

from prime_configs.checking.inputs.dialect_files import DialectFiles
from prime_configs.checking.inputs.folders import SCRIPT_ENDINGS, has_keys_of_a_config
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.loading.layers import FORMATS
from prime_configs.loading.markers import markers_in
from prime_configs.releases import Release
from prime_configs.server.cursor import mended
from prime_configs.server.keys import declared_keys
from prime_configs.stacks.no_schema import NoSchema

_IN_A_DIALECT = (
    r"(?m)^(defaults|config_paths):\s*[-#[]|^# *@package|\b_target_:|\$\{[a-z.][\w.]*[:}]"
    r"|^ +(resources_servers|responses_api_\w+):"
)


def language_of(path: str) -> str | None:
    return FORMATS.get(os.path.splitext(path)[1])


def checked_through(workspace: Workspace, path: str, text: str) -> str | None:
    """The file to check for this one: itself, or a Hydra config that includes it. None if it is something else."""
    project, language = workspace.projects.of(path), language_of(path)
    if workspace.is_excluded(path, within=True) or re.search(r"(^|[/\\])\.\w", path):
        return None
    if language is None or path.endswith("pyproject.toml"):
        return path if path.endswith(SCRIPT_ENDINGS) else None
    dialect = workspace.dialect_of(project)
    if dialect == "hydra" and language == "yaml" and (primary := DialectFiles().primary_of(path)):
        return primary
    if dialect and language == "yaml" and re.search(_IN_A_DIALECT, text):
        return path
    pin = workspace.pin_of(project, None, dialect)
    return path if _is_a_config(path, text, pin.release if pin else None) else None


def may_be_ours(workspace: Workspace, path: str, text: str, *, any_yaml: bool) -> bool:
    """Whether to speak of a file whose release or settings cannot be had, so that its keys say little."""
    if path.endswith((*SCRIPT_ENDINGS, "pyproject.toml")) or (any_yaml and language_of(path) == "yaml"):
        return True
    with contextlib.suppress(UsageError):
        if language_of(path) in ("toml", "yaml") and (workspace.settings.schema or workspace.projects.of(path).schema):
            return True
    return language_of(path) is not None and _is_a_config(path, text, None)


def _is_a_config(path: str, text: str, release: Release | None) -> bool:
    """Whether a file has our markers, or the top-level keys of the release's configs, in its lines that parse."""
    keys = set(map(str, data)) if isinstance(data := mended(text, str(language_of(path)))[1], dict) else set()
    if any(markers_in(text)):
        return True
    if release and release.roots:
        known = declared_keys(release, release.kinds[0]).model_fields
        return "base_config" in keys or 2 * len(keys & known.keys()) > len(keys)
    return not isinstance(release, NoSchema) and has_keys_of_a_config(path, keys, release)
